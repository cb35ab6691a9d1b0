"""The highway study, as the pipeline sees it."""

from skipbench.studies.highway import claims, cost, inputs, prediction, probes
from skipbench.studies.highway.acceleration import accelerate, fastest
from skipbench.studies.highway.figures import figures
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.tables import tables
from skipbench.studies.highway.task import HighwayTask
from skipbench.study import Study

STUDY = Study(
    name="highway",
    title="Highway networks for visual question answering",
    settings=Settings,
    inputs=inputs,
    task=HighwayTask,
    claims=claims.CLAIMS,
    summary=claims.SUMMARY,
    terms=(
        "A highway layer's gate mixes a transform of the image with the question. Filtering rules out "
        "answers that are rare for a type of question."
    ),
    exhibits={
        "The open-ended challenge scores": "tables/highway_ensemble_open_ended.md",
        "The multiple-choice challenge scores": "tables/highway_ensemble_multiple_choice.md",
        "The tables of parameters and accuracy by depth": "tables/highway_depth.md",
        "The plot of accuracy and parameters by depth": "figures/highway_depth_depth.png",
        "The search over settings": "figures/highway_search_settings.png",
    },
    questions=claims.QUESTIONS,
    compared=claims.COMPARED,
    recipe=claims.RECIPE,
    measures=claims.MEASURES,
    tables=tables,
    figures=figures,
    architecture=claims.ARCHITECTURE,
    is_paired=claims.is_paired,
    families=claims.FAMILIES,
    prediction=prediction,
    cost=cost.cost,
    stand_in=cost.stand_in,
    accelerate=accelerate,
    fastest=fastest,
    probes=probes,
)
