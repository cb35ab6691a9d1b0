"""The poster's six claims. It gives no numbers, so the margins are ours."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

from skipbench.report.results import AllResults, Results, combine
from skipbench.report.verdicts import Check, Claim, Recipe, beats, positive
from skipbench.studies.multipath.settings import Settings

SUMMARY = (
    "Tissera, Vithanage, Wijesinghe, Kahatapitiya, Fernando and Rodrigo split a CNN into parallel paths, "
    "joined by gates that depend on the image, and report that this beats widening, deepening and other "
    "adaptive methods. Every rival here is trained under the same recipe. In a run of few epochs, a gap "
    "shows which network starts faster under it, and not which would end better: deep ones start slowly, "
    "and averaging paths shrinks each one's steps."
)
CNN, CIFAR10 = "multipath_cnn", "multipath_cifar10"
LEAST_RIVAL_SIZE = 0.95
ARCHITECTURE = {"network", "paths", "connection", "squeeze_excitation", "width", "warmup_steps"}


def departures(settings: dict[str, Any]) -> dict[str, Any]:
    if settings["dataset"].startswith("cifar"):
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


def against(*contests: tuple[str, str, str]) -> Callable[[AllResults], list[Check]]:
    """Final accuracy, unpaired: networks of different shapes cannot share their first weights."""

    def check(results: Results, ours: str, rival: str) -> Check:
        sizes = [results.fact(config, "parameters") for config in (ours, rival)]
        too_small = all(sizes) and sizes[1] < LEAST_RIVAL_SIZE * sizes[0]
        obstacle = f"the rival has under {LEAST_RIVAL_SIZE:.0%} as many parameters" if too_small else ""
        return beats(
            f"{ours} - {rival}", results.final(ours), results.final(rival), paired=False, obstacle=obstacle
        )

    return lambda results: [check(results[experiment], *pair) for experiment, *pair in contests]


def two_path_networks(results: AllResults) -> list[tuple[Results, str, dict[str, Any]]]:
    """ResNet20-2 on CIFAR-10 decides the claims on gates; the others are shown beside it."""
    others = [("multipath_cifar100", "resnet20_2"), (CNN, "basecnn_2"), ("multipath_gates", "vgg13_2")]
    shown = [
        (results[name], config, {"context": True}) for name, config in others if results[name].of(config)
    ]
    return [(results[CIFAR10], "resnet20_2", {}), *shown]


def routing_matters(results: AllResults) -> list[Check]:
    checks = []
    for each, config, more in two_path_networks(results):
        frozen = each.probe_sample(config, "gate_statistics", lambda values: values["frozen_accuracy"])
        lost = combine([each.final(config), frozen], lambda pair: pair[0] - pair[1])
        checks.append(positive(f"{config} in {each.name}", lost, **more))
    return checks


def deep_gates_follow_class(results: AllResults) -> list[Check]:
    def deep_minus_shallow(values: dict[str, Any]) -> float:
        return values["class_share"][-1] - values["class_share"][1]

    return [
        positive(
            f"{config} in {each.name}",
            each.probe_sample(config, "gate_statistics", deep_minus_shallow),
            **more,
        )
        for each, config, more in two_path_networks(results)
    ]


def mean_cka(values: dict[str, Any]) -> float | None:
    return None if None in values["cka"] else fmean(values["cka"])


def paths_differ(results: AllResults) -> list[Check]:
    configs = "resnet20_2_unconnected", "resnet20_2"
    samples = [results[CIFAR10].probe_sample(config, "path_similarity", mean_cka) for config in configs]
    return [beats(" - ".join(configs), samples[0], samples[1], paired=False)]


POINTS = "Points of final test accuracy, against a rival with at least 95% as many parameters."
CLAIMS = [
    Claim(
        "Paths beat width",
        POINTS,
        0.3,
        against(
            (CIFAR10, "resnet20_2", "resnet20_wide2"),
            (CIFAR10, "resnet20_4", "resnet20_wide4"),
            (CNN, "basecnn_3", "widecnn"),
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
            (CIFAR10, "resnet20_3", "resnet56"),
            (CIFAR10, "resnet32_3", "resnet110"),
            (CNN, "basecnn_3", "deepcnn"),
        ),
    ),
    Claim(
        "Routing depends on the input",
        "Points of accuracy lost when every gate is frozen at its training mean.",
        0.3,
        routing_matters,
    ),
    Claim(
        "Deep gates follow the class more than shallow ones",
        "The share of the gates' variance between classes: the last cross-connection minus the first.",
        0.05,
        deep_gates_follow_class,
    ),
    Claim(
        "Connected paths learn distinct features",
        "Linear CKA between the two paths' activations, averaged over the stages.",
        0.05,
        paths_differ,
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
    )
]
