"""Trophic levels and incoherence of any directed graph.

A graph is a square matrix, dense or sparse, whose entry [i, j] is the weight of the edge from i to j.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spsolve


def trophic_levels(graph: Any) -> np.ndarray:
    """1 for a node without inputs, else 1 plus the weighted mean level of its inputs."""
    edges = _edges(graph)
    inflow = edges.sum(axis=0)
    basal = np.flatnonzero(inflow == 0)
    distances = (
        csgraph.dijkstra(edges, indices=basal, min_only=True) if len(basal) else np.full(len(inflow), np.inf)
    )
    if len(cut_off := np.flatnonzero(np.isinf(distances))):
        raise ValueError(
            "The graph has no trophic levels: no node without inputs leads to nodes "
            f"{cut_off[:10].tolist()}. F0 is defined all the same"
        )
    scale = np.where(inflow > 0, inflow, 1)
    return np.atleast_1d(spsolve((sparse.diags_array(scale) - edges.T).tocsc(), scale))


def incoherence_q(graph: Any) -> float:
    """The standard deviation, over edges, of the difference in level (Johnson et al., 2014)."""
    edges = _edges(graph, needed=True).tocoo()
    levels = trophic_levels(edges)
    return float(np.std(levels[edges.col] - levels[edges.row]))


def incoherence_f0(graph: Any) -> float:
    """From 0 for a layered graph to 1 for a cycle (MacKay, Johnson and Sansom, 2020)."""
    edges = _edges(graph, needed=True)
    inflow, outflow = edges.sum(axis=0), edges.sum(axis=1)
    laplacian = sparse.diags_array(inflow + outflow) - edges - edges.T
    # Heights are fixed only up to a constant in each component, so one node of each is held at zero.
    _, held = np.unique(csgraph.connected_components(edges, directed=False)[1], return_index=True)
    free = np.setdiff1d(np.arange(len(inflow)), held)
    heights = np.zeros(len(inflow))
    if len(free):
        heights[free] = spsolve(laplacian.tocsr()[free][:, free].tocsc(), (inflow - outflow)[free])
    listed = edges.tocoo()
    return float(np.average((heights[listed.col] - heights[listed.row] - 1) ** 2, weights=listed.data))


def neuron_graph(widths: Sequence[int], blocks: Sequence[tuple[int, int]], masks: Sequence[Any]) -> Any:
    """A node for each neuron of a `TrophicNetwork`, and an edge of weight 1 for each active weight."""
    first = np.cumsum([0, *widths])
    ends = [
        np.argwhere(np.asarray(mask)) + first[list(block)] for block, mask in zip(blocks, masks, strict=True)
    ]
    sources, targets = np.concatenate(ends).T
    return sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(first[-1], first[-1]))


def _edges(graph: Any, needed: bool = False) -> Any:
    edges = sparse.csr_array(graph if sparse.issparse(graph) else np.asarray(graph), dtype=float, copy=True)
    if edges.ndim != 2 or edges.shape[0] != edges.shape[1]:
        raise ValueError(f"A graph is a square matrix, and this one has the shape {edges.shape}")
    if not np.all(np.isfinite(edges.data) & (edges.data >= 0)):
        raise ValueError("Edge weights must be finite and not negative")
    edges.eliminate_zeros()
    if needed and not edges.nnz:
        raise ValueError("A graph without edges has no incoherence")
    return edges
