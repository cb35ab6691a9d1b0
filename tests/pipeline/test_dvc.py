"""The ablation workflow, with real git and DVC, in a copy of the repository."""

import gzip
import json
import os
import re
import shutil
import subprocess
import time

import psutil
import pytest

from skipbench.data import places

PARAMS = """\
scale: demo
experiments:
  trophic_a:
    defaults: {hidden_layers: 3, width: 8, components: 10}
    configs:
      plain: {connectivity: plain}
      maxdist1: {connectivity: maxdist1}
  multipath_a:
    configs:
      resnet20: {width_scale: 0.125, batch_size: 16, train_images: 32}
scales:
  demo:
    trophic_a: {seeds: 1, epochs: 2, steps_per_epoch: 20}
    multipath_a: {seeds: 1, epochs: 1}
  small:
    trophic_a: {seeds: 1, epochs: 3, steps_per_epoch: 20}
    multipath_a: {seeds: 1, epochs: 2}
"""
IDENTITY = {
    f"GIT_{role}_{part}": "tests@example.org"
    for role in ("AUTHOR", "COMMITTER")
    for part in ("NAME", "EMAIL")
}


class Checkout:
    def __init__(self, path):
        self.path, self.environment = (
            path,
            os.environ | IDENTITY | {"DVC_SITE_CACHE_DIR": str(path.parent / "site")},
        )

    def __call__(self, line, code=0):
        done = subprocess.run(
            line, shell=True, cwd=self.path, env=self.environment, text=True, capture_output=True
        )
        assert bool(done.returncode) == bool(code) and "Traceback" not in done.stderr, (
            done.stdout + done.stderr
        )
        return done.stdout + done.stderr * bool(code)

    def edit(self, file, old, new):
        text = (self.path / file).read_text()
        assert old in text
        (self.path / file).write_text(text.replace(old, new, 1))

    def trains(self, line="dvc repro"):
        return sorted(re.findall(r"\] (\S+ seed [\d, ]+): done", self(line)))

    def diff(self, kind):
        files = json.loads(self(f"dvc {kind} diff --json")).values()
        return {key: change for changes in files for key, change in changes.items()}

    def clone(self, name):
        self(f"git clone -q . ../{name}")
        return Checkout(self.path.parent / name)


