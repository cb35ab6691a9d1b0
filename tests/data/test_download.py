"""Every download here goes to a server on the loopback address."""

import gzip
import hashlib
import io
import tarfile
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from skipbench.data import catalog, download, raw
from skipbench.data.archives import unpack
from skipbench.data.download import Remote, fetch
from skipbench.errors import UserError
from skipbench.workspace import Workspace

CONTENT = gzip.compress(np.random.default_rng(0).bytes(900_000), mtime=0)
CHECKSUM = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    """Answers each request as the next entry of the server's script says; the last one repeats."""

    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        act = server.script[min(len(server.starts), len(server.script)) - 1]
        body, status = server.files.get(self.path), 206 if start else 200
        if body is None or isinstance(act, int) or start >= len(body):
            return self.send_error(404 if body is None else act if isinstance(act, int) else 416)
        if act in ("page", "unlabelled page", "no ranges"):
            body, start, status = body if act == "no ranges" else b"<html>We have moved</html>", 0, 200
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if act == "page" else "application/octet-stream")
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start : start + 140_000] if act in ("cut", "stall") else body[start:])
        time.sleep(2 * (act == "stall"))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES_SECONDS", (0, 0))
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 1)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.starts, server.files = ["whole"], [], {"/set.gz": CONTENT}
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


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


def test_the_users_copy_is_never_replaced(server, tmp_path):
    (tmp_path / "set.gz").write_bytes(b"mine")
    assert fetch(Remote(server.url + "set.gz", CHECKSUM), tmp_path).read_bytes() == b"mine"
    assert not server.starts


def test_a_missing_data_set_is_fetched_and_unpacked_once(server, tmp_path, demo, monkeypatch):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tarred:
        tarred.add(raw.folder_of(demo, "cifar10"), "cifar-10-batches-py")
    server.files["/cifar.tar.gz"] = archive.getvalue()
    monkeypatch.setitem(catalog.ARCHIVES, "cifar10", remote := Remote(server.url + "cifar.tar.gz"))
    workspace, wanted = Workspace(tmp_path, tmp_path, "small"), catalog.cifar("cifar10")
    assert raw.to_download(workspace, wanted) == {remote}
    assert {raw.locate_files(each, wanted).hash for each in (workspace, workspace)} == {
        raw.locate_files(demo, wanted).hash
    }
    assert len(server.starts) == 1 and not raw.to_download(workspace, wanted)


def test_only_the_coco_images_in_use_are_fetched(server, tmp_path, demo, monkeypatch):
    origin = raw.folder_of(demo, "vqa_v1")
    server.files = {f"/val2014/{path.name}": path.read_bytes() for path in (origin / "val2014").iterdir()}
    monkeypatch.setattr(catalog, "COCO", server.url)
    files, workspace = [name[1:] for name in sorted(server.files)[:5]], Workspace(tmp_path, tmp_path, "small")
    assert (
        raw.locate_coco(workspace, "vqa_v1", "val2014", files).hash
        == raw.locate_coco(demo, "vqa_v1", "val2014", files).hash
    )
    assert len(server.starts) == 5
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
