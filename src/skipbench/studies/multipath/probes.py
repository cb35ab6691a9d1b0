"""What is measured on trained multi-path networks."""

import shutil
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from skipbench.data.images import read_square
from skipbench.data.source import Preparation, Source, describe
from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.runs.probes import Probe, Trained
from skipbench.studies.multipath import gates
from skipbench.studies.multipath.acceleration import lay_out
from skipbench.studies.multipath.images import Images
from skipbench.studies.multipath.model import MultiPath
from skipbench.studies.multipath.names import class_names
from skipbench.studies.multipath.own import gives_gates
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.size import main_layers
from skipbench.studies.multipath.task import accuracies, build_model
from skipbench.workspace import Workspace

BINS = 30
CLASSES_SHOWN = 10
LAYERS_SHOWN = (4, 8, 11)
CKA_IMAGES, CKA_SIDE = 1024, 8


def plan(configs: dict[str, Settings], trained: list[Trained]) -> Iterator[Probe]:
    for each in trained:
        settings = each.settings
        gated = settings.paths > 1 and (
            settings.connection == "gated"
            or (":" in settings.connection and gives_gates(settings.connection))
        )
        wanted = {
            ten_crops: not settings.is_cifar and not settings.own_data,
            gate_statistics: gated,
            path_similarity: settings.paths == 2 and settings.connection != "ensemble",
            gate_histograms: gated and settings.gate_figures and each.run.seed == 0,
            example_images: gated and settings.gate_figures and each.run.seed == 0,
        }
        yield from (Probe(measure, each.run.config, [each]) for measure, applies in wanted.items() if applies)


def locate(probe: Probe, workspace: Workspace) -> dict[str, Source]:
    """The images that the user names for the routing diagram."""
    names = probe.runs[0].settings.routing_images
    if not names or probe.measure is not example_images:
        return {}
    files = [str(Path(name).expanduser()) for name in names]
    for file in files:
        if not (workspace.home / file).is_file():
            raise UserError(f"routing_images: there is no file {workspace.home / file}")
    return {"routing": describe("routing", workspace.home, files, workspace.data)}


def prepare(probe: Probe, workspace: Workspace, device: str) -> dict[str, Path]:
    trained, sources = probe.runs[0], locate(probe, workspace)
    size = about(trained.inputs["data"]).get("side", trained.settings.stored_size)
    return {
        name: Preparation(workspace.data, named_images, source, size, source.files).run()
        for name, source in sources.items()
    }


def named_images(out: Path, source: Source, size: int, names: tuple[str, ...]) -> None:
    images = np.stack([read_square(path, size, upright=True) for path in source.paths])
    np.savez(out / "images.npz", images=images, names=[Path(name).stem for name in names])


def _load(probe: Probe, device: torch.device) -> tuple[MultiPath, Images]:
    (trained,) = probe.runs
    images = Images(trained.settings, trained.inputs["data"], device)
    model = build_model(trained.settings, len(images.classes), images.crop)
    model.load_state_dict(load_file(trained.weights))
    lay_out(model.to(device), trained.settings)
    return model.eval().requires_grad_(False), images


