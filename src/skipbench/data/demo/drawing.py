"""Draws the demo's glyphs and coloured shapes."""

import numpy as np
from PIL import Image, ImageDraw

COLOURS = {
    "red": (220, 40, 40),
    "green": (40, 180, 60),
    "blue": (50, 80, 230),
    "yellow": (235, 220, 50),
    "purple": (150, 50, 190),
    "orange": (245, 140, 30),
    "cyan": (60, 215, 225),
    "pink": (250, 160, 200),
    "white": (245, 245, 245),
    "brown": (130, 85, 45),
}
CORNERS = {"triangle": 3, "square": 4, "circle": 24}


def glyph(random: np.random.Generator, label: np.uint8) -> np.ndarray:
    """A shaky copy of the strokes that belong to the label."""
    points = np.random.default_rng(label).uniform(4, 24, (5, 2))
    points += random.normal(0, 0.8, points.shape) + random.normal(0, 0.8, 2)
    image = Image.new("L", (28, 28))
    ImageDraw.Draw(image).line(points.ravel().tolist(), fill=255, width=3, joint="curve")
    return np.asarray(image)


def scene(
    random: np.random.Generator, size: int, colour: str, shape: str, count: int, ground: str | None = None
) -> Image.Image:
    """One to four shapes, each in a quarter of a dim and noisy ground."""
    tint = np.array(COLOURS[ground] if ground else (90, 90, 90)) * 0.4
    image = Image.fromarray(random.normal(tint, 10, (size, size, 3)).clip(0, 255).astype(np.uint8))
    for quarter in random.permutation(4)[:count]:
        x, y = (np.array(divmod(quarter, 2)) / 2 + random.uniform(0.2, 0.3, 2)) * size
        circle = (float(x), float(y), random.uniform(0.2, 0.26) * size)
        ImageDraw.Draw(image).regular_polygon(circle, CORNERS[shape], random.uniform(0, 360), COLOURS[colour])
    return image


def class_scene(random: np.random.Generator, size: int, label: int) -> Image.Image:
    """Labels 0 to 9 differ in the shapes' colour; each further ten has a ground of another colour."""
    names = list(COLOURS)
    ground = names[label // 10 - 1] if label >= 10 else None
    shape = list(CORNERS)[label % 3]
    return scene(random, size, names[label % 10], shape, int(random.integers(2, 5)), ground)
