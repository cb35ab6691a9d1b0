"""Every download here goes to a server on the loopback address."""

import gzip
import hashlib
import io
import tarfile
import zipfile

import numpy as np
import pytest

from skipbench.data import catalog, download, places, raw
from skipbench.data.archives import unpack
from skipbench.data.download import Remote, fetch
from skipbench.errors import UserError
from skipbench.workspace import Workspace

CONTENT = gzip.compress(np.random.default_rng(0).bytes(900_000), mtime=0)
CHECKSUM = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


@pytest.fixture
def server(server):
    server.files["/set.gz"] = CONTENT
    return server


@pytest.mark.parametrize("script", [["whole"], [503, 429, "whole"], ["cut", "no ranges"]], ids=str)
def test_passing_faults_are_retried(server, tmp_path, script):
    server.script = script
    assert fetch(Remote(server.url + "set.gz", CHECKSUM), tmp_path).read_bytes() == CONTENT
    assert [path.name for path in tmp_path.iterdir()] == ["set.gz"]


@pytest.mark.parametrize("script", [["cut"], ["stall", "whole"]], ids=str)
def test_a_broken_transfer_resumes_for_as_long_as_it_gains(server, tmp_path, script, capsys):
    server.script = script
    assert fetch(Remote(server.url + "set.gz", CHECKSUM, 1), tmp_path).read_bytes() == CONTENT
    assert server.starts == sorted(set(server.starts)) and len(server.starts) > 1
    assert "set.gz (1 MB)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("kept", "starts"), [(CONTENT[:99], [99]), (CONTENT, [len(CONTENT)]), (b"other", [5, 0])], ids=len
)
def test_an_earlier_jobs_part_is_used_if_it_is_sound(server, tmp_path, kept, starts):
    (tmp_path / ".partial-set.gz").write_bytes(kept)
    assert fetch(Remote(server.url + "set.gz", CHECKSUM), tmp_path).read_bytes() == CONTENT
    assert server.starts == starts


@pytest.mark.parametrize(
    ("act", "checksum", "cause", "tries"),
    [
        ("page", CHECKSUM, "a web page", 1),
        ("unlabelled page", None, "not a whole .gz file", 1),
        (403, CHECKSUM, "status 403", 1),
        (503, CHECKSUM, "status 503", 3),
        ("whole", "md5:0", "checksum is", 1),
    ],
)
def test_a_lasting_fault_says_what_to_fetch_by_hand(server, tmp_path, act, checksum, cause, tries):
    server.script = [act]
    for _ in range(2):
        with pytest.raises(
            UserError, match=f"(?s){server.url}set.gz.*{cause}.*by hand.*{tmp_path / 'set.gz'}"
        ):
            fetch(Remote(server.url + "set.gz", checksum), tmp_path)
    assert len(server.starts) == tries and not list(tmp_path.iterdir())


@pytest.mark.parametrize("script", [[403], ["page"], ["unlabelled page"], [503] * 3, ["crawl"]], ids=str)
@pytest.mark.parametrize("checksum", [CHECKSUM, None])
def test_a_mirror_takes_over_from_an_address_that_fails_or_crawls(
    server, tmp_path, monkeypatch, script, checksum
):
    monkeypatch.setattr(download, "CRAWL_SECONDS", 0.1)
    server.script, server.files["/mirror/set.gz"] = [*script, "whole"], CONTENT
    remote = Remote(server.url + "set.gz", checksum, mirrors=(server.url + "mirror/set.gz",))
    assert fetch(remote, tmp_path).read_bytes() == CONTENT and len(list(tmp_path.iterdir())) == 1
    assert len(server.starts) == len(script) + 1 and server.agent.startswith("skipbench/")
    # Only under a checksum does it go on from what the first address sent.
    assert bool(server.starts[-1]) == bool(checksum and script == ["crawl"])


def test_an_address_that_crawls_is_waited_for_when_no_other_works(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "CRAWL_SECONDS", 0.1)
    server.script = ["crawl"]
    remote = Remote(server.url + "set.gz", CHECKSUM, mirrors=(server.url + "gone/set.gz",))
    assert fetch(remote, tmp_path).read_bytes() == CONTENT and len(server.starts) == 3


