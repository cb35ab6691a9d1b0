"""A GPU's methods, as far as they can be tried without one."""

import json
import os
import re
from collections import Counter
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch

from skipbench.errors import UserError
from skipbench.execution import trial as trials
from skipbench.execution.acceleration import EAGER, Applied, Method, wrap
from skipbench.execution.deadline import NEVER
from skipbench.execution.graphs import Replay
from skipbench.execution.launch import launch_short
from skipbench.execution.machine import Machine, detect
from skipbench.execution.processes import Job
from skipbench.execution.sharing import Sharing, take_turns
from skipbench.execution.trial import Trial, Tried
from skipbench.files import write_json
from skipbench.pipeline import timing
from skipbench.pipeline.plan import plan
from skipbench.pipeline.standing import survey
from skipbench.pipeline.train import train_all, training
from skipbench.pipeline.work import Request
from skipbench.runs.store import RunFolder
from skipbench.training.loop import train

CPU = torch.device("cpu")
DEVICES = ["cpu", pytest.param("cuda:0", marks=pytest.mark.cuda)]


def test_works_take_strict_turns_and_one_that_fails_stops_no_other():
    seen = []

    def work(name, steps, hand_over):
        for _ in range(steps):
            seen.append(name)
            hand_over()
        if name == "b":
            raise ValueError(name)

    with pytest.raises(ValueError, match="b"):
        take_turns([partial(work, *each) for each in [("a", 3), ("b", 1), ("c", 4)]], CPU)
    assert "".join(seen) == "abcacacc"


@pytest.mark.parametrize("device", DEVICES)
def test_runs_that_share_a_device_end_as_they_would_alone(make_config, tmp_path, device):
    rate = {"learning_rate": 1e-4}
    configs = [
        make_config("multipath", **rate),
        make_config("multipath", paths=1, **rate),
        make_config("trophic"),
    ]

    def works(store, method):
        return [
            training(config, {0: (config.begun(0), RunFolder(tmp_path / store / str(n)))}, method=method)
            for n, config in enumerate(configs)
        ]

    alone, together = works("alone", EAGER), works("together", Method(captured=device != "cpu", sharing=3))
    for work in [*alone, Sharing(together)]:
        work(torch.device(device), lambda *_: None)
    for pair in zip(alone, together, strict=True):
        first, second = (each.runs[0][1].outcome() for each in pair)
        assert first["history"][-1]["loss"] == pytest.approx(second["history"][-1]["loss"], rel=1e-2)
        assert device != "cpu" or first["weights_hash"] == second["weights_hash"]
        assert second["provenance"]["sharing"] == 3


def test_a_run_that_waits_for_its_lock_lets_the_others_go_on(tmp_path):
    first, second = RunFolder(tmp_path / "a"), RunFolder(tmp_path / "b")

    def work(folder, hand_over):
        with folder.lock(hand_over):
            hand_over()
            return folder

    assert take_turns([partial(work, each) for each in (first, first, second)], CPU) == [first, first, second]


def test_a_graph_is_captured_once_and_again_for_a_new_optimiser(make_task, monkeypatch):
    for name in ("Stream", "current_stream", "default_stream", "synchronize", "CUDAGraph"):
        monkeypatch.setattr(torch.cuda, name, Mock())
    captured_with = []
    task = make_task("highway", epochs=4, switch_at=0.5)
    monkeypatch.setattr(torch.cuda, "stream", lambda _: nullcontext())
    monkeypatch.setattr(
        torch.cuda, "graph", lambda *_, **__: nullcontext(captured_with.append(task.optimizer))
    )
    assert len(list(train(task, step=Replay(task)))) == 4
    assert [type(each).__name__ for each in captured_with] == ["RMSprop", "SGD"]


def stale_batch(task, precision):
    first = next(task.batches(1))
    wrap(task, "step", lambda step: lambda *_: step(*first))
    return Applied()


def no_update(task, precision):
    wrap(task.optimizer, "step", lambda step: lambda: None)
    return Applied()


@pytest.mark.parametrize("study", ["multipath", "highway"])
def test_a_trial_passes_other_rounding_and_catches_a_wrong_step(make_config, tmp_path, monkeypatch, study):
    monkeypatch.setitem(trials.STEPS_AT_ONCE, "cpu", 6)
    monkeypatch.setattr(trials, "SECONDS_TIMED", 0.001)
    config = make_config(study)
    make_task = partial(config.study.task, config.study.stand_in(config.settings), [0], config.inputs)

    def tried(accelerate=config.study.accelerate, precision="float32", method=EAGER):
        Trial(make_task, accelerate, precision, method, 1, tmp_path / "out")(CPU, None)
        return Tried(**json.loads((tmp_path / "out").read_bytes()))

    eager = tried()
    assert tried(precision="bfloat16", method=Method(sharing=2)).agrees_with(eager)
    assert not tried(stale_batch).agrees_with(eager) and not tried(no_update).agrees_with(eager)


@pytest.mark.parametrize(
    ("card", "faults", "expected"),
    [
        (80e9, {}, "captured, compiled, 8 at once"),
        (1.2e9, {}, "captured, compiled, 3 at once"),
        (80e9, {"captured": "wrong"}, "compiled, 8 at once"),
        (80e9, {"compiled": "fails"}, "captured, 8 at once"),
        (80e9, {"compiled": "starts late"}, "captured, 8 at once"),
        (80e9, {"sharing": "slower"}, "captured, compiled"),
    ],
)
def test_a_job_keeps_only_what_proves_right_and_faster(folder, monkeypatch, card, faults, expected):
    def launch(title, jobs, machine):
        errors = {}
        for job in jobs:
            used = [name for name, value in asdict(job.work.method).items() if value > getattr(EAGER, name)]
            met = {faults.get(name) for name in used}
            step = 0.1 / 2 ** len(used) * (4 if "slower" in met else 1)
            tried = Tried(1e6 * ("starts late" in met), step, 0, [[2.0 + ("wrong" in met)]], [1.0])
            if "fails" in met:
                errors[job] = "an illegal memory access"
            else:
                write_json(job.work.out, asdict(tried))
        return errors

    monkeypatch.setattr(timing, "launch", launch)
    machine = Machine(("cuda:0",), card_bytes=int(card))
    project = folder.write("paper", multipath_a={"one": {"seeds": 10, "precision": "float32"}}).project
    (config,) = survey(project, machine).configs
    assert str(timing.methods(Counter({config: 10}), machine)[config]) == expected


