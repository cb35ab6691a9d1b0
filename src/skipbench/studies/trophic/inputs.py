"""The files that a trophic run reads, and the arrays prepared from them."""

from skipbench.data import catalog, raw
from skipbench.data.source import Preparation, Source
from skipbench.studies.trophic.projection import emnist_components
from skipbench.studies.trophic.settings import Settings
from skipbench.workspace import Workspace


def wanted(settings: Settings) -> list[catalog.Wanted]:
    return catalog.emnist()


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    return {"data": raw.locate_files(workspace, wanted(settings))}


def preparations(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Preparation]:
    arguments = sources["data"], settings.components, settings.entropy_dropped
    return {"data": Preparation(workspace.data, emnist_components, *arguments)}
