import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from skipbench.studies.highway.acceleration import SharedPadding
from skipbench.studies.highway.claims import full_size_parameters
from skipbench.studies.highway.model import Design, Highway, HighwayVQA, QuestionEncoder
from skipbench.training.loop import train


@pytest.mark.parametrize(
    ("encoder", "counts"),
    [
        ("vgg", [46_052_328, 113_177_576, 180_302_824, 348_115_944]),
        ("resnet", [14_638_056, 31_423_464, 48_208_872, 90_172_392]),
    ],
)
def test_the_slides_parameter_counts(encoder, counts):
    assert [full_size_parameters(encoder, layers) for layers in (1, 3, 5, 10)] == counts


@pytest.mark.parametrize("carry_bias", [None, 1.0])
def test_the_layer_follows_its_equation(carry_bias):
    layer, x, question = Highway(5, carry_bias=carry_bias), torch.randn(3, 5), torch.randn(3, 5)
    hidden, transform = layer.hidden[0](x).tanh(), layer.transform_gate[0](x).sigmoid()
    carry = 1 - transform if carry_bias is None else layer.carry_gate[0](x).sigmoid()
    torch.testing.assert_close(layer(x), hidden * transform + x * carry)
    torch.testing.assert_close(layer(x, question), hidden * transform + question * carry)


def test_a_closed_gate_carries_the_input_past_batch_norm_and_dropout():
    x = torch.randn(8, 5)
    torch.testing.assert_close(Highway(5, transform_bias=-30, batch_norm=True, dropout=0.5)(x), x)


def network(**changes):
    torch.manual_seed(0)
    design = Design(image_size=6, size=8, answers=4, lstm_layers=1, lstm_width=3, **changes)
    return HighwayVQA(design, torch.randn(9, 5)).eval()


@pytest.mark.parametrize(
    ("changes", "image", "words"),
    [
        ({"fusion": "question", "layers": 1}, True, [True] * 3),
        ({"fusion": "once"}, True, [True] * 3),
        ({"fusion": "perceptron"}, True, [True] * 3),
        ({"fusion": "word", "layers": 1}, True, [True, False, False]),
        ({"fusion": "word", "layers": 2}, True, [True, True, False]),
        ({"fusion": "word", "layers": 5}, True, [True] * 3),
        ({"sees": "question"}, False, [True] * 3),
        ({"sees": "image"}, True, [False] * 3),
    ],
)
def test_what_each_network_sees(changes, image, words):
    model, features, tokens = network(**changes), torch.rand(1, 6), torch.tensor([[2, 3, 4, 0]])
    usual = model(features, tokens)
    assert (not torch.equal(model(torch.rand(1, 6), tokens), usual)) == image
    others = [tokens.index_fill(1, torch.tensor(place), 8) for place in range(3)]
    assert [not torch.equal(model(features, other), usual) for other in others] == words


def test_a_question_is_encoded_up_to_its_last_word_whatever_its_neighbours():
    encoder, words, lengths = QuestionEncoder(2, 3, 2), torch.randn(2, 4, 2), torch.tensor([2, 4])
    words[0, 2:] = 0
    _, states = encoder.lstm(torch.cat([words[:1, 2:], words[:1, :2]], 1))
    torch.testing.assert_close(encoder(words, lengths)[0], torch.cat(states).flatten())


def test_a_zero_feature_vector_gives_finite_outputs_and_gradients():
    model = network()
    model(torch.zeros(2, 6), torch.tensor([[2, 0], [0, 0]])).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


@pytest.mark.parametrize(
    "changes",
    [{"initialisation": name} for name in ("uniform", "xavier", "kaiming")]
    + [{"activation": name} for name in ("relu", "prelu")]
    + [{"dropout": 0.1}, {"layer_dropout": 0.1}, {"batch_norm": False}, {"transform_bias": -2.0}]
    + [{"decay": 1.0}, {"switch_at": 0.5}, {"optimizer": "adam"}, {"train_crops": "ten"}, {"answers": 5}],
    ids=str,
)
def test_each_setting_reaches_the_training(make_task, changes):
    usual, changed = (list(train(make_task("highway", epochs=2, **each)))[-1] for each in ({}, changes))
    assert usual[0]["train_loss"] != changed[0]["train_loss"]


def test_the_rate_decays_and_the_optimiser_changes(make_task):
    task = make_task("highway", epochs=4, decay=0.25, decay_every=0.5, switch_at=0.5)
    assert task.rates[:, 0].tolist() == pytest.approx([3e-4, 1.5e-4, 0.01 / 4, 0.01 / 8])
    assert [type(task.optimizer).__name__ for _ in train(task)] == ["RMSprop", "RMSprop", "SGD", "SGD"]


@given(st.integers(1, 16), st.lists(st.integers(0, 16), min_size=1, max_size=9))
def test_sharing_the_padding_changes_no_value_and_no_gradient(steps, lengths):
    torch.manual_seed(0)
    lengths, found = torch.tensor(lengths).clamp_max(steps), []
    words = torch.randn(len(lengths), steps, 3).double().requires_grad_()
    spoken, encoder = (torch.arange(steps) < lengths[:, None])[:, :, None], QuestionEncoder(3, 4, 2).double()
    for each in (encoder, SharedPadding(encoder)):
        states = each(words * spoken, lengths)
        found.append([states, *torch.autograd.grad(states.square().sum(), [words, *encoder.parameters()])])
    torch.testing.assert_close(*found)
