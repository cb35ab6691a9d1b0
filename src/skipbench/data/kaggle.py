"""Kaggle's copy of ImageNet, whose `val/` is flat and has its labels in a table."""

import csv
from pathlib import Path

from skipbench.data.source import Preparation, Source, describe
from skipbench.errors import UserError

LABELS = "LOC_val_solution.csv"


def sorted_by_class(folder: Path, data: Path) -> Path:
    """The folder itself; or for Kaggle's layout, one of links to it that has a folder a class."""
    table = next(filter(Path.is_file, (each / LABELS for each in (folder, *folder.parents[:3]))), None)
    if not table or not any((folder / "val").glob("*.JPEG")):
        return folder
    labels = describe("labels", table.parent, [LABELS], data)
    return Preparation(data, class_links, str(folder.resolve()), labels).run()


def class_links(out: Path, folder: str, labels: Source) -> None:
    try:
        with labels.paths[0].open(encoding="utf-8-sig", newline="") as file:
            # The second column has a class and a box for each object, and all of them are of one class.
            classes = {row["ImageId"]: row["PredictionString"].split()[0] for row in csv.DictReader(file)}
    except (KeyError, IndexError, AttributeError, ValueError) as error:
        raise UserError(
            f"{labels.paths[0]} must have an ImageId and a PredictionString in each row"
        ) from error
    links = {"train": "train"} | {f"val/{label}/{x}.JPEG": f"val/{x}.JPEG" for x, label in classes.items()}
    for name, target in links.items():
        if ".." in Path(name).parts:
            raise UserError(f"{labels.paths[0]} names {name}, which lies outside val/")
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).unlink(missing_ok=True)
        (out / name).symlink_to(Path(folder, target))
