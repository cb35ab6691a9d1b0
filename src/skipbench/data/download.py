"""Fetches the publishers' files. What is already in place is never replaced."""

import gzip
import time
import zipfile
import zlib
from contextlib import ExitStack
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
import urllib3
from PIL import Image

from skipbench.errors import UserError
from skipbench.hashing import hash_file
from skipbench.progress import Progress

PAUSES_SECONDS = (1, 5, 20)
TIMEOUT_SECONDS = 60
# Many configurations share a file, and each would otherwise wait for the same dead link.
_failures: dict[Path, UserError] = {}


@dataclass(frozen=True)
class Remote:
    """`checksum` is like `md5:...`, and `megabytes` is rough."""

    url: str
    checksum: str | None = None
    megabytes: int = 0

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


class _Hopeless(Exception):
    """Asking again would get the same answer."""


def fetch(remote: Remote, folder: Path) -> Path:
    """The remote file in `folder`, downloaded and verified unless it is there."""
    target, partial = folder / remote.name, folder / f".partial-{remote.name}"
    if target.exists():
        return target
    if target in _failures:
        raise _failures[target]
    folder.mkdir(parents=True, exist_ok=True)
    pauses, furthest = list(PAUSES_SECONDS), 0
    while True:
        try:
            resumed = _download(remote, partial)
            if not (fault := _fault(remote, partial)):
                return partial.replace(target)
            partial.unlink()
            # The fault may lie in the part that was kept from before.
            raise requests.RequestException(fault) if resumed else _Hopeless(fault)
        except (requests.RequestException, urllib3.exceptions.HTTPError, _Hopeless) as error:
            if partial.exists() and partial.stat().st_size > furthest:
                pauses, furthest = list(PAUSES_SECONDS), partial.stat().st_size
            if isinstance(error, _Hopeless) or not pauses:
                _failures[target] = UserError(
                    f"Could not download {remote.url}: {error}\nFetch it by hand and save it as {target}"
                )
                raise _failures[target] from error
            time.sleep(pauses.pop(0))


def _download(remote: Remote, partial: Path) -> bool:
    """Completes the partial file, and returns whether it kept what was in it."""
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with ExitStack() as stack:
        reply = stack.enter_context(
            requests.get(remote.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
        )
        status = reply.status_code
        if have and status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True
        if not reply.ok:
            passing = status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
            raise (requests.RequestException if passing else _Hopeless)(f"status {status} {reply.reason}")
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            raise _Hopeless("the server sent a web page instead of the file")
        resumed = status == HTTPStatus.PARTIAL_CONTENT
        file = stack.enter_context(partial.open("ab" if resumed else "wb"))
        size = file.tell() + int(reply.headers.get("Content-Length", remote.megabytes * 10**6))
        progress = None
        if remote.megabytes:
            progress = stack.enter_context(Progress(f"Downloading {remote.url} ({size / 1e6:,.0f} MB)", 1))
            progress.start(remote.name)
        # Raw, or a .gz file that the server labels as compressed would be saved unpacked.
        for chunk in reply.raw.stream(2**16, decode_content=False):
            file.write(chunk)
            if progress:
                progress.update(remote.name, file.tell() / max(1, size))
    return resumed


def _fault(remote: Remote, path: Path) -> str | None:
    """Where no checksum is published, the file must at least be whole and of its kind."""
    if remote.checksum:
        algorithm, expected = remote.checksum.split(":")
        found = hash_file(path, algorithm)
        return None if found == expected else f"its {algorithm} checksum is {found}, not {expected}"
    try:
        if path.suffix == ".zip":
            zipfile.ZipFile(path).close()
        elif path.suffix == ".gz":
            with gzip.open(path) as file:
                file.seek(0, 2)
        else:
            with Image.open(path) as image:
                image.load()
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        return f"what came is not a whole {path.suffix} file ({error})"
    return None
