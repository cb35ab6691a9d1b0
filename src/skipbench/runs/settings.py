"""What every study's settings share."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from skipbench.errors import nearest

OWN_DATA = "own:"
# Each limit is far above real use: it turns a slip of the hand into an error instead of a hang.
Epochs = Annotated[int, Field(ge=1, le=10_000)]
BatchSize = Annotated[int, Field(ge=2, le=65_536)]
Count = Annotated[int, Field(ge=1, le=100_000_000)]
Layers = Annotated[int, Field(ge=1, le=1_000)]
Multiplier = Annotated[float, Field(gt=0, le=16)]
Precision = Literal["float32", "bfloat16", "auto"]
Rate = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]


def name_or_folder(dataset: str, names: Collection[str]) -> str:
    """A bare word that is no folder is taken for a mistyped name. A path is looked for when it is needed."""
    if dataset in names or "/" in dataset or (dataset and Path(dataset).is_dir()):
        return dataset
    raise ValueError(f"there is no data set or folder '{dataset}'; {nearest(dataset, names)}")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class BaseSettings(Strict):
    # Settings that only probes read: changing one retrains nothing.
    PROBE_ONLY: ClassVar[frozenset[str]] = frozenset()
    # For each setting added since format 1: the value that the records without it ran with.
    FORMERLY: ClassVar[dict[str, Any]] = {}

    # The data sets that the study knows by name. Any other `dataset` is the path of the user's own.
    DATASETS: ClassVar[Collection[str] | None] = None

    seeds: int = Field(default=3, ge=1, le=1_000)
    first_seed: int = Field(default=0, ge=0, le=1_000_000)

    @property
    def seed_numbers(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def for_training(self) -> dict[str, Any]:
        """Own data goes by its folder's name, since where it lies is no part of a run."""
        stored = self.model_dump(exclude={"seeds", "first_seed", *self.PROBE_ONLY})
        return stored | ({"dataset": OWN_DATA + Path(self.own_data).name} if self.own_data else {})

    @property
    def own_data(self) -> str | None:
        dataset = getattr(self, "dataset", None)
        return None if self.DATASETS is None or dataset in self.DATASETS else dataset

    def own_code(self) -> list[str]:
        """Each `module:name` of the user's that a run of these settings uses."""
        return []

    def for_probes(self) -> dict[str, Any]:
        return self.as_first_stored(self.model_dump(include=set(self.PROBE_ONLY)))

    @classmethod
    def as_first_stored(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Without the added settings that have their former values, so that adding one renames no run."""
        first = {key: value for key, value in stored.items() if (key, value) not in cls.FORMERLY.items()}
        # Own data is told apart by its content, and not even by its name.
        return first | ({"dataset": OWN_DATA} if str(first.get("dataset")).startswith(OWN_DATA) else {})

    def selection(self) -> str:
        """How these settings choose among the files of their data set."""
        return ""

    def unusual(self) -> dict[str, Any]:
        return self.changed(self.for_training(), set())

    @classmethod
    def changed(cls, stored: dict[str, Any], ignoring: set[str], **usual: Any) -> dict[str, Any]:
        """The stored settings that are not the usual ones, which are the defaults unless given.

        Precision is not among them: docs/speed.md has the evidence that it changes only the rounding.
        """
        usual, stored = cls().for_training() | usual, cls.FORMERLY | stored
        ignoring = ignoring | cls.PROBE_ONLY | {"precision"}
        return {
            key: value for key, value in stored.items() if key not in ignoring and value != usual.get(key)
        }
