"""Where each data set comes from, and how its files are found under `data/raw`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from skipbench.data import cifar, images
from skipbench.data.demo.writers import generate
from skipbench.data.download import Remote, fetch, unpack
from skipbench.data.source import Source, describe, prepared
from skipbench.errors import UserError
from skipbench.workspace import Workspace

ARCHIVES = {
    "cifar10": Remote(
        "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz", "md5:c58f30108f718f92721af3b95e74349a", 170
    ),
    "cifar100": Remote(
        "https://www.cs.toronto.edu/~kriz/cifar-100-python.tar.gz",
        "md5:eb9058c3a382ffc7106e4002c42a8d85",
        169,
    ),
    "imagenette": Remote(
        "https://s3.amazonaws.com/fast-ai-imageclas/imagenette2-320.tgz",
        "md5:3df6f0d01a2c9592104656642f5e78a3",
        340,
    ),
    "emnist": Remote(
        "https://biometrics.nist.gov/cs_links/EMNIST/gzip.zip", "md5:58c8d27c78d21e728a6bc7b3cc06412e", 562
    ),
}
VQA = {
    "vqa_v1": "https://s3.amazonaws.com/cvmlp/vqa/mscoco/vqa/",
    "vqa_v2": "https://cvmlp.s3.amazonaws.com/vqa/mscoco/vqa/v2_",
}
COCO = "http://images.cocodataset.org/"
COCO_ZIPS = {
    "train2014": ("ede4087e640bddba550e090eae701092534b554b42b05ac33f0300b984b31775", 13_500),
    "val2014": ("fe9be816052049c34717e077d9e34aa60814a55679f804cd043e3cbee3b9fde0", 6_600),
    "test2015": ("1a2aa896b81140a850a78fa8bff07d455698d2abf364ff05721763458a8101ca", 13_300),
}
# Past this many missing images, one archive is faster than one request an image.
MOST_SINGLE_IMAGES = 20_000
GLOVE = Remote("https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip", None, 822)
# For each kind: the names that its file may have, and where to get it.
VECTORS = {
    "glove_50": (["glove.6B.50d.txt"], GLOVE),
    "glove": (["glove.6B.300d.txt"], GLOVE),
    "word2vec": (
        ["word2vec-google-news-300.gz", "GoogleNews-vectors-negative300.bin*", "word2vec*.bin"],
        Remote(
            "https://github.com/RaRe-Technologies/gensim-data/releases/download/"
            "word2vec-google-news-300/word2vec-google-news-300.gz",
            "md5:a5e5354d40acb95f9ec66d5977d140ef",
            1_700,
        ),
    ),
    "numberbatch": (
        ["numberbatch-en-19.08.txt.gz", "numberbatch-en-19.08.txt"],
        Remote(
            "https://conceptnet.s3.amazonaws.com/downloads/2019/numberbatch/numberbatch-en-19.08.txt.gz",
            None,
            325,
        ),
    ),
}


def folder_of(workspace: Workspace, name: str) -> Path:
    return prepared(workspace.data, generate, name) if workspace.generated else workspace.data / "raw" / name


def find(folder: Path, names: list[str]) -> Path | None:
    """A file of one of the names, up to two folders down, as archives and torchvision leave them."""
    for pattern in (depth + name for depth in ("", "*/", "*/*/") for name in names):
        for path in sorted(folder.glob(pattern)):
            if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts):
                return path
    return None


def obtain(folder: Path, names: list[str], remote: Remote, members: str | None = "*") -> Path:
    """The named file: found in the folder, else unpacked from the archive, which is fetched if absent."""
    if found := find(folder, names):
        return found
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not find(folder, names):
            archive = find(folder, [remote.name]) or fetch(remote, folder)
            if members:
                unpack(archive, folder, members)
    if found := find(folder, names):
        return found
    raise UserError(f"Neither {folder} nor {remote.name} holds {names[0]}")


def _source(workspace: Workspace, name: str, folder: Path, paths: list[Path]) -> Source:
    return describe(name, folder, (path.relative_to(folder).as_posix() for path in paths), workspace.data)


def locate_cifar(workspace: Workspace, name: str) -> Source:
    folder = folder_of(workspace, name)
    return _source(workspace, name, folder, [obtain(folder, [f], ARCHIVES[name]) for f in cifar.FILES[name]])


def locate_emnist(workspace: Workspace) -> Source:
    """Training images and labels, then test images and labels."""
    folder = folder_of(workspace, "emnist")
    kinds = ("images-idx3", "labels-idx1")
    names = [f"emnist-balanced-{split}-{kind}-ubyte" for split in ("train", "test") for kind in kinds]
    paths = [obtain(folder, [f"{name}.gz", name], ARCHIVES["emnist"], "*-balanced-*") for name in names]
    return _source(workspace, "emnist", folder, paths)


def locate_image_folder(workspace: Workspace, name: str, classes: int | None) -> Source:
    folder = folder_of(workspace, name)
    train = obtain(folder, ["train"], ARCHIVES[name]) if name in ARCHIVES else find(folder, ["train"])
    if train is None:
        raise UserError(f"ImageNet needs a login, so it is not downloaded. Put train/ and val/ in {folder}")
    return describe(
        name, train.parent, images.list_images(train.parent, classes), workspace.data, labelled=True
    )


def locate_questions(workspace: Workspace, name: str, split: str, multiple_choice: bool) -> Source:
    """One split's questions, then its annotations, which the test split lacks."""
    folder = folder_of(workspace, name)
    prefix, part = "v2_" if name == "vqa_v2" else "", split[:-4].title()
    task = "MultipleChoice" if multiple_choice else "OpenEnded"
    files = {"Questions": f"{prefix}{task}_mscoco_{split}_questions.json"}
    if part != "Test":
        files["Annotations"] = f"{prefix}mscoco_{split}_annotations.json"
    paths = [
        obtain(folder, [file], Remote(f"{VQA[name]}{kind}_{part}_mscoco.zip", None, 20))
        for kind, file in files.items()
    ]
    return _source(workspace, name, folder, paths)


def locate_coco(workspace: Workspace, name: str, split: str, files: list[str]) -> Source:
    """The named images of one split. A capped run fetches only those that it uses."""
    folder = folder_of(workspace, name)
    if missing := [file for file in files if not (folder / file).exists()]:
        archive = Remote(f"{COCO}zips/{split}.zip", *COCO_ZIPS[split])
        with FileLock(folder / ".lock"):
            if len(missing) > MOST_SINGLE_IMAGES or (folder / archive.name).exists():
                unpack(fetch(archive, folder), folder)
            else:
                print(f"Downloading {len(missing):,} COCO images into {folder / split}", flush=True)
                with ThreadPoolExecutor(8) as pool:
                    list(pool.map(lambda file: fetch(Remote(COCO + file), folder / split), missing))
        if absent := [file for file in missing if not (folder / file).exists()]:
            raise UserError(
                f"{len(absent):,} questions' images are missing. Add them, first {folder / absent[0]}"
            )
    return describe("coco", folder, files, workspace.data)


def locate_vectors(workspace: Workspace, kind: str) -> Source:
    folder = folder_of(workspace, "vectors")
    names, remote = VECTORS[kind]
    path = obtain(folder, names, remote, names[0] if remote.name.endswith(".zip") else None)
    return _source(workspace, kind, folder, [path])
