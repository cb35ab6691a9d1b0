"""The files that a multi-path run reads, and the arrays prepared from them."""

from skipbench.data import catalog, own, raw
from skipbench.data.cifar import cifar_arrays
from skipbench.data.idx import idx_arrays
from skipbench.data.images import folder_arrays
from skipbench.data.source import Preparation, Source
from skipbench.studies.multipath.settings import Settings
from skipbench.workspace import Workspace


def wanted(settings: Settings) -> list[catalog.Wanted]:
    if settings.own_data:
        return []
    return catalog.cifar(settings.dataset) if settings.is_cifar else [catalog.image_folder(settings.dataset)]


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    if settings.own_data:
        return {"data": own.locate(workspace, settings.own_data)}
    if settings.is_cifar:
        return {"data": raw.locate_files(workspace, wanted(settings))}
    return {"data": raw.locate_image_folder(workspace, settings.dataset, settings.classes)}


def preparations(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Preparation]:
    data, limits = sources["data"], (settings.images_taken, settings.test_images)
    if settings.is_cifar:
        return {"data": Preparation(workspace.data, cifar_arrays, data, *limits)}
    if settings.own_data and own.is_idx(data):
        return {
            "data": Preparation(workspace.data, idx_arrays, data, own.is_transposed(data.files[0]), *limits)
        }
    upright = [True] if settings.own_data else []
    return {"data": Preparation(workspace.data, folder_arrays, data, settings.stored_size, *limits, *upright)}
