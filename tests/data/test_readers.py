"""Files as people really have them."""

import gzip
import os
import pickle
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torchvision
from PIL import Image

from skipbench.data import catalog, own, raw
from skipbench.data.cifar import cifar_arrays, read_batches
from skipbench.data.idx import read_idx, read_pair
from skipbench.data.images import folder_arrays, read_square
from skipbench.data.splits import about
from skipbench.data.vectors import read_vectors
from skipbench.errors import UserError
from skipbench.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "data" / "raw").mkdir(parents=True)
    return Workspace(tmp_path, tmp_path, "small", offline=True)


def test_real_cifar10_is_known_as_official_and_reads_as_torchvision_reads_it(shared, workspace, tmp_path):
    subprocess.run(
        [sys.executable, shared / "data" / "unpack.py", workspace.data / "raw", "cifar10"], check=True
    )
    cifar_arrays(tmp_path, raw.locate_files(workspace, catalog.cifar("cifar10")), 100, None)
    theirs = torchvision.datasets.CIFAR10(workspace.data / "raw" / "cifar10", train=False)
    assert about(tmp_path) == {"official": True, "train": 100, "test": 10_000, "classes": theirs.classes}
    assert np.array_equal(np.load(tmp_path / "test_images.npy"), theirs.data)
    assert np.load(tmp_path / "test_labels.npy").tolist() == theirs.targets


def test_other_cifar_files_are_not_official(demo, tmp_path):
    cifar_arrays(tmp_path, raw.locate_files(demo, catalog.cifar("cifar100")), None, None)
    assert about(tmp_path)["official"] is False and len(about(tmp_path)["classes"]) == 100


def test_a_cifar_pickle_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "batch").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(UserError, match=r"asks to run .*mkdir"):
        read_batches([tmp_path / "batch"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("layout", ["archive", "gzip/", "EMNIST/raw/ unpacked"])
def test_emnist_in_each_layout(demo, workspace, layout):
    originals = raw.locate_files(demo, catalog.emnist()).paths
    folder = workspace.data / "raw" / "emnist"
    (inner := folder / layout.split()[0].replace("archive", "")).mkdir(parents=True)
    for path in originals:
        if layout == "archive":
            with zipfile.ZipFile(folder / "gzip.zip", "a") as zipped:
                zipped.write(path, f"gzip/{path.name}")
        elif layout == "gzip/":
            shutil.copy(path, inner)
        else:
            (inner / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    found = raw.locate_files(workspace, catalog.emnist()).paths
    assert all(
        np.array_equal(read_idx(ours), read_idx(theirs))
        for ours, theirs in zip(found, originals, strict=True)
    )


def test_emnist_images_are_turned_upright_and_a_cut_file_is_named(tmp_path):
    images, labels = tmp_path / "images", tmp_path / "labels"
    images.write_bytes(bytes([0, 0, 8, 3, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 2, 1, 2, 3, 4]))
    labels.write_bytes(bytes([0, 0, 8, 1, 0, 0, 0, 1, 9]))
    assert [each.tolist() for each in read_pair(images, labels, True)] == [[[[1, 3], [2, 4]]], [9]]
    images.write_bytes(images.read_bytes()[:-1])
    with pytest.raises(UserError, match=r"images is not a whole IDX file .*3 values"):
        read_pair(images, labels, True)


@pytest.fixture
def imagenet(workspace):
    folder, grey = workspace.data / "raw" / "imagenet", Image.new("RGB", (50, 40), (128, 128, 128))
    for part in (folder / split / name for split in ("train", "val") for name in ("a b", "café", "z")):
        part.mkdir(parents=True)
        grey.convert("L").save(part / "grey.jpg")
        grey.convert("CMYK").save(part / "print é.JPEG")
        grey.convert("RGBA").save(part / "really a png.JPEG", "PNG")
        for litter in (
            part / ".DS_Store",
            part / "._grey.jpg",
            part / "Thumbs.db",
            part.parent / ".DS_Store",
        ):
            litter.write_bytes(b"litter")
    return folder


def test_an_untidy_image_folder_and_its_first_classes(workspace, imagenet, tmp_path):
    folder_arrays(tmp_path, raw.locate_image_folder(workspace, "imagenet", 2), 8, None, None)
    assert about(tmp_path) == {"official": False, "train": 6, "test": 6, "classes": ["a b", "café"]}
    np.testing.assert_allclose(np.load(tmp_path / "train_images.npy"), np.full((6, 8, 8, 3), 128), atol=2)
    assert np.load(tmp_path / "test_labels.npy").tolist() == [0, 0, 0, 1, 1, 1]


def test_a_corrupt_image_is_named(workspace, imagenet, tmp_path):
    (image := imagenet / "val" / "z" / "grey.jpg").write_bytes(image.read_bytes()[:200])
    with pytest.raises(UserError, match=r"val/z/grey.jpg is not a readable image .*Replace it or delete it"):
        folder_arrays(tmp_path, raw.locate_image_folder(workspace, "imagenet", None), 8, None, None)


def test_a_flat_val_folder_gets_its_cure(workspace, imagenet):
    shutil.rmtree(imagenet / "val")
    shutil.copytree(imagenet / "train" / "z", imagenet / "val")
    with pytest.raises(UserError, match=r"flat val/ needs .* or must be sorted into folders"):
        raw.locate_image_folder(workspace, "imagenet", None)


def test_the_hash_follows_the_content_and_the_labels_but_not_the_dates(workspace, imagenet):
    def current():
        return raw.locate_image_folder(workspace, "imagenet", None).hash

    first, image = current(), imagenet / "train" / "z" / "grey.jpg"
    os.utime(image, (0, 0))
    assert current() == first
    image.write_bytes(image.read_bytes()[:-1] + b"!")
    os.utime(image, (0, 0))
    assert (second := current()) != first
    image.rename(imagenet / "train" / "café" / "zz.jpg")
    assert current() != second


def test_a_photograph_is_turned_as_its_camera_says(tmp_path):
    image, exif = Image.fromarray(np.array([[0, 255], [0, 255]], np.uint8)), Image.Exif()
    exif[0x0112] = 3
    image.save(tmp_path / "photo.png", exif=exif)
    assert read_square(tmp_path / "photo.png", 2, upright=True)[0, :, 0].tolist() == [255, 0]


BINARY = b"cat " + np.array([1, 2], "<f4").tobytes() + b"%bdog " + np.array([3, 0.001], "<f4").tobytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", b"cat 1 2\nowl 5 6\ndog 3 0.001\n"),
        ("glove.txt", b"\xef\xbb\xbfcat 1 2 \r\n\r\ndog 3 1e-3"),
        ("glove.txt", b"owl 5 6\ncat . . . 7 8\ncat 1 2\n\xff 0 0\ndog 3 0.001\n"),
        ("numberbatch.txt.gz", gzip.compress(b"2 2\n/c/en/cat 1 2\ndog 3 0.001\n", mtime=0)),
        ("word2vec.bin", b"2 2\n" + BINARY % b"\n"),
        ("word2vec.gz", gzip.compress(b"2 2\n" + BINARY % b"", mtime=0)),
    ],
    ids=["plain", "windows", "spaces in tokens", "numberbatch", "binary", "binary without newlines"],
)
def test_word_vectors_in_each_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = read_vectors(tmp_path / name, ["cat", "dog", "eel"])
    assert {word: vector.tolist() for word, vector in vectors.items()} == {
        "cat": [1, 2],
        "dog": pytest.approx([3, 0.001]),
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("glove.txt", b"owl 1 2\ncat 3", "line 2 has 1 values"),
        ("glove.txt", b"cat 1,5 2,5", "could not convert"),
        ("glove.txt", b"owl 1 2", "none of the"),
        ("word2vec.bin", b"3 2\n" + BINARY % b"", "ends before"),
    ],
)
def test_broken_word_vectors_name_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read_vectors(tmp_path / name, ["cat"])


