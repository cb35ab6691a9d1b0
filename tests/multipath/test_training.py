import pytest
import torch
from torchvision.transforms.functional import ten_crop

from skipbench.pipeline.project import open_project
from skipbench.studies.multipath import gates
from skipbench.studies.multipath.networks import build
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.task import accuracies, learning_rates
from skipbench.training.loop import train


def test_resnet110_returns_to_the_full_rate_after_its_warm_up(repository):
    settings = (
        open_project(["scale=paper"], repository).params.experiments["multipath_cifar10"].configs["resnet110"]
    )
    rates = learning_rates(settings, 390)
    assert rates[[0, 399, 400]].tolist() == pytest.approx([0.01, 0.01, 0.1])
    assert rates.view(350, 390)[[149, 151, 249, 251], 0].tolist() == pytest.approx([0.1, 0.01, 0.01, 0.001])


def test_the_optimiser_gets_the_schedule_even_in_a_short_run(make_task):
    task, rates = make_task("multipath", epochs=4, warmup_steps=400, decay_at=[0.5]), []
    task.optimizer.register_step_pre_hook(
        lambda optimizer, *_: rates.append(float(optimizer.param_groups[0]["lr"]))
    )
    list(train(task))
    assert rates == pytest.approx([0.01] + [0.1] * 5 + [0.01] * 6)


@pytest.mark.parametrize(("schedule", "late"), [("linear", 0.25), ("cosine", 0.1464)])
def test_a_short_schedule_rises_for_a_tenth_and_falls_to_zero(schedule, late):
    rates = learning_rates(Settings(schedule=schedule, epochs=10, learning_rate=1), 1000)
    assert rates[[0, 500, 1000, 5500, 7750, -1]].tolist() == pytest.approx(
        [0, 0.5, 1, 0.5, late, 0], abs=1e-3
    )


def test_held_out_images_come_on_top_and_never_train(make_task):
    task = make_task("multipath", holdout=0.25)
    held = {image.numpy().tobytes() for batch in task.images.in_order("holdout") for image in batch}
    seen = {
        image.numpy().tobytes() for epoch in (1, 2) for batch in task.batches(epoch) for image in batch[1]
    }
    assert (len(seen), len(held), seen & held) == (48, 16, set())
    assert "holdout_accuracy" in task.finish_epoch(1)[0]


@pytest.mark.parametrize("connection", ["cross_stitch", "none", "uniform"])
def test_a_control_shares_the_gated_networks_first_weights_and_its_gain(make_task, connection):
    expander = "copy" if connection == "uniform" else "split"
    gated, control = (
        make_task("multipath", **s).model for s in ({}, {"connection": connection, "expander": expander})
    )
    assert all(map(torch.equal, gated.stages.parameters(), control.stages.parameters()))
    stem = torch.randn(2, 4, 8, 8)
    torch.testing.assert_close(*(sum(each.connections[0]([stem])) for each in (gated, control)))


def test_a_change_of_network_leaves_the_batches_as_they_were(make_task):
    first, second, other_seed = (
        next(make_task("multipath", [seed], paths=paths).batches(2))
        for seed, paths in [(0, 1), (0, 3), (1, 1)]
    )
    assert all(map(torch.equal, first, second))
    assert not torch.equal(first[1], other_seed[1])


def test_ten_crops_are_torchvisions(make_task):
    images = make_task("multipath", dataset="imagenette", image_size=42).images
    pixels = next(images.in_order("test"))
    theirs = [crop.permute(0, 2, 3, 1) for crop in ten_crop(pixels.permute(0, 3, 1, 2), [42, 42])]
    assert sorted(crop.tolist() for crop in images.ten_crops(pixels)) == sorted(
        crop.tolist() for crop in theirs
    )


def test_top_one_and_top_five():
    scores = torch.arange(8.0).expand(4, 8)
    assert accuracies(scores, torch.tensor([7, 6, 3, 2])) == {"accuracy": 25, "top5": 75}


def test_gates_frozen_at_an_images_own_values_change_nothing_for_it_alone():
    torch.manual_seed(0)
    network, images = build("resnet20", 10, 2, width=0.25).eval(), 5 * torch.randn(2, 3, 32, 32)
    free = network(images)
    with gates.frozen(network, [each[0] for each in gates.all_gates(network, [images])]):
        held = network(images)
    torch.testing.assert_close(held[0], free[0])
    assert not torch.allclose(held[1], free[1])
    assert torch.equal(network(images), free)


@pytest.mark.parametrize(
    ("values", "share"), [([0, 0, 1, 1], 1), ([0, 1, 0, 1], 0), ([0, 2, 2, 4], 0.5), ([1] * 4, 0)]
)
def test_class_share(values, share):
    assert gates.class_share(torch.tensor(values)[:, None], torch.tensor([0, 0, 1, 1])) == pytest.approx(
        share
    )


def test_cka_ignores_rotation_and_scale_but_not_content():
    torch.manual_seed(0)
    features, rotation = torch.randn(500, 6), torch.linalg.qr(torch.randn(6, 6)).Q
    assert gates.linear_cka(features, 3 * features @ rotation + 1) == pytest.approx(1)
    assert gates.linear_cka(features, torch.randn(500, 6)) < 0.05


def test_the_synthesised_image_raises_its_gate():
    torch.manual_seed(0)
    network = build("basecnn", 10, 2, width=0.125).eval().requires_grad_(False)
    image = gates.synthesise(network, gates.SHALLOW, 32, torch.device("cpu"))
    batch = torch.cat([image[None], image.std() * torch.randn(20, 3, 32, 32)])
    assert gates.trace(network, batch)[gates.SHALLOW].logits[:, 0, 0].argmax() == 0
