import pytest

from skipbench.pipeline.project import open_project
from skipbench.report.results import Results
from skipbench.studies.highway.figures import family


@pytest.mark.parametrize(
    ("experiment", "config", "name"),
    [
        ("highway_controls", "question_3", "question"),
        ("highway_controls", "question_only", "question only"),
        ("highway_depth", "resnet_3", "resnet"),
        ("highway_ensemble", "vgg_a", "vgg"),
    ],
)
def test_a_line_is_named_by_what_its_experiment_compares(repository, experiment, config, name):
    configs = open_project([], repository).params.experiments[experiment].configs
    assert family(configs[config], Results(experiment, configs)) == name
