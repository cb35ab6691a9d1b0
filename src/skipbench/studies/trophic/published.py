"""The poster's numbers. The curves were read from the vector figures in
github.com/Asa-Hopkins/Trophic-Networks, at 4154fdf."""

import csv
from pathlib import Path

TEST_IMAGES = 18_800
# Each configuration's experiment, its figure and series on the poster, and its final accuracy.
POSTER = {
    "plain": ("trophic_connectivity", "1", "Coherent", 74.40),
    "resnetx": ("trophic_connectivity", "1", "ResNetX", 76.55),
    "maxdist1": ("trophic_connectivity", "1", "MaxDist1", 77.07),
    "maxdist2": ("trophic_connectivity", "1", "MaxDist2", 77.65),
    "all_to_all": ("trophic_connectivity", "1", "AlltoAll", 78.99),
    "coherent_start": ("trophic_start", "2", "Coherent_start", 77.65),
    "identity_start": ("trophic_start", "2", "Identity_start", 77.91),
    "identity_fixed": ("trophic_start", "2", "Identity_fixed", 76.54),
    "erdos_renyi": ("trophic_start", "2", "Erdos-Renyi", 74.47),
}


def poster_curve(config: str, metric: str) -> dict[int, float]:
    """By epoch, in our units: percent, and loss per test image."""
    _, figure, series, _ = POSTER[config]
    rows = csv.DictReader(Path(__file__).with_name("published_curves.csv").read_text().splitlines())
    scale = 100 if metric == "accuracy" else 1 / TEST_IMAGES
    wanted = (
        row for row in rows if (row["figure"], row["series"], row["metric"]) == (figure, series, metric)
    )
    return {int(row["epoch"]): scale * float(row["value"]) for row in wanted}
