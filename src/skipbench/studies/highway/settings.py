"""What `params.yaml` may say about a highway run. The defaults are the full-scale recipe."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from skipbench.runs.settings import (
    BaseSettings,
    BatchSize,
    Count,
    Epochs,
    Layers,
    Multiplier,
    Precision,
    Rate,
    Share,
)

READY_MADE = "vgg16.ready_made"
Optimizer = Literal["rmsprop", "adam", "sgd"]


def is_stored(encoder: str) -> bool:
    return encoder == READY_MADE or encoder.lower().endswith(".npz")


class Settings(BaseSettings):
    PROBE_ONLY: ClassVar[frozenset[str]] = frozenset(
        {"filter_share", "ten_crops", "multiple_choice", "distil_epochs"}
    )
    FORMERLY: ClassVar[dict[str, Any]] = {"width": 1.0}

    fusion: Literal["question", "word", "once", "perceptron"] = "question"
    layers: Layers = 3
    sees: Literal["both", "question", "image"] = "both"
    width: Multiplier = 1.0
    width_scale: Multiplier = 1.0
    lstm_layers: int = Field(2, ge=1, le=16)
    lstm_width: int = Field(512, ge=1, le=8_192)
    activation: Literal["tanh", "relu", "prelu"] = "tanh"
    initialisation: Literal["uniform", "xavier", "kaiming", "heuristic"] = "heuristic"
    transform_bias: float = Field(0.0, ge=-20, le=20)
    carry_bias: float = Field(0.0, ge=-20, le=20)
    batch_norm: bool = True
    dropout: float = Field(0.5, ge=0, lt=1)
    layer_dropout: float = Field(0.0, ge=0, lt=1)

    dataset: Literal["vqa_v1", "vqa_v2"] = "vqa_v1"
    train_on: Literal["train", "train_val"] = "train"
    test_on: Literal["val", "test"] = "val"
    train_images: Count | None = None
    test_images: Count | None = None
    holdout: float = Field(0.0, ge=0, le=0.5)
    answers: int = Field(1000, ge=2, le=100_000)
    tokens: int = Field(26, ge=1, le=1_000)
    vectors: Literal["glove", "word2vec", "numberbatch"] = "glove"
    glove_50_only: bool = False
    encoder: str = Field("resnet50.tv_in1k", min_length=1, max_length=200)
    untrained_encoder: bool = False
    train_crops: Literal["centre", "flipped", "ten"] = "centre"

    epochs: Epochs = 350
    batch_size: BatchSize = 500
    optimizer: Optimizer = "rmsprop"
    learning_rate: Rate = 3e-4
    decay: float = Field(0.3, gt=0, le=1)
    decay_every: float = Field(0.3333, gt=0, le=1)
    switch_at: Share | None = None
    second_optimizer: Optimizer = "sgd"
    second_learning_rate: Rate = 0.01
    precision: Precision = "auto"
    member: int = Field(0, ge=0, le=100)

    filter_share: float | None = Field(None, gt=0, le=1)
    ten_crops: bool = False
    multiple_choice: bool = False
    distil_epochs: int = Field(0, ge=0, le=10_000)

    @property
    def vector_file(self) -> str:
        return "glove_50" if self.glove_50_only else self.vectors

    @property
    def tested_split(self) -> str:
        return "val2014" if self.test_on == "val" else "test2015"

    @property
    def has_stored_features(self) -> bool:
        """Whether the features come from a file, so that no image is needed."""
        return not self.untrained_encoder and is_stored(self.encoder)

    def selection(self) -> str:
        files = [self.vector_file, *[self.encoder] * self.has_stored_features]
        return f"{self.train_on} {self.train_images}, {self.test_on} {self.test_images}, {', '.join(files)}"

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.train_on == "train_val" and self.test_on == "val":
            raise ValueError("train_on: train_val would test on training data; it needs test_on: test")
        if self.multiple_choice and self.dataset == "vqa_v2":
            raise ValueError("multiple_choice exists only in vqa_v1")
        if self.fusion == "word" and self.sees != "both":
            raise ValueError("fusion: word has no question-only or image-only form")
        if self.has_stored_features and (self.train_crops != "centre" or self.ten_crops):
            raise ValueError(f"{self.encoder} has one view of each image, so no flips or ten crops")
        if self.has_stored_features and self.encoder == READY_MADE and self.test_on == "test":
            raise ValueError(f"{READY_MADE} has no features of the test images")
        if self.member and not self.holdout:
            raise ValueError("an ensemble's member needs a holdout, on which the best member is chosen")
        return self
