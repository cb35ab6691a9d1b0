import os
import resource
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from skipbench.errors import UserError
from skipbench.execution import checkpoints
from skipbench.execution.deadline import OutOfTime
from skipbench.pipeline.train import training
from skipbench.runs.store import RunFolder

CASES = {"trophic": {"seeds": 2}, "multipath": {}, "highway": {"switch_at": 0.3, "layer_dropout": 0.1}}


@pytest.fixture
def make_run(make_config, tmp_path, monkeypatch):
    """A configuration whose folders lie in a store of their own, and a way to train it up to a point.

    There it is killed, having saved at each epoch; or it is paused, as by a deadline.
    """
    monkeypatch.setattr(checkpoints.Pace, "is_due", lambda self, seconds=None: seconds is not None)

    def make(study, store):
        config = make_config(study, **CASES[study])
        folders = {seed: RunFolder(tmp_path / store / str(seed)) for seed in range(config.settings.seeds)}

        def train(until=2.0, seeds=tuple(folders), pause=False):
            deadline = SimpleNamespace(is_due=False)

            def stop(share, note):
                deadline.is_due = share > until
                if deadline.is_due and not pause:
                    raise KeyboardInterrupt

            work = training(config, {seed: (config.begun(seed), folders[seed]) for seed in seeds})
            with suppress(KeyboardInterrupt, OutOfTime):
                replace(work, deadline=deadline)(torch.device("cpu"), stop)

        return folders, train

    return make


def outcomes(folders):
    return [folder.outcome() | {"seconds": None, "ended": None} for folder in folders.values()]


@pytest.mark.parametrize("study", CASES)
def test_a_run_stopped_in_every_epoch_equals_one_that_was_not(make_run, study):
    whole, train_whole = make_run(study, "whole")
    pieces, train_pieces = make_run(study, "pieces")
    train_whole()
    for until, epochs in [(0.5, 1), (0.7, 2)]:
        train_pieces(until)
        assert len(pieces[0].load_checkpoint()["history"]) == epochs
    train_pieces()
    assert outcomes(pieces) == outcomes(whole)
    assert pieces[0].curve.read_text() == whole[0].curve.read_text()
    assert sorted(path.name for path in pieces[0].folder.glob("*.*")) == [
        "curve.csv",
        "outcome.json",
        "weights.safetensors",
    ]


@pytest.mark.parametrize("study", CASES)
def test_a_run_paused_inside_its_epochs_equals_one_that_was_not(make_run, study):
    whole, train_whole = make_run(study, "whole")
    pieces, train_pieces = make_run(study, "pieces")
    train_whole()
    for until in (0.1, 0.33, 0.4, 0.5, 0.8):
        train_pieces(until, pause=True)
        torch.manual_seed(99)
    assert pieces[0].load_checkpoint()["steps"] > 0
    train_pieces()
    assert outcomes(pieces) == outcomes(whole)


@pytest.mark.parametrize(("epoch", "save"), [(0.5, 0.01), (2, 3), (200, 5), (4_000, 2), (4_000, 60)])
def test_checkpoints_cost_under_two_percent_and_a_kill_little(monkeypatch, epoch, save):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(checkpoints, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    pace, spent, most_lost = checkpoints.Pace(saved_at=0), 0, 0
    for step in range(1, 200_001):
        clock.now += epoch / 100
        most_lost = max(most_lost, clock.now - pace.saved_at)
        if pace.is_due(epoch if step % 100 == 0 else None):
            clock.now, spent = clock.now + save, spent + save
            pace.saved(clock.now - save)
    assert spent < 0.02 * clock.now and most_lost <= 1.001 * max(600, epoch)


def test_seeds_of_one_stack_go_on_from_different_epochs(make_run):
    whole, train_whole = make_run("trophic", "whole")
    pieces, train_pieces = make_run("trophic", "pieces")
    train_whole()
    train_pieces(0.7, seeds=[1])
    (leftover := pieces[1].folder / ".killed.partial").touch()
    train_pieces()
    assert outcomes(pieces) == outcomes(whole) and not leftover.exists()


@pytest.mark.parametrize(
    "damage",
    [lambda old: old[: len(old) // 2], lambda old: b"", lambda old: old[:5000] + bytes(99) + old[5099:]],
)
def test_a_damaged_checkpoint_is_named(make_run, damage):
    folders, train = make_run("trophic", "store")
    train(0.5)
    folders[0].checkpoint.write_bytes(damage(folders[0].checkpoint.read_bytes()))
    with pytest.raises(UserError, match=r"checkpoint.pt is damaged. Delete it"):
        train()


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    RunFolder(tmp_path).save_checkpoint({"state": Trap()})
    with pytest.raises(UserError, match="damaged"):
        RunFolder(tmp_path).load_checkpoint()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("file", ["weights", "outcome_file"])
def test_a_finished_run_that_was_cut_short_on_disk_trains_again(make_run, file):
    folders, train = make_run("trophic", "store")
    train()
    before = outcomes(folders)
    os.truncate(getattr(folders[0], file), 100)
    assert not folders[0].finished
    train()
    assert folders[0].finished and outcomes(folders) == before


def test_a_full_disk_names_the_file_and_keeps_the_last_checkpoint(make_run):
    folders, train = make_run("trophic", "store")
    train(0.5)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"Could not write .*checkpoint.pt"):
            train()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(folders[0].load_checkpoint()["history"]) == 1 and not list(folders[0].folder.glob(".*"))
