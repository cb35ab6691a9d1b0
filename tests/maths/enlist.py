"""Adds today's hashes to the list of the same maths. `make same-maths` runs this after the golden test."""

import json

from skipbench.maths.code import hash_code
from skipbench.maths.versions import SAME_MATHS
from skipbench.studies.registry import STUDIES


def todays_hashes():
    """By the name of its list: a study's runs, its probes, or a module that prepares data."""
    known = {f"{name} runs": study.code.hash for name, study in STUDIES.items()}
    known |= {f"{name} probes": study.probe_code.hash for name, study in STUDIES.items()}
    return {name: known.get(name) or hash_code(name) for name in json.loads(SAME_MATHS.read_bytes())}


if __name__ == "__main__":
    lists = json.loads(SAME_MATHS.read_bytes())
    lists = {name: list(dict.fromkeys([*lists[name], code])) for name, code in todays_hashes().items()}
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(codes)}" for name, codes in lists.items())
    SAME_MATHS.write_text(f"{{\n{lines}\n}}\n")
