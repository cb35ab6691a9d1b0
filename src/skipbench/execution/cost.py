"""How much work a run is, and what it takes of a machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# A data set's training and test examples.
Counts = tuple[int, int]


@dataclass(frozen=True)
class Cost:
    """`multiply_adds` are those of one sample's forward pass, and `tested` counts those of all its tests.

    `activations` are the values that a step or a test holds at once. `arrays` has the bytes of each prepared
    array, under a name that is the same for runs that share it.
    """

    steps: int
    batch_size: int
    multiply_adds: int
    parameters: int
    tested: int = 0
    activations: int = 0
    arrays: Mapping[str, int] = field(default_factory=dict)

    @property
    def work(self) -> int:
        return self.steps * self.batch_size * self.multiply_adds

    @property
    def weight_bytes(self) -> int:
        return 4 * self.parameters

    @property
    def card_bytes(self) -> int:
        """Weights, gradients, an optimiser's two values a weight, and activations; but not the data."""
        return 4 * self.weight_bytes + 4 * self.activations
