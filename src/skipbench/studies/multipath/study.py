"""The multi-path study, as the pipeline sees it."""

from skipbench.studies.multipath import claims, cost, inputs, prediction, probes
from skipbench.studies.multipath.acceleration import accelerate, fastest
from skipbench.studies.multipath.figures import figures
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.tables import tables
from skipbench.studies.multipath.task import MultiPathTask, check
from skipbench.study import Study

STUDY = Study(
    name="multipath",
    title="Multi-path networks with feature-dependent cross-connections",
    settings=Settings,
    inputs=inputs,
    task=MultiPathTask,
    claims=claims.CLAIMS,
    summary=claims.SUMMARY,
    terms=(
        "Paths are parallel copies of a network's layers, and gates route each image among them. CKA, from "
        "0 to 1, says how alike two paths' activations are."
    ),
    exhibits={
        "Multi-path ResNets against wider, deeper and adaptive ones": "figures/multipath_cifar10_error.png",
        "The same comparison in numbers": "tables/multipath_cifar10.md",
        "The routing diagram": "figures/multipath_gates/*routing.png",
        "The images that open a gate most, and one synthesised": "figures/multipath_gates/*gate_images.png",
        "The histograms of two parallel paths": "figures/multipath_gates_*_paths.png",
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
    check=check,
    cost=cost.cost,
    stand_in=cost.stand_in,
    accelerate=accelerate,
    fastest=fastest,
    probes=probes,
)