def test_every_address_that_failed_is_named(server, tmp_path):
    with pytest.raises(UserError, match=r"(?s)one/set.gz: status 404.*two/set.gz: status 404"):
        fetch(Remote(server.url + "one/set.gz", mirrors=(server.url + "two/set.gz",)), tmp_path)


def test_the_images_that_a_smaller_scale_left_do_not_hide_the_rest(tmp_path):
    (images := tmp_path / "data/raw/vqa_v1/val2014").mkdir(parents=True)
    for number in range(50):
        (images / f"{number}.jpg").touch()

    def megabytes(count):
        wanted = [catalog.coco("vqa_v1", "val2014", count)]
        return sum(each.megabytes for each in raw.to_download(Workspace(tmp_path, tmp_path, "paper"), wanted))

    assert [megabytes(count) for count in (50, 1050, None)] == [0, 163, 6_600]


def test_the_users_copy_is_never_replaced(server, tmp_path):
    (tmp_path / "set.gz").write_bytes(b"mine")
    assert fetch(Remote(server.url + "set.gz", CHECKSUM), tmp_path).read_bytes() == b"mine"
    assert not server.starts


def test_a_missing_data_set_is_fetched_and_unpacked_once(server, tmp_path, demo, monkeypatch):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tarred:
        tarred.add(places.folder_of(demo, "cifar10"), "cifar-10-batches-py")
    server.files["/cifar.tar.gz"] = archive.getvalue()
    monkeypatch.setitem(catalog.ARCHIVES, "cifar10", remote := Remote(server.url + "cifar.tar.gz"))
    workspace, wanted = Workspace(tmp_path, tmp_path, "small"), catalog.cifar("cifar10")
    assert raw.to_download(workspace, wanted) == {remote}
    assert {raw.locate_files(each, wanted).hash for each in (workspace, workspace)} == {
        raw.locate_files(demo, wanted).hash
    }
    assert len(server.starts) == 1 and not raw.to_download(workspace, wanted)


def test_only_the_coco_images_in_use_are_fetched(server, tmp_path, demo, monkeypatch):
    origin = places.folder_of(demo, "vqa_v1")
    server.files = {f"/val2014/{path.name}": path.read_bytes() for path in (origin / "val2014").iterdir()}
    monkeypatch.setattr(catalog, "COCO", (server.url + "gone/", server.url))
    files, workspace = [name[1:] for name in sorted(server.files)[:5]], Workspace(tmp_path, tmp_path, "small")
    assert (
        raw.locate_coco(workspace, "vqa_v1", "val2014", files).hash
        == raw.locate_coco(demo, "vqa_v1", "val2014", files).hash
    )
    assert len(server.starts) == 10
    with pytest.raises(UserError, match=r"by hand and save it as .*val2014/absent.jpg"):
        raw.locate_coco(workspace, "vqa_v1", "val2014", ["val2014/absent.jpg"])


def test_no_archive_writes_outside_its_folder(tmp_path):
    (inside := tmp_path / "a" / "b").mkdir(parents=True)
    with zipfile.ZipFile(inside / "set.zip", "w") as zipped:
        zipped.writestr("../../zipped", "")
    with tarfile.open(inside / "set.tar", "w") as tarred:
        tarred.addfile(tarfile.TarInfo("../../tarred"))
    unpack(inside / "set.zip", inside)
    with pytest.raises(UserError, match="outside"):
        unpack(inside / "set.tar", inside)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {inside}


def test_unpacking_keeps_the_users_files_and_leaves_nothing_of_a_cut_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as zipped:
        zipped.writestr("mine", "theirs")
    (tmp_path / "mine").write_text("mine")
    unpack(tmp_path / "set.zip", tmp_path)
    (tmp_path / "cut.tgz").write_bytes(CONTENT[:1000])
    with pytest.raises(UserError, match="Delete it"):
        unpack(tmp_path / "cut.tgz", tmp_path)
    assert (tmp_path / "mine").read_text() == "mine" and len(list(tmp_path.iterdir())) == 3
