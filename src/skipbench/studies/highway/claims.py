"""The slides' eight claims, and three questions that they leave open."""

from typing import Any

import torch

from skipbench.report.results import AllResults, Measure, Results, Sample, combine
from skipbench.report.verdicts import Check, Claim, Recipe, beats, equals, matches, positive
from skipbench.studies.highway.model import Design, HighwayVQA
from skipbench.studies.highway.published import BY_CONFIG, CHALLENGE, DEPTH_TABLE, FEATURES
from skipbench.studies.highway.settings import Settings

SUMMARY = (
    "Prakash and Storer pass an image's features through highway layers whose carry path holds the question, "
    "and report that accuracy on VQA rises steeply with their number."
)
DEPTH, CONTROLS, ENSEMBLE = "highway_depth", "highway_controls", "highway_ensemble"
COMPARED = {
    DEPTH: list(BY_CONFIG),
    CONTROLS: [
        *(f"{fusion}_{layers}" for fusion in ("question", "word") for layers in (1, 3, 10)),
        *("once_50", "perceptron_50", "question_only"),
    ],
    ENSEMBLE: [],
}
VARIED = {"fusion", "layers", "sees", "encoder", "vectors", "member", "holdout", "train_crops"}
RECIPE = Recipe("assumed recipe", lambda settings: Settings.changed(settings, VARIED))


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


def gap(results: Results, first: str, second: str, **more: Any) -> Check:
    """Unpaired: networks of different shapes do not share their first weights."""
    if results.name == DEPTH:
        more["published"] = round(BY_CONFIG[first][1] - BY_CONFIG[second][1], 2)
    return beats(f"{first} - {second}", results.final(first), results.final(second), paired=False, **more)


def rises_with_depth(results: AllResults) -> list[Check]:
    return [
        *(gap(results[DEPTH], f"{encoder}_10", f"{encoder}_3") for encoder in FEATURES),
        *(gap(results[DEPTH], f"{encoder}_3", f"{encoder}_1", context=True) for encoder in FEATURES),
    ]


def resnet_beats_vgg(results: AllResults) -> list[Check]:
    resnet, vgg = (
        combine(results[DEPTH].final(f"{name}_{n}") for n in (3, 5, 10)) for name in ("resnet", "vgg")
    )
    published = sum(DEPTH_TABLE["resnet", n][1] - DEPTH_TABLE["vgg", n][1] for n in (3, 5, 10)) / 3
    return [beats("resnet - vgg", resnet, vgg, paired=False, published=round(published, 2))]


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


MEASURES: dict[str, Measure] = {
    "filtered_accuracy": lambda results, config, _: variant(results, config, "filtered"),
    "holdout_accuracy": lambda results, config, _: results.final(config, "holdout_accuracy"),
}
CLAIMS = [
    Claim(
        "The parameter table is right",
        "Thousands of parameters, counted on the full-size modules as the slides count them.",
        0,
        parameter_table,
    ),
    Claim("Accuracy rises with depth", "Points of accuracy.", 5, rises_with_depth),
    Claim(
        "The eight accuracies are as published",
        "Accuracy in percent.",
        1.5,
        lambda results: [
            matches(config, results[DEPTH].final(config), row[1]) for config, row in BY_CONFIG.items()
        ],
    ),
    Claim(
        "ResNet features beat VGG's",
        "Points of accuracy, averaged over 3, 5 and 10 layers.",
        0.7,
        resnet_beats_vgg,
    ),
    Claim(
        "Gates let very deep stacks train",
        "Points of accuracy at 50 layers, with and without gates.",
        2,
        lambda results: [gap(results[CONTROLS], "once_50", "perceptron_50")],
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
            Check(task, "matches", published=scores["all"], obstacle="needs hidden labels")
            for task, scores in CHALLENGE.items()
        ],
    ),
]


def one_layer(results: AllResults) -> list[Check]:
    checks = []
    for name, config in [(DEPTH, "resnet_1"), (DEPTH, "vgg_1"), (CONTROLS, "word_1")]:
        for baseline in ("always_yes", "type_prior"):
            floor = (results[name].fact(config, "baselines") or {}).get(baseline, 0)
            above = combine([results[name].final(config)], lambda values, floor=floor: values[0] - floor)  # type: ignore[misc]
            checks.append(positive(f"{config} - {baseline}", above))
    return checks


def word_by_word(results: AllResults) -> list[Check]:
    pairs = [(f"{fusion}_{layers}", f"{fusion}_1") for fusion in ("word", "question") for layers in (3, 10)]
    return [gap(results[CONTROLS], *pair) for pair in pairs]


def image_use(results: AllResults) -> list[Check]:
    each, checks = results[CONTROLS], [gap(results[CONTROLS], "question_3", "question_only")]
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
