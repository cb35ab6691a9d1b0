import networkx as nx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from skipbench.studies.trophic.connectivity import blocks, skips
from skipbench.studies.trophic.model import TrophicNetwork

WIDTHS = [200, *[50] * 18, 47]


def pairs(text):
    return [tuple(map(int, pair.split(","))) for pair in text.split()]


def test_the_posters_edge_lists():
    assert skips("maxdist2", 19) == pairs("1,19 2,4 4,19 5,7 7,19 8,10 10,19 11,13 13,19 14,16 16,19 17,19")
    assert skips("resnetx", 19) == pairs(
        "1,3 2,6 3,5 4,8 5,7 6,10 7,9 8,12 9,11 10,14 11,13 12,16 13,15 14,18 15,17"
    )


@pytest.mark.parametrize(
    ("connectivity", "candidates"),
    [
        ("plain", 54_850),
        ("maxdist1", 94_800),
        ("maxdist2", 83_800),
        ("resnetx", 92_350),
        ("all_to_all", 434_800),
    ],
)
def test_weight_counts(connectivity, candidates):
    network = TrophicNetwork(WIDTHS, connectivity)
    assert sum(weight.numel() for weight in network.parameters()) == candidates
    assert sum(int(mask.sum()) for mask in network.masks) == 54_850


@given(st.integers(1, 40), st.integers(2, 9))
def test_any_depth_and_period_give_a_sound_graph(depth, period):
    for name in ("resnetx", "maxdist1", "maxdist2", "all_to_all"):
        assert len(set(blocks(name, depth, period))) == len(blocks(name, depth, period))
        assert all(
            source >= 1 and source + 2 <= target <= depth for source, target in skips(name, depth, period)
        )
    for name, most in [("maxdist1", 1), ("maxdist2", 2)]:
        distances = nx.shortest_path_length(nx.DiGraph(blocks(name, depth, period)), target=depth)
        assert all(distances[layer] <= most for layer in range(1, depth))


def test_a_seed_gives_every_connectivity_the_same_first_function():
    inputs, outputs = torch.randn(4, 200), []
    for connectivity in ("plain", "resnetx", "all_to_all"):
        torch.manual_seed(0)
        outputs.append(TrophicNetwork(WIDTHS, connectivity)(inputs))
    assert torch.equal(outputs[0], outputs[1]) and torch.equal(outputs[0], outputs[2])


def test_the_identity_start_is_active_on_top_of_the_budget():
    network = TrophicNetwork(WIDTHS, "maxdist2", start="identity")
    assert torch.allclose(network.weights[network.blocks.index((1, 19))], torch.eye(50, 47) / 50**0.5)
    assert sum(int(mask.sum()) for mask in network.masks) == 54_850 + 7 * 47 + 5 * 50


def test_the_random_start_spreads_the_budget_over_all_blocks():
    torch.manual_seed(0)
    network = TrophicNetwork(WIDTHS, "maxdist2", start="erdos_renyi")
    assert sum(int(mask.sum()) for mask in network.masks) == 54_850
    for weight, mask in zip(network.weights, network.masks, strict=True):
        assert mask.float().mean() == pytest.approx(54_850 / 83_800, abs=0.05)
        assert not weight[~mask].any()