def test_sixteen_bit_grey_is_scaled_and_not_cut_off(tmp_path):
    Image.fromarray(np.linspace(0, 65_535, 32 * 32).astype(np.uint16).reshape(32, 32)).save(
        tmp_path / "ramp.png"
    )
    assert read_square(tmp_path / "ramp.png", 32).mean() == pytest.approx(127.5, abs=1)


@pytest.fixture
def pets(tmp_path):
    for part in ("train/cat", "train/dog/puppies", "val/cat", "val/dog"):
        (tmp_path / "pets" / part).mkdir(parents=True)
        for suffix in ("webp", "bmp", "tiff", "gif"):
            Image.new("RGB", (8, 8)).save(tmp_path / "pets" / part / f"one.{suffix}")
        (tmp_path / "pets" / part / "notes.txt").touch()
    return tmp_path / "pets"


def test_an_own_folder_is_read_whole(workspace, pets):
    assert len(own.locate(workspace, str(pets)).files) == 16


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda pets: (pets / "val/eel").mkdir(), "val/eel is a class that train/ lacks"),
        (
            lambda pets: (pets / "val/cat/gone.jpg").symlink_to("nowhere"),
            "gone.jpg is a link that leads nowhere",
        ),
        (lambda pets: (pets / "train/cat").rename(pets / "train/k\udce4tze"), r"k\?tze is not UTF-8"),
        (lambda pets: (pets / "train").rename(pets / "learn"), "must hold train/"),
    ],
)
def test_a_fault_in_an_own_folder_is_named(workspace, pets, spoil, message):
    spoil(pets)
    with pytest.raises(UserError, match=message):
        own.locate(workspace, str(pets))
