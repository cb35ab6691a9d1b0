"""The poster's six claims. It gives no numbers, so the margins are ours."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean
from typing import Any

from skipbench.report.checks import Check, Claim, beats, positive
from skipbench.report.rates import Families
from skipbench.report.results import AllResults, Metric, Results, Sample, combine
from skipbench.report.verdicts import Recipe
from skipbench.studies.multipath.settings import Settings

SUMMARY = (
    "Tissera, Vithanage, Wijesinghe, Kahatapitiya, Fernando and Rodrigo split a CNN into parallel paths, "
    "joined by gates that depend on the image, and report that this beats widening, deepening and other "
    "adaptive methods. Every rival here has the same budget. In a run of few epochs, a gap shows which "
    "network starts faster, and not which would end better. Averaging paths shrinks each one's steps, so no "
    "learning rate that they share with a rival is fair to both."
)
CNN, CIFAR10, SHARED_RATE = "multipath_cnn", "multipath_cifar10", "multipath_shared_rate"
COMPARED = {
    CIFAR10: [
        *(
            "resnet20",
            "resnet32",
            "resnet56",
            "resnet110",
            "resnet20_2",
            "resnet20_3",
            "resnet20_4",
            "resnet32_3",
        ),
        *(f"resnet20_{rival}" for rival in ("wide2", "wide4", "wide2_se")),
        *(f"resnet20_2_{control}" for control in ("stitch", "uniform", "unconnected")),
    ],
    CNN: [
        "widecnn",
        "deepcnn",
        *(f"basecnn{kind}" for kind in ("", "_2", "_3", "_wide2_se", "_2_stitch", "_ensemble")),
    ],
    "multipath_cifar100": ["resnet20_2"],
    "multipath_gates": ["vgg13_2"],
}
LEAST_RIVAL_SIZE = 0.95
CONTROLS = {
    "cross_stitch": "cross-stitch",
    "uniform": "uniform gates",
    "none": "no connections",
    "ensemble": "ensemble",
}
ARCHITECTURE = {"network", "paths", "connection", "expander", "squeeze_excitation", "width", "warmup_steps"}


def departures(settings: dict[str, Any]) -> dict[str, Any]:
    if settings["dataset"] in ("cifar10", "cifar100"):
        return Settings.changed(settings, {*ARCHITECTURE, "dataset", "image_size"})
    recipe: dict[str, Any] = {"classes": 100, "epochs": 90, "decay_at": [0.3333, 0.6667], "batch_size": 64}
    if settings["dataset"] == "imagenet" and settings["classes"] in (None, 1000):
        recipe = {
            "classes": settings["classes"],
            "epochs": 120,
            "decay_at": [0.25, 0.5, 0.75],
            "batch_size": 256,
        }
    return Settings.changed(settings, ARCHITECTURE, dataset="imagenet", **recipe)


RECIPE = Recipe("assumed recipe", departures)


def family(settings: Settings) -> str:
    if ":" in settings.network + settings.connection:
        return settings.network if ":" in settings.network else settings.connection
    if settings.squeeze_excitation:
        return "squeeze-and-excitation"
    if settings.paths > 1:
        return CONTROLS.get(settings.connection, "paths")
    return "depth" if settings.width == 1 else "width"


def rate_family(settings: Settings) -> tuple[bool, str, int]:
    """Averaging divides the gradient by the number of paths, so that number has a rate of its own."""
    ungated = settings.connection in ("cross_stitch", "uniform", "none")
    return settings.network.startswith("resnet"), "ungated" if ungated else family(settings), settings.paths


FAMILIES = Families(ARCHITECTURE, rate_family)


def is_paired(first: Settings, second: Settings) -> bool:
    """Connections are built last, so networks that differ in them alone share a seed's other weights."""
    shape = {"network", "paths", "squeeze_excitation", "width", "width_scale", "batch_size"}
    same = first.model_dump(include=shape) == second.model_dump(include=shape)
    return same and (first.connection == "ensemble") == (second.connection == "ensemble")


def source(everything: AllResults, experiment: str, *sides: str) -> Results:
    """While some sides have runs and others have none, the whole comparison is made at the shared rate."""
    own, shared = everything[experiment], everything.get(SHARED_RATE)
    is_partial = {bool(own.of(side)) for side in sides} == {True, False}
    if is_partial and shared and all(side in shared.configs and shared.of(side) for side in sides):
        return shared
    return own


def gap(results: Results, first: str, second: str, measure: Callable[[Results, str], Sample]) -> Check:
    sides = [results.configs.get(config) for config in (first, second)]
    paired = all(sides) and is_paired(results.configs[first], results.configs[second])
    louder = any(
        each and each.connection in ("cross_stitch", "none") and each.expander == "copy" for each in sides
    )
    caveats = ["the control gets the stem's output at a higher gain"] if louder else []
    caveats += [f"from {SHARED_RATE}"] if results.name == SHARED_RATE else []
    return beats(
        f"{first} - {second}", measure(results, first), measure(results, second), paired, caveats=caveats
    )


