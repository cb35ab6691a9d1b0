"""The run store: a folder a run, named by a hash of all that decides its result."""

import io
import json
import pickle
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from skipbench.errors import UserError
from skipbench.files import write_bytes, write_json
from skipbench.hashing import hash_file
from skipbench.runs.records import timestamp

FORMAT = 1


@dataclass(frozen=True)
class RunFolder:
    """Its outcome is written last, so a run that has one is whole. Only a finished repeat replaces it."""

    folder: Path

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def preprocessing(self) -> Path:
        return self.folder / "preprocessing.npz"

    @property
    def curve(self) -> Path:
        return self.folder / "curve.csv"

    def pin_threads(self, threads: int) -> int:
        """Those that it was first given. A resumed job has fewer runs left, and would give more."""
        if not (path := self.folder / "threads").exists():
            write_json(path, threads)
        return json.loads(path.read_bytes())

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.pt"

    @property
    def outcome_file(self) -> Path:
        return self.folder / "outcome.json"

    @property
    def finished(self) -> bool:
        """A run whose files have been damaged since is not, and so trains again."""
        try:
            return json.loads(self.outcome_file.read_bytes())["weights_bytes"] == self.weights.stat().st_size
        except (OSError, ValueError):
            return False

    @contextmanager
    def lock(self, waiting: Callable[[], None]) -> Iterator[None]:
        """It does not block, since the other runs of this process may hold what its holder waits for."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock")
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                waiting()
                time.sleep(0.002)
        try:
            for half_written in self.folder.glob(".*"):
                half_written.unlink()
            yield
        finally:
            lock.release()

    def outcome(self) -> dict[str, Any]:
        """Format 1 did not note when a run ended, but its file's time does."""
        ended = timestamp(self.outcome_file.stat().st_mtime)
        return {"ended": ended} | json.loads(self.outcome_file.read_bytes())["outcome"]

    def finished_since(self, moment: str) -> bool:
        return self.finished and self.outcome()["ended"] >= moment

    def holds(self, weights_hash: str) -> bool:
        return self.finished and self.outcome()["weights_hash"] == weights_hash

    def check_weights(self) -> None:
        """Damaged weights would give a probe wrong numbers. Without them, the run trains again."""
        if hash_file(self.weights)[:16] != self.outcome()["weights_hash"]:
            self.weights.unlink()
            raise UserError(f"{self.weights} was damaged, and is removed. The same command trains it again")

    def save_checkpoint(self, content: dict[str, Any]) -> None:
        import torch

        # Through memory, because torch's own writer turns a full disk into an error that does not say so.
        torch.save(content, buffer := io.BytesIO())
        write_bytes(self.checkpoint, buffer.getbuffer())

    def load_checkpoint(self) -> dict[str, Any] | None:
        import torch

        if not self.checkpoint.exists():
            return None
        try:
            with zipfile.ZipFile(self.checkpoint) as archive:  # torch does not check the checksums it writes.
                if archive.testzip():
                    raise zipfile.BadZipFile
            return torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        except (RuntimeError, zipfile.BadZipFile, pickle.UnpicklingError) as error:
            raise UserError(f"{self.checkpoint} is damaged. Delete it to start this run again") from error

    def finish(self, label: str, outcome: dict[str, Any], weights: dict[str, Any]) -> None:
        from safetensors.torch import save

        write_bytes(self.weights, save({name: w.cpu().contiguous().clone() for name, w in weights.items()}))
        header = {"format": FORMAT, "label": label, "weights_bytes": self.weights.stat().st_size}
        outcome = {**outcome, "weights_hash": hash_file(self.weights)[:16], "ended": timestamp()}
        write_json(self.outcome_file, header | {"outcome": outcome}, indent=None)
        for done_with in (self.checkpoint, self.folder / "threads"):
            done_with.unlink(missing_ok=True)
