"""The poster's six claims, and three questions that it leaves open."""

from collections.abc import Callable
from functools import partial
from typing import Any

from skipbench.report.results import AllResults, Measure, Results, Sample, combine
from skipbench.report.verdicts import Check, Claim, Recipe, beats, matches, positive
from skipbench.studies.trophic.convergence import early, epochs_to_threshold, gradient_ratio
from skipbench.studies.trophic.published import POSTER
from skipbench.studies.trophic.settings import Settings

SUMMARY = (
    "Hopkins and Johnson let the layers of a 20-layer perceptron feed later ones, move weights into those "
    "skips as it trains on EMNIST, and report that it converges faster."
)
MAIN, START, CONTROLS = "trophic_connectivity", "trophic_start", "trophic_controls"
COMPARED = {
    MAIN: ["plain", "resnetx", "maxdist1", "maxdist2", "all_to_all"],
    START: ["coherent_start", "identity_start", "identity_fixed", "erdos_renyi"],
    CONTROLS: [
        *(f"{name}{kind}" for name in ("maxdist2", "all_to_all") for kind in ("", "_active", "_dense")),
        "shallow_115",
    ],
}
MEASURES: dict[str, Measure] = {
    "early_accuracy": lambda results, config, _: early(results, config),
    "gradient_ratio": lambda results, config, _: gradient_ratio(results, config),
    "epochs_to_threshold": epochs_to_threshold,
}


def departures(settings: dict[str, Any]) -> dict[str, Any]:
    fixed_identity = settings["start"] == "identity" and settings["rewire"] == "never"
    return Settings.changed(settings, {"connectivity", "start", *(["rewire"] if fixed_identity else [])})


RECIPE = Recipe("as published", departures)


def gap(
    results: Results, first: str, second: str, measure: Callable[[Results, str], Sample] = early, **more: Any
) -> Check:
    """Paired: within a seed, the configurations share their first weights and their batches."""
    samples = measure(results, first), measure(results, second)
    return beats(f"{first} - {second}", *samples, paired=True, **more)


def harder_to_search(results: AllResults) -> list[Check]:
    return [
        gap(results[MAIN], "maxdist2", "all_to_all", published=2.0),
        gap(results[CONTROLS], "maxdist2", "all_to_all_active", context=True),
    ]


def gains_an_epoch(results: AllResults) -> list[Check]:
    epochs = partial(epochs_to_threshold, everything=results)
    return [gap(results[START], "coherent_start", "identity_start", epochs, published=0.9)]


def keeps_gradients(results: AllResults) -> list[Check]:
    return [
        gap(results[MAIN], "maxdist2", "plain", gradient_ratio),
        positive("plain's own", gradient_ratio(results[MAIN], "plain"), context=True),
    ]


def final_accuracies(results: AllResults) -> list[Check]:
    distinct = {config: entry for config, entry in POSTER.items() if config != "coherent_start"}
    return [
        matches(config, results[name].final(config), value)
        for config, (name, _, _, value) in distinct.items()
    ]


CLAIMS = [
    Claim(
        "MaxDist1 converges faster",
        "Points of early accuracy, the mean over epochs 2 to 6.",
        1.8,
        lambda results: [gap(results[MAIN], "maxdist1", "plain", published=3.6)],
    ),
    Claim(
        "MaxDist2 converges faster",
        "Points of early accuracy.",
        1.8,
        lambda results: [gap(results[MAIN], "maxdist2", "plain", published=3.6)],
    ),
    Claim(
        "All-to-all is harder to search",
        "Points of early accuracy. The control moves as few weights at a time as the other networks do.",
        1.0,
        harder_to_search,
    ),
    Claim(
        "The identity start gains about an epoch",
        "Epochs to reach the plain network's final accuracy.",
        0.45,
        gains_an_epoch,
    ),
    Claim(
        "Short routes keep gradients from vanishing",
        "log10 of the first layer's gradient norm over the last's, in epoch 2. "
        "Where a network's own value is not below zero, its gradients do not vanish in the first place.",
        0.3,
        keeps_gradients,
    ),
    Claim("The final accuracies are as published", "Test accuracy in percent.", 1.0, final_accuracies),
]


def search_or_churn(results: AllResults) -> list[Check]:
    pairs = [
        ("all_to_all_active", "all_to_all"),
        ("maxdist2_active", "all_to_all_active"),
        ("maxdist2_dense", "all_to_all_dense"),
    ]
    return [gap(results[CONTROLS], *pair) for pair in pairs]


def like_for_like(results: Results) -> list[str]:
    """The configurations that differ from `plain` only in where their weights may go, and how many move."""
    if "plain" not in results.trained:
        return []
    plain, free = results.configs["plain"].for_training(), {"connectivity", "period", "rewire"}
    same = {key: value for key, value in plain.items() if key not in free}.items()
    return [config for config, settings in results.trained.items() if same <= settings.for_training().items()]


def speed_by_incoherence(results: AllResults) -> list[Check]:
    controls, checks = results[CONTROLS], []

    def rank_correlation(values: list[float]) -> float:
        from scipy.stats import spearmanr  # It takes over half a second, which every command would pay.

        halves = values[: len(values) // 2], values[len(values) // 2 :]
        return float(spearmanr(*halves).statistic) if all(len(set(half)) > 1 for half in halves) else 0.0

    everyone = like_for_like(controls)
    for name, configs in [("all", everyone), ("those with skips", [c for c in everyone if c != "plain"])]:
        for metric, label in [("f0", "F0"), ("q", "q")] if len(configs) >= 3 else []:
            samples = [early(controls, c, m) for m in (metric, "accuracy") for c in configs]
            checks.append(
                positive(f"{label}, over {name} ({len(configs)})", combine(samples, rank_correlation))
            )
    return checks


def deep_or_shallow(results: AllResults) -> list[Check]:
    controls = results[CONTROLS]
    shallow = controls.final("shallow_115")
    return [
        beats(f"{c} - shallow_115", controls.final(c), shallow, paired=False) for c in like_for_like(controls)
    ]


QUESTIONS = [
    Claim(
        "Is all-to-all slow because it is harder to search, or because most of its weights move at once?",
        "Points of early accuracy. The first gap is the cost of moving so many. The other two are the "
        "cost of the larger space, with equally many weights moved and with none.",
        None,
        search_or_churn,
    ),
    Claim(
        "Does more incoherence mean faster convergence?",
        "Each seed's rank correlation of early accuracy with early incoherence, over networks of equal size.",
        None,
        speed_by_incoherence,
    ),
    Claim(
        "Is any 20-layer network better than a shallow one with as many weights?",
        "Points of final accuracy. The intervals are not corrected for the number of comparisons.",
        None,
        deep_or_shallow,
    ),
]
