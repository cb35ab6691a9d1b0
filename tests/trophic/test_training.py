import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from skipbench.execution.acceleration import compiled as compile_
from skipbench.studies.trophic.convergence import epochs_to_reach
from skipbench.studies.trophic.model import TrophicNetwork
from skipbench.studies.trophic.projection import informative_pixels, principal_axes
from skipbench.studies.trophic.rewiring import rewire
from skipbench.studies.trophic.stack import Stack
from skipbench.studies.trophic.yamadam import YamAdam
from skipbench.training.loop import train


@pytest.mark.parametrize("connectivity", ["plain", "resnetx", "maxdist1", "maxdist2", "all_to_all"])
def test_the_stack_follows_autograd_and_the_plain_optimiser(connectivity):
    torch.manual_seed(0)
    widths = [6, 4, 4, 8, 4, 4, 4, 3]
    networks = [TrophicNetwork(widths, connectivity, start="erdos_renyi").double() for _ in range(2)]
    optimisers = [YamAdam(network.parameter_groups()) for network in networks]
    stack = Stack(copy.deepcopy(networks), torch.device("cpu"))
    for _ in range(5):
        inputs, targets = torch.randn(2, 5, 6).double(), torch.rand(2, 5, 3).double()
        stacked = stack.forward(inputs)
        stack.backward(2 * (stacked - targets))
        stack.optimise()
        for seed, (network, optimiser) in enumerate(zip(networks, optimisers, strict=True)):
            optimiser.zero_grad()
            outputs = network(inputs[seed])
            (outputs - targets[seed]).square().sum().backward()
            optimiser.step()
            torch.testing.assert_close(stacked[seed], outputs)
            torch.testing.assert_close(stack.split(stack.gradient[seed]), [w.grad for w in network.weights])
            torch.testing.assert_close(stack.split(stack.weight[seed]), [w.data for w in network.weights])


@pytest.mark.parametrize("connectivity", ["plain", "maxdist2", "all_to_all"])
def test_the_authors_backward_pass_sends_the_error_through_updated_weights(connectivity):
    torch.manual_seed(0)
    network = TrophicNetwork([6, 4, 4, 8, 4, 4, 3], connectivity, start="erdos_renyi").double()
    optimisers = [YamAdam([group]) for group in network.parameter_groups()]
    stack, exact = (Stack([copy.deepcopy(network)], torch.device("cpu")) for _ in range(2))
    blocks = dict(zip(network.blocks, network.weights, strict=True))
    for _ in range(5):
        inputs, targets = torch.randn(1, 5, 6).double(), torch.rand(1, 5, 3).double()
        stack.backward_updating(2 * (stack.forward(inputs) - targets))
        exact.backward(2 * (exact.forward(inputs) - targets))
        exact.optimise()
        with torch.no_grad():
            layers = [inputs[0]]
            for layer in range(1, 7):
                layers.append(sum(layers[a] @ w for (a, b), w in blocks.items() if b == layer).tanh())
            errors = {6: 2 * (layers[6] - targets[0]) * (1 - layers[6] ** 2)}
            for source in range(5, -1, -1):
                outgoing = {b: w for (a, b), w in blocks.items() if a == source}
                for target, weight in outgoing.items():
                    weight.grad = layers[source].T @ errors[target]
                optimisers[source].step()
                errors[source] = sum(errors[b] @ w.T for b, w in outgoing.items()) * (1 - layers[source] ** 2)
        torch.testing.assert_close(stack.split(stack.weight[0]), [w.data for w in network.weights])
    assert not torch.allclose(stack.weight, exact.weight)


def test_yamadam_follows_its_equations():
    random, eps = np.random.default_rng(0), 1e-6
    expected, mask = random.normal(size=7), random.random(7) < 0.6
    weight = torch.nn.Parameter(torch.tensor(expected))
    optimiser = YamAdam([{"params": [weight], "masks": [torch.tensor(mask)]}])
    v = m = s = h = beta = previous = 0
    for g in random.normal(size=(12, 7)):
        v = beta * v + (1 - beta) * (g - m) ** 2
        m = beta * m + (1 - beta) * g
        s = beta * s + (1 - beta) * h**2
        h = mask * m * np.sqrt((s + eps) / (v + eps))
        total = np.abs(h).sum() + eps
        beta, previous, expected = 1 / (1 + np.exp(-previous / total)) - eps, total, expected - h
        weight.grad = torch.tensor(g)
        optimiser.step()
        assert weight.tolist() == pytest.approx(expected, abs=1e-12)


