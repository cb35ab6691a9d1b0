"""The highway study's tables."""

from collections.abc import Iterator
from typing import Any

from skipbench.report import sweeps
from skipbench.report.results import AllResults, Results
from skipbench.report.tables import Table, seed_columns
from skipbench.studies.highway.claims import DEPTH, members, variant
from skipbench.studies.highway.published import BY_CONFIG, CHALLENGE

PARTS = {"Yes/no": "yes/no", "Number": "number", "Other": "other", "All": "all"}
BASELINES = {"always_yes": "always yes", "always_no": "always no", "type_prior": "prior by question type"}
MEMBER_VARIANTS = {"plain": "plain", "filtered": "filtered", "ten_crops": "ten crops"}
ENSEMBLE_VARIANTS = {
    "plain": "plain",
    "filtered": "+ filtering",
    "ten_crops": "+ ten crops",
    "distilled": "+ distillation",
}
VECTORS = {"glove_50": "50-d GloVe", "glove": "GloVe", "word2vec": "word2vec", "numberbatch": "Numberbatch"}
TRIALS_SHOWN = 10


def trials(results: Results) -> list[str]:
    return [config for config in results.trained if config.startswith("trial_")]


def searched(results: Results) -> list[str]:
    """The settings in which the trials differ."""
    return sweeps.varying(results, trials(results))


def tables(results: Results, everything: AllResults) -> Iterator[Table]:
    first = next(iter(results.trained))
    floors = results.fact(first, "baselines").items()

    def with_baselines(rows: list[dict[str, Any]], column: str) -> list[dict[str, Any]]:
        return rows + [{"Configuration": BASELINES[name], column: value} for name, value in floors]

    vectors = {
        (settings.vector_file, results.fact(c, "vector_coverage")) for c, settings in results.trained.items()
    }
    covered = ", ".join(f"{VECTORS[name]} ({share:.0f}%)" for name, share in sorted(vectors))
    method = (
        f"Scored by {results.fact(first, 'metric')}. Word vectors, and the vocabulary they cover: {covered}."
    )
    if trials(results):
        caption = f"The best {TRIALS_SHOWN} trials at most, ranked on held-out training images. {method}"
        yield Table("", caption, with_baselines(_best_trials(results), "Accuracy (%)"))
    else:
        caption = f"Accuracy after the last epoch. A top answer near 100% means a collapsed network. {method}"
        yield Table("", caption, with_baselines([_row(results, c) for c in results.trained], "Accuracy (%)"))
    if members(results):
        note = "The slides' row is on test-standard, which cannot be scored here."
        rows = [_by_type(results, c, *each) for c in members(results) for each in MEMBER_VARIANTS.items()]
        rows += [_by_type(results, "ensemble", *each) for each in ENSEMBLE_VARIANTS.items()]
        caption = f"Open-ended, in percent. Distillation sees the test questions, unlabelled. {note}"
        yield Table(
            "open_ended", caption, with_baselines([*filter(None, rows), _slides("open-ended")], "All")
        )
        rows = [
            _by_type(results, config, "multiple_choice", "") for config in [*members(results), "ensemble"]
        ]
        if any(rows):
            caption = f"Multiple choice, in percent, without filtering. {note}"
            yield Table("multiple_choice", caption, [*filter(None, rows), _slides("multiple choice")])


def _vectors(results: Results, config: str) -> str | None:
    """Those really used, wherever the configurations ask for more than one kind."""
    if config not in results.configs or all(each.vectors == "glove" for each in results.configs.values()):
        return None
    return VECTORS[results.configs[config].vector_file]


def _row(results: Results, config: str) -> dict[str, Any]:
    millions, accuracy = BY_CONFIG.get(config, (None, None)) if results.name == DEPTH else (None, None)
    top_answer = results.final(config, "top_answer_share").interval
    return {
        "Configuration": config,
        "Word vectors": _vectors(results, config),
        "Learning rate": results.rates.get(config),
        "Parameters": results.fact(config, "parameters"),
        "As the slides count": results.fact(config, "slide_parameters") if results.name == DEPTH else None,
        "Slides' parameters": millions and round(millions * 1e6),
        "Accuracy (%)": results.final(config).interval,
        "Slides (%)": accuracy,
        "Images shuffled (%)": variant(results, config, "shuffled_images").interval,
        "Held out (%)": results.final(config, "holdout_accuracy").interval,
        "Top answer (%)": top_answer and top_answer.mean,
        **seed_columns(results, config),
    }


def _best_trials(results: Results) -> list[dict[str, Any]]:
    held_out = {trial: results.final(trial, "holdout_accuracy").interval for trial in trials(results)}
    ranked = sorted(held_out, key=lambda trial: -getattr(held_out[trial], "mean", -1))
    diverged = [trial for trial in ranked[TRIALS_SHOWN:] if results.final(trial).diverged]
    return [
        {
            "Configuration": trial,
            **{key: getattr(results.configs[trial], key) for key in searched(results)},
            "Held out (%)": held_out[trial],
            "Accuracy (%)": results.final(trial).interval,
            **seed_columns(results, trial),
        }
        for trial in ranked[:TRIALS_SHOWN] + diverged
    ]


def _by_type(results: Results, config: str, name: str, label: str) -> dict[str, Any] | None:
    cells = {column: variant(results, config, name, part).interval for column, part in PARTS.items()}
    seeds = len(variant(results, config, name).values)
    return (
        {
            "Configuration": config,
            "Word vectors": _vectors(results, config),
            "Prediction": label or None,
            **cells,
            "Seeds": seeds,
        }
        if cells["All"]
        else None
    )


def _slides(task: str) -> dict[str, Any]:
    return {"Configuration": "slides", **{column: CHALLENGE[task][part] for column, part in PARTS.items()}}
