"""Reads the records of format 1, which lay in `results/<scale>/runs` and `probes`, as ledger records."""

from collections.abc import Iterator
from pathlib import Path

from skipbench.hashing import hash_value
from skipbench.runs import listings
from skipbench.runs.records import Probed, Run, timestamp
from skipbench.studies.registry import STUDIES

# A probe's record did not name its code, but its key was a hash of it.
RELEASED_PROBES = {"multipath": "8224dfd73622f471", "highway": "c8f244379e1d169f"}


def records(results: Path) -> Iterator[Run | Probed]:
    """Those on real data, at every scale."""
    for path in sorted(results.glob("*/runs/*.json")):
        study = STUDIES.get(path.stem.partition("_")[0])
        if study is None or listings.is_from_ledger(path):
            continue
        added = {"study": study.name, "ended": timestamp(path.stat().st_mtime)}
        runs = {
            (run.config, run.seed): run for run in listings.read(path, Run) if run.data.origin != "generated"
        }
        for run in runs.values():
            selection = study.settings.model_construct(**run.settings).selection()
            yield run.model_copy(
                update=added | {"data": run.data.model_copy(update={"selection": selection})}
            )
        probes = path.parents[1] / "probes" / path.name
        for probed in listings.read(probes, Probed) if probes.exists() else ():
            measured = [
                runs[config, probed.seed] for config in probed.options if (config, probed.seed) in runs
            ]
            if [run.weights_hash for run in measured] == probed.weights_hashes:
                yield _completed(probed, measured, study.name).model_copy(update=added)


def _completed(probed: Probed, runs: list[Run], study: str) -> Probed:
    code, weights = RELEASED_PROBES[study], [run.weights_id for run in runs]
    key = hash_value([probed.probe, code, weights, list(probed.options.values()), probed.inputs])
    prefix = f"{probed.config}_seed{probed.seed}_"
    files = [f"{Path(file).parts[0]}/{Path(file).name.removeprefix(prefix)}" for file in probed.files]
    return probed.model_copy(
        update={"runs": weights, "code": code if key == probed.key else "unknown", "files": files}
    )
