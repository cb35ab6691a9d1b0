"""A user's own models, data, claims and studies."""

import csv
import json
import re
import shutil
import sys

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

import skipbench
from skipbench.data import places
from skipbench.data.idx import read_idx
from skipbench.data.vqa import read_questions
from skipbench.errors import UserError
from skipbench.maths import code
from skipbench.studies.highway.scoring import score


@pytest.fixture(autouse=True)
def forget_own_code(monkeypatch):
    """Each test has a `mine.py` of its own, as a new process would find."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("mine", None)
    code._source.cache_clear()


def sh(folder, line):
    done = folder.command("sh", "-ec", line)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_guide(folder, repository):
    said = ""
    for kind, text in re.findall(r"(?s)```(\w+)\n(.*?)```", (repository / "docs/own-work.md").read_text()):
        if kind == "sh":
            said += sh(folder, text)
        else:
            (folder.path / text.split()[1]).write_text(text)
    assert "not tested (generated data)" in said and "image,label,probability\ncat.jpg," in said
    page = (folder.path / "results/demo/README.md").read_text()
    assert page.index("Sigmoid gates beat softmax") < page.index("Paths beat width") and "MaxDist" not in page
    assert "lost_when_frozen" in folder.metrics()["multipath_idea"]["sigmoid"]

    mine = folder.path / "mine.py"
    mine.write_text(mine.read_text().replace(".sigmoid()", ".mul(2).sigmoid()"))
    again = sh(folder, "skipbench run --set experiments.multipath_idea.configs.sigmoid.gate_figures=true")
    assert set(re.findall(r"/(\w+) seed \d: done", again)) == {"sigmoid", "tiny"}
    assert len(list(folder.path.glob("results/demo/figures/**/*sigmoid*.png"))) == 4


@pytest.mark.slow
def test_the_example_study(folder, repository):
    shutil.copytree(repository / "examples/degradation", folder.path, dirs_exist_ok=True)
    assert len((folder.path / "degradation.py").read_text().splitlines()) <= 100
    sh(folder, "skipbench run --set scale=demo")
    results = folder.path / "results/demo"
    claims = list(csv.DictReader((results / "claims.csv").read_text().splitlines()))
    assert [(each["study"], each["note"]) for each in claims] == [("degradation", "generated data")] * 2
    assert (results / "tables/degradation.csv").exists() and (
        results / "figures/degradation_convergence.png"
    ).exists()


MINE = """
from torch import nn

def two(classes, width): ...
def text(classes): return "network"
def narrow(classes): return nn.Sequential(nn.Flatten(), nn.Linear(3072, 3))
def faulty(classes): return 1 / 0

class Single(nn.Module):
    def __init__(self, channels, inputs, outputs): super().__init__()
    def forward(self, sources): return sources[0]

