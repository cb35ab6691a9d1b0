"""What is measured on trained highway networks: predictions, use of the image, gates, and the ensemble."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from skipbench.data import catalog, raw
from skipbench.data.source import Preparation, Source
from skipbench.errors import UserError
from skipbench.runs.probes import Probe, Trained
from skipbench.studies.highway import inputs
from skipbench.studies.highway.distillation import distil
from skipbench.studies.highway.model import Highway
from skipbench.studies.highway.predictor import Predictor, best_choices, question_choices, scores
from skipbench.studies.highway.settings import Settings
from skipbench.training.seeds import generator
from skipbench.workspace import Workspace

GATE_BINS = 20


def plan(configs: dict[str, Settings], trained: list[Trained]) -> Iterator[Probe]:
    members = defaultdict(list)
    for each in trained:
        yield Probe(predictions, each.run.config, [each])
        if each.settings.member:
            members[each.run.seed].append(each)
    for runs in members.values():
        if len(runs) == sum(bool(settings.member) for settings in configs.values()) > 1:
            yield Probe(ensemble, "ensemble", runs)


def locate(probe: Probe, workspace: Workspace) -> dict[str, Source]:
    """The multiple-choice questions, if any of the runs answers them."""
    for settings in (run.settings for run in probe.runs if run.settings.multiple_choice):
        files = catalog.questions(settings.dataset, settings.tested_split, multiple_choice=True)
        return {"choices": raw.locate_files(workspace, files)}
    return {}


def prepare(probe: Probe, workspace: Workspace, device: str) -> dict[str, Path]:
    folders = {}
    for number, settings in enumerate(each.settings for each in probe.runs):
        tested = settings.tested_split
        if settings.ten_crops:
            images = inputs.locate(settings, workspace)[f"images_{tested}"]
            folders[f"ten_crops_{number}"] = inputs.features(
                settings, images, "ten", workspace.data, device
            ).run()
    for source in locate(probe, workspace).values():
        folders["choices"] = Preparation(workspace.data, question_choices, source, tested).run()
    return folders


def predictions(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    network = Predictor(probe.runs[0], probe.inputs.get("ten_crops_0"), device)
    test, settings = network.data.test, network.settings
    plain, gates = _with_gate_histograms(network)
    variants = {
        "plain": plain,
        "shuffled_images": network.logits(replace(test, rows=_other_images(test.rows))),
    }
    if settings.filter_share:
        variants["filtered"] = network.filtered(plain)
    if settings.ten_crops:
        variants["ten_crops"] = network.probabilities(ten_crops=True)
    values = {
        name: scores(network.data.best_answers(each), test.questions) for name, each in variants.items()
    }
    final = variants.get("ten_crops", plain)
    submitted = _submit(probe, network, network.data.answers, network.filtered(final), final, out)
    return values | submitted | {"transform_gates": gates}


def ensemble(probe: Probe, out: Path, device: torch.device) -> dict[str, Any]:
    """The members' mean probability, with filtering, ten crops and distillation added one after another."""
    members = [Predictor(run, probe.inputs.get(f"ten_crops_{n}"), device) for n, run in enumerate(probe.runs)]
    questions = members[0].data.test.questions
    if any(member.data.test.questions != questions for member in members):
        raise UserError("The ensemble's members must be tested on the same questions")
    answers = sorted({answer for member in members for answer in member.data.answers})
    column = {answer: number for number, answer in enumerate(answers)}
    columns = [[column[answer] for answer in member.data.answers] for member in members]

    def means(ten_crops: bool) -> tuple[Tensor, Tensor]:
        """Without filtering and with it."""
        plain, filtered = torch.zeros(2, len(questions), len(answers), device=device)
        for member, own in zip(members, columns, strict=True):
            probabilities = member.probabilities(ten_crops)
            plain[:, own] += probabilities
            filtered[:, own] += member.filtered(probabilities)
        return plain.div_(len(members)), filtered.div_(len(members))

    def scored(probabilities: Tensor) -> dict[str, Any]:
        return scores([answers[index] for index in probabilities.argmax(1).tolist()], questions)

    plain, filtered = means(ten_crops=False)
    values = {"plain": scored(plain)}
    if any(member.settings.filter_share for member in members):
        values["filtered"] = scored(filtered)
    if any(member.ten_crops for member in members):
        plain, filtered = means(ten_crops=True)
        values["ten_crops"] = scored(filtered)
    if any(member.settings.distil_epochs for member in members):
        for member, own in zip(members, columns, strict=True):
            distil(member, plain[:, own])
        plain, filtered = means(ten_crops=True)
        values["distilled"] = scored(filtered)
    return values | _submit(probe, members[0], answers, filtered, plain, out)


def _submit(
    probe: Probe, network: Predictor, answers: list[str], filtered: Tensor, unfiltered: Tensor, out: Path
) -> dict[str, Any]:
    """Writes the result files. As on the slides, multiple choice is not filtered."""
    questions, folder = network.data.test.questions, out / "predictions"
    said = [answers[index] for index in filtered.argmax(1).tolist()]
    values = {"submitted": scores(said, questions, folder / "open_ended.json")}
    if "choices" in probe.inputs:
        picked = best_choices(unfiltered, answers, questions, probe.inputs["choices"])
        values["multiple_choice"] = scores(picked, questions, folder / "multiple_choice.json")
    return values


def _other_images(rows: Tensor) -> Tensor:
    """Gives each image's questions the next image of a fixed shuffle, so that none keeps its own."""
    order = torch.randperm(int(rows.max()) + 1, generator=generator(0, "other images")).to(rows.device)
    return torch.empty_like(order).scatter_(0, order, order.roll(1))[rows]


def _with_gate_histograms(network: Predictor) -> tuple[Tensor, list[list[float]]]:
    """The plain probabilities, and for each layer the share of its transform gates in each bin."""
    gates = [layer.transform_gate for layer in network.model.layers if isinstance(layer, Highway)]
    counts = {gate: torch.zeros(GATE_BINS, dtype=torch.float64) for gate in gates}

    def count(gate: torch.nn.Module, _: object, values: Tensor) -> None:
        counts[gate] += values.cpu().histc(GATE_BINS, 0, 1)

    hooks = [gate.register_forward_hook(count) for gate in gates]
    probabilities = network.probabilities()
    for hook in hooks:
        hook.remove()
    return probabilities, [(each / each.sum()).round(decimals=4).tolist() for each in counts.values()]
