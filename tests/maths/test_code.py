"""Which edits retrain which study."""

import shutil

import pytest

from skipbench.errors import UserError
from skipbench.maths import code
from skipbench.studies.registry import STUDIES


def hashed(*modules):
    """As a new process would."""
    code._read.cache_clear()
    code._source.cache_clear()
    return code.hash_code(*modules)


@pytest.fixture
def package(tmp_path, monkeypatch):
    assert all(study.code and study.probe_code for study in STUDIES.values())  # Kept from the real package.
    monkeypatch.setattr(code, "PACKAGE", shutil.copytree(code.PACKAGE, tmp_path / "skipbench"))
    yield code.PACKAGE
    hashed()


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1) if old else text + new)


@pytest.mark.parametrize(
    ("file", "old", "new", "retrained"),
    [
        ("studies/multipath/layers.py", "nn.ReLU(", "nn.ELU(", {"multipath"}),
        ("studies/multipath/settings.py", "8 / 7", "9 / 7", {"multipath"}),
        ("studies/multipath/__init__.py", "", "import torch", {"multipath"}),
        ("studies/trophic/yamadam.py", "1e-6", "1e-7", {"trophic"}),
        ("studies/trophic/projection.py", "/ 255", "/ 256", {"trophic"}),
        ("studies/highway/contractions.csv", "", "ur,you're", {"highway"}),
        ("studies/highway/features.py", ".flip(-1)", ".flip(-2)", {"highway"}),
        ("training/loop.py", '"dropout"', '"other"', set(STUDIES)),
        ("studies/multipath/model.py", "", '# A comment.\n\n"""And prose."""', set()),
        ("studies/multipath/model.py", "must each be at least 1", "are too small", set()),
        ("studies/multipath/model.py", "def pool(features: Tensor) -> Tensor", "def pool(features)", set()),
        ("studies/multipath/model.py", "outputs = []", "outputs: list[Tensor] = []", set()),
        (
            "studies/multipath/model.py",
            "def pool(features: Tensor",
            "from io import IOBase\ndef pool(features: IOBase",
            set(),
        ),
        ("studies/multipath/settings.py", "le=16)", "le=32)", set()),
        ("studies/highway/features.py", "Features from", "Encoded by", set()),
        ("studies/highway/acceleration.py", "(12, 8, 6)", "(12, 6)", set()),
        ("execution/graphs.py", "= 3", "= 4", set()),
        ("execution/encoding.py", "4_000", "5_000", set()),
        ("training/kernels.py", "True", "False", set()),
        ("errors.py", "Stopped.", "Halted.", set()),
        ("data/download.py", "", "X = 1", set()),
        ("studies/multipath/probes.py", "", "X = 1", set()),
        ("studies/trophic/claims.py", "", "X = 1", set()),
        ("report/style.py", "", "X = 1", set()),
    ],
)
def test_an_edit_retrains_only_what_it_can_change(package, file, old, new, retrained):
    before = {name: hashed(*study.code.modules) for name, study in STUDIES.items()}
    edit(package / file, old, new)
    assert {
        name for name, study in STUDIES.items() if hashed(*study.code.modules) != before[name]
    } == retrained


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("from .extra import act", "skipbench/studies/multipath/extra.py"),
        ("from . import extra", "skipbench/studies/multipath/extra.py"),
        ("from ..extra import *", "skipbench/studies/extra.py"),
        ("from .extra import act", "skipbench/studies/multipath/extra/__init__.py"),
        ("import skipbench.extra as e", "skipbench/extra.py"),
        ("def late():\n    from .extra import act", "skipbench/studies/multipath/extra.py"),
        ("lazy from .extra import act", "skipbench/studies/multipath/extra.py"),
        ("importlib.import_module('.extra', __package__)", "skipbench/studies/multipath/extra.py"),
        ("importlib.import_module(f'{__package__}.{name}')", "skipbench/studies/multipath/extra.py"),
        ("import my_own_layers", "my_own_layers.py"),
        ("Path(__file__).parent / 'tables' / 'extra.txt'", "skipbench/studies/multipath/tables/extra.txt"),
        ("Path(__file__).with_name(f'extra_{n}.txt')", "skipbench/studies/multipath/extra_1.txt"),
    ],
)
def test_code_and_files_count_however_they_are_reached(package, monkeypatch, line, file):
    edit(package / "studies/multipath/layers.py", "", line)
    (path := package.parent / file).parent.mkdir(exist_ok=True)
    path.write_text("act = 'relu'")
    monkeypatch.syspath_prepend(package.parent)
    before = hashed(*STUDIES["multipath"].code.modules)
    path.write_text("act = 'gelu'")
    assert hashed(*STUDIES["multipath"].code.modules) != before


def test_line_ends_do_not_count(package):
    before = hashed(*STUDIES["highway"].code.modules)
    for path in (package / "studies/highway").glob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert hashed(*STUDIES["highway"].code.modules) == before


def test_a_worker_refuses_code_that_is_not_the_jobs(package):
    edit(package / "studies/trophic/stack.py", "", "X = 1")
    hashed()
    with pytest.raises(UserError, match="edited after this job started"):
        STUDIES["trophic"].code.check()


def test_a_library_that_pip_put_outside_the_environment_does_not_count(package, monkeypatch, tmp_path):
    """Or the published records would not count on a machine whose torch comes with its image."""
    (listing := tmp_path / "site" / "library-1.0.dist-info" / "RECORD").parent.mkdir(parents=True)
    listing.write_text("library.py,,\n")
    monkeypatch.syspath_prepend(site := tmp_path / "site")
    edit(package / "studies/multipath/layers.py", "", "import library, beside_it")

    def with_values(library, beside_it):
        (site / "library.py").write_text(f"X = {library}")
        (site / "beside_it.py").write_text(f"X = {beside_it}")
        return hashed(*STUDIES["multipath"].code.modules)

    assert with_values(1, 1) == with_values(2, 1) != with_values(2, 2)