def test_a_run_that_fails_by_a_faster_method_goes_on_eagerly(make_config, tmp_path, capsys):
    """Without a card, a capture cannot but fail."""
    if torch.cuda.is_available():
        pytest.skip("needs a machine without a GPU")
    config, folder = make_config("trophic"), RunFolder(tmp_path)
    work = training(config, {0: (config.begun(0), folder)}, method=Method(captured=True))
    assert not train_all("Training", {"run": work}, SimpleNamespace(machine=config.machine), NEVER)
    assert "again, eagerly" in capsys.readouterr().out and folder.outcome()["provenance"]["captured"] is False


def test_short_jobs_share_a_process_on_a_card_and_only_the_one_at_fault_fails(monkeypatch):
    processes, done = [], set()

    def work(name, device, on_progress):
        on_progress(0.5, "")
        if name == "b":
            raise UserError("no weights")
        done.add(name)

    def run_here(jobs, *_):
        errors = {}
        for job in jobs:
            processes.append(job.label)
            try:
                job.work(CPU, lambda *_: None)
            except UserError as error:
                errors[job] = str(error)
        return errors

    monkeypatch.setattr("skipbench.execution.launch.run_jobs", run_here)
    jobs = [Job(name, partial(work, name)) for name in "abcdef"]
    assert launch_short("Probing", jobs, Machine(("cuda:0", "cuda:1")), NEVER) == {jobs[1]: "no weights"}
    assert processes == ["a, and 2 more", "d, and 2 more", "a", "b", "c"] and done == set("acdef")


@pytest.fixture
def card(monkeypatch, tmp_path):
    """A machine whose nvidia-smi lists a card, and a way to say what torch makes of it."""
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Tesla V100, 535.54'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("SKIPBENCH_DEVICE")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def seen_as(cuda="13.0", available=True, capabilities=((7, 0),)):
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: capabilities[index])
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
        monkeypatch.setattr("skipbench.execution.cards.memory", lambda _: 16 * 10**9)

    return seen_as


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({}, "so old a card"),
        ({"available": False}, "driver is too old"),
        ({"cuda": None, "available": False}, "without CUDA"),
    ],
)
def test_a_card_that_torch_cannot_use_stops_a_real_scale(card, folder, tiny, state, cause):
    card(**state)
    with pytest.raises(UserError, match=f"Tesla V100 with driver 535.54.*{cause}.*SKIPBENCH_DEVICE=cpu"):
        folder.write("small", trophic_a={"one": tiny("trophic")}).run(machine=detect())
    assert not folder.files()


def test_the_demo_and_whoever_asks_for_it_go_on_on_the_cpu(card, folder, tiny, monkeypatch):
    card()
    folder.write(trophic_a={"one": tiny("trophic")}).run(machine=detect())
    assert folder.records("trophic_a")[0]["provenance"]["device"] == "cpu"
    assert detect().unusable_card and not detect("cpu").unusable_card
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert not detect().unusable_card


def test_only_usable_cards_get_runs_and_features_go_to_the_first_chosen(card):
    card(capabilities=[(6, 1), (8, 6), (12, 0)])
    assert detect().slots == ("cuda:1", "cuda:2") and not detect().unusable_card
    chosen = detect("cuda:2", workers=2)
    assert (chosen.preparing, chosen.card_bytes) == ("cuda:2", 8 * 10**9)


def test_a_job_that_no_disk_or_card_here_holds_is_refused_before_it_starts(folder, monkeypatch, capsys):
    folder.write(
        "paper", highway_a={"vgg": {"encoder": "vgg16.tv_in1k", "layers": 10, "precision": "float32"}}
    )
    with pytest.raises(
        UserError, match=r"highway_a/vgg needs \d.\d GB of card memory, and a worker here has 4.0 GB"
    ):
        folder.run(machine=Machine(("cuda:0",), card_bytes=4 * 10**9))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**9))
    with pytest.raises(UserError, match=r"needs [\d.]+ GB on the disk of .*, which has 1.0 GB free"):
        folder.run()
    monkeypatch.setattr("skipbench.pipeline.plan.time_runs", lambda *_: {})
    plan(folder.standing(), Request())
    assert "In the way: The job needs" in capsys.readouterr().out and not folder.files()


def test_the_papers_highway_experiments_fit_a_card_of_16_gb_by_count(repository, folder, monkeypatch, capsys):
    (folder.path / "params.yaml").write_text(
        (repository / "params.yaml").read_text().replace("scale: demo", "scale: paper")
    )
    monkeypatch.setattr("skipbench.pipeline.plan.time_runs", lambda *_: {})
    project = folder.project
    project = replace(project, workspace=replace(project.workspace, offline=False))
    plan(survey(project, Machine(("cpu",))), Request(("highway",)))
    said = capsys.readouterr().out
    needed, largest = re.search(r"On a GPU it needs ([\d.]+) GB of memory \((\S+)\)", said).groups()
    assert 5 < float(needed) < 0.75 * 16 and largest == "highway_ensemble/ensemble"
    assert len(said.splitlines()) < 150
