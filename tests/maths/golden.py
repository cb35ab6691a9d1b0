"""What a few float64 steps of each study give, from raw files on.

`golden.json` holds the right answers. Each was written once, by the first code that had its settings.
"""

import shutil
from types import SimpleNamespace

import numpy as np
import torch
from safetensors.torch import save_file

from skipbench.runs.probes import Trained
from skipbench.training.loop import train

CPU = torch.device("cpu")
FOLDER = {"dataset": "imagenette", "image_size": 32, "width_scale": 0.0625}
MEMBER = {"holdout": 0.1, "filter_share": 0.9, "ten_crops": True, "multiple_choice": True, "distil_epochs": 1}
FEW = {"train_images": 40, "test_images": 10, "batch_size": 32}
# Changes to the tests' tiny settings. Between them they reach every branch of the maths.
RUNS = {
    "trophic": [
        {"connectivity": "plain"},
        {"connectivity": "maxdist1", "start": "identity", "rewire": "never"},
        {"connectivity": "maxdist2"},
        {"connectivity": "resnetx", "start": "erdos_renyi", "rewire": "active"},
        {"connectivity": "all_to_all", "start": "dense"},
        {"connectivity": "maxdist2", "backward": "author"},
    ],
    "multipath": [
        {"warmup_steps": 1, "epochs": 4},
        {"connection": "cross_stitch", "squeeze_excitation": True},
        {"connection": "uniform", "network": "basecnn", "dataset": "cifar100"},
        {"connection": "none", "network": "deepcnn", "width_scale": 0.125},
        {"connection": "ensemble", "network": "basecnn"},
        FOLDER | {"network": "vgg13"},
        FOLDER | {"network": "resnet50", "paths": 1, "learning_rate": 1e-5},
        {"schedule": "linear", "holdout": 0.25, "connection": "none", "expander": "split", "epochs": 4},
        {"schedule": "cosine", "optimizer": "adamw", "learning_rate": 0.001, "epochs": 4},
    ],
    "highway": [
        FEW | {"holdout": 0.1, "train_crops": "flipped", "switch_at": 0.5, "layer_dropout": 0.1},
        FEW | {"fusion": "word", "activation": "prelu", "initialisation": "xavier", "vectors": "word2vec"},
        FEW | {"fusion": "once", "optimizer": "adam", "initialisation": "uniform", "sees": "image"},
        FEW | {"fusion": "perceptron", "activation": "relu", "initialisation": "kaiming", "sees": "question"},
        FEW | {"width": 0.5},
    ],
}
PROBES = {
    "multipath": [FOLDER | {"network": "vgg13", "width_scale": 0.25}, {}],
    "highway": [FEW | MEMBER | {"member": 1}, FEW | MEMBER | {"member": 2}],
}


def in_float64(inputs, folder):
    copies = {role: shutil.copytree(each, folder / role) for role, each in inputs.items()}
    for path in folder.rglob("*.npy"):
        if (array := np.load(path)).dtype == np.float32:
            np.save(path, array.astype(np.float64))
    return copies


def fingerprint(tensors):
    """Depends on every entry and on its place."""
    flat = torch.cat([tensor.detach().flatten().double() for tensor in tensors])
    return float((flat.abs() * torch.linspace(1, 2, len(flat))).sum())


def steps(make_task, settings, inputs, folder):
    inputs = in_float64(inputs, folder)
    torch.set_default_dtype(torch.float64)
    try:
        task, seen = make_task(settings, [1], inputs, CPU), []
        step = task.step

        def watched(*batch):
            loss = step(*batch)
            module = getattr(task, "model", None)
            gradients = [p.grad for p in module.parameters() if p.grad is not None] if module else []
            # A batch holds its rate, and its samples in their order.
            seen.append(
                [loss.item(), fingerprint(gradients or [task.stack.gradient])]
                + [fingerprint([part]) for part in batch]
            )
            return loss

        task.step = watched
        history = [metrics for (metrics,) in train(task)]
        weights = fingerprint(task.weights(0).values())
        return {"steps": seen[:2] + seen[-2:], "last": history[-1], "weights": weights, "facts": task.facts()}
    finally:
        torch.set_default_dtype(torch.float32)


def untrained(make_task, name, settings, inputs, folder):
    """A run whose weights are its first ones, which rounding has had no chance to move."""
    weights = make_task(settings, [0], inputs, CPU).weights(0)
    save_file({key: each.contiguous() for key, each in weights.items()}, path := folder / name)
    return Trained(SimpleNamespace(config=name, seed=0), settings, inputs, path)