def test_rewiring_prunes_the_least_and_grows_the_steepest():
    weights = [torch.tensor([0.5, -0.1, 0.0]), torch.tensor([0.0, 0.3])]
    masks = [weight != 0 for weight in weights]
    rewire(weights, masks, [torch.tensor([9.0, 0.1, 1.0]), torch.tensor([-2.0, 9.0])], 1)
    assert torch.cat(weights).tolist() == pytest.approx([0.5, 0, 0, 0, 0.3])
    assert torch.cat(masks).tolist() == [True, False, False, True, True]


@given(st.integers(0, 10**6), st.integers(0, 80))
def test_rewiring_keeps_the_number_of_active_weights_even_among_ties(seed, count):
    torch.manual_seed(seed)
    masks = [torch.rand(5, size) < 0.5 for size in (3, 8)]
    weights, active = [torch.randn(m.shape).round() * m for m in masks], sum(int(m.sum()) for m in masks)
    for _ in range(3):
        rewire(weights, masks, [torch.randn(mask.shape).round() for mask in masks], count)
        assert sum(int(mask.sum()) for mask in masks) == active
        assert not any(weight[~mask].any() for weight, mask in zip(weights, masks, strict=True))


def test_training_moves_weights_into_the_skips_and_loses_none(make_task):
    task = make_task("trophic", epochs=4)
    history = [epoch for (epoch,) in train(task)]
    assert {epoch["active_weights"] for epoch in history} == {task.facts()["parameters"]}
    assert history[0]["f0"] == pytest.approx(0, abs=1e-9) and history[-1]["f0"] > 0.01
    network = TrophicNetwork(task.stack.widths, "maxdist2")
    network.load_state_dict(task.weights(0))
    right = network(task.test_inputs).argmax(1) == task.test_labels
    assert 100 * right.double().mean().item() == pytest.approx(history[-1]["accuracy"])


@pytest.mark.parametrize(
    ("changes", "moved"),
    [
        ({"connectivity": "maxdist2"}, [8_380, 7_961, 0]),
        ({"connectivity": "all_to_all"}, [43_480, 41_306, 0]),
        ({"connectivity": "all_to_all", "rewire": "active"}, [5_485, 5_210, 0]),
        ({"connectivity": "plain"}, [0, 0, 0]),
    ],
)
def test_the_rewiring_schedule(make_task, changes, moved):
    task = make_task("trophic", hidden_layers=18, width=50, components=200, epochs=20, **changes)
    assert [task.weights_to_move(epoch) for epoch in (1, 2, 20)] == moved


@pytest.mark.parametrize(
    ("backward", "compiled"),
    [("exact", False), ("author", False), pytest.param("exact", True, marks=pytest.mark.slow)],
)
def test_a_seed_gives_the_same_bits_in_any_stack(make_task, backward, compiled):
    tasks = [
        make_task("trophic", stack, width=50, components=200, backward=backward) for stack in ([2], [0, 1, 2])
    ]
    for task in tasks if compiled else ():
        task.stack.update = compile_(task.stack.update)
    alone, stacked = ([epoch[-1] for epoch in train(task)] for task in tasks)
    assert alone == stacked
    assert torch.equal(tasks[0].stack.weight[0], tasks[1].stack.weight[2])
    assert not torch.equal(tasks[1].stack.weight[0], tasks[1].stack.weight[1])


def test_the_entropy_filter_drops_the_dullest_pixels():
    pixels = np.random.default_rng(0).integers(256, size=(2000, 5), dtype=np.uint8)
    pixels[:, 1], pixels[1:, 3] = 7, 0
    assert informative_pixels(pixels, 0.001).tolist() == [0, 2, 4]


def test_the_principal_axes_come_in_order_of_variance():
    samples = np.random.default_rng(0).normal(size=(5000, 3)) * [1, 10, 3] + [50, 0, 0]
    np.testing.assert_allclose(principal_axes(samples, 2), [[0, 0], [1, 0], [0, 1]], atol=0.03)


@pytest.mark.parametrize(("target", "epochs"), [(40, 1), (55, 1.5), (70, 3), (71, 4)])
def test_epochs_to_reach(target, epochs):
    assert epochs_to_reach([50, 60, 70], target) == epochs
