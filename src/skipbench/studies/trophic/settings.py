"""What `params.yaml` may say about a trophic run. The defaults are the poster's, but for `backward`."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from skipbench.runs.settings import BaseSettings, BatchSize, Epochs, Layers, Multiplier, Share, name_or_folder
from skipbench.studies.trophic.connectivity import Connectivity, blocks

MOST_WEIGHTS = 200_000_000


class Settings(BaseSettings):
    FORMERLY: ClassVar[dict[str, Any]] = {"backward": "exact", "dataset": "emnist"}
    DATASETS: ClassVar[tuple[str, ...]] = ("emnist",)

    connectivity: Connectivity = "plain"
    period: int = Field(3, ge=2, le=1_000)
    hidden_layers: Layers = 18
    width: int = Field(50, ge=1, le=16_384)
    width_scale: Multiplier = 1.0
    start: Literal["coherent", "identity", "erdos_renyi", "dense"] = "coherent"
    rewire: Literal["candidates", "active", "never"] = "candidates"
    rewire_share: Share = 0.1

    dataset: str = "emnist"
    components: int = Field(200, ge=1, le=16_384)
    entropy_dropped: float = Field(0.001, ge=0, lt=1)

    backward: Literal["exact", "author"] = "exact"
    epochs: Epochs = 20
    steps_per_epoch: int = Field(1762, ge=1, le=1_000_000)
    batch_size: BatchSize = 64

    @property
    def hidden_width(self) -> int:
        return max(1, round(self.width * self.width_scale))

    def widths(self, classes: int) -> list[int]:
        return [self.components, *[self.hidden_width] * self.hidden_layers, classes]

    @field_validator("dataset")
    @classmethod
    def _is_known(cls, dataset: str) -> str:
        return name_or_folder(dataset, cls.DATASETS)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        weights = len(blocks(self.connectivity, self.hidden_layers + 1, self.period)) * self.hidden_width**2
        if weights > MOST_WEIGHTS:
            raise ValueError(
                f"width and hidden_layers give about {weights:,} weights; the limit is {MOST_WEIGHTS:,}"
            )
        return self
