"""A server on the loopback address."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skipbench.data import download


class Handler(BaseHTTPRequestHandler):
    """Answers each request as the next entry of the server's script says; the last one repeats."""

    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        server.agent = self.headers["User-Agent"]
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
        if act == "crawl":
            with suppress(OSError):
                for first in range(start, len(body), 30_000):
                    self.wfile.write(body[first : first + 30_000])
                    time.sleep(0.02)
            return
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
        server.script, server.starts, server.files = ["whole"], [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
