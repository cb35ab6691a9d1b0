"""Each fast path against the plain one."""

import copy
import os
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
import torch

from skipbench.data import places
from skipbench.execution import blocks
from skipbench.execution.acceleration import Method, OneDNNLinear, can_compile, speed_up, use_onednn
from skipbench.execution.blocks import AlignedConv, align_channels
from skipbench.execution.precision import in_bfloat16, widened
from skipbench.studies.highway.features import encoder
from skipbench.studies.multipath.acceleration import join_test_batches, quicken_earlier_tests
from skipbench.studies.registry import STUDIES
from skipbench.training.loop import train

DEVICES = [pytest.param("cpu", marks=pytest.mark.slow), pytest.param("cuda:0", marks=pytest.mark.cuda)]


@pytest.mark.parametrize("shape", [(7, 300), (2, 7, 300)])
def test_onednn_layers_equal_plain_ones_in_values_and_gradients(shape):
    plain, inputs = torch.nn.Sequential(torch.nn.Linear(300, 400)), torch.randn(shape, requires_grad=True)
    use_onednn(fast := copy.deepcopy(plain))
    assert isinstance(fast[0], OneDNNLinear) == torch.backends.mkldnn.is_available()
    torch.testing.assert_close(fast(inputs), plain(inputs))
    gradients = [torch.autograd.grad(m(inputs).sin().sum(), [inputs, *m.parameters()]) for m in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("study", ["trophic", "multipath"])
def test_compiled_steps_equal_eager_ones(make_task, monkeypatch, study, device):
    if not can_compile(torch.device(device)):
        pytest.skip("needs a compiler")
    changes = {"network": "basecnn", "learning_rate": 0.01} if study == "multipath" else {}
    eager, compiled = (make_task(study, device=device, **changes) for _ in range(2))
    monkeypatch.setattr("skipbench.studies.trophic.acceleration.LEAST_STEPS_COMPILED", 0)
    method = Method(compiled=STUDIES[study].fastest(compiled.settings).compiled)
    assert speed_up(compiled, STUDIES[study].accelerate, "float32", method)[1]["compiled"]
    losses = [[task.step(*batch) for batch in islice(task.batches(1), 2)] for task in (eager, compiled)]
    torch.testing.assert_close(*losses, atol=1e-4, rtol=1e-4)
    # The optimiser's state holds the gradients.
    torch.testing.assert_close(eager.state(0), compiled.state(0), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("device", DEVICES)
def test_compiled_features_equal_eager_ones(demo, device):
    paths = sorted((places.folder_of(demo, "vqa_v1") / "val2014").iterdir())[:9]
    eager, compiled = (
        encoder("tiny", True, "flipped", torch.device(device), count)(paths) for count in (9, 10**6)
    )
    np.testing.assert_allclose(compiled, eager, atol=1e-4, rtol=1e-4)


@pytest.mark.slow
def test_a_long_run_works_without_a_compiler(folder, tiny, tmp_path):
    folder.write(trophic_long={"long": tiny("trophic", epochs=1, steps_per_epoch=10_000, hidden_layers=1)})
    bare = os.environ | {"CXX": "no-such-compiler", "TORCHINDUCTOR_CACHE_DIR": str(tmp_path)}
    done = folder.command(sys.executable, "-c", "from skipbench.cli import app; app()", "run", env=bare)
    assert done.returncode == 0 and "Running uncompiled" in done.stdout
    assert folder.records("trophic_long")[0]["provenance"]["compiled"] is False
    subprocess.run(["skipbench", "run", "--fresh"], cwd=folder.path, check=True)
    assert folder.records("trophic_long")[0]["provenance"]["compiled"] is can_compile(torch.device("cpu"))


@pytest.mark.parametrize("study", ["multipath", "highway"])
def test_bfloat16_is_close_to_float32_but_not_equal(make_task, study):
    tasks = {precision: make_task(study) for precision in ("float32", "bfloat16")}
    for precision, task in tasks.items():
        STUDIES[study].accelerate(task, precision)
    full, half = (next(train(task))[0] for task in tasks.values())
    assert full["train_loss"] != half["train_loss"] == pytest.approx(full["train_loss"], rel=0.05)


def test_widened_products_equal_torchs_own_in_bfloat16():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3), torch.nn.Flatten(), torch.nn.Linear(64, 5))
    images, forward = torch.randn(8, 3, 4, 4), in_bfloat16(layers, torch.device("cpu"))

    def results():
        outputs = forward(images)
        return outputs, *torch.autograd.grad(outputs.float().sum(), [*layers.parameters()])

    for wide, own in zip(widened(results)(), results(), strict=True):
        assert torch.equal(wide, wide.bfloat16().to(wide.dtype))
        torch.testing.assert_close(wide, own, atol=0.02, rtol=0.02)


