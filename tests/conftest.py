import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from skipbench.data import places
from skipbench.execution.machine import Machine
from skipbench.execution.process import configure
from skipbench.pipeline import job
from skipbench.pipeline.configs import resolve
from skipbench.pipeline.params import Experiment
from skipbench.pipeline.project import open_project
from skipbench.pipeline.standing import survey
from skipbench.pipeline.work import Request
from skipbench.studies.registry import STUDIES
from skipbench.workspace import Workspace

REPOSITORY = Path(__file__).resolve().parents[1]
CPU = Machine(("cpu",))
TINY = {
    "trophic": {
        "connectivity": "maxdist2",
        "hidden_layers": 5,
        "width": 16,
        "components": 20,
        "steps_per_epoch": 8,
    },
    "multipath": {"paths": 2, "width_scale": 0.25, "batch_size": 16, "train_images": 48, "test_images": 32},
    "highway": {"layers": 2, "batch_size": 64, "lstm_layers": 1, "lstm_width": 8, "untrained_encoder": True},
}

# No test may reach a publisher, or follow the settings of the shell that it was started from.
for name in [name for name in os.environ if name.startswith(("SKIPBENCH_", "DVC_"))]:
    del os.environ[name]
os.environ |= {"SKIPBENCH_OFFLINE": "1", "SKIPBENCH_DEVICE": "cpu", "DVC_NO_ANALYTICS": "1"}
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
configure(torch.device("cpu"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def shared():
    if not (folder := REPOSITORY.parent / "shared").is_dir():
        pytest.skip("needs the reference values and data samples in ../shared")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A workspace whose generated and prepared data all tests share."""
    folder = tmp_path_factory.mktemp("demo")
    (folder / "data").mkdir()
    return Workspace(folder, folder, "demo")


@pytest.fixture(scope="session")
def tiny():
    """A study's settings for a run of a second."""
    return lambda study, **changes: TINY[study] | {"seeds": 1, "epochs": 3} | changes


@pytest.fixture(scope="session")
def make_config(demo, tiny):
    def make(study, workspace=demo, **changes):
        checked = STUDIES[study].settings(**tiny(study, **changes))
        (config,) = resolve([Experiment(study, STUDIES[study], {"tiny": checked})], workspace, CPU)
        config.prepare()
        assert config.error is None
        return config

    return make


@pytest.fixture(scope="session")
def make_task(make_config):
    def make(study, stack=(0,), device="cpu", **changes):
        config = make_config(study, **changes)
        return config.study.task(config.settings, list(stack), config.inputs, torch.device(device))

    return make


class Folder:
    """A user's folder, with the params that a test writes into it."""

    def __init__(self, path):
        self.path = path

    def write(self, scale="demo", **experiments):
        content = {
            "scale": scale,
            "experiments": {name: {"configs": configs} for name, configs in experiments.items()},
            "scales": {scale: {name: {} for name in experiments}},
        }
        (self.path / "params.yaml").write_text(json.dumps(content, indent=1))
        return self

    @property
    def project(self):
        return open_project(root=self.path)

    def standing(self):
        return survey(self.project, CPU)

    def run(self, *names, machine=CPU, **request):
        job.run(self.project, Request(names, **request), machine)

    def give(self, demo, *names):
        """The generated files as raw data, which a real scale takes for an unofficial copy."""
        for name in names:
            shutil.copytree(places.folder_of(demo, name), self.path / "data" / "raw" / name)
        return self

    def files(self, below="results"):
        folder = self.path / below
        return {
            str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()
        }

    def command(self, *arguments, **options):
        return subprocess.run(
            arguments, cwd=self.path, text=True, capture_output=True, timeout=900, **options
        )

    def records(self, experiment, kind="runs"):
        """Without the timings, which alone may differ between two jobs."""
        records = json.loads(self.project.listing(experiment, kind).read_text())["records"]
        return [
            {key: value for key, value in record.items() if key not in ("seconds", "ended")}
            for record in records
        ]

    def metrics(self):
        return json.loads((self.project.workspace.results / "metrics.json").read_text())


@pytest.fixture(scope="session")
def make_folder(tmp_path_factory, demo):
    def make(share_data=True):
        path = tmp_path_factory.mktemp("my résultats ")
        if share_data:
            (path / "data").symlink_to(demo.data)
        return Folder(path)

    return make


@pytest.fixture
def trained(capsys):
    """The runs that have ended since it was last called."""
    return lambda: re.findall(r"\] (\S+ seed [\d, ]+): done", capsys.readouterr().out)


@pytest.fixture
def folder(make_folder):
    return make_folder()
