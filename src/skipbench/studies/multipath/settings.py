"""What `params.yaml` may say about a multi-path run. The defaults are the CIFAR recipe."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from skipbench.runs.settings import BaseSettings, BatchSize, Count, Epochs, Multiplier, Precision, Rate, Share

Network = Literal[
    "basecnn", "deepcnn", "vgg13",
    "resnet20", "resnet32", "resnet56", "resnet110", "resnet18", "resnet34", "resnet50"
]  # fmt: skip
LEAST_IMAGE_SIZE = 32


class Settings(BaseSettings):
    PROBE_ONLY: ClassVar[frozenset[str]] = frozenset({"gate_figures", "routing_images"})
    FORMERLY: ClassVar[dict[str, Any]] = {
        "expander": "copy",
        "holdout": 0.0,
        "optimizer": "sgd",
        "schedule": "steps",
    }

    network: Network = "resnet20"
    paths: int = Field(1, ge=1, le=16)
    connection: Literal["gated", "cross_stitch", "uniform", "none", "ensemble"] = "gated"
    expander: Literal["copy", "split"] = "copy"
    squeeze_excitation: bool = False
    width: Multiplier = 1.0
    width_scale: Multiplier = 1.0

    dataset: Literal["cifar10", "cifar100", "imagenette", "imagenet"] = "cifar10"
    classes: int | None = Field(None, ge=2, le=100_000)
    image_size: int = Field(224, ge=LEAST_IMAGE_SIZE, le=1024)
    train_images: Count | None = None
    test_images: Count | None = None
    holdout: float = Field(0.0, ge=0, le=0.5)

    epochs: Epochs = 350
    batch_size: BatchSize = 128
    optimizer: Literal["sgd", "adam", "adamw", "rmsprop"] = "sgd"
    learning_rate: Rate = 0.1
    schedule: Literal["steps", "linear", "cosine"] = "steps"
    weight_decay: Share = 1e-4
    decay_at: list[Share] = Field([0.4286, 0.7143], max_length=100)
    warmup_steps: int = Field(0, ge=0, le=1_000_000)
    precision: Precision = "float32"

    gate_figures: bool = False
    routing_images: Annotated[list[str], Field(min_length=1, max_length=8)] | None = None

    @property
    def is_cifar(self) -> bool:
        return self.dataset.startswith("cifar")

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

    @model_validator(mode="after")
    def _agrees(self) -> Self:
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
        if self.routing_images and not self.gate_figures:
            raise ValueError("routing_images needs gate_figures: true")
        return self
