import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from skipbench.studies.multipath.model import CrossConnection

counts = st.integers(1, 4)
shapes = st.sampled_from([(3, 5), (2, 5, 7), (3, 5, 4, 2)])


def random_case(inputs, outputs, shape):
    torch.manual_seed(0)
    sources = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for _ in range(inputs)]
    return CrossConnection(5, inputs, outputs).double(), sources


@given(counts, counts, shapes)
def test_gates_sum_to_one_a_source_and_outputs_sum_to_inputs(inputs, outputs, shape):
    block, sources = random_case(inputs, outputs, shape)
    torch.testing.assert_close(block.gates(sources).sum(2), torch.ones(shape[0], inputs).double())
    torch.testing.assert_close(sum(block(sources)), sum(sources))
    assert sum(p.numel() for p in block.parameters()) == inputs * (16 * 5 + 16 + 17 * outputs)


@given(counts, counts, shapes)
def test_the_block_equals_a_double_loop_in_values_and_gradients(inputs, outputs, shape):
    block, sources = random_case(inputs, outputs, shape)
    naive = torch.zeros(outputs, *shape).double()
    for image in range(shape[0]):
        for source, (first, _, second) in zip(sources, block.gate_networks, strict=True):
            hidden = (first.weight @ source[image].reshape(5, -1).mean(1) + first.bias).clamp_min(0)
            scores = (second.weight @ hidden + second.bias).exp()
            for destination in range(outputs):
                naive[destination, image] += scores[destination] / scores.sum() * source[image]
    ours, leaves, direction = (
        torch.stack(block(sources)),
        [*sources, *block.parameters()],
        torch.randn_like(naive),
    )
    torch.testing.assert_close(ours, naive)
    torch.testing.assert_close(*(torch.autograd.grad(each, leaves, direction) for each in (ours, naive)))


@pytest.mark.parametrize("sources", [torch.zeros(2, 5), [torch.zeros(2, 5)]])
def test_the_wrong_number_of_sources_is_refused(sources):
    with pytest.raises(ValueError, match="a list of 2 tensors"):
        CrossConnection(5, 2, 2)(sources)
