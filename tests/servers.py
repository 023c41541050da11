"""Real servers on loopback, for the tests of sharing."""

import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 10
[SPARQL]
ResultSetMaxRows = 200
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name, package):
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    return found or pytest.skip(f"needs {name}, from {package}")


@contextmanager
def running(command, ready, log, **options):
    """Gives the match of `ready` in the process's output, once there is one."""
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 180
            while not (match := re.search(ready, log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield match
        finally:
            process.kill()


class Store:
    def __init__(self, root, graph_store, query, env):
        self.root, self.url, self.query_url, self.env = root, root + graph_store, root + query, env

    def column(self, query):
        headers = {"Accept": "application/sparql-results+json"}
        answer = httpx2.post(self.query_url, data={"query": query}, headers=headers, timeout=60).json()
        return sorted(row[answer["head"]["vars"][0]]["value"] for row in answer["results"]["bindings"])

    def paths(self, graph):
        return self.column(f"SELECT ?p {{ GRAPH <{graph}> {{ ?s <https://w3id.org/wikigraph#path> ?p }} }}")

    def count(self, graph):
        return int(self.column(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}")[0])

    def graphs(self, start):
        return self.column(
            f'SELECT DISTINCT ?g {{ GRAPH ?g {{ ?s ?p ?o }} FILTER (STRSTARTS(STR(?g), "{start}")) }}'
        )


@contextmanager
def oxigraph(folder):
    address = f"127.0.0.1:{free_port()}"
    command = [program("oxigraph", "pip's oxigraph"), "serve", "--location", folder / "db", "--bind", address]
    with running(command, "Listening", folder / "log"):
        yield Store(f"http://{address}", "/store", "/query", {})


@contextmanager
def virtuoso(folder):
    command = [program("virtuoso-t", "Debian's virtuoso-opensource-7-bin"), "+foreground"]
    port = free_port()
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(sql=free_port(), http=port))
    login = {"WIKIGRAPH_STORE_USER": "dba", "WIKIGRAPH_STORE_PASSWORD": "dba"}  # A new database's.
    with running([*command, "+configfile", "virtuoso.ini"], "Server online", folder / "log", cwd=folder):
        yield Store(f"http://127.0.0.1:{port}", "/sparql-graph-crud-auth", "/sparql", login)


@contextmanager
def serving(folder, *options):
    """`wikigraph serve` in a project. Gives its address, without the last slash."""
    command = [sys.executable, "-m", "wikigraph", "serve", "--port", "0", *options]
    log = folder.root.parent / "serve.log"
    with running(command, r"at (http://\S+)/ ", log, cwd=folder.root) as match:
        yield match[1]
    assert "Traceback" not in log.read_text()


@contextmanager
def proxy(target, interfere=lambda request: None):
    """Stands before a store. `interfere` gives None to pass it on, "cut", or (status, headers, text)."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
            seen.append(request)
            answer = interfere(request)
            if answer == "cut":
                return
            status, headers, text = answer or self.passed_on(request)
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(text.encode())}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

        do_PUT = do_POST

        def passed_on(self, request):
            headers = {name: value for name, value in request.headers.items() if name != "Host"}
            url = target + request.path
            response = httpx2.request(request.method, url, headers=headers, content=request.body, timeout=60)
            kept = {name: response.headers.get(name) for name in ("Content-Type", "WWW-Authenticate")}
            return response.status_code, {name: value for name, value in kept.items() if value}, response.text

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield SimpleNamespace(root=f"http://127.0.0.1:{server.server_port}", seen=seen)
        finally:
            server.shutdown()
