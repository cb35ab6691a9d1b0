"""The trophic study's tables."""

from collections.abc import Iterator

from skipbench.report.results import AllResults, Results
from skipbench.report.tables import Table, seed_columns
from skipbench.studies.trophic.convergence import early, epochs_to_threshold, threshold
from skipbench.studies.trophic.published import POSTER


def tables(results: Results, everything: AllResults) -> Iterator[Table]:
    target = threshold(everything, results.runs)
    rows = [
        {
            "Configuration": config,
            "Weights": results.fact(config, "parameters"),
            "Weights first moved": results.fact(config, "first_moved"),
            "Early accuracy (%)": early(results, config).interval,
            "Final accuracy (%)": results.final(config).interval,
            "Poster (%)": POSTER[config][3]
            if POSTER.get(config, [""])[0] == results.name and not results.configs[config].own_data
            else None,
            "Epochs to threshold": epochs_to_threshold(results, config, everything).interval,
            "q (levels)": results.final(config, "q").interval,
            "F0 (0 to 1)": results.final(config, "f0").interval,
            **seed_columns(results, config),
        }
        for config in results.trained
    ]
    caption = "Active weights, how many the first rewiring moves, test accuracy, and final incoherence."
    if target is not None:
        caption += (
            f" The threshold is the plain network's final accuracy, {target:.2f}%;"
            " a run that never reaches it counts one epoch past its end."
        )
    yield Table("", caption, rows)
