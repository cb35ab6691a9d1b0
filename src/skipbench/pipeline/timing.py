"""How long a run would take on this machine."""

import json
import platform
from collections import defaultdict
from dataclasses import replace
from functools import partial

from skipbench.execution.launch import launch
from skipbench.execution.machine import Machine
from skipbench.execution.processes import Job
from skipbench.execution.speed import Cost, time_steps
from skipbench.hashing import hash_value
from skipbench.pipeline.configs import Config, resolve
from skipbench.pipeline.params import Experiment


def seconds_a_run(costs: dict[Config, Cost], machine: Machine) -> dict[Config, float]:
    """Times each experiment's middle configuration on generated data, and scales by multiply-adds."""
    by_experiment = defaultdict(list)
    for config in sorted(costs, key=lambda config: costs[config].multiply_adds):
        by_experiment[config.experiment.name].append(config)
    jobs, timed = {}, []
    for name, group in by_experiment.items():
        middle = group[(len(group) - 1) // 2]
        study, workspace = middle.study, middle.workspace
        if not study.stand_in or not study.cost:
            continue
        settings = study.stand_in(middle.settings)
        key = [settings.model_dump(), study.code.hash, machine.slots, machine.scheduler or platform.node()]
        path = workspace.store / "speeds" / f"{hash_value(key)}.json"
        if not path.exists():
            demo = replace(workspace, scale="demo")
            (stand_in,) = resolve([Experiment(name, study, {middle.name: settings})], demo, machine)
            stand_in.prepare()
            if not stand_in.error:
                seeds = list(range(min(settings.seeds, study.most_stacked_seeds)))
                make_task = partial(study.task, settings, seeds, stand_in.inputs)
                precision = stand_in.stored_settings.get("precision", "float32")
                jobs[path] = Job(name, partial(time_steps, make_task, study.accelerate, precision, path))
        timed.append((group, path, replace(study.cost(settings, None), steps=1)))
    launch("Timing a few steps", list(jobs.values()), machine)
    return {
        config: json.loads(path.read_bytes()) * costs[config].work / step.work
        for group, path, step in timed
        if path.exists()
        for config in group
    }
