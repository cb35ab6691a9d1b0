"""A seeded random search, which becomes one configuration a trial."""

import math
import random
from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from skipbench.runs.settings import Strict


class LogUniform(Strict):
    log_uniform: Annotated[list[PositiveFloat], Field(min_length=2, max_length=2)]


class Search(Strict):
    seed: int = 0
    space: dict[str, Annotated[list[Any], Field(min_length=1)] | LogUniform]

    def draw(self, trial: int) -> dict[str, Any]:
        """Each value has its own generator, so more trials or settings leave the other draws as they were."""
        drawn = {}
        for key, options in self.space.items():
            share = random.Random(f"{self.seed}/{trial}/{key}").random()
            if isinstance(options, LogUniform):
                low, high = options.log_uniform
                drawn[key] = float(f"{low * (high / low) ** share:.3g}")
            else:
                drawn[key] = options[math.floor(share * len(options))]
        return drawn
