"""`tests/format1` is a user's folder as 822d080 wrote it, on the generated files taken as raw data.

Beside the recorded runs, its store has two of an earlier width and one that was killed.
"""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

from skipbench.execution.machine import Machine
from skipbench.pipeline import housekeeping, job
from skipbench.pipeline.project import open_project
from skipbench.pipeline.work import Request
from skipbench.runs import ledger
from skipbench.studies.multipath.networks import build

CPU = Machine(("cpu",))


@pytest.fixture
def old(make_folder, repository):
    folder = make_folder(share_data=False)
    shutil.copytree(repository / "tests" / "format1", folder.path, dirs_exist_ok=True)
    return folder


def listed(folder):
    return {
        f"{path.parent.name}/{path.stem}": json.loads(path.read_text())["records"]
        for path in folder.path.glob("results/mine/*/*.json")
    }


def within(old, new):
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("data", [(), ("emnist", "cifar10", "vqa_v1", "vectors")], ids=["no data", "data"])
def test_it_opens_whole_with_no_training(old, demo, capsys, data):
    records, metrics, weights = listed(old.give(demo, *data)), old.metrics(), old.files(".runs")
    for _ in range(2):
        old.run()
        assert "to do" not in capsys.readouterr().out
        assert within(records, listed(old)) and within(metrics, old.metrics())
        entered = ledger.read(old.path / "results" / "ledger")
        assert (len(entered.runs), len(entered.probes)) == (5, 5)
    assert old.files(".runs").items() >= weights.items()
    assert len(list(old.path.glob("results/mine/predictions/*/*"))) == 6


def test_its_weights_are_kept_and_serve_a_new_probe(old, demo, trained):
    housekeeping.prune(old.standing())
    key = old.give(demo, "cifar10").records("multipath_mine")[0]["key"]
    build("basecnn", 10, 2, width=0.03125).load_state_dict(
        load_file(old.path / ".runs" / key / "weights.safetensors")
    )
    job.run(open_project(["scales.mine.multipath_mine.gate_figures=true"], old.path), Request(), CPU)
    assert not trained() and len(old.records("multipath_mine", "probes")) == 4


def test_a_stored_run_without_a_record_counts(old, demo, trained):
    project = open_project(["experiments.trophic_mine.defaults.width=5"], old.give(demo, "emnist").path)
    job.run(project, Request(), CPU)
    assert not trained() and [run["settings"]["width"] for run in old.records("trophic_mine")] == [5, 5]


def test_a_killed_run_goes_on_from_its_checkpoint(old, demo):

    (path,) = old.give(demo, "emnist").path.glob(".runs/*/checkpoint.pt")
    saved = torch.load(path)
    saved["history"][0]["accuracy"] = 99.0  # No new run would start so.
    torch.save(saved, path)
    longer = ["scales.mine.trophic_mine.epochs=300", "scales.mine.trophic_mine.seeds=1"]
    job.run(open_project(longer, old.path), Request(), CPU)
    (run,) = old.records("trophic_mine")
    assert len(run["history"]) == 300 and run["history"][: len(saved["history"])] == saved["history"]


def test_a_probe_of_edited_code_is_not_taken_for_the_released_one(old):
    path = old.path / "results/mine/probes/multipath_mine.json"
    path.write_text(path.read_text().replace('"key":"', '"key":"0', 1))
    shutil.rmtree(old.path / ".runs")
    assert job.find_work(old.standing(), Request()).probes[0].begun.probe == "gate_statistics"
