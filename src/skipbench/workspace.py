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
    def ledgers(self) -> list[Path]:
        """New records go into the first. A queued experiment's own copy of the repository is thrown away."""
        return [place / "results" / "ledger" for place in dict.fromkeys([self.home, self.root])]

    @property
    def stages(self) -> Path:
        """Git-ignored notes of what the report shows, and of the figures that are up to date."""
        return self.root / ".stages" / self.scale

    def relative(self, message: str) -> str:
        """For messages that go into the report, which gets committed."""
        return message.replace(f"{self.home}/", "")
