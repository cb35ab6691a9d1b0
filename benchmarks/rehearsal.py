"""Takes the `paper` highway experiments through a whole job at their data's real size.

`python -m benchmarks.rehearsal FOLDER` prints each stage's time, peak memory and disk.
"""

import multiprocessing
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import psutil
import torch
import typer
from ruamel.yaml import YAML

from benchmarks.full_vqa import random_features, write_raw
from skipbench.execution.acceleration import EAGER, speed_up
from skipbench.execution.machine import detect
from skipbench.pipeline.project import open_project
from skipbench.pipeline.standing import survey
from skipbench.report.tables import Table
from skipbench.runs.store import RunFolder
from skipbench.studies.highway import inputs
from skipbench.studies.highway.features import image_features

REPOSITORY = Path(__file__).resolve().parents[1]
# At full width, one pass over the test questions takes two cores a quarter of an hour.
NARROW = {"seeds": 1, "epochs": 1, "width_scale": 1 / 64, "lstm_layers": 1, "lstm_width": 16, "tokens": 8}
# Every configuration stays in the params, and these train. The ensemble's all do.
TRAINED = {"highway_depth": ["vgg_10"], "highway_controls": ["word_10"], "highway_search": ["trial_000"]}


def write_project(folder: Path) -> None:
    params = YAML().load(REPOSITORY / "params.yaml")
    paper = {name: each for name, each in params["scales"]["paper"].items() if name.startswith("highway")}
    narrow = {
        name: {**each, **NARROW} | ({} if name == "highway_ensemble" else {"only": TRAINED.get(name, [])})
        for name, each in paper.items()
    }
    params.update(scale="rehearsal", scales={"rehearsal": narrow, "paper": paper})
    YAML().dump(params, folder / "params.yaml")
    shutil.copy(REPOSITORY / "dvc.yaml", folder)
    shutil.copytree(REPOSITORY / "stages", folder / "stages")
    subprocess.run(["dvc", "init", "--no-scm", "--quiet"], cwd=folder, check=True)
    write_raw(folder / "data" / "raw")


def prepare(folder: Path) -> None:
    standing = survey(open_project(root=folder), detect())
    for config in standing.configs:
        steps, settings = list(config.preparations.values()), config.settings
        if settings.ten_crops:
            images = config.sources[f"images_{settings.tested_split}"]
            steps.append(inputs.features(settings, images, "ten", folder / "data", config.machine.preparing))
        for step in steps:
            step.build = random_features if step.build is image_features else step.build
            step.run()


def step_at_full_size(folder: Path) -> None:
    standing = survey(open_project(["scale=paper"], folder), detect())
    config = next(each for each in standing.configs if str(each) == "highway_depth/vgg_10")
    task = config.study.task(config.settings, [0], config.inputs, torch.device(config.machine.slots[0]))
    step, _ = speed_up(task, config.study.accelerate, config.precision, EAGER)
    assert all(step(*batch).isfinite() for batch in islice(task.batches(1), 3))
    RunFolder(folder / "largest").save_checkpoint(task.state(0))
    shutil.rmtree(folder / "largest")


def repro(folder: Path) -> None:
    subprocess.run(["dvc", "repro"], cwd=folder, check=True)


def measured(work: Callable[[], None]) -> tuple[float, int]:
    """The seconds of `work`, and the most memory that it and all its processes held together."""
    (process := multiprocessing.get_context("fork").Process(target=work)).start()
    start, peak, tree = time.perf_counter(), 0, psutil.Process(process.pid)
    while process.is_alive():
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [tree, *tree.children(recursive=True)]))
        process.join(0.2)
    if process.exitcode:
        raise typer.Exit(1)
    return time.perf_counter() - start, peak


STAGES = {
    "Write the raw files": write_project,
    "Prepare": prepare,
    "Three steps of vgg_10 at full size, and its checkpoint": step_at_full_size,
    "dvc repro: an epoch of 8 narrow runs, their probes and the report": repro,
    "dvc repro with nothing to do": repro,
}


def main(folder: Path) -> None:
    (folder := folder.resolve()).mkdir(parents=True)
    os.environ |= {"SKIPBENCH_OFFLINE": "1", "DVC_NO_ANALYTICS": "1"}
    rows = []
    for name, stage in STAGES.items():
        seconds, peak = measured(partial(stage, folder))
        disk = sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))
        rows.append(
            {"Stage": name, "Seconds": seconds, "Peak memory (GB)": peak / 1e9, "Disk (GB)": disk / 1e9}
        )
        print(rows[-1], flush=True)
    print(Table("", "", rows).markdown())


if __name__ == "__main__":
    typer.run(main)