@pytest.fixture
def checkout(repository, tmp_path):
    checkout = Checkout(tmp_path / "checkout")
    for name in ("src", "stages"):
        shutil.copytree(repository / name, checkout.path / name, symlinks=True)
    (checkout.path / ".dvc").mkdir()
    for name in ("dvc.yaml", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(repository / name, checkout.path / name)
    (checkout.path / "params.yaml").write_text(PARAMS)
    checkout("git init -q && git add -A && git commit -qm start")
    return checkout


def test_an_ablation_retrains_and_shows_only_what_changed(checkout):
    assert len(checkout.trains()) == 3
    checkout("git add -A && git commit -qm baseline")
    assert re.findall(r"Running stage '(\w+)", checkout("dvc repro")) == ["train"]
    assert checkout("git status --porcelain") == ""

    checkout.edit("params.yaml", "{connectivity: plain}", "{connectivity: plain, batch_size: 8}")
    assert checkout.trains() == ["trophic_a/plain seed 0"]
    assert sorted(checkout.diff("metrics")) == ["trophic_a.plain.accuracy", "trophic_a.plain.gradient_ratio"]
    assert list(checkout.diff("params")) == ["experiments.trophic_a.configs.plain.batch_size"]
    checkout("dvc plots diff")
    assert "maxdist1" in (checkout.path / "dvc_plots" / "index.html").read_text()

    checkout.edit("params.yaml", "maxdist1: {connectivity: maxdist1}", "resnetx: {connectivity: resnetx}")
    checkout.edit("params.yaml", "batch_size: 8}", "batch_size: 8, seeds: 2}")
    checkout.edit("params.yaml", "epochs: 3", "epochs: 4")
    checkout.edit(
        "src/skipbench/studies/multipath/model.py", "import torch\n", "import torch  # A comment.\n"
    )
    checkout.edit("src/skipbench/errors.py", "Stopped.", "Halted.")
    checkout.edit("src/skipbench/studies/multipath/figures.py", "Test loss", "Held-out loss")
    assert checkout.trains() == ["trophic_a/plain seed 1", "trophic_a/resnetx seed 0"]
    changes = checkout.diff("metrics")
    assert changes["trophic_a.plain.seeds"] == {"old": 1, "new": 2, "diff": 1}
    assert (
        changes["trophic_a.maxdist1.accuracy"]["new"] is changes["trophic_a.resnetx.accuracy"]["old"] is None
    )
    assert not any(key.startswith("multipath") for key in changes)
    assert "multipath_a_convergence.png" in checkout("git status --porcelain")

    checkout.edit("src/skipbench/studies/multipath/layers.py", "nn.ReLU(", "nn.ELU(")
    assert checkout.trains() == ["multipath_a/resnet20 seed 0"]


@pytest.mark.slow
def test_a_clone_trains_and_experiments_share_the_store(checkout):
    checkout("dvc repro && git add -A && git commit -qm baseline")
    clone, key = checkout.clone("clone"), "experiments.trophic_a.defaults.width"
    assert len(clone.trains()) == 3
    assert clone("dvc metrics diff") == ""
    clone("git commit --allow-empty -qam again")
    clone(f"dvc exp run --queue -n queued -S {key}=9 && dvc exp run --run-all")
    assert len(list(clone.path.glob(".runs/*/outcome.json"))) == 5
    assert "trophic_a.plain.parameters" in clone("dvc exp diff HEAD queued")
    assert clone.trains(f"dvc exp run -S {key}=9") == []
    assert clone.diff("metrics")["trophic_a.plain.parameters"]["new"] == 9 * (10 + 9 + 9 + 47)


@pytest.mark.slow
def test_missing_data_fails_last_is_tried_again_and_replaced_data_retrains(checkout, demo):
    checkout.edit("params.yaml", "scale: demo", "scale: small")
    shutil.copytree(places.folder_of(demo, "emnist"), emnist := checkout.path / "data" / "raw" / "emnist")
    assert "cifar-10-python.tar.gz is missing" in checkout("dvc repro", code=1)
    assert "trophic_a_convergence" in (checkout.path / "results" / "small" / "README.md").read_text()
    shutil.copytree(places.folder_of(demo, "cifar10"), checkout.path / "data" / "raw" / "cifar10")
    assert checkout.trains() == ["multipath_a/resnet20 seed 0"]
    checkout("git add -A && git commit -qm baseline")
    labels = emnist / "emnist-balanced-test-labels-idx1-ubyte.gz"
    labels.write_bytes(gzip.compress(gzip.decompress(labels.read_bytes())[:8] + bytes(470)))
    assert checkout.trains() == ["trophic_a/maxdist1 seed 0", "trophic_a/plain seed 0"]
    assert "trophic_a.plain.data" in checkout.diff("metrics")


@pytest.mark.slow
def test_an_edit_during_training_is_not_recorded_against_the_old_result(checkout):
    checkout.edit("params.yaml", "epochs: 2,", "epochs: 999,")
    options = {"cwd": checkout.path, "env": checkout.environment, "text": True, "stderr": subprocess.PIPE}
    with subprocess.Popen(["dvc", "repro"], **options) as job:
        while not list(checkout.path.glob(".runs/*/checkpoint.pt")) and job.poll() is None:
            time.sleep(0.02)
        checkout.edit("params.yaml", "epochs: 999,", "epochs: 2,")
        assert "changed while the pipeline ran" in job.communicate()[1] and job.returncode
    assert len(checkout.trains()) == 2


@pytest.mark.slow
def test_two_shards_merge_into_the_result_of_one_job(checkout, demo):
    checkout.edit("params.yaml", "scale: demo", "scale: small")
    checkout.edit("params.yaml", "{seeds: 1, epochs: 2}", "{seeds: 2, epochs: 2}")
    checkout("git commit -qam small")
    first, second = checkout.clone("first"), checkout.clone("second")
    for each in (checkout, first, second):
        for name in ("emnist", "cifar10"):
            shutil.copytree(places.folder_of(demo, name), each.path / "data" / "raw" / name)
    shares = [each.trains(f"skipbench run --shard {n}/2") for n, each in enumerate((first, second), 1)]
    assert all(shares) and sorted(shares[0] + shares[1]) == checkout.trains()
    for each in (first, second):
        each("git add -A && git commit -qm share")
    first("git config merge.generated.driver true && git pull -q --no-rebase --no-edit ../second")
    assert first.trains() == [] and "Nothing to train" in first("skipbench plan")
    for name in ("metrics.json", "claims.csv", "curves/multipath_a.csv", "figures/trophic_a_convergence.png"):
        assert len({(each.path / "results/small" / name).read_bytes() for each in (first, checkout)}) == 1


@pytest.mark.slow
def test_a_clone_of_the_project_has_the_published_results_and_a_short_diff(checkout, repository):
    shutil.copytree(repository / "results", checkout.path / "results")
    for name in ("params.yaml", "dvc.lock"):
        shutil.copy(repository / name, checkout.path)
    checkout("git add -A && git commit -qm published && python stages/select_scale.py small")
    assert checkout.trains() == [] and checkout.diff("metrics") == {}
    assert checkout("git status --porcelain results/ledger results/small/*.csv results/small/*.md") == ""


@pytest.mark.slow
def test_killing_dvc_alone_leaves_no_process(checkout):
    checkout.edit("params.yaml", "epochs: 2,", "epochs: 9999,")
    with psutil.Popen(["dvc", "repro"], cwd=checkout.path, env=checkout.environment) as job:
        while not list(checkout.path.glob(".runs/*/checkpoint.pt")) and job.poll() is None:
            time.sleep(0.02)
        children = job.children(recursive=True)
        job.kill()
    _, left = psutil.wait_procs(children, 10)
    assert len(children) > 2 and all(each.status() == psutil.STATUS_ZOMBIE for each in left)


def test_the_wrong_python_gets_a_clear_message(checkout):
    assert "source .venv/bin/activate" in checkout("python -S stages/train.py", code=1)
