import os
import resource
from contextlib import suppress

import pytest
import torch

from skipbench.errors import UserError
from skipbench.runs.store import Slot
from skipbench.runs.worker import train_seeds

CASES = {"trophic": {"seeds": 2}, "multipath": {}, "highway": {"switch_at": 0.3, "layer_dropout": 0.1}}


@pytest.fixture
def make_run(make_config, tmp_path):
    """A configuration whose slots lie in a store of their own, and a way to train it up to a point."""

    def make(study, store):
        config = make_config(study, **CASES[study])
        slots = {seed: Slot(tmp_path / store / str(seed)) for seed in config.slots}

        def train(until=2.0, seeds=tuple(slots), code=config.code):
            def stop(share):
                if share > until:
                    raise KeyboardInterrupt

            chosen = {seed: slots[seed] for seed in seeds}
            with suppress(KeyboardInterrupt):
                train_seeds(
                    config.experiment.study,
                    config.settings,
                    config.inputs,
                    code,
                    chosen,
                    torch.device("cpu"),
                    stop,
                )

        return slots, train

    return make


def outcomes(slots):
    return [slot.outcome() | {"seconds": None} for slot in slots.values()]


@pytest.mark.parametrize("study", CASES)
def test_a_run_stopped_in_every_epoch_equals_one_that_was_not(make_run, study):
    whole, train_whole = make_run(study, "whole")
    pieces, train_pieces = make_run(study, "pieces")
    train_whole()
    for until, epochs in [(0.5, 1), (0.8, 2)]:
        train_pieces(until)
        assert len(pieces[0].load_checkpoint()["history"]) == epochs
    train_pieces()
    assert outcomes(pieces) == outcomes(whole)
    assert sorted(path.name for path in pieces[0].folder.glob("*.*")) == [
        "outcome.json",
        "weights.safetensors",
    ]


def test_seeds_of_one_stack_go_on_from_different_epochs(make_run):
    whole, train_whole = make_run("trophic", "whole")
    pieces, train_pieces = make_run("trophic", "pieces")
    train_whole()
    train_pieces(0.8, seeds=[1])
    (leftover := pieces[1].folder / ".killed.partial").touch()
    train_pieces()
    assert outcomes(pieces) == outcomes(whole) and not leftover.exists()


@pytest.mark.parametrize(
    "damage",
    [lambda old: old[: len(old) // 2], lambda old: b"", lambda old: old[:5000] + bytes(99) + old[5099:]],
)
def test_a_damaged_checkpoint_is_named(make_run, damage):
    slots, train = make_run("trophic", "store")
    train(0.5)
    slots[0].checkpoint.write_bytes(damage(slots[0].checkpoint.read_bytes()))
    with pytest.raises(UserError, match=r"checkpoint.pt is damaged. Delete it"):
        train()


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    Slot(tmp_path).save_checkpoint({"state": Trap()})
    with pytest.raises(UserError, match="damaged"):
        Slot(tmp_path).load_checkpoint()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("file", ["weights", "ending"])
def test_a_finished_run_that_was_cut_short_on_disk_trains_again(make_run, file):
    slots, train = make_run("trophic", "store")
    train()
    before = outcomes(slots)
    os.truncate(getattr(slots[0], file), 100)
    assert not slots[0].finished
    train()
    assert slots[0].finished and outcomes(slots) == before


def test_a_full_disk_names_the_file_and_keeps_the_last_checkpoint(make_run):
    slots, train = make_run("trophic", "store")
    train(0.5)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"Could not write .*checkpoint.pt"):
            train()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(slots[0].load_checkpoint()["history"]) == 1 and not list(slots[0].folder.glob(".*"))


def test_a_worker_refuses_code_that_is_not_the_jobs(make_run):
    slots, train = make_run("trophic", "store")
    with pytest.raises(UserError, match="edited"):
        train(code="earlier")
    assert not slots[0].finished
