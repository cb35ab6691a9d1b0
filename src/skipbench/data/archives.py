"""Unpacks zip and tar archives, never outside their folder and never over the user's files."""

import shutil
import tarfile
import zipfile
import zlib
from fnmatch import fnmatch
from pathlib import Path

from skipbench.errors import UserError
from skipbench.files import writing


def unpack(archive: Path, folder: Path, members: str = "*") -> None:
    """Unpacks the members that match a pattern; none appears in `folder` before all are whole."""
    staging = folder / ".unpacking"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        with writing(folder):
            staging.mkdir()
            _extract(archive, staging, members)
            _move_missing(staging, folder)
    except (EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
        raise UserError(f"Could not unpack {archive}: {error}\nDelete it to download it again") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _extract(archive: Path, folder: Path, members: str) -> None:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder, [name for name in zipped.namelist() if fnmatch(name, members)])
    else:
        with tarfile.open(archive) as tarred:
            tarred.extractall(folder, (m for m in tarred if fnmatch(m.name, members)), filter="data")


def _move_missing(origin: Path, folder: Path) -> None:
    for entry in origin.iterdir():
        target = folder / entry.name
        if not target.exists():
            shutil.move(entry, target)
        elif entry.is_dir():
            _move_missing(entry, target)
