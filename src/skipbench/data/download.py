"""Fetches and unpacks the publishers' files. What the user has put in place is never replaced."""

import gzip
import shutil
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import pooch
import requests
from PIL import Image

from skipbench.errors import UserError
from skipbench.files import atomic

RETRIES = 2
TIMEOUT_SECONDS = 60
UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError)
# Many configurations share a file, and each would otherwise wait for the same dead link.
_failures: dict[Path, UserError] = {}


@dataclass(frozen=True)
class Remote:
    url: str
    checksum: str | None = None
    megabytes: int = 0

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def fetch(remote: Remote, folder: Path) -> Path:
    """The remote file in `folder`, downloaded and verified unless it is there."""
    target = folder / remote.name
    if target.exists():
        return target
    if target in _failures:
        raise _failures[target]
    if remote.megabytes:
        print(f"Downloading {remote.url} (about {remote.megabytes:,} MB)", flush=True)
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(remote.megabytes > 0 and sys.stderr.isatty(), timeout=TIMEOUT_SECONDS)
    with atomic(target) as temporary:
        registry, urls = {temporary.name: remote.checksum}, {temporary.name: remote.url}
        try:
            pooch.Pooch(folder, "", registry, urls, RETRIES).fetch(temporary.name, downloader=downloader)
            _check_kind(temporary)
        except (requests.RequestException, ValueError, *UNREADABLE) as error:
            _failures[target] = UserError(
                f"Could not download {remote.url}: {error}\nFetch it by hand and save it as {target}"
            )
            raise _failures[target] from error
    return target


def _check_kind(path: Path) -> None:
    """Where no checksum is published, this is what catches a web page served with status 200."""
    if path.suffix == ".zip":
        zipfile.ZipFile(path).close()
    elif path.suffix == ".gz":
        with gzip.open(path) as file:
            file.read(1)
    elif path.suffix == ".jpg":
        with Image.open(path) as image:
            image.load()


def unpack(archive: Path, folder: Path, members: str = "*") -> None:
    """Unpacks the members that match a pattern; none appears in `folder` before all are whole."""
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=folder) as staging:
        try:
            if archive.suffix == ".zip":
                with zipfile.ZipFile(archive) as zipped:
                    zipped.extractall(staging, [name for name in zipped.namelist() if fnmatch(name, members)])
            else:
                with tarfile.open(archive) as tarred:
                    tarred.extractall(staging, (m for m in tarred if fnmatch(m.name, members)), filter="data")
        except UNREADABLE as error:
            raise UserError(f"Could not unpack {archive}: {error}\nDelete it to download it again") from error
        _move_missing(Path(staging), folder)


def _move_missing(origin: Path, folder: Path) -> None:
    for entry in origin.iterdir():
        target = folder / entry.name
        if not target.exists():
            shutil.move(entry, target)
        elif entry.is_dir():
            _move_missing(entry, target)
