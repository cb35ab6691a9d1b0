"""The files that a trophic run reads, and the arrays prepared from them."""

from skipbench.data import catalog, own, raw
from skipbench.data.source import Preparation, Source
from skipbench.errors import UserError
from skipbench.studies.trophic.projection import emnist_components
from skipbench.studies.trophic.settings import Settings
from skipbench.workspace import Workspace


def wanted(settings: Settings) -> list[catalog.Wanted]:
    return [] if settings.own_data else catalog.emnist()


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    if not settings.own_data:
        return {"data": raw.locate_files(workspace, wanted(settings))}
    if not own.is_idx(source := own.locate(workspace, settings.own_data)):
        raise UserError(f"The trophic study reads IDX files, and {source.folder} is a folder of images")
    return {"data": source}


def preparations(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Preparation]:
    arguments = sources["data"], settings.components, settings.entropy_dropped
    upright = [] if own.is_transposed(sources["data"].files[0]) else [False]
    return {"data": Preparation(workspace.data, emnist_components, *arguments, *upright)}
