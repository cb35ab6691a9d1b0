"""A seeded random search, which becomes one configuration a trial."""

import math
import random
from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from skipbench.runs.settings import Strict

# So many times the number of trials: the last free cell is then missed once in 500 million times.
MOST_ATTEMPTS_A_TRIAL = 20


class LogUniform(Strict):
    log_uniform: Annotated[list[PositiveFloat], Field(min_length=2, max_length=2)]


class Search(Strict):
    seed: int = 0
    space: dict[str, Annotated[list[Any], Field(min_length=1)] | LogUniform]

    def trials(self, count: int) -> list[dict[str, Any]]:
        """A draw that repeats an earlier trial is made again. There are fewer where the space has no more."""
        found: dict[str, dict[str, Any]] = {}
        for trial in range(count):
            draws = (self.draw(trial, attempt) for attempt in range(MOST_ATTEMPTS_A_TRIAL * count))
            if (new := next((each for each in draws if repr(each) not in found), None)) is None:
                break
            found[repr(new)] = new
        return list(found.values())

    def draw(self, trial: int, attempt: int = 0) -> dict[str, Any]:
        """Each value has its own generator, so more trials or settings leave the other draws as they were."""
        drawn = {}
        for key, options in self.space.items():
            share = random.Random(f"{self.seed}/{trial}/{key}{f'/{attempt}' if attempt else ''}").random()
            if isinstance(options, LogUniform):
                low, high = options.log_uniform
                drawn[key] = float(f"{low * (high / low) ** share:.3g}")
            else:
                drawn[key] = options[math.floor(share * len(options))]
        return drawn
