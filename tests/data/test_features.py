"""Image features that were made elsewhere."""

import io
import json
import shutil
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

import skipbench
from skipbench.data import catalog, places
from skipbench.data.download import Remote
from skipbench.data.features import coco_id, stored_features
from skipbench.data.source import Source
from skipbench.errors import UserError
from skipbench.studies.highway.settings import Settings


def rows_of(ids, size):
    """Each row begins with its image's id."""
    rows = np.zeros((len(ids), size), np.float32)
    rows[:, 0], rows[:, -1] = ids, 1
    return rows


@pytest.fixture
def vqa(make_folder, demo):
    """A folder with the questions and word vectors but no image, and the ids of the images asked about."""
    folder = make_folder(share_data=False).give(demo, "vqa_v1", "vectors")
    ids = sorted({coco_id(path.name) for path in places.folder_of(demo, "vqa_v1").glob("*2014/*.jpg")})
    for images in folder.path.glob("data/raw/vqa_v1/*201[45]"):
        shutil.rmtree(images)
    return folder, ids


def assert_each_image_has_its_own_row(config):
    for split, files in json.loads((config.inputs["data"] / "images.json").read_bytes()).items():
        features = np.load(config.inputs[split] / "features.npy")
        assert features[:, 0, 0].tolist() == [coco_id(file) for file in files] and features[:, 0, -1].all()


@pytest.mark.parametrize("columns", [2_000, pytest.param(123_287, marks=pytest.mark.slow)])
def test_ready_made_features_are_fetched_and_go_to_their_images(vqa, tiny, server, monkeypatch, columns):
    (folder, ids), random = vqa, np.random.default_rng(0)
    ids = random.permutation([*ids, *range(600_000, 600_000 + columns - len(ids))]).tolist()
    listed = [
        {"imgid": n, "filename": f"COCO_val2014_{ids[n]:012d}.jpg"}
        for n in random.permutation(columns).tolist()
    ]
    savemat(matrix := io.BytesIO(), {"feats": rows_of(ids, 4096).T})
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr("coco/vgg_feats.mat", matrix.getbuffer())
        zipped.writestr("coco/dataset.json", json.dumps({"images": listed}))
    server.files["/coco.zip"] = archive.getvalue()
    monkeypatch.setattr(catalog, "READY_MADE", Remote(server.url + "coco.zip"))
    monkeypatch.setattr(catalog, "COCO", (server.url,))
    monkeypatch.setenv("SKIPBENCH_OFFLINE", "0")
    settings = tiny(
        "highway", untrained_encoder=False, encoder="vgg16.ready_made", width_scale=1 / 256, epochs=1
    )
    folder.write("small", highway_a={"vgg": settings}).run()
    assert len(server.starts) == 1 and folder.records("highway_a")[0]["facts"]["size"] == 16
    assert_each_image_has_its_own_row(folder.standing().configs[0])
    shutil.rmtree(folder.path / "data")


def test_own_features_train_and_an_edit_to_them_trains_again(vqa, tiny, trained, monkeypatch):
    folder, ids = vqa
    monkeypatch.chdir(folder.path)
    folder.write(
        "small", highway_a={"own": tiny("highway", untrained_encoder=False, encoder="mine.npz", epochs=1)}
    )
    for size, runs in [(12, 1), (12, 0), (20, 1)]:
        np.savez_compressed("mine.npz", ids=ids[::-1], rows=rows_of(ids[::-1], size))
        folder.run()
        assert len(trained()) == runs and folder.records("highway_a")[0]["facts"]["size"] == size
    assert_each_image_has_its_own_row(folder.standing().configs[0])
    with pytest.raises(UserError, match="no encoder to read an image with"):
        skipbench.load("highway_a/own")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"ids": [1, 2], "features": np.ones((2, 3))}, "must hold `ids`.*rows"),
        ({"ids": ["1", "2"], "rows": np.ones((2, 3))}, "its ids are <U1"),
        ({"ids": [1, 2], "rows": np.ones((3, 2))}, r"2 ids, and its rows are float64, \[3, 2\]"),
        ({"ids": [1, 2, 2], "rows": np.ones((3, 3))}, "more than one row for the image 2"),
        ({"ids": [1, 3], "rows": np.ones((2, 3))}, "lacks 1 of the questions' images, such as 2"),
        ({"ids": [1, 2], "rows": [[1.0], [np.nan]]}, "not finite for the image 2"),
    ],
)
def test_a_fault_in_own_features_is_named(tmp_path, arrays, cause):
    np.savez(tmp_path / "mine.npz", **arrays)
    with pytest.raises(UserError, match=cause):
        stored_features(tmp_path, Source("features", tmp_path, ("mine.npz",), ""), ["a_1.jpg", "a_2.jpg"])


@pytest.mark.parametrize("asked", [{"train_crops": "flipped"}, {"ten_crops": True}, {"test_on": "test"}])
def test_what_ready_made_features_cannot_serve_is_refused(asked):
    with pytest.raises(ValueError, match=r"vgg16\.ready_made has"):
        Settings(encoder="vgg16.ready_made", **asked)
