"""The run store: a folder a run, named by a hash of all that decides its result."""

import io
import json
import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_bytes, write_json
from skipbench.hashing import hash_file
from skipbench.runs.records import FORMAT


@dataclass(frozen=True)
class Slot:
    """One run's folder. Its ending is written last, so a run that has one is whole."""

    folder: Path

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.pt"

    @property
    def ending(self) -> Path:
        return self.folder / "outcome.json"

    @property
    def finished(self) -> bool:
        """A run whose files have been damaged since is not, and so trains again."""
        try:
            return json.loads(self.ending.read_bytes())["weights_bytes"] == self.weights.stat().st_size
        except (OSError, ValueError):
            return False

    @contextmanager
    def lock(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            for half_written in self.folder.glob(".*"):
                half_written.unlink()
            yield

    def outcome(self) -> dict[str, Any]:
        return json.loads(self.ending.read_bytes())["outcome"]

    def forget(self) -> None:
        with self.lock():
            for path in (self.ending, self.checkpoint, self.weights):
                path.unlink(missing_ok=True)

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
        ending = {"format": FORMAT, "label": label, "weights_bytes": self.weights.stat().st_size}
        outcome = {**outcome, "weights_hash": hash_file(self.weights)[:16]}
        write_json(self.ending, ending | {"outcome": outcome}, indent=None)
        self.checkpoint.unlink(missing_ok=True)
