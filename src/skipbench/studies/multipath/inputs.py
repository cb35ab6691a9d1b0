"""The files that a multi-path run reads, and the arrays prepared from them."""

from pathlib import Path

from skipbench.data import catalog
from skipbench.data.cifar import cifar_arrays
from skipbench.data.images import folder_arrays
from skipbench.data.source import Source, describe, prepared
from skipbench.errors import UserError
from skipbench.studies.multipath.settings import Settings
from skipbench.workspace import Workspace


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    if settings.is_cifar:
        return {"data": catalog.locate_cifar(workspace, settings.dataset)}
    return {"data": catalog.locate_image_folder(workspace, settings.dataset, settings.classes)}


def prepare(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Path]:
    limits = settings.train_images, settings.test_images
    if settings.is_cifar:
        return {"data": prepared(workspace.data, cifar_arrays, sources["data"], *limits)}
    return {"data": prepared(workspace.data, folder_arrays, sources["data"], settings.stored_size, *limits)}


def locate_for_probes(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    """The images that the user names for the routing diagram."""
    if not settings.routing_images:
        return {}
    files = [str(Path(name).expanduser()) for name in settings.routing_images]
    for file in files:
        if not (workspace.home / file).is_file():
            raise UserError(f"routing_images: there is no file {workspace.home / file}")
    return {"routing": describe("routing", workspace.home, files, workspace.data)}