def ten_crops(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    model, images = _load(probe, device)
    means = [
        torch.stack([model(images.normalise(crop)).softmax(1) for crop in images.ten_crops(pixels)]).mean(0)
        for pixels in images.in_order("test")
    ]
    return accuracies(torch.cat(means), images.labels["test"])


def gate_statistics(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    model, images = _load(probe, device)
    labels, tested = images.labels["test"], gates.all_gates(model, images.test_batches())
    training_means = [each.mean(0) for each in gates.all_gates(model, images.test_batches("train"))]
    with gates.frozen(model, training_means):
        logits = torch.cat([model(batch) for batch in images.test_batches()])
    return {
        "frozen_accuracy": accuracies(logits, labels)["accuracy"],
        "spread": [float(each.std(0).mean()) for each in tested],
        "class_share": [gates.class_share(each, labels) for each in tested],
    }


def path_similarity(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    """CKA between the two paths at the end of each stage; for the last, just before the classifier."""
    model, images = _load(probe, device)
    seen: dict[nn.Module, list[Tensor]] = {}
    classifiers = [main_layers(model, path)[-1] for path in (0, 1)]

    def keep(module: nn.Module, arguments: tuple[Tensor], output: Tensor) -> None:
        values = arguments[0] if module in classifiers else output
        if values.ndim == 4 and values.shape[-1] > CKA_SIDE:
            values = nn.functional.adaptive_avg_pool2d(values, CKA_SIDE)
        seen.setdefault(module, []).append(values.clone())

    pairs = [list(copies.children()) for copies in model.stages[:-1]]
    # Where the last stage is the classifier alone, its input is a mix of what has been compared already.
    if (
        sum(isinstance(layer, nn.Conv2d | nn.Linear) for layer in next(model.stages[-1].children()).modules())
        > 1
    ):
        pairs.append(classifiers)
    for module in (module for pair in pairs for module in pair):
        module.register_forward_hook(keep)
    count = len(images.labels["test"])
    spread_out = torch.linspace(0, count - 1, min(count, CKA_IMAGES), device=device).round().long()
    for indices in spread_out.split(images.settings.batch_size):
        model(images.normalise(images.centre(images.pixels["test"][indices])))
    return {"cka": [gates.linear_cka(*(torch.cat(seen[module]) for module in pair)) for pair in pairs]}


def gate_histograms(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    model, images = _load(probe, device)
    labels, tested = images.labels["test"], gates.all_gates(model, images.test_batches())
    names = class_names(images.classes)[:CLASSES_SHOWN]
    by_class = {
        name: _histograms({label: tested[number][labels == n, 0, 0] for n, label in enumerate(names)})
        for name, number in [("shallow", gates.SHALLOW), ("deep", gates.DEEP)]
    }
    paths = range(images.settings.paths)
    layers = [main_layers(model, path) for path in paths]
    parts = [model.stem, *(next(copies.children()) for copies in model.stages[:-1])]
    layers_before = list(accumulate(sum(layer in layers[0] for layer in part.modules()) for part in parts))
    weights, kept = {}, {}
    for shown in (number for number in LAYERS_SHOWN if number <= len(layers[0])):
        weights[str(shown)] = _histograms(
            {f"path {p + 1}": layers[p][shown - 1].get_parameter("weight") for p in paths}
        )
        for after in [number for number, depth in enumerate(layers_before) if number and depth >= shown][:1]:
            kept[str(layers_before[after])] = _histograms(
                {f"path {p + 1}": tested[after][:, p, p] for p in paths}
            )
    return {"by_class": by_class, "weights": weights, "kept": kept}


def _histograms(groups: dict[str, Tensor]) -> dict[str, Any]:
    """Counts over bins that the groups share."""
    values = {name: group.flatten().double().cpu().numpy() for name, group in groups.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(values.values())), BINS)
    return {
        "edges": edges.tolist(),
        "counts": {n: np.histogram(v, edges)[0].tolist() for n, v in values.items()},
    }


def example_images(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    from skipbench.studies.multipath import examples  # No other probe should wait for matplotlib.

    model, images = _load(probe, device)
    if "routing" in probe.inputs:
        named = np.load(probe.inputs["routing"] / "images.npz")
        pixels, titles = torch.from_numpy(named["images"]).to(device), named["names"].tolist()
    else:
        pixels, titles = examples.default_routing_images(images)
    examples.draw_routing(model, images, pixels, titles, out / "examples" / "routing.png")
    examples.draw_gate_images(model, images, out / "examples" / "gate_images.png")
    # What goes into figures/ is committed, so it may show no picture of a real data set's, or of the user's.
    if probe.runs[0].run.data.origin == "generated" and "routing" not in probe.inputs:
        shutil.copytree(out / "examples", out / "figures", dirs_exist_ok=True)
    if images.settings.routing_by_name:
        examples.draw_routing(model, images, pixels, titles, out / "figures" / "routing.png", by_name=True)
    return {}
