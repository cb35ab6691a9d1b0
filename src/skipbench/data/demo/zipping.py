"""Compressed files with steady bytes, since a record names its data by their hash."""

import zlib
from pathlib import Path

GZIP_FORMAT = 31


def write_gzip(path: Path, content: bytes) -> None:
    """The gzip module's header and default level have changed from one Python to the next."""
    path.write_bytes(zlib.compress(content, level=9, wbits=GZIP_FORMAT))
