"""The trophic study, as the pipeline sees it."""

from skipbench.studies.trophic import claims, cost, inputs, prediction
from skipbench.studies.trophic.acceleration import accelerate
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
    questions=claims.QUESTIONS,
    compared=claims.COMPARED,
    recipe=claims.RECIPE,
    measures=claims.MEASURES,
    tables=tables,
    figures=figures,
    architecture=claims.ARCHITECTURE,
    is_paired=claims.is_paired,
    prediction=prediction,
    cost=cost.cost,
    stand_in=cost.stand_in,
    accelerate=accelerate,
    most_stacked_seeds=5,
)
