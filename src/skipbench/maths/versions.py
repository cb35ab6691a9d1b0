"""Which hashes of code are the same maths. `make same-maths` adds to the list, if the golden test passes."""

import json
from functools import cache
from pathlib import Path

SAME_MATHS = Path(__file__).with_name("same_maths.json")


def version(code: str) -> str:
    """The first hash of the list that has this one. Unknown code is a version of its own."""
    return _versions().get(code, code)


@cache
def _versions() -> dict[str, str]:
    return {code: same[0] for same in json.loads(SAME_MATHS.read_bytes()).values() for code in same}
