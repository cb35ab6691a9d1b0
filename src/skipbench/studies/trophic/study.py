"""The trophic study, as the pipeline sees it."""

import math

from skipbench.studies.trophic import claims, cost, inputs, prediction
from skipbench.studies.trophic.acceleration import accelerate, fastest
from skipbench.studies.trophic.figures import figures
from skipbench.studies.trophic.settings import Settings
from skipbench.studies.trophic.tables import tables
from skipbench.studies.trophic.task import TrophicTask
from skipbench.study import Study

STUDY = Study(
    name="trophic",
    title="Trophic incoherence in feed-forward networks",
    settings=Settings,
    inputs=inputs,
    task=TrophicTask,
    claims=claims.CLAIMS,
    summary=claims.SUMMARY,
    terms=(
        "MaxDist1 and MaxDist2 put each layer within one or two steps of the output; all-to-all links every"
        " pair. Early accuracy is the mean over epochs 2 to 6."
    ),
    exhibits={
        "The diagrams of the connectivities": "figures/trophic_connectivity_connectivity.png",
        "Loss and accuracy by connectivity": "figures/trophic_connectivity_convergence.png",
        "Loss and accuracy by first connections": "figures/trophic_start_convergence.png",
    },
    questions=claims.QUESTIONS,
    compared=claims.COMPARED,
    recipe=claims.RECIPE,
    measures=claims.MEASURES,
    tables=tables,
    figures=figures,
    architecture=claims.ARCHITECTURE,
    is_paired=claims.is_paired,
    prediction=prediction,
    examples_seen=lambda run: math.prod(
        run.settings[key] for key in ("epochs", "steps_per_epoch", "batch_size")
    ),
    cost=cost.cost,
    stand_in=cost.stand_in,
    accelerate=accelerate,
    fastest=fastest,
    most_stacked_seeds=5,
)
