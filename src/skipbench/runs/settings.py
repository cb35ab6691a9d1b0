"""What every study's settings share."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

# Each limit is far above real use: it turns a slip of the hand into an error instead of a hang.
Epochs = Annotated[int, Field(ge=1, le=10_000)]
BatchSize = Annotated[int, Field(ge=2, le=65_536)]
Count = Annotated[int, Field(ge=1, le=100_000_000)]
Layers = Annotated[int, Field(ge=1, le=1_000)]
Multiplier = Annotated[float, Field(gt=0, le=16)]
Precision = Literal["float32", "bfloat16"]
Rate = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class BaseSettings(Strict):
    # Settings that only probes read: changing one retrains nothing.
    PROBE_ONLY: ClassVar[frozenset[str]] = frozenset()
    # For each setting added since format 1: the value that the records without it ran with.
    FORMERLY: ClassVar[dict[str, Any]] = {}

    seeds: int = Field(default=3, ge=1, le=1_000)
    first_seed: int = Field(default=0, ge=0, le=1_000_000)

    @property
    def seed_numbers(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def for_training(self) -> dict[str, Any]:
        return self.model_dump(exclude={"seeds", "first_seed", *self.PROBE_ONLY})

    def for_probes(self) -> dict[str, Any]:
        return self.model_dump(include=set(self.PROBE_ONLY))

    @classmethod
    def as_first_stored(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Without the added settings that have their former values, so that adding one renames no run."""
        return {key: value for key, value in stored.items() if (key, value) not in cls.FORMERLY.items()}

    def selection(self) -> str:
        """How these settings choose among the files of their data set."""
        return ""

    def unusual(self) -> dict[str, Any]:
        return self.changed(self.for_training(), set())

    @classmethod
    def changed(cls, stored: dict[str, Any], ignoring: set[str], **usual: Any) -> dict[str, Any]:
        """The stored settings that are not the usual ones, which are the defaults unless given."""
        usual, stored = cls().for_training() | usual, cls.FORMERLY | stored
        return {
            key: value for key, value in stored.items() if key not in ignoring and value != usual.get(key)
        }
