import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skipbench.studies.trophic.connectivity import blocks
from skipbench.studies.trophic.measures import incoherence_f0, incoherence_q, neuron_graph, trophic_levels
from skipbench.studies.trophic.model import TrophicNetwork


def matrix(edges):
    return nx.to_numpy_array(graph := nx.DiGraph(edges), nodelist=sorted(graph))


@pytest.mark.parametrize(
    ("edges", "levels", "q", "f0"),
    [
        ([(0, 1), (1, 2), (0, 2)], [1, 2, 2.5], 0.408248, 1 / 9),
        ([(0, 2), (0, 3), (2, 3), (1, 4), (3, 4)], [1, 1, 2, 2.5, 2.75], 0.570088, 1 / 15),
        (blocks("resnetx", 19), None, 0.646602, 0.243590),
        (blocks("maxdist1", 19), None, 3.668560, 0.437887),
        (blocks("maxdist2", 19), None, 2.555631, 0.575679),
        (blocks("all_to_all", 19), None, 0.844245, 0.296512),
    ],
)
def test_known_graphs(edges, levels, q, f0):
    graph = matrix(edges)
    assert levels is None or trophic_levels(graph) == pytest.approx(levels)
    assert (incoherence_q(graph), incoherence_f0(graph)) == pytest.approx((q, f0), abs=1e-6)


def test_a_layered_network_is_coherent():
    network = TrophicNetwork([7, 5, 4, 6, 3], "all_to_all")
    graph = neuron_graph(network.widths, network.blocks, network.masks)
    assert graph.nnz == 35 + 20 + 24 + 18
    assert (incoherence_q(graph), incoherence_f0(graph)) == pytest.approx((0, 0), abs=1e-9)


@given(st.integers(3, 25), st.integers(0, 10**6), st.booleans())
def test_levels_and_q_agree_with_networkx(nodes, seed, weighted):
    random = np.random.default_rng(seed)
    weights = (random.random((nodes, nodes)) < 0.2) * 1.0
    np.fill_diagonal(weights, 0)
    weights[:, 0] = 0
    for node in range(1, nodes):  # Cycles are welcome, as long as node 0 leads to them.
        weights[random.integers(node), node] = 1
    weights *= random.uniform(0.1, 3, weights.shape) if weighted else 1
    graph = nx.from_numpy_array(weights, create_using=nx.DiGraph)
    expected = nx.trophic_levels(graph)
    assert trophic_levels(weights) == pytest.approx([expected[node] for node in range(nodes)])
    assert incoherence_q(weights) == pytest.approx(nx.trophic_incoherence_parameter(graph), abs=1e-9)


@pytest.mark.parametrize("others", [[], [(3, 4)]])
def test_a_cycle_that_nothing_feeds_has_no_levels(others):
    with pytest.raises(ValueError, match=r"no trophic levels.*\[0, 1, 2\]"):
        incoherence_q(matrix([(0, 1), (1, 2), (2, 0), *others]))


def test_a_cycle_has_the_greatest_f0():
    assert incoherence_f0(matrix([(0, 1), (1, 2), (2, 0)])) == pytest.approx(1)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [(np.ones((2, 3)), "square"), (-np.eye(2), "negative"), (np.zeros((2, 2)), "without edges")],
)
def test_what_is_no_graph_is_refused(graph, cause):
    with pytest.raises(ValueError, match=cause):
        incoherence_f0(graph)
