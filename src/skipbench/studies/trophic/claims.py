"""The poster's six claims, and four questions that it leaves open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from skipbench.report.checks import Check, Claim, beats, matches, positive
from skipbench.report.results import AllResults, Metric, Results, Sample, combine
from skipbench.report.verdicts import Recipe
from skipbench.studies.trophic.convergence import early, epochs_to_threshold, gradient_ratio, threshold
from skipbench.studies.trophic.published import POSTER
from skipbench.studies.trophic.settings import Settings

SUMMARY = (
    "Hopkins and Johnson let the layers of a 20-layer perceptron feed later ones, move weights into those "
    "skips as it trains on EMNIST, and report that it converges faster."
)
MAIN, START, CONTROLS = "trophic_connectivity", "trophic_start", "trophic_controls"
REWIRING, EXACT = "trophic_rewiring", "trophic_exact"
ARCHITECTURE = {"connectivity", "period", "hidden_layers", "width", "start", "rewire"}
COMPARED = {
    REWIRING: ["maxdist2_active", "all_to_all_active"],
    EXACT: ["plain", "maxdist1", "maxdist2", "all_to_all"],
    MAIN: ["plain", "resnetx", "maxdist1", "maxdist2", "all_to_all"],
    START: ["coherent_start", "identity_start", "identity_fixed", "erdos_renyi"],
    CONTROLS: [
        *(f"{name}{kind}" for name in ("maxdist2", "all_to_all") for kind in ("", "_active", "_dense")),
        "shallow_115",
    ],
}
MEASURES = {
    "early_accuracy": Metric(lambda results, config, _: early(results, config)),
    "gradient_ratio": Metric(lambda results, config, _: gradient_ratio(results, config), "log10 of a ratio"),
    "epochs_to_threshold": Metric(epochs_to_threshold, "epochs", lower_is_better=True),
}


def departures(settings: dict[str, Any]) -> dict[str, Any]:
    fixed_identity = settings["start"] == "identity" and settings["rewire"] == "never"
    varied = {"connectivity", "start", *(["rewire"] if fixed_identity else [])}
    return Settings.changed(settings, varied, backward="author")


RECIPE = Recipe("as published", departures)


def is_paired(first: Settings, second: Settings) -> bool:
    """The chain of layers is drawn first, so it is the same in every connectivity."""
    return first.widths(1) == second.widths(1) and first.batch_size == second.batch_size


def gap(
    results: Results, first: str, second: str, measure: Callable[[Results, str], Sample] = early, **more: Any
) -> Check:
    """Paired: within a seed, the configurations share their first weights and their batches."""
    samples = measure(results, first), measure(results, second)
    return beats(f"{first} - {second}", *samples, paired=True, **more)


def harder_to_search(results: AllResults) -> list[Check]:
    """The control counts only under the same backward pass as the gap itself."""
    main = gap(results[MAIN], "maxdist2", "all_to_all", published=2.0)
    label = "the gap remains when both move equally many weights"
    for name in (REWIRING, CONTROLS):
        control = gap(results[name], "maxdist2_active", "all_to_all_active")
        passes = {(Settings.FORMERLY | run.settings)["backward"] for run in main.runs + control.runs}
        if control.runs and len(passes) == 1:
            return [replace(main, conditions=[replace(control, label=label)])]
    return [replace(main, conditions=[Check(label, "beats")])]


def gains_an_epoch(results: AllResults) -> list[Check]:
    epochs = partial(epochs_to_threshold, everything=results)
    check = gap(results[START], "coherent_start", "identity_start", epochs, published=0.9)
    if results[START].runs and threshold(results, results[START].runs) is None:
        return [replace(check, untestable="the threshold needs the plain network on the same data")]
    return [check]


def keeps_gradients(results: AllResults) -> list[Check]:
    below_zero = combine([gradient_ratio(results[MAIN], "plain")], lambda values: -values[0])
    vanish = positive("the plain network's gradients shrink towards its input", below_zero)
    return [gap(results[MAIN], "maxdist2", "plain", gradient_ratio, conditions=[vanish])]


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
        "Points of early accuracy. The poster moves five times as many of all-to-all's weights at a time, "
        "so the control moves equally many of each.",
        1.0,
        harder_to_search,
    ),
    Claim(
        "The identity start gains about an epoch",
        "Epochs to reach the plain network's final accuracy.",
        0.45,
        gains_an_epoch,
        "epochs",
    ),
    Claim(
        "Short routes keep gradients from vanishing",
        "log10 of the first layer's gradient norm over the last's, in epoch 2. "
        "The plain network's must be below zero, or it has nothing to cure; that row gives minus it.",
        0.3,
        keeps_gradients,
        "log10 of a ratio",
    ),
    Claim("The final accuracies are as published", "Test accuracy in percent.", 1.0, final_accuracies, "%"),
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


def exact_gradients(results: AllResults) -> list[Check]:
    def lead(name: str, first: str, second: str) -> Sample:
        return combine([early(results[name], first), early(results[name], second)], lambda x: x[0] - x[1])

    passes = [{each.backward for each in results[name].trained.values()} for name in (EXACT, MAIN)]
    if passes != [{"exact"}, {"author"}]:
        return []
    checks = [
        beats("plain: exact - author's", early(results[EXACT], "plain"), early(results[MAIN], "plain"), True)
    ]
    for first, second in [("maxdist1", "plain"), ("maxdist2", "plain"), ("maxdist2", "all_to_all")]:
        exact, authors = (lead(name, first, second) for name in (EXACT, MAIN))
        checks.append(positive(f"{first} - {second}, exact", exact))
        checks.append(beats(f"{first} - {second}: exact - author's", exact, authors, paired=True))
    return checks


QUESTIONS = [
    Claim(
        "What changes with exact gradients?",
        "Points of early accuracy. The author's code updates each layer's weights before it passes the error "
        "down through them, which is not the true gradient.",
        None,
        exact_gradients,
    ),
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
        "rank correlation",
    ),
    Claim(
        "Is any 20-layer network better than a shallow one with as many weights?",
        "Points of final accuracy. The intervals are not corrected for the number of comparisons.",
        None,
        deep_or_shallow,
    ),
]
