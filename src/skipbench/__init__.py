"""Retrains three posters about routes through a network, and says which claims hold.

Both functions read `params.yaml` in the current folder, and default to its selected scale.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skipbench.pipeline.library import Found
    from skipbench.runs.prediction import Model


def results(scale: str | None = None) -> "Found":
    """The runs, curves and claims, as pandas frames."""
    from skipbench.pipeline import library, project

    return library.results(project.open_project([f"scale={scale}"] if scale else []))


def load(name: str, seed: int | None = None, scale: str | None = None) -> "Model":
    """The trained network of `experiment/config`, by default its first seed's, with its preprocessing."""
    from skipbench.pipeline import library, project

    return library.load(project.open_project([f"scale={scale}"] if scale else []), name, seed)
