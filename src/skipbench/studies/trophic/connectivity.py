"""Which layers may feed which. Layers count from 0, the input, to `depth`, the output."""

from typing import Literal

Connectivity = Literal["plain", "resnetx", "maxdist1", "maxdist2", "all_to_all"]
Block = tuple[int, int]


def blocks(connectivity: Connectivity, depth: int, period: int = 3) -> list[Block]:
    """Every (source, target) pair, in order: the chain of neighbours, and the skips."""
    return sorted([(layer, layer + 1) for layer in range(depth)] + skips(connectivity, depth, period))


def skips(connectivity: Connectivity, depth: int, period: int = 3) -> list[Block]:
    """No skip leaves the input. `period` is MaxDist2's period and ResNetX's fold depth."""
    if period < 2:
        raise ValueError(f"the period must be at least 2, not {period}")
    sources = range(1, depth - 1)
    match connectivity:
        case "plain":
            return []
        case "maxdist1":
            return [(source, depth) for source in sources]
        case "maxdist2":
            # Every `period`-th layer feeds the output, and the others feed the next such layer.
            to_go = {source: (depth - source) % period for source in sources}
            return [(source, source + gap if gap else depth) for source, gap in to_go.items() if gap != 1]
        case "resnetx":
            reach = {target: 2 * ((target - 1) % (period - 1) + 1) for target in range(period, depth)}
            return sorted((target - back, target) for target, back in reach.items() if target - back >= 1)
        case "all_to_all":
            return [(source, target) for source in sources for target in range(source + 2, depth + 1)]
    raise ValueError(f"there is no connectivity '{connectivity}'")
