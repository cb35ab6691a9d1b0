import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from skipbench.training.batches import crop_and_flip, shuffled
from skipbench.training.rows import Rows
from skipbench.training.seeds import generator


@given(st.integers(1, 6), st.integers(0, 3), st.integers(0, 10**6))
def test_the_batched_crop_equals_one_image_at_a_time(size, padding, seed):
    torch.manual_seed(seed)
    images = torch.randint(1, 256, (5, 6, 6, 3), dtype=torch.uint8)
    corners, flips = torch.randint(6 + 2 * padding - size + 1, (5, 2)), torch.rand(5) < 0.5
    crops = crop_and_flip(images, size, corners, flips, padding)
    for image, (top, left), flip, crop in zip(images, corners, flips, crops, strict=True):
        expected = np.pad(image, [(padding, padding)] * 2 + [(0, 0)])[top : top + size, left : left + size]
        assert np.array_equal(crop, expected[:, ::-1] if flip else expected)


def test_an_epoch_takes_no_sample_twice_and_differs_from_the_next():
    first, again, second = (shuffled(50, 8, generator(0, "order", epoch)) for epoch in (1, 1, 2))
    assert first.shape == (6, 8) and len(first.unique()) == 48
    assert torch.equal(first, again) and not torch.equal(first, second)


def test_rows_read_from_disk_equal_those_held_in_memory(tmp_path, monkeypatch):
    whole, paths = np.arange(60.0).reshape(10, 3, 2), [tmp_path / "a.npy", tmp_path / "b.npy"]
    np.save(paths[0], whole[:4])
    np.save(paths[1], whole[4:])
    held, indices, views = (
        Rows(paths, torch.device("cpu")),
        torch.tensor([9, 0, 4, 3, 9]),
        torch.tensor([0, 2, 1, 1, 2]),
    )
    assert held.held is Rows(paths, torch.device("cpu")).held is not None
    found = [held[indices], held[indices, 1], held[indices, views]]
    del held
    monkeypatch.setattr("skipbench.training.rows.MOST_BYTES_OFF_A_CARD", 0)
    mapped = Rows(paths, torch.device("cpu"))
    assert mapped.held is None
    for key, in_memory in zip([indices, (indices, 1), (indices, views)], found, strict=True):
        assert np.array_equal(mapped[key], whole[key]) and np.array_equal(in_memory, whole[key])
