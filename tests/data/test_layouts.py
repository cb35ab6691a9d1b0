"""Data sets where other tools leave them, and disks that fail."""

import gzip
import os
import pickle
import resource
import shutil
import tarfile

import numpy as np
import pytest
from PIL import Image

from skipbench.data import catalog, places, raw
from skipbench.data.archives import unpack
from skipbench.data.cifar import cifar_arrays
from skipbench.data.images import folder_arrays
from skipbench.data.source import Preparation
from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "data" / "raw").mkdir(parents=True)
    return Workspace(tmp_path, tmp_path, "small", offline=True)


def cifar_archive(demo, path):
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as tarred:
        tarred.add(places.folder_of(demo, "cifar10"), "cifar-10-batches-py")
    return path


def assert_is_the_demos_cifar(workspace, demo):
    wanted = catalog.cifar("cifar10")
    assert not raw.to_download(workspace, wanted)
    assert raw.locate_files(workspace, wanted).hash == raw.locate_files(demo, wanted).hash


@pytest.mark.parametrize(
    "place", ["cifar10/cifar-10-python.tar", "cifar-10-python.tar.gz", "cifar-10-batches-py"]
)
def test_cifar_as_a_plain_tar_or_in_torchvisions_root(demo, workspace, place):
    if "tar" in place:
        cifar_archive(demo, workspace.data / "raw" / place)
    else:
        shutil.copytree(places.folder_of(demo, "cifar10"), workspace.data / "raw" / place)
    assert_is_the_demos_cifar(workspace, demo)


def test_an_archive_in_a_read_only_folder_is_unpacked_elsewhere(demo, workspace, monkeypatch):
    archive = cifar_archive(demo, workspace.data / "raw" / "cifar10" / "cifar-10-python.tar.gz")
    # Not by its mode, which does not hold for root.
    monkeypatch.setattr(os, "access", lambda path, mode: "raw" not in path.parts)
    assert_is_the_demos_cifar(workspace, demo)
    assert list(archive.parent.iterdir()) == [archive]


def test_cifar_with_byte_keys(demo, workspace):
    (folder := workspace.data / "raw" / "cifar10").mkdir()
    for path in places.folder_of(demo, "cifar10").glob("[!.]*"):
        content = {key.encode(): value for key, value in pickle.loads(path.read_bytes()).items()}
        content[b"label_names"] = [name.encode() for name in content.get(b"label_names", [])]
        (folder / path.name).write_bytes(pickle.dumps(content))
    ours, theirs = (
        Preparation(
            workspace.data, cifar_arrays, raw.locate_files(each, catalog.cifar("cifar10")), None, None
        ).run()
        for each in (demo, workspace)
    )
    assert ours != theirs and about(ours) == about(theirs)
    assert np.array_equal(np.load(ours / "train_images.npy"), np.load(theirs / "train_images.npy"))


def test_emnist_named_with_dots(demo, workspace):
    (folder := workspace.data / "raw" / "emnist").mkdir()
    for path in places.folder_of(demo, "emnist").glob("*.gz"):
        (folder / path.stem.replace("-idx", ".idx")).write_bytes(gzip.decompress(path.read_bytes()))
    assert raw.locate_files(workspace, catalog.emnist()).files[0] == "emnist-balanced-train-images.idx3-ubyte"


@pytest.mark.parametrize(
    ("file", "wanted", "needed"),
    [
        ("cifar10/cifar-10-batches-bin/data_batch_1.bin", catalog.cifar("cifar10"), "cifar-10-python.tar.gz"),
        ("emnist/emnist-balanced-train.csv", catalog.emnist(), "gzip.zip"),
    ],
)
def test_a_form_that_is_not_read_is_named_with_the_one_needed(workspace, file, wanted, needed):
    (path := workspace.data / "raw" / file).parent.mkdir(parents=True)
    path.touch()
    assert not raw.to_download(workspace, wanted)
    with pytest.raises(UserError, match=f"{path} is a form of .* It needs {needed}"):
        raw.locate_files(workspace, wanted)


def test_kaggles_imagenet_is_read_with_each_images_own_label(workspace, tmp_path):
    root = workspace.data / "raw" / "imagenet"
    images, shades = root / "ILSVRC/Data/CLS-LOC", {"n01": 0, "n02": 250}
    (images / "val").mkdir(parents=True)
    table = ["ImageId,PredictionString"]
    for number, name in enumerate(["n02", "n01", "n02"]):
        for kind in ("Annotations", "Data"):
            (root / "ILSVRC" / kind / "CLS-LOC/train" / name).mkdir(parents=True, exist_ok=True)
        for path in (f"train/{name}/{number}.JPEG", f"val/ILSVRC2012_val_{number}.JPEG"):
            Image.new("L", (40, 40), shades[name]).save(images / path)
        table.append(f"ILSVRC2012_val_{number},{name} 1 2 30 40 {name} 5 6 70 80 ")
    (root / "LOC_val_solution.csv").write_text("\r\n".join(table))
    folder_arrays(tmp_path, raw.locate_image_folder(workspace, "imagenet", None), 32, None, None)
    assert about(tmp_path)["classes"] == ["n01", "n02"]
    bright = np.load(tmp_path / "test_images.npy").mean((1, 2, 3)) > 100
    assert np.load(tmp_path / "test_labels.npy").tolist() == bright.tolist() == [0, 1, 1]


@pytest.mark.parametrize("damage", [lambda path: os.truncate(path, 999), os.unlink])
def test_a_prepared_array_that_was_cut_or_deleted_is_made_again(demo, workspace, damage):
    preparation = Preparation(
        workspace.data, cifar_arrays, raw.locate_files(demo, catalog.cifar("cifar10")), 9, 9
    )
    whole = (array := preparation.run() / "train_images.npy").read_bytes()
    damage(array)
    assert (preparation.run() / array.name).read_bytes() == whole


def test_a_full_disk_is_named_when_unpacking_and_preparing(demo, workspace, tmp_path):
    archive, source = (
        cifar_archive(demo, tmp_path / "set.tar"),
        raw.locate_files(demo, catalog.cifar("cifar10")),
    )
    preparation = Preparation(workspace.data, cifar_arrays, source, None, None)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        for work in (lambda: unpack(archive, workspace.data), preparation.run):
            with pytest.raises(OSError, match=f"Could not write {workspace.data}"):
                work()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert about(preparation.run())["train"] == 500
