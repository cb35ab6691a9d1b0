"""From the records that a scale shows to its results, and from those to its verdicts."""

from collections.abc import Sequence
from pathlib import Path

from skipbench.pipeline.comparison import judge_own
from skipbench.pipeline.probe import plan_probes
from skipbench.pipeline.project import Project
from skipbench.pipeline.standing import Standing
from skipbench.report.claims import judge_claim
from skipbench.report.pages import StudySection
from skipbench.report.results import AllResults, Results
from skipbench.runs.records import Failure, Probed


def gather(standing: Standing, failures: Sequence[Failure] = ()) -> AllResults:
    """Each record under the name that the params give it. A failure shows only where no record does."""
    results = standing.project.params.no_results()
    plans = plan_probes(standing, standing.shown)
    for name, experiment in standing.project.params.experiments.items():
        runs = [
            run.model_copy(update={"config": config.name})
            for config in standing.of(name)
            for run in standing.shown[config].values()
        ]
        own = [plan for plan in plans if plan.experiment == name]
        probes = [_named(plan.shown, plan.begun, name) for plan in own if plan.shown]
        whole = {(run.config, run.seed) for run in runs} - {
            (p.probe.config, p.probe.seed) for p in own if not p.shown
        }
        failed = [
            each.model_copy(update={"error": standing.project.workspace.relative(each.error)})
            for each in failures
            if each.experiment == name and (each.config, each.seed) not in whole
        ]
        results[name] = Results(
            name,
            experiment.configs,
            runs,
            probes,
            failed,
            experiment.study.compared.get(name, ()),
            experiment.grid,
            experiment.bases,
        )
    return results


def _named(record: Probed, asked: Probed, experiment: str) -> Probed:
    """Its files are named as they lie in the results."""
    names = [(Path(file).parts[0], stored_name(file, record)) for file in record.files]
    files = [f"{kind}/{experiment}/{asked.config}_seed{asked.seed}_{name}" for kind, name in names]
    return record.model_copy(update={"config": asked.config, "options": asked.options, "files": files})


def stored_name(file: str, record: Probed) -> str:
    return Path(file).name.removeprefix(f"{record.config}_seed{record.seed}_")


def judge_all(project: Project, results: AllResults) -> list[StudySection]:
    """The user's own claims, then those of each study that the scale has an experiment of."""
    params = project.params
    own = [judge_own(claim, params, results) for claim in params.claims.values()]
    sections = (
        [StudySection("yours", "Your claims", "These come from params.yaml.", own, [], [])] if own else []
    )
    for study in params.studies.values():
        if any(each.study is study for each in params.experiments.values()):
            claims, questions = (
                [judge_claim(c, study.recipe, results) for c in each]
                for each in (study.claims, study.questions)
            )
            sections.append(
                StudySection(study.name, study.title, study.summary, claims, questions, [], study.terms)
            )
    return sections
