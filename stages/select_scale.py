"""Sets `scale` in params.yaml for `make small` and the like, and leaves every other byte as it is."""

import re
import sys
from pathlib import Path

from skipbench.files import write_bytes

if __name__ == "__main__":
    path = Path("params.yaml")
    line = rb"(?m)^((?:\xef\xbb\xbf)?scale *: *)[^\s#]+"
    text, count = re.subn(line, rb"\g<1>" + sys.argv[1].encode(), path.read_bytes())
    if count != 1:
        sys.exit("Error: params.yaml must have one line that starts with `scale:`")
    write_bytes(path, text)
