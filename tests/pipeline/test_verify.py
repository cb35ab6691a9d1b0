import json
import shutil

import numpy as np
import pytest

from skipbench.errors import UserError
from skipbench.execution.machine import Machine
from skipbench.pipeline.verify import compare, verify
from skipbench.runs import ledger
from skipbench.runs.records import Run

CPU = Machine(("cpu",))


@pytest.fixture
def recorded(make_folder, demo, tiny):
    folder = make_folder(share_data=False).give(demo, "emnist", "cifar10")
    experiments = {
        "trophic_a": {"one": tiny("trophic", seeds=2)},
        "multipath_a": {"one": tiny("multipath", paths=1)},
    }
    folder.write("small", **experiments).run()
    return folder


def test_runs_repeat_an_altered_one_does_not_and_the_results_stay(recorded, capsys):
    before = recorded.files()
    assert verify(recorded.project, CPU, None, 3)
    assert capsys.readouterr().out.count(": same bits") == 3 and recorded.files() == before

    path = next(recorded.path.glob("results/ledger/multipath/run-*"))
    content = json.loads(path.read_text())
    content["run"]["history"][-1]["accuracy"] += 0.5
    path.write_text(json.dumps(content))
    done = recorded.command("skipbench", "verify", "--runs", "1")
    assert done.returncode == 1 and "multipath_a/one seed 0: DIFFERENT" in done.stdout

    # Entered anew, so that only training can tell.
    path.unlink()
    ledger.enter(recorded.path / "results" / "ledger", Run(**content["run"]))
    assert not verify(recorded.project, CPU, "multipath_a/one", 1)

    shutil.rmtree(recorded.path / "data" / "raw" / "cifar10")
    assert verify(recorded.project, CPU, None, 2)
    assert "multipath_a/one seed 0: declined" in capsys.readouterr().out
    with pytest.raises(UserError, match="No run could be verified"):
        verify(recorded.project, CPU, "multipath", 1)


@pytest.mark.parametrize(
    ("old", "new", "others", "verdict"),
    [
        (70, 70.4, [70.5, 69.8], "within the seeds' spread"),
        (75, 70.4, [70.5, 69.8], "DIFFERENT"),
        (70, 70.4, [70.5], "undecided"),
        (70, None, [70.5, 69.8], "DIFFERENT"),
    ],
)
def test_other_bits_are_judged_by_the_other_seeds(old, new, others, verdict):
    def run(accuracy):
        status = "finished" if accuracy else "diverged"
        return Run.model_construct(
            status=status, weights_hash=str(accuracy), history=[{"accuracy": accuracy}]
        )

    assert compare(run(old), run(new), list(map(run, others)))[0] == verdict


def test_an_honest_repeat_is_seldom_called_different_and_a_far_one_is():
    def runs(values):
        return [
            Run.model_construct(status="finished", weights_hash=str(x), history=[{"accuracy": x}])
            for x in values
        ]

    def different(shift):
        verdicts = []
        for (old, new, *others), *siblings in np.random.default_rng(0).normal(60, 1, (1000, 8, 4)).tolist():
            verdicts.append(compare(*runs([old + shift, new]), runs(others), list(map(runs, siblings)))[0])
        return verdicts.count("DIFFERENT") / len(verdicts)

    assert different(0) < 0.05 and different(10) > 0.8
