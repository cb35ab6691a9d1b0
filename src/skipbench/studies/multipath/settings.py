"""What `params.yaml` may say about a multi-path run. The defaults are the CIFAR recipe."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from skipbench.errors import nearest
from skipbench.runs.own_code import REFERENCE
from skipbench.runs.settings import (
    BaseSettings,
    BatchSize,
    Count,
    Epochs,
    Multiplier,
    Precision,
    Rate,
    Share,
    name_or_folder,
)

NETWORKS = ["basecnn", "deepcnn", "vgg13", *(f"resnet{depth}" for depth in (20, 32, 56, 110, 18, 34, 50))]
CONNECTIONS = ["gated", "cross_stitch", "uniform", "none", "ensemble"]
LEAST_IMAGE_SIZE = 28


def _name_or_reference(value: str, names: list[str], pattern: str) -> str:
    if value in names or re.fullmatch(pattern, value):
        return value
    raise ValueError(f"'{value}' is not one of {', '.join(names)}, nor module:name; {nearest(value, names)}")


class Settings(BaseSettings):
    PROBE_ONLY: ClassVar[frozenset[str]] = frozenset({"gate_figures", "routing_images", "routing_by_name"})
    FORMERLY: ClassVar[dict[str, Any]] = {
        "expander": "copy",
        "flip": True,
        "holdout": 0.0,
        "optimizer": "sgd",
        "routing_by_name": False,
        "schedule": "steps",
    }
    DATASETS: ClassVar[tuple[str, ...]] = ("cifar10", "cifar100", "imagenette", "imagenet")

    network: str = "resnet20"
    paths: int = Field(1, ge=1, le=16)
    connection: str = "gated"
    expander: Literal["copy", "split"] = "copy"
    squeeze_excitation: bool = False
    width: Multiplier = 1.0
    width_scale: Multiplier = 1.0

    dataset: str = "cifar10"
    classes: int | None = Field(None, ge=2, le=100_000)
    image_size: int = Field(224, ge=LEAST_IMAGE_SIZE, le=1024)
    train_images: Count | None = None
    test_images: Count | None = None
    flip: bool = True
    holdout: float = Field(0.0, ge=0, le=0.5)

    epochs: Epochs = 350
    batch_size: BatchSize = 128
    optimizer: Literal["sgd", "adam", "adamw", "rmsprop"] = "sgd"
    learning_rate: Rate = 0.1
    schedule: Literal["steps", "linear", "cosine"] = "steps"
    weight_decay: Share = 1e-4
    decay_at: list[Share] = Field([0.4286, 0.7143], max_length=100)
    warmup_steps: int = Field(0, ge=0, le=1_000_000)
    precision: Precision = "auto"

    gate_figures: bool = False
    routing_by_name: bool = False
    routing_images: Annotated[list[str], Field(min_length=1, max_length=8)] | None = None

    @property
    def is_cifar(self) -> bool:
        return self.dataset in ("cifar10", "cifar100")

    @property
    def crop(self) -> int:
        return 32 if self.is_cifar else self.image_size

    @property
    def stored_size(self) -> int:
        """224 is cut from 256."""
        return 32 if self.is_cifar else round(self.image_size * 8 / 7)

    @property
    def images_taken(self) -> int | None:
        """Held-out images come on top of `train_images`, so that they leave the budget as it is."""
        return self.train_images and round(self.train_images / (1 - self.holdout))

    def selection(self) -> str:
        return f"{self.classes} classes" if self.classes else ""

    def own_code(self) -> list[str]:
        return [
            each for each in (self.network, self.connection) if ":" in each and not each.startswith("timm:")
        ]

    @field_validator("network")
    @classmethod
    def _is_a_network(cls, network: str) -> str:
        return _name_or_reference(network, NETWORKS, rf"{REFERENCE}|timm:[\w.]+")

    @field_validator("connection")
    @classmethod
    def _is_a_connection(cls, connection: str) -> str:
        return _name_or_reference(connection, CONNECTIONS, REFERENCE)

    @field_validator("dataset")
    @classmethod
    def _is_known(cls, dataset: str) -> str:
        return name_or_folder(dataset, cls.DATASETS)

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if ":" in self.network and (self.paths, self.width, self.squeeze_excitation) != (1, 1, False):
            raise ValueError(
                f"{self.network} is built whole: it needs paths: 1, width: 1 and no squeeze_excitation"
            )
        if self.own_data and self.classes:
            raise ValueError("classes picks from ImageNet's folders; your own data is used whole")
        if self.is_cifar and self.classes:
            raise ValueError(f"classes picks from an image folder, and {self.dataset} is not one")
        if self.is_cifar and "image_size" in self.model_fields_set and self.image_size != 32:
            raise ValueError(f"image_size cannot change: {self.dataset} is always 32 pixels a side")
        if self.paths == 1 and self.connection != "gated":
            raise ValueError(f"connection: {self.connection} needs paths of 2 or more")
        if self.expander == "split" and self.connection not in ("cross_stitch", "none"):
            raise ValueError("expander: split is for the connections cross_stitch and none")
        if self.width * self.width_scale > 16:
            raise ValueError("width times width_scale must be at most 16")
        if (self.routing_images or self.routing_by_name) and not self.gate_figures:
            raise ValueError("routing_images and routing_by_name need gate_figures: true")
        return self
