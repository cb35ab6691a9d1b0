"""The slides' eight claims, and three questions that they leave open."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

import torch

from skipbench.report.checks import Check, Claim, beats, equals, matches, positive
from skipbench.report.rates import Families
from skipbench.report.results import AllResults, Metric, Results, Sample, combine
from skipbench.report.verdicts import Recipe
from skipbench.studies.highway.model import Design, HighwayVQA
from skipbench.studies.highway.published import BY_CONFIG, CHALLENGE, DEPTH_TABLE, FEATURES
from skipbench.studies.highway.settings import Settings

SUMMARY = (
    "Prakash and Storer pass an image's features through highway layers whose carry path holds the question, "
    "and report that accuracy on VQA rises steeply with their number."
)
DEPTH, CONTROLS, ENSEMBLE = "highway_depth", "highway_controls", "highway_ensemble"
WIDTH = "highway_width"
DEPTHS = (3, 5, 10)
COMPARED = {
    WIDTH: [f"vgg_{layers}" for layers in DEPTHS],
    DEPTH: list(BY_CONFIG),
    CONTROLS: [
        *(f"{fusion}_{layers}" for fusion in ("question", "word") for layers in (1, 3, 10)),
        *("once_50", "perceptron_10", "perceptron_50", "question_only"),
    ],
    ENSEMBLE: [],
}
ARCHITECTURE = {"fusion", "layers", "sees", "encoder", "width", "vectors", "member"}
# No rate carries over from one depth, width or fusion to another.
FAMILIES = Families(ARCHITECTURE, attrgetter(*sorted(ARCHITECTURE)))


def departures(settings: dict[str, Any]) -> dict[str, Any]:
    """The slides have no `once` stacks, so the bias with which those start departs from nothing."""
    varied = {*ARCHITECTURE - {"width"}, "holdout", "train_crops"}
    return Settings.changed(
        settings, varied | ({"transform_bias"} if settings["fusion"] == "once" else set())
    )


RECIPE = Recipe("assumed recipe", departures)


def is_paired(first: Settings, second: Settings) -> bool:
    shape = {
        *ARCHITECTURE,
        "width_scale",
        "lstm_layers",
        "lstm_width",
        "answers",
        "initialisation",
        "batch_size",
    }
    return first.model_dump(include=shape) == second.model_dump(include=shape)


def full_size_parameters(encoder: str, layers: int) -> int:
    """Counted on the real module, built without memory."""
    with torch.device("meta"):
        design = Design(image_size=FEATURES[encoder], size=FEATURES[encoder], layers=layers)
        return HighwayVQA(design, torch.empty(2, 300)).slide_parameters()


def parameter_table(results: AllResults) -> list[Check]:
    return [
        equals(f"{encoder}_{layers}", full_size_parameters(encoder, layers) // 1000, round(1000 * millions))
        for (encoder, layers), (millions, _) in DEPTH_TABLE.items()
    ]


def gap(everything: AllResults, experiment: str, first: str, second: str, **more: Any) -> Check:
    """Unpaired: networks of different shapes do not share their first weights."""
    results = everything[experiment]
    more |= FAMILIES.fairness(everything, (results, first), (results, second))
    if experiment == DEPTH:
        more["published"] = round(BY_CONFIG[first][1] - BY_CONFIG[second][1], 2)
    return beats(f"{first} - {second}", results.final(first), results.final(second), paired=False, **more)


def rises_with_depth(results: AllResults) -> list[Check]:
    return [
        *(gap(results, DEPTH, f"{encoder}_10", f"{encoder}_3") for encoder in FEATURES),
        *(gap(results, DEPTH, f"{encoder}_3", f"{encoder}_1", context=True) for encoder in FEATURES),
    ]


def above_guess(results: Results, config: str, guess: str) -> Sample:
    floor = (results.fact(config, "baselines") or {}).get(guess, 0)
    return combine([results.final(config)], lambda values: values[0] - floor)


def resnet_beats_vgg(results: AllResults) -> list[Check]:
    sides = [
        [(results[e], f"{name}_{n}") for n in DEPTHS]
        for e, name in [(DEPTH, "resnet"), (DEPTH, "vgg"), (WIDTH, "vgg")]
    ]
    resnet, vgg, narrow_vgg = (combine(each.final(config) for each, config in side) for side in sides)
    published = sum(DEPTH_TABLE["resnet", n][1] - DEPTH_TABLE["vgg", n][1] for n in DEPTHS) / len(DEPTHS)
    control = beats("the gap remains at equal width", resnet, narrow_vgg, paired=False)
    if len({run.facts["size"] for run in control.runs}) > 1:
        control = replace(control, untestable="the widths differ")
    more = FAMILIES.fairness(results, *sides[0], *sides[1]) | {"published": round(published, 2)}
    return [beats("resnet - vgg", resnet, vgg, paired=False, conditions=[control], **more)]


def gates_let_stacks_train(results: AllResults) -> list[Check]:
    """At a rate that is not its own, the rival may fail for that alone. Its shallower twin shows whether."""
    check = gap(results, CONTROLS, "once_50", "perceptron_50")
    learns = above_guess(results[CONTROLS], "perceptron_10", "type_prior")
    control = positive("10 layers without gates beat the prior at this rate", learns)
    return [check if check.tuned else replace(check, conditions=[control])]


def members(results: Results) -> list[str]:
    return [config for config, settings in results.configs.items() if settings.member]


def variant(results: Results, config: str, name: str, part: str = "all") -> Sample:
    """A network's accuracy, or the ensemble's, under one way of predicting."""
    if config != "ensemble":
        return results.probe_sample(config, "predictions", lambda values: values.get(name, {}).get(part))
    joined = combine(results.final(member, "epoch") for member in members(results))
    found = {
        seed: results.probed("ensemble", "ensemble", seed).get(name, {}).get(part) for seed in joined.numbers
    }
    diverged = {seed: value for seed, value in joined.values.items() if value is None}
    return Sample(diverged | {seed: value for seed, value in found.items() if value is not None}, joined.runs)


def filtering_helps(results: AllResults) -> list[Check]:
    each = results[ENSEMBLE]
    filtering = [config for config in members(each) if each.configs[config].filter_share]
    filtered, plain = (combine(variant(each, c, name) for c in filtering) for name in ("filtered", "plain"))
    return [beats("filtered - unfiltered, mean over the members", filtered, plain, paired=True)]


def beats_best_member(results: AllResults) -> list[Check]:
    each = results[ENSEMBLE]

    def chosen(values: list[float]) -> float:
        held_out, tested = values[: len(values) // 2], values[len(values) // 2 :]
        return tested[held_out.index(max(held_out))]

    best = combine(
        (each.final(c, metric) for metric in ("holdout_accuracy", "accuracy") for c in members(each)), chosen
    )
    return [beats("ensemble - best member", variant(each, "ensemble", "plain"), best, paired=True)]


MEASURES = {
    "filtered_accuracy": Metric(lambda results, config, _: variant(results, config, "filtered")),
    "holdout_accuracy": Metric.final("holdout_accuracy"),
}
CLAIMS = [
    Claim(
        "The parameter table is right",
        "Thousands of parameters, counted on the full-size modules as the slides count them.",
        0,
        parameter_table,
        "thousands",
    ),
    Claim("Accuracy rises with depth", "Points of accuracy.", 5, rises_with_depth),
    Claim(
        "The eight accuracies are as published",
        "Accuracy in percent.",
        1.5,
        lambda results: [
            matches(config, results[DEPTH].final(config), row[1]) for config, row in BY_CONFIG.items()
        ],
        "%",
    ),
    Claim(
        "ResNet features beat VGG's",
        "Points of accuracy, averaged over 3, 5 and 10 layers. VGG's networks are twice as wide, so the "
        "control narrows them.",
        0.7,
        resnet_beats_vgg,
    ),
    Claim(
        "Gates let very deep stacks train",
        "Points of accuracy at 50 layers, with and without gates, each at its own best learning rate.",
        2,
        gates_let_stacks_train,
    ),
    Claim("Filtering helps", "Points of accuracy, on the same networks.", 0.5, filtering_helps),
    Claim(
        "The ensemble beats its best member",
        "Points of accuracy, both unfiltered. The member is chosen on held-out training images.",
        0.5,
        beats_best_member,
    ),
    Claim(
        "The challenge scores are as published",
        "Accuracy on test-standard, in percent.",
        0,
        lambda results: [
            Check(task, "matches", published=scores["all"], untestable="needs hidden labels")
            for task, scores in CHALLENGE.items()
        ],
        "%",
    ),
]


def one_layer(results: AllResults) -> list[Check]:
    return [
        positive(f"{config} - {guess}", above_guess(results[name], config, guess))
        for name, config in [(DEPTH, "resnet_1"), (DEPTH, "vgg_1"), (CONTROLS, "word_1")]
        for guess in ("always_yes", "type_prior")
    ]


def word_by_word(results: AllResults) -> list[Check]:
    pairs = [(f"{fusion}_{layers}", f"{fusion}_1") for fusion in ("word", "question") for layers in (3, 10)]
    return [gap(results, CONTROLS, *pair) for pair in pairs]


def image_use(results: AllResults) -> list[Check]:
    each, checks = results[CONTROLS], [gap(results, CONTROLS, "question_3", "question_only")]
    for config in ("question_1", "question_3", "question_10", "word_3", "word_10"):
        own, shuffled = (variant(each, config, name) for name in ("plain", "shuffled_images"))
        checks.append(beats(f"{config}: own images - shuffled", own, shuffled, paired=True))
    return checks


QUESTIONS = [
    Claim("What does one layer really score?", "Points above guesses that need no network.", None, one_layer),
    Claim(
        "How much of the depth effect comes from feeding one word to each layer?",
        "Points gained by depth when each layer gets one word, and when each gets the whole question.",
        None,
        word_by_word,
    ),
    Claim(
        "How much do the networks use the image?",
        "Points over a network that never sees it, and points lost when each question gets another's image.",
        None,
        image_use,
    ),
]
