"""The studies that come with skipbench."""

from typing import Any

from skipbench.studies.highway.study import STUDY as HIGHWAY
from skipbench.studies.multipath.study import STUDY as MULTIPATH
from skipbench.studies.trophic.study import STUDY as TROPHIC
from skipbench.study import Study

STUDIES: dict[str, Study[Any]] = {"trophic": TROPHIC, "multipath": MULTIPATH, "highway": HIGHWAY}