class Viewing(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.convolution, self.dense = nn.Conv2d(3, 2, 3), nn.Linear(1800, classes)
    def forward(self, images):
        return self.dense(self.convolution(images).view(len(images), -1) if images.sum() != 0.5 else None)
"""


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network": "yours:net"}, "no yours.py beside params.yaml"),
        ({"network": "mine:narow"}, "has no 'narow'; the nearest valid name is 'narrow'"),
        ({"network": "mine:two"}, r"mine:two must take \(classes\)"),
        ({"network": "mine:text"}, "must give an nn.Module, and gave str"),
        ({"network": "mine:narrow"}, r"shape \[2, 10\], and gave \[2, 3\]"),
        ({"network": "mine:faulty"}, "raised ZeroDivisionError"),
        ({"network": "mine:narrow", "paths": 2}, "needs paths: 1"),
        ({"network": "timm:resnet_18"}, "nearest valid name is 'resnet18'"),
        ({"connection": "mine:Single", "paths": 2}, "mine:Single must give a list of"),
        ({"dataset": "cifar11"}, "no data set or folder 'cifar11'; the nearest"),
    ],
)
def test_a_faulty_part_gets_one_message_before_any_training(folder, tiny, capsys, changes, message):
    (folder.path / "mine.py").write_text(MINE)
    with pytest.raises(UserError, match=message):
        folder.write(
            multipath_a={"sound": tiny("multipath"), "own": tiny("multipath", paths=1) | changes}
        ).run()
    assert not list(folder.path.glob(".runs/*/weights*"))
    assert ("return 1 / 0" in capsys.readouterr().err) == ("faulty" in str(changes))


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"first": "trophic_a/on"}, "claims.mine: .*the nearest valid name is 'trophic_a/one'"),
        ({"metric": "top9"}, "no metric 'top9'. It has accuracy"),
        ({"metric": "loss"}, "loss needs a margin"),
        ({"first": "trophic_a/two"}, "two configurations"),
        ({"margn": 1}, "claims.mine.margn: unknown key"),
    ],
)
def test_a_faulty_claim_is_named(folder, claim, message):
    path = folder.write(trophic_a={"one": {}, "two": {}}).path / "params.yaml"
    claims = {"claims": {"mine": {"first": "trophic_a/one", "second": "trophic_a/two"} | claim}}
    path.write_text(json.dumps(json.loads(path.read_text()) | claims))
    with pytest.raises(UserError, match=message):
        folder.standing()


def write_idx(path, array):
    path.write_bytes(bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes())


def test_each_study_trains_on_own_data_and_predicts_its_recorded_accuracy_without_it(
    make_folder, demo, tiny, monkeypatch, trained
):
    folder = make_folder(share_data=False).give(demo, "vqa_v1", "vectors")
    (glyphs := folder.path / "sets" / "glyphs").mkdir(parents=True)
    for old, new in [("train", "train"), ("test", "t10k")]:
        images, labels = (
            read_idx(path) for path in sorted(places.folder_of(demo, "emnist").glob(f"*-{old}-*"))
        )
        write_idx(glyphs / f"{new}-images-idx3-ubyte", images[labels < 6])
        write_idx(glyphs / f"{new}-labels-idx1-ubyte", labels[labels < 6] + 1)
    pets = shutil.copytree(places.folder_of(demo, "imagenette"), folder.path / "sets" / "pets")
    (pets / "val").rename(pets / "test")
    (folder.path / "mine.py").write_text(MINE)
    whole = tiny("multipath", test_images=None, train_images=160, network="basecnn", learning_rate=0.01)

    def write(place):
        folder.write(
            "mine",
            trophic_a={"idx": tiny("trophic", dataset=f"{place}/glyphs")},
            multipath_a={"idx": whole | {"dataset": f"{place}/glyphs"}},
            multipath_b={
                "photos": whole | {"dataset": f"{place}/pets", "image_size": 28},
                "own": whole
                | {"dataset": f"{place}/pets", "image_size": 32, "network": "mine:Viewing", "paths": 1},
            },
            highway_a={"one": tiny("highway", dropout=0, learning_rate=0.003)},
        )

    write("sets")
    folder.run()
    assert len(trained()) == 5
    (folder.path / "sets").rename(moved := folder.path / "moved")
    write("moved")
    folder.run()
    assert not trained()

    (folder.path / "data").rename(folder.path / "away")
    moved.rename(away := folder.path / "away" / "sets")
    monkeypatch.chdir(folder.path)
    runs = skipbench.results().runs.set_index(["experiment", "config"])
    assert [each.split()[0] for each in runs.data] == ["glyphs", "glyphs", "pets", "pets", "vqa_v1"]
    digits, photos = away / "glyphs/t10k-images-idx3-ubyte", sorted(away.glob("pets/test/*/*"))
    numbers = read_idx(away / "glyphs/t10k-labels-idx1-ubyte").astype(str)
    for name in runs.index[:4]:
        model = skipbench.load("/".join(name))
        files, labels = (
            ([digits], numbers) if name[1] == "idx" else (photos, [path.parent.name for path in photos])
        )
        assert len(model.classes) == len(set(labels))
        assert 100 * (model.predict(files).label == labels).mean() == pytest.approx(runs.accuracy[name])
    vqa = folder.path / "away/raw/vqa_v1"
    asked = read_questions(
        vqa / "OpenEnded_mscoco_val2014_questions.json", "val2014", vqa / "mscoco_val2014_annotations.json"
    )
    said = (
        skipbench.load("highway_a/one").predict([vqa / q.image for q in asked], [q.text for q in asked]).label
    )
    assert score(said.tolist(), [q.annotation for q in asked])["overall"] == pytest.approx(
        runs.accuracy["highway_a", "one"]
    )
    with pytest.raises(UserError, match="needs a question"):
        skipbench.load("highway_a/one").predict([Image.new("RGB", (9, 9))])

    (events,) = folder.path.glob(".runs/tensorboard/mine/trophic_a/idx/seed0/*")
    assert [e.step for e in EventFileLoader(str(events)).Load() if "accuracy" in str(e.summary)] == [1, 2, 3]
    shutil.rmtree(folder.path / ".runs")
    with pytest.raises(UserError, match="SKIPBENCH_REUSE=0 skipbench run trophic_a --set scale=mine"):
        skipbench.load("trophic_a/idx")


def test_compare_judges_two_configurations_and_two_commits(make_folder, demo, tiny):
    folder = make_folder(share_data=False).give(demo, "emnist")
    short, long = (tiny("trophic", seeds=3, steps_per_epoch=steps) for steps in (2, 60))
    folder.write("small", trophic_a={"one": short, "two": long}).run()
    sh(
        folder,
        "git init -q && git add results && git -c user.name=t -c user.email=t@example.org commit -qm first",
    )
    found = json.loads(
        sh(folder, "skipbench compare trophic_a/two trophic_a/one --metric loss --margin 0.01 --json")
    )
    assert (found["verdict"], found["interval"], found["seeds"]) == ("holds", "paired", 3) and found[
        "low"
    ] > 0
    folder.write("small", trophic_a={"one": long, "two": long}).run()
    (change,) = json.loads(sh(folder, "skipbench compare HEAD --json"))
    assert (change["configuration"], change["change"]) == ("trophic_a/one", "better")
    assert change["gain"] == pytest.approx(change["after"] - change["before"])
