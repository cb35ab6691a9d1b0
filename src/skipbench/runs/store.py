"""The run store: a folder a run, named by a hash of all that decides its result."""

import json
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import atomic, write_json
from skipbench.hashing import hash_file
from skipbench.runs.records import FORMAT


@dataclass(frozen=True)
class Slot:
    """One run's folder. The outcome is written last, so a run that has one is whole."""

    folder: Path

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.pt"

    @property
    def finished(self) -> bool:
        return (self.folder / "outcome.json").exists()

    def lock(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    def outcome(self) -> dict[str, Any]:
        return json.loads((self.folder / "outcome.json").read_bytes())["outcome"]

    def forget(self) -> None:
        with self.lock():
            for path in (self.folder / "outcome.json", self.checkpoint, self.weights):
                path.unlink(missing_ok=True)

    def save_checkpoint(self, content: dict[str, Any]) -> None:
        import torch

        with atomic(self.checkpoint) as temporary, temporary.open("wb") as file:
            torch.save(content, file)

    def load_checkpoint(self) -> dict[str, Any] | None:
        import torch

        if not self.checkpoint.exists():
            return None
        try:
            return torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise UserError(f"{self.checkpoint} is damaged. Delete it to start this run again") from error

    def finish(self, about: dict[str, Any], outcome: dict[str, Any], weights: dict[str, Any]) -> None:
        from safetensors.torch import save_file

        with atomic(self.weights) as temporary:
            save_file({name: value.cpu().contiguous().clone() for name, value in weights.items()}, temporary)
        outcome = {**outcome, "weights_hash": hash_file(self.weights)[:16]}
        write_json(self.folder / "outcome.json", {"format": FORMAT, **about, "outcome": outcome}, indent=None)
        self.checkpoint.unlink(missing_ok=True)
