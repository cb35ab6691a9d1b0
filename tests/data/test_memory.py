import subprocess
import sys

import pytest
from PIL import Image

DECODE_AND_READ = """
import resource, sys, torch
from pathlib import Path
from skipbench.data.images import folder_arrays
from skipbench.data.source import Source
from skipbench.training.rows import Rows

folder, count = Path(sys.argv[1]), int(sys.argv[2])
files = ("train/a/image.jpg",) * count + ("val/a/image.jpg",)
folder_arrays(folder, Source("imagenet", folder, files, ""), 256, None, None)
rows = Rows([folder / "train_images.npy"], torch.device("cpu"))
assert sum(len(rows[batch]) for batch in torch.randperm(count).split(64)) == count
(folder / "train_images.npy").unlink()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.slow
def test_memory_stays_flat_when_the_images_grow_tenfold(tmp_path):
    """From 0.3 GB of decoded pixels to 2.9 GB."""
    for split in ("train", "val"):
        (tmp_path / split / "a").mkdir(parents=True)
        Image.new("RGB", (256, 256)).save(tmp_path / split / "a" / "image.jpg")
    few, many = (
        int(subprocess.check_output([sys.executable, "-c", DECODE_AND_READ, tmp_path, str(count)]))
        for count in (1_500, 15_000)
    )
    print(f"Peak memory: {few:,} and {many:,}")
    assert many < 1.25 * few
