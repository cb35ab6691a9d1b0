"""A user's own claims, and `skipbench compare`. Both go through the rules that judge the posters."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from skipbench.errors import UserError
from skipbench.pipeline.params import OwnClaim, Params
from skipbench.pipeline.project import Project
from skipbench.report.checks import Check, Claim, beats
from skipbench.report.claims import Judged, csv_row, judge_claim
from skipbench.report.results import AllResults, Metric, Results
from skipbench.report.tables import Table
from skipbench.report.verdicts import direction
from skipbench.runs.records import Probed, Run
from skipbench.study import Study

Side = tuple[AllResults, str, str]
CHANGES = {"above zero": "better", "below zero": "worse", "may be zero": "within the noise"}


def judge_own(own: OwnClaim, params: Params, results: AllResults) -> Judged:
    study = params.study_of(own.first)
    metric, label = study.metric(own.metric), f"{own.first} against {own.second}"
    sides = [(results, *name.partition("/")[::2]) for name in (own.first, own.second)]
    is_run = all(experiment in params.experiments for _, experiment, _ in sides)
    check = _check(label, study, metric, *sides) if is_run else Check(label, "beats")
    test = f"How much {'lower' if metric.lower_is_better else 'higher'} the first's {own.metric} is."
    claim = Claim(
        own.statement or f"{own.first} beats {own.second}", test, own.margin, lambda _: [check], metric.unit
    )
    return judge_claim(claim, study.recipe, results)


def _check(label: str, study: Study, metric: Metric, first: Side, second: Side) -> Check:
    samples = [metric.measure(each[experiment], config, each) for each, experiment, config in (first, second)]
    pairs = [(each[experiment], config) for each, experiment, config in (first, second)]
    settings = [results.configs[config] for results, config in pairs]
    paired = study.is_paired(*settings) and settings[0].first_seed == settings[1].first_seed
    fairness = study.families.fairness(first[0], *pairs) if study.families else {}
    better, worse = samples[::-1] if metric.lower_is_better else samples
    return beats(label, better, worse, paired, **fairness)


def describe(judged: Judged, as_json: bool) -> str:
    claim, row, (first, *_) = judged.claim, csv_row("yours", judged), judged.table.rows
    if as_json:
        kept = (
            "comparison",
            "unit",
            "low",
            "high",
            "seeds",
            "margin",
            "verdict",
            "fidelity",
            "seeds_needed",
            "note",
        )
        return json.dumps(
            {"gap": row["measured"], "interval": first["Interval"]} | {k: row[k] for k in kept}, indent=2
        )
    return f"{claim.test} Margin: {claim.margin:g} ({claim.unit}).\n\n{judged.table.markdown()}"


def at_commit(project: Project, revision: str) -> AllResults:
    """The selected scale's results as that commit lists them."""
    root = project.workspace.root

    def git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True)

    if (commit := git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")).returncode:
        raise UserError(f"'{revision}' is neither a commit here nor EXPERIMENT/CONFIG")

    def listed(experiment: str, kind: str) -> list[dict[str, Any]]:
        path = project.listing(experiment, kind).relative_to(root).as_posix()
        shown = git("show", f"{commit.stdout.decode().strip()}:./{path}")
        return (
            []
            if shown.returncode
            else [each for each in json.loads(shown.stdout)["records"] if not each["error"]]
        )

    results = project.params.no_results()
    for name, experiment in project.params.experiments.items():
        runs, kind = [Run(**each) for each in listed(name, "runs")], experiment.study.settings
        configs = {run.config: kind.model_construct(**kind.FORMERLY | run.settings) for run in runs}
        probes = [Probed(**each) for each in listed(name, "probes")]
        results[name] = Results(name, configs, runs, probes, expected=experiment.study.compared.get(name, ()))
    return results


def changes(params: Params, old: AllResults, new: AllResults, metric_name: str) -> list[dict[str, Any]]:
    """A row for each configuration of both whose runs differ."""
    studies = {each.study for each in params.experiments.values() if metric_name in each.study.metrics}
    if not studies:
        next(iter(params.experiments.values())).study.metric(metric_name)
    rows = []
    for name, experiment in params.experiments.items():
        for config in (
            new[name].trained.keys() & old[name].trained.keys() if experiment.study in studies else ()
        ):
            if _weights(old[name].of(config)) == _weights(new[name].of(config)):
                continue
            metric = experiment.study.metric(metric_name)
            check = replace(
                _check("", experiment.study, metric, (new, name, config), (old, name, config)), caveats=()
            )
            before, after = (metric.measure(each[name], config, each).interval for each in (old, new))
            change, reason = direction(check)
            rows.append(
                {
                    "Configuration": f"{name}/{config}",
                    "Before": before,
                    "After": after,
                    "Gain": check.measured,
                    "Unit": metric.unit,
                    "Seeds": check.seeds,
                    "Change": CHANGES.get(change, f"{change} ({reason})"),
                }
            )
    return sorted(rows, key=lambda row: row["Configuration"])


def _weights(runs: Sequence[Run]) -> list[list[str]]:
    return [run.weights_id for run in runs]


def describe_changes(rows: list[dict[str, Any]], as_json: bool) -> str:
    if as_json:
        return json.dumps(
            [{k.lower().replace(" ", "_"): v for k, v in row.items()} for row in Table("", "", rows).flat],
            indent=2,
        )
    if not rows:
        return "No configuration that both have has other runs."
    return f"{Table('', '', rows).markdown()}\nThe 95% intervals are not corrected for the number of rows."
