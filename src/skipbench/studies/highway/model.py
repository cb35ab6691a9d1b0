"""The highway layer, and the poster's network that answers a question about an image with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU, "prelu": nn.PReLU}
INITIALISATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "uniform": lambda weight: nn.init.uniform_(weight, -0.08, 0.08),
    "xavier": nn.init.xavier_uniform_,
    "kaiming": lambda weight: nn.init.kaiming_normal_(weight, nonlinearity="relu"),
    "heuristic": lambda weight: nn.init.uniform_(weight, -(weight.shape[1] ** -0.5), weight.shape[1] ** -0.5),
}


class Highway(nn.Module):
    """y = H(x) T(x) + carried C(x), where `carried` is x unless another is given.

    C is 1 - T; or, given a `carry_bias`, a gate of its own. Batch norm and dropout act on what H and the
    gates see, and leave the carry path alone.
    """

    def __init__(
        self,
        size: int,
        activation: str = "tanh",
        transform_bias: float = 0.0,
        carry_bias: float | None = None,
        batch_norm: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.before = _regularisers(size, batch_norm, dropout)
        self.hidden = nn.Sequential(nn.Linear(size, size), ACTIVATIONS[activation]())
        self.transform_gate = _gate(size, transform_bias)
        self.carry_gate = None if carry_bias is None else _gate(size, carry_bias)

    def forward(self, x: Tensor, carried: Tensor | None = None) -> Tensor:
        seen = self.before(x)
        transform = self.transform_gate(seen)
        carry = 1 - transform if self.carry_gate is None else self.carry_gate(seen)
        return self.hidden(seen) * transform + (x if carried is None else carried) * carry


def _gate(size: int, bias: float) -> nn.Module:
    layer = nn.Linear(size, size)
    nn.init.constant_(layer.bias, bias)
    return nn.Sequential(layer, nn.Sigmoid())


def _regularisers(size: int, batch_norm: bool, dropout: float) -> nn.Module:
    return nn.Sequential(nn.BatchNorm1d(size) if batch_norm else nn.Identity(), nn.Dropout(dropout))


class QuestionEncoder(nn.Module):
    """An LSTM's last cell and hidden states, side by side."""

    def __init__(self, word_size: int, width: int, layers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(word_size, width, layers, batch_first=True)
        self.size = 2 * layers * width

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        # The padding is rolled to the front, so that every question ends at the last step.
        steps = (torch.arange(words.shape[1], device=words.device) + lengths[:, None]) % words.shape[1]
        states = self.encode(words.gather(1, steps[:, :, None].expand_as(words)), lengths)
        return torch.cat(states).transpose(0, 1).flatten(1)

    def encode(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        return self.lstm(words)[1]


@dataclass(frozen=True)
class Design:
    """The defaults are the slides' three-layer ResNet model."""

    image_size: int = 2048
    size: int = 2048
    answers: int = 1000
    layers: int = 3
    fusion: Literal["question", "word", "once", "perceptron"] = "question"
    sees: Literal["both", "question", "image"] = "both"
    lstm_layers: int = 2
    lstm_width: int = 512
    activation: str = "tanh"
    initialisation: str = "heuristic"
    transform_bias: float = 0.0
    carry_bias: float = 0.0
    batch_norm: bool = True
    dropout: float = 0.5
    layer_dropout: float = 0.0


class HighwayVQA(nn.Module):
    """Scores the answers from image features and token ids. Id 0 pads the end; `vectors` go on training."""

    def __init__(self, design: Design, vectors: Tensor) -> None:
        super().__init__()
        self.design, size = design, design.size
        self.embedding = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=0)
        by_word = design.fusion == "word"
        if by_word and design.sees != "both":
            raise ValueError("the word fusion has no question-only or image-only form")
        self.encoder = (
            None if by_word else QuestionEncoder(vectors.shape[1], design.lstm_width, design.lstm_layers)
        )
        self.question = nn.Linear(self.encoder.size if self.encoder else vectors.shape[1], size)
        unprojected = design.image_size == size or design.sees == "question"
        self.image = nn.Identity() if unprojected else nn.Linear(design.image_size, size)
        self.layers = nn.ModuleList(self._layer() for _ in range(design.layers))
        self.classifier = nn.Linear(size, design.answers)
        self.dropout = nn.Dropout(design.dropout)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                INITIALISATIONS[design.initialisation](module.weight)

    def _layer(self) -> nn.Module:
        design = self.design
        if design.fusion == "perceptron":
            before = _regularisers(design.size, design.batch_norm, design.layer_dropout)
            return nn.Sequential(
                before, nn.Linear(design.size, design.size), ACTIVATIONS[design.activation]()
            )
        carry_bias = design.carry_bias if design.fusion == "word" else None
        regularisers = design.batch_norm, design.layer_dropout
        return Highway(design.size, design.activation, design.transform_bias, carry_bias, *regularisers)

    def forward(self, features: Tensor, tokens: Tensor) -> Tensor:
        if self.design.sees == "image":
            tokens = torch.zeros_like(tokens)
        # L2 normalisation, scaled so that the entries' mean square is 1. A zero vector stays zero.
        features = functional.normalize(features, dim=1) * features.shape[1] ** 0.5
        x = self.image(self.dropout(features))
        if self.encoder is None:
            tokens = functional.pad(tokens, (0, len(self.layers)))[:, : len(self.layers)]
            words = torch.tanh(self.question(self.embedding(tokens))) * (tokens > 0)[:, :, None]
            for layer, word in zip(self.layers, words.unbind(1), strict=True):
                x = layer(x, word)
        else:
            encoded = self.encoder(self.embedding(tokens), (tokens > 0).sum(1))
            question = torch.tanh(self.question(self.dropout(encoded)))
            carries_question = self.design.fusion == "question"
            if self.design.sees == "question":
                x = question
            elif not carries_question:
                x = x * question
            for layer in self.layers:
                x = layer(x, question) if carries_question else layer(x)
        return self.classifier(self.dropout(x))

    def slide_parameters(self) -> int:
        """As the slides count: the dense layers of the question's projection, the stack and classifier."""
        parts = nn.ModuleList([self.question, self.layers, self.classifier])
        dense = [module for module in parts.modules() if isinstance(module, nn.Linear)]
        return sum(parameter.numel() for module in dense for parameter in module.parameters())
