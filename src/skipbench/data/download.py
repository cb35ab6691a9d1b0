"""Fetches the publishers' files. What is already in place is never replaced."""

import gzip
import time
import zipfile
import zlib
from contextlib import ExitStack
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

import requests
import urllib3
from PIL import Image

from skipbench.errors import UserError
from skipbench.files import writing
from skipbench.hashing import hash_file
from skipbench.progress import Progress

PAUSES_SECONDS = (1, 5, 20)
TIMEOUT_SECONDS = 60
# An address crawls if it sends less than this, over so long.
CRAWL_BYTES, CRAWL_SECONDS = 10 * 10**6, 30
# Many configurations share a file, and each would otherwise wait for the same dead link.
_failures: dict[Path, UserError] = {}


@dataclass(frozen=True)
class Remote:
    """`checksum` is like `md5:...`, and `megabytes` is rough. The `mirrors` have the same file."""

    url: str
    checksum: str | None = None
    megabytes: int = 0
    mirrors: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


class _Hopeless(Exception):
    """Asking again would get the same answer."""


class _Crawling(Exception):
    pass


def fetch(remote: Remote, folder: Path) -> Path:
    """The remote file in `folder`, downloaded and verified unless it is there.

    An address that crawls is left for the next, and waited for only when no other is left.
    """
    target = folder / remote.name
    if target.exists():
        return target
    if target in _failures:
        raise _failures[target]
    folder.mkdir(parents=True, exist_ok=True)
    addresses = [remote.url, *remote.mirrors]
    # Only a checksum can show that parts from two addresses make one file.
    marks = ["" if remote.checksum else "-" * number for number in range(len(addresses))]
    partials = {
        url: folder / f".partial-{mark}{remote.name}" for url, mark in zip(addresses, marks, strict=True)
    }
    waiting, crawled, faults = addresses.copy(), set[str](), []
    while waiting:
        url = waiting.pop(0)
        try:
            _fetch_from(url, remote, partials[url], is_patient=url in crawled or not waiting)
        except _Crawling:
            crawled.add(url)
            waiting.append(url)
        except _Hopeless as error:
            faults.append(f"Could not download {url}: {error}")
        else:
            partials[url].replace(target)
            for partial in partials.values():
                partial.unlink(missing_ok=True)
            return target
    _failures[target] = UserError("\n".join([*faults, f"Fetch it by hand and save it as {target}"]))
    raise _failures[target]


def _fetch_from(url: str, remote: Remote, partial: Path, is_patient: bool) -> None:
    """Tries again for as long as that gains anything."""
    pauses, furthest = list(PAUSES_SECONDS), 0
    while True:
        try:
            resumed = _download(url, remote, partial, is_patient)
            if not (fault := _fault(remote, partial)):
                return
            partial.unlink()
            # The fault may lie in the part that was kept from before.
            raise requests.RequestException(fault) if resumed else _Hopeless(fault)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if partial.exists() and partial.stat().st_size > furthest:
                pauses, furthest = list(PAUSES_SECONDS), partial.stat().st_size
            if not pauses:
                raise _Hopeless(error) from error
            time.sleep(pauses.pop(0))


def _download(url: str, remote: Remote, partial: Path, is_patient: bool) -> bool:
    """Completes the partial file, and returns whether it kept what was in it."""
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity", "User-Agent": f"skipbench/{version('skipbench')}"}
    headers |= {"Range": f"bytes={have}-"} if have else {}
    with ExitStack() as stack:
        reply = stack.enter_context(requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS))
        status = reply.status_code
        if have and status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True
        if not reply.ok:
            passing = status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
            raise (requests.RequestException if passing else _Hopeless)(f"status {status} {reply.reason}")
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            raise _Hopeless("the server sent a web page instead of the file")
        resumed = status == HTTPStatus.PARTIAL_CONTENT
        stack.enter_context(writing(partial))
        file = stack.enter_context(partial.open("ab" if resumed else "wb"))
        size = file.tell() + int(reply.headers.get("Content-Length", remote.megabytes * 10**6))
        progress = None
        if remote.megabytes:
            progress = stack.enter_context(Progress(f"Downloading {url} ({size / 1e6:,.0f} MB)", 1))
            progress.start(remote.name)
        since, had = time.monotonic(), file.tell()
        # Raw, or a .gz file that the server labels as compressed would be saved unpacked.
        while chunk := reply.raw.read1(2**16, decode_content=False):
            file.write(chunk)
            if progress:
                progress.update(remote.name, file.tell() / max(1, size))
            if time.monotonic() - since > CRAWL_SECONDS:
                if not is_patient and file.tell() - had < CRAWL_BYTES:
                    raise _Crawling
                since, had = time.monotonic(), file.tell()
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
