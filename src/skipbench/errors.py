"""Failures that the user can put right."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UserError(Exception):
    """An expected failure: its message is shown without a traceback."""


def nearest(name: object, valid: Iterable[str]) -> str:
    """A hint that names the valid choice closest to a mistyped one."""
    matches = get_close_matches(str(name).lower(), list(valid), n=1, cutoff=0)
    return f"the nearest valid name is '{matches[0]}'" if matches else "there is none to choose from"


@contextmanager
def plain_errors() -> Iterator[None]:
    """Ends the program with one message, and no traceback, on a failure that is to be expected."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from the last checkpoint.", file=sys.stderr)
        sys.exit(130)
