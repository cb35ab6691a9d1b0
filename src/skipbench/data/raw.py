"""Finds a data set's files under `data/raw`, as users have them, and gets those that are missing."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from skipbench.data import catalog
from skipbench.data.archives import unpack
from skipbench.data.catalog import Wanted
from skipbench.data.demo.writers import generate
from skipbench.data.download import Remote, fetch
from skipbench.data.images import list_images
from skipbench.data.source import Preparation, Source, describe
from skipbench.errors import UserError
from skipbench.workspace import Workspace


def folder_of(workspace: Workspace, dataset: str) -> Path:
    if workspace.generated:
        return Preparation(workspace.data, generate, dataset).run()
    return workspace.data / "raw" / dataset


def find(folder: Path, names: list[str]) -> Path | None:
    """A file of one of the names, up to two folders down, as archives and torchvision leave them."""
    for pattern in (depth + name for depth in ("", "*/", "*/*/") for name in names):
        for path in sorted(folder.glob(pattern)):
            if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts):
                return path
    return None


def to_download(workspace: Workspace, wanted: list[Wanted]) -> set[Remote]:
    return {
        each.remote
        for each in wanted
        if each.remote and not find(folder_of(workspace, each.dataset), [*each.names, each.remote.name])
    }


def obtain(workspace: Workspace, wanted: Wanted) -> Path:
    """Found in its folder, else unpacked from its archive, which is fetched if absent."""
    folder = folder_of(workspace, wanted.dataset)
    if found := find(folder, wanted.names):
        return found
    if wanted.remote is None:
        raise UserError(f"{wanted.dataset} needs a login to download. Put its train/ and val/ in {folder}")
    with _getting(workspace, wanted.remote, folder):
        if not find(folder, wanted.names):
            archive = find(folder, [wanted.remote.name]) or fetch(wanted.remote, folder)
            if wanted.members:
                unpack(archive, folder, wanted.members)
    if found := find(folder, wanted.names):
        return found
    raise UserError(f"Neither {folder} nor {wanted.remote.name} holds {wanted.names[0]}")


def _getting(workspace: Workspace, remote: Remote, folder: Path) -> FileLock:
    """The lock under which one job at a time adds to a folder."""
    if workspace.offline and not find(folder, [remote.name]):
        raise UserError(f"{folder / remote.name} is missing, and downloads are off. It is at {remote.url}")
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def locate_files(workspace: Workspace, wanted: list[Wanted]) -> Source:
    dataset = wanted[0].dataset
    folder = folder_of(workspace, dataset)
    files = [obtain(workspace, each).relative_to(folder).as_posix() for each in wanted]
    return describe(dataset, folder, files, workspace.data)


def locate_image_folder(workspace: Workspace, dataset: str, classes: int | None) -> Source:
    folder = obtain(workspace, catalog.image_folder(dataset)).parent
    return describe(dataset, folder, list_images(folder, classes), workspace.data, labelled=True)


def locate_coco(workspace: Workspace, dataset: str, split: str, files: list[str]) -> Source:
    """The named images of one split. A capped run fetches only those that it uses."""
    folder = folder_of(workspace, dataset)
    if found := find(folder, [split]):
        folder = found.parent
    if missing := [file for file in files if not (folder / file).exists()]:
        count = None if (folder / f"{split}.zip").exists() else len(missing)
        remote = catalog.coco(dataset, split, count).remote
        assert remote is not None
        if remote.name.endswith(".zip"):
            with _getting(workspace, remote, folder):
                unpack(fetch(remote, folder), folder)
        else:
            images = [Remote(catalog.COCO + file) for file in missing]
            with _getting(workspace, images[0], folder / split), ThreadPoolExecutor(8) as pool:
                print(f"Downloading {len(missing):,} COCO images ({remote.megabytes:,} MB)", flush=True)
                list(pool.map(lambda image: fetch(image, folder / split), images))
        if absent := [file for file in missing if not (folder / file).exists()]:
            raise UserError(f"{len(absent):,} questions' images are missing. Add {folder / absent[0]} first")
    return describe("coco", folder, files, workspace.data)
