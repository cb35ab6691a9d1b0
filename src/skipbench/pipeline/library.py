"""What `skipbench.results()` and `skipbench.load()` give."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from safetensors.torch import load_file

from skipbench.errors import UserError
from skipbench.execution.machine import detect
from skipbench.pipeline.gathering import gather, judge_all
from skipbench.pipeline.project import Project
from skipbench.pipeline.standing import survey
from skipbench.report.claims import csv_row
from skipbench.runs.prediction import Model


@dataclass(frozen=True)
class Found:
    """A row a run, with its settings and final metrics; a row an epoch of a run; and a row a claim."""

    runs: pd.DataFrame
    curves: pd.DataFrame
    claims: pd.DataFrame


def results(project: Project) -> Found:
    shown = gather(survey(project, detect()))
    trained = {name: each for name, each in shown.items() if each.runs}

    def joined(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
        if not frames:
            return pd.DataFrame(columns=["experiment", "config", "seed"])
        return pd.concat(frames, names=["experiment"]).reset_index(level=0).reset_index(drop=True)

    claims = [csv_row(study.name, claim) for study in judge_all(project, shown) for claim in study.claims]
    runs, curves = (
        {name: getattr(each, kind) for name, each in trained.items()} for kind in ("frame", "curves")
    )
    return Found(joined(runs), joined(curves), pd.DataFrame(claims))


def load(project: Project, name: str, seed: int | None) -> Model:
    experiment, config_name = project.params.find(name)
    # Of two records of the run, the one whose weights are here.
    standing = survey(replace(project, reuse=False), detect())
    (config,) = (each for each in standing.of(experiment.name) if each.name == config_name)
    seeds, scale, prediction = config.settings.seed_numbers, project.params.scale, config.study.prediction
    if (seed := seeds[0] if seed is None else seed) not in seeds:
        raise UserError(f"{name} has the seeds {seeds[0]} to {seeds[-1]}, and not {seed}")
    if not prediction:
        raise UserError(f"The study {config.study.name} has no `prediction`")
    if not (run := standing.shown[config].get(seed)) or not standing.has_weights(run):
        raise UserError(
            f"The weights of {name}, seed {seed}, are not on this machine. This trains them:\n"
            f"  SKIPBENCH_REUSE=0 skipbench run {experiment.name} --set scale={scale} "
            f"--set 'scales.{scale}.{experiment.name}.only=[{config_name}]'"
        )
    if run.status == "diverged":
        raise UserError(f"{name}, seed {seed}, diverged")
    (folder := standing.folder(run)).check_weights()
    if not folder.preprocessing.exists():
        if config.data_hash != run.data.hash:
            raise UserError(
                f"This run was stored without its preprocessing. Load it once with its data here: {run.data}"
            )
        config.keep_preprocessing(folder)
    model = prediction.restore(
        config.settings, dict(np.load(folder.preprocessing)), load_file(folder.weights)
    )
    model.module.eval()
    return model