def against(*contests: tuple[str, ...]) -> Callable[[AllResults], list[Check]]:
    """Each names an experiment, our network, its rival, and any network that the rival grew from."""

    def check(everything: AllResults, experiment: str, ours: str, rival: str, *origins: str) -> Check:
        results = source(everything, experiment, ours, rival, *origins)
        found, fair = (
            gap(results, ours, rival, Results.final),
            FAMILIES.fairness(everything, (results, ours), (results, rival)),
        )
        sizes = [results.fact(config, "parameters") for config in (ours, rival)]
        too_small = all(sizes) and sizes[1] < LEAST_RIVAL_SIZE * sizes[0]
        grown = [
            replace(
                gap(results, rival, each, Results.final),
                kind="no_worse",
                label=f"{rival} is no worse than {each}",
            )
            for each in origins
        ]
        return replace(
            found,
            untestable=f"the rival has under {LEAST_RIVAL_SIZE:.0%} as many parameters" if too_small else "",
            conditions=grown,
            tuned=fair["tuned"],
            caveats=[*fair["caveats"], *found.caveats],
        )

    return lambda results: [check(results, *contest) for contest in contests]


def two_path_networks(results: AllResults) -> list[tuple[Results, str, dict[str, Any]]]:
    """ResNet20-2 on CIFAR-10 decides the claims on gates; the others are shown beside it."""
    others = [("multipath_cifar100", "resnet20_2"), (CNN, "basecnn_2"), ("multipath_gates", "vgg13_2")]
    shown = [
        (results[name], config, {"context": True}) for name, config in others if results[name].of(config)
    ]
    return [(results[CIFAR10], "resnet20_2", {}), *shown]


def lost_when_frozen(results: Results, config: str) -> Sample:
    frozen = results.probe_sample(config, "gate_statistics", lambda values: values["frozen_accuracy"])
    return combine([results.final(config), frozen], lambda pair: pair[0] - pair[1])


def class_share_gain(results: Results, config: str) -> Sample:
    return results.probe_sample(
        config, "gate_statistics", lambda v: v["class_share"][-1] - v["class_share"][1]
    )


def above_zero(measure: Callable[[Results, str], Sample]) -> Callable[[AllResults], list[Check]]:
    return lambda results: [
        positive(
            f"{config} in {each.name}",
            measure(each, config),
            tuned=FAMILIES.has_own_rate(results, each, config),
            **more,
        )
        for each, config, more in two_path_networks(results)
    ]


def mean_cka(values: dict[str, Any]) -> float | None:
    return None if None in values["cka"] else fmean(values["cka"])


def path_cka(results: Results, config: str) -> Sample:
    return results.probe_sample(config, "path_similarity", mean_cka)


def paths_differ(everything: AllResults) -> list[Check]:
    sides = "resnet20_2_unconnected", "resnet20_2"
    results = source(everything, CIFAR10, *sides)
    fair = FAMILIES.fairness(everything, *((results, side) for side in sides))
    return [replace(gap(results, *sides, path_cka), tuned=fair["tuned"])]


MEASURES = {
    "holdout_accuracy": Metric.final("holdout_accuracy"),
    "lost_when_frozen": Metric(lambda results, config, _: lost_when_frozen(results, config)),
    "class_share_gain": Metric(
        lambda results, config, _: class_share_gain(results, config), "share of variance"
    ),
    "cka": Metric(lambda results, config, _: path_cka(results, config), "CKA, 0 to 1"),
}
POINTS = "Points of final test accuracy, against a rival with at least 95% as many parameters."
CLAIMS = [
    Claim(
        "Paths beat width",
        POINTS,
        0.3,
        against(
            (CIFAR10, "resnet20_2", "resnet20_wide2", "resnet20"),
            (CIFAR10, "resnet20_4", "resnet20_wide4", "resnet20"),
            (CNN, "basecnn_3", "widecnn", "basecnn"),
        ),
    ),
    Claim(
        "Paths beat other adaptive methods",
        POINTS,
        0.3,
        against(
            (CIFAR10, "resnet20_2", "resnet20_wide2_se"),
            (CIFAR10, "resnet20_2", "resnet20_2_stitch"),
            (CNN, "basecnn_2", "basecnn_wide2_se"),
            (CNN, "basecnn_2", "basecnn_2_stitch"),
        ),
    ),
    Claim(
        "Paths beat depth",
        POINTS,
        0.3,
        against(
            (CIFAR10, "resnet20_3", "resnet56", "resnet20"),
            (CIFAR10, "resnet32_3", "resnet110", "resnet32"),
            (CNN, "basecnn_3", "deepcnn", "basecnn"),
        ),
    ),
    Claim(
        "Routing depends on the input",
        "Points of accuracy lost when every gate is frozen at its training mean.",
        0.3,
        above_zero(lost_when_frozen),
    ),
    Claim(
        "Deep gates follow the class more than shallow ones",
        "The share of the gates' variance between classes: the last cross-connection minus the first.",
        0.05,
        above_zero(class_share_gain),
        "share of variance",
    ),
    Claim(
        "Connected paths learn distinct features",
        "Linear CKA, a measure of likeness, between the two paths' activations, averaged over the stages.",
        0.05,
        paths_differ,
        "CKA, 0 to 1",
    ),
]
QUESTIONS = [
    Claim(
        "Is it the gates that help, or only the second path?",
        "Points of final test accuracy over two paths with fixed, equal gates, and with no connections.",
        None,
        against(
            (CIFAR10, "resnet20_2", "resnet20_2_uniform"), (CIFAR10, "resnet20_2", "resnet20_2_unconnected")
        ),
    ),
    Claim(
        "Do three paths beat an ensemble of three networks?",
        "Points of final test accuracy.",
        None,
        against((CNN, "basecnn_3", "basecnn_ensemble")),
    ),
]
