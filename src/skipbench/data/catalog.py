"""The files of each data set, and where they come from."""

from dataclasses import dataclass

from skipbench.data.cifar import FILES as CIFAR_FILES
from skipbench.data.download import Remote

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
    "train2014": ("sha256:ede4087e640bddba550e090eae701092534b554b42b05ac33f0300b984b31775", 13_500),
    "val2014": ("sha256:fe9be816052049c34717e077d9e34aa60814a55679f804cd043e3cbee3b9fde0", 6_600),
    "test2015": ("sha256:1a2aa896b81140a850a78fa8bff07d455698d2abf364ff05721763458a8101ca", 13_300),
}
# Past this many missing images, one archive is faster than one request an image.
MOST_SINGLE_IMAGES = 20_000
MEGABYTES_AN_IMAGE = 0.163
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


@dataclass(frozen=True)
class Wanted:
    """A file or folder in `data/raw/<dataset>`, under any of its names.

    `members` are what to unpack from the download; None where the download is the file itself.
    """

    dataset: str
    names: list[str]
    remote: Remote | None
    members: str | None = "*"


def cifar(name: str) -> list[Wanted]:
    return [Wanted(name, [file], ARCHIVES[name]) for file in CIFAR_FILES[name]]


def emnist() -> list[Wanted]:
    """Training images and labels, then test images and labels."""
    kinds = ("images-idx3", "labels-idx1")
    names = [f"emnist-balanced-{split}-{kind}-ubyte" for split in ("train", "test") for kind in kinds]
    return [Wanted("emnist", [f"{name}.gz", name], ARCHIVES["emnist"], "*-balanced-*") for name in names]


def image_folder(name: str) -> Wanted:
    """ImageNet needs a login, so it has no download."""
    return Wanted(name, ["train"], ARCHIVES.get(name))


def questions(name: str, split: str, multiple_choice: bool = False) -> list[Wanted]:
    """One split's questions, then its annotations, which the test split lacks."""
    prefix, part = "v2_" if name == "vqa_v2" else "", split[:-4].title()
    task = "MultipleChoice" if multiple_choice else "OpenEnded"
    files = {"Questions": f"{prefix}{task}_mscoco_{split}_questions.json"}
    if part != "Test":
        files["Annotations"] = f"{prefix}mscoco_{split}_annotations.json"
    return [
        Wanted(name, [file], Remote(f"{VQA[name]}{kind}_{part}_mscoco.zip", None, 20))
        for kind, file in files.items()
    ]


def coco(name: str, split: str, count: int | None) -> Wanted:
    """So many of a split's images, or all: its archive, or where they are few, the address they lie under."""
    if count is None or count > MOST_SINGLE_IMAGES:
        return Wanted(name, [split], Remote(f"{COCO}zips/{split}.zip", *COCO_ZIPS[split]))
    return Wanted(name, [split], Remote(COCO + split, None, round(count * MEGABYTES_AN_IMAGE)), None)


def vectors(kind: str) -> Wanted:
    names, remote = VECTORS[kind]
    return Wanted("vectors", names, remote, names[0] if remote.name.endswith(".zip") else None)