def test_joined_test_batches_give_the_same_metrics(make_task):
    plain, joined = (make_task("multipath", test_images=90) for _ in range(2))
    join_test_batches(joined)
    assert [len(batch) for batch in joined.images.test_batches()] == [64, 26]
    assert joined.finish_epoch(1)[0] == pytest.approx(plain.finish_epoch(1)[0], rel=1e-5)


def test_only_the_earlier_tests_are_quickened(make_task):
    plain, quick = (make_task("multipath") for _ in range(2))
    quicken_earlier_tests(quick)
    assert quick.finish_epoch(quick.epochs) == plain.finish_epoch(plain.epochs)
    full, half = (task.finish_epoch(1)[0]["loss"] for task in (plain, quick))
    assert full != half == pytest.approx(full, rel=0.05)


@pytest.mark.parametrize("shape", [(3, 16, 3, 1, 1), (23, 46, 3, 2, 1), (8, 5, 1, 2, 0)])
def test_aligned_convolutions_equal_plain_ones_in_values_and_gradients(shape):
    plain, inputs = torch.nn.Conv2d(*shape).double(), torch.randn(2, shape[0], 8, 8).double().requires_grad_()
    align_channels(fast := copy.deepcopy(plain))
    assert isinstance(fast, AlignedConv)
    torch.testing.assert_close(fast(inputs), plain(inputs))
    gradients = [torch.autograd.grad(m(inputs).sin().sum(), [inputs, *m.parameters()]) for m in (fast, plain)]
    torch.testing.assert_close(*gradients)


def test_networks_of_other_depths_and_paths_reuse_the_compiled_blocks(make_task, monkeypatch):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    counting = torch.compile(blocks._forward, backend=backend, dynamic=False)
    monkeypatch.setattr(blocks, "_compiled_forward", lambda: counting)

    def new_graphs(**changes):
        before, task = len(graphs), make_task("multipath", **changes)
        step, _ = speed_up(task, STUDIES["multipath"].accelerate, "float32", Method(compiled=True))
        step(*next(task.batches(1)))
        task.finish_epoch(1)
        return len(graphs) - before

    # The stem and five shapes of block; then nothing; then the three connections.
    assert [new_graphs(paths=1), new_graphs(paths=1, network="resnet32"), new_graphs(paths=2)] == [6, 0, 3]


@pytest.mark.parametrize("study", STUDIES)
def test_a_step_reads_nothing_back_and_keeps_to_its_device(make_task, monkeypatch, study):
    """The meta device has no values to read, and refuses tensors from another."""
    # torch's optimisers take their GPU paths only on devices of a list.
    monkeypatch.setattr(
        sys.modules["torch.optim.optimizer"], "_get_fused_kernels_supported_devices", lambda: ["meta"]
    )
    monkeypatch.setattr(
        sys.modules["torch.optim.rmsprop"], "_get_capturable_supported_devices", lambda **_: ["meta"]
    )
    monkeypatch.setattr(torch, "_fused_sgd_", lambda *_, **__: None)  # One kernel, with no meta version.
    task = make_task(study, device="meta")
    for batch in islice(task.batches(1), 2):
        assert all(part.is_meta for part in batch)
        loss = task.step(*batch)
        assert loss.is_meta and loss.shape == (1,)


@pytest.mark.cuda
@pytest.mark.parametrize("study", STUDIES)
def test_captured_steps_equal_eager_ones_and_the_cpus(make_task, study):
    changes = {"multipath": {"train_images": 160, "learning_rate": 0.001}, "highway": {"dropout": 0.0}}.get(
        study, {}
    )

    def losses(device, captured=False):
        task = make_task(study, device=device, epochs=2, **changes)
        step, _ = speed_up(task, STUDIES[study].accelerate, "float32", Method(captured=captured))
        return [epoch["train_loss"] for (epoch,) in train(task, step=step)]

    replayed = losses("cuda:0", captured=True)
    assert replayed == pytest.approx(losses("cuda:0"), rel=2e-3)
    assert replayed == pytest.approx(losses("cpu"), rel=2e-2)
