"""The files that a trophic run reads, and the arrays prepared from them."""

from pathlib import Path

from skipbench.data import catalog
from skipbench.data.source import Source, prepared
from skipbench.studies.trophic.projection import emnist_components
from skipbench.studies.trophic.settings import Settings
from skipbench.workspace import Workspace


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    return {"data": catalog.locate_emnist(workspace)}


def prepare(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Path]:
    arguments = sources["data"], settings.components, settings.entropy_dropped
    return {"data": prepared(workspace.data, emnist_components, *arguments)}
