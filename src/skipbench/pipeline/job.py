"""The whole job in one call, as `skipbench run` does it."""

from skipbench.pipeline.housekeeping import trim
from skipbench.pipeline.plan import announce
from skipbench.pipeline.probe import probe
from skipbench.pipeline.project import Project
from skipbench.pipeline.report import raise_failures, report
from skipbench.pipeline.train import train
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment


def run(project: Project, experiments: list[Experiment], machine: Machine, fresh: bool = False) -> None:
    announce(project, experiments, machine, fresh)
    train(project, experiments, machine, fresh)
    probe(project, experiments, machine)
    results = report(project)
    trim(project.workspace)
    raise_failures([results[experiment.name] for experiment in experiments])
