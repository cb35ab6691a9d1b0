"""Gets the files of a data set that are missing, and describes those that a run reads."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from skipbench.data import catalog, kaggle, places
from skipbench.data.archives import unpack
from skipbench.data.catalog import Wanted
from skipbench.data.download import Remote, fetch
from skipbench.data.images import list_images
from skipbench.data.source import Source, describe
from skipbench.errors import UserError
from skipbench.workspace import Workspace


def to_download(workspace: Workspace, wanted: list[Wanted]) -> set[Remote]:
    lacking = ((each.dataset, _lacking(workspace, each)) for each in wanted)
    return {
        remote
        for dataset, remote in lacking
        if remote and not (places.find_download(workspace, dataset, remote) or _unread(workspace, dataset))
    }


def _lacking(workspace: Workspace, wanted: Wanted) -> Remote | None:
    if not (found := places.find(workspace, wanted.dataset, wanted.names)):
        return wanted.remote
    # A smaller scale leaves a folder with only some of COCO's images.
    short = wanted.images and wanted.images - len(_names_in(found))
    return catalog.coco_remote(found.name, short) if short > 0 else None


def _unread(workspace: Workspace, dataset: str) -> Path | None:
    return places.find(workspace, dataset, catalog.UNREAD_FORMS.get(dataset, []))


def obtain(workspace: Workspace, wanted: Wanted) -> Path:
    """Found in its folder, else unpacked from its archive, which is fetched if absent."""
    dataset, remote = wanted.dataset, wanted.remote
    if found := places.find(workspace, dataset, wanted.names):
        return found
    if remote is None:
        folder = places.folder_of(workspace, dataset)
        raise UserError(f"{dataset} needs a login to download. Put its train/ and val/ in {folder}")
    if not places.find_download(workspace, dataset, remote) and (other := _unread(workspace, dataset)):
        raise UserError(
            f"{other} is a form of {dataset} that skipbench does not read. It needs {remote.name}, from "
            f"{remote.url}. Put that beside it, or move your copy away to have it downloaded"
        )
    folder = places.writable_folder(workspace, dataset)
    with _getting(workspace, dataset, remote, folder):
        if not places.find(workspace, dataset, wanted.names):
            archive = places.find_download(workspace, dataset, remote) or fetch(remote, folder)
            if wanted.members:
                unpack(archive, folder, wanted.members)
    if found := places.find(workspace, dataset, wanted.names):
        return found
    raise UserError(f"Neither {folder} nor {remote.name} holds {wanted.names[-1]}")


def _getting(workspace: Workspace, dataset: str, remote: Remote, folder: Path) -> FileLock:
    """The lock under which one job at a time adds to a folder."""
    if workspace.offline and not places.find_download(workspace, dataset, remote):
        raise UserError(f"{folder / remote.name} is missing, and downloads are off. It is at {remote.url}")
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def locate_files(workspace: Workspace, wanted: list[Wanted]) -> Source:
    paths = [obtain(workspace, each) for each in wanted]
    folder = Path(os.path.commonpath([places.folder_of(workspace, wanted[0].dataset), *paths]))
    files = [path.relative_to(folder).as_posix() for path in paths]
    return describe(wanted[0].dataset, folder, files, workspace.data)


def locate_image_folder(workspace: Workspace, dataset: str, classes: int | None) -> Source:
    folder = kaggle.sorted_by_class(obtain(workspace, catalog.image_folder(dataset)).parent, workspace.data)
    return describe(dataset, folder, list_images(folder, classes), workspace.data, labelled=True)


def locate_coco(workspace: Workspace, dataset: str, split: str, files: list[str]) -> Source:
    """The named images of one split. A capped run fetches only those that it uses."""
    for found in filter(
        None, (places.find_below(each, [split]) for each in places.folders(workspace, dataset))
    ):
        if not _missing(found, files):
            return describe("coco", found.parent, files, workspace.data)
    folder = places.writable_folder(workspace, dataset)
    folder = (places.find_below(folder, [split]) or folder / split).parent
    missing = _missing(folder / split, files)
    archive = places.find_download(workspace, dataset, catalog.coco_remote(split, None))
    remote = catalog.coco_remote(split, None if archive else len(missing))
    if remote.name.endswith(".zip"):
        with _getting(workspace, dataset, remote, folder):
            unpack(archive or fetch(remote, folder), folder)
    else:
        images = [catalog.coco_image(file) for file in missing]
        with _getting(workspace, dataset, images[0], folder / split), ThreadPoolExecutor(8) as pool:
            print(f"Downloading {len(missing):,} COCO images ({remote.megabytes:,} MB)", flush=True)
            list(pool.map(lambda image: fetch(image, folder / split), images))
    if absent := _missing(folder / split, files):
        raise UserError(f"{len(absent):,} questions' images are missing. Add {folder / absent[0]} first")
    return describe("coco", folder, files, workspace.data)


def _missing(images: Path, files: list[str]) -> list[str]:
    present = _names_in(images)
    return [file for file in files if file.rpartition("/")[2] not in present]


def _names_in(folder: Path) -> set[str]:
    """Not as Paths, since a hundred thousand of those are slow."""
    return set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208
