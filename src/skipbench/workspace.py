"""Where everything lives on disk."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    """`root` holds params and results. `home` holds data and runs, which queued DVC experiments share."""

    root: Path
    home: Path
    scale: str
    offline: bool = False

    @property
    def generated(self) -> bool:
        """Only the demo runs on generated data: a real scale never falls back to it."""
        return self.scale == "demo"

    @property
    def data(self) -> Path:
        return self.home / "data"

    @property
    def store(self) -> Path:
        return self.home / ".runs"

    @property
    def results(self) -> Path:
        return self.root / "results" / self.scale

    @property
    def stages(self) -> Path:
        """Git-ignored files through which the DVC stages tell each other what changed."""
        return self.root / ".stages" / self.scale

    def relative(self, message: str) -> str:
        """For messages that go into records, which get committed."""
        return message.replace(f"{self.home}/", "")
