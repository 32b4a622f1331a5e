"""Tests run in a cache of their own, and reach no host but the servers that they start."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from assin_sts.cli import main
from assin_sts.resources.catalogue import catalogue
from assin_sts.resources.home import home
from assin_sts.resources.locate import find, source_variable
from assin_sts.runtime.workers import unchanged_environment
from tests.builders import COMMIT, RECIPES

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--require-resources", action="store_true", help="fail, not skip, if a resource is missing"
    )


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "needs(*names): the test reads these real resources of the catalogue"
    )


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folders = [os.environ.get("ASSIN_STS_DATA", ""), str(home() / "downloads")]
        patch.setenv("ASSIN_STS_DATA", os.pathsep.join(map(os.path.abspath, filter(None, folders))))
        patch.setenv("ASSIN_STS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("NO_PROXY", "127.0.0.1")
        for entry in catalogue().values():
            patch.setenv(source_variable(entry), str(tmp_path_factory.getbasetemp() / "no-source"))
        yield


def pytest_runtest_setup(item):
    for name in (name for mark in item.iter_markers("needs") for name in mark.args):
        if not find(catalogue()[name]):
            stop = pytest.fail if item.config.getoption("--require-resources") else pytest.skip
            stop(f"'{name}' is not on this machine")


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """An empty cache, and no data folders."""
    monkeypatch.setenv("ASSIN_STS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("ASSIN_STS_DATA")
    monkeypatch.delenv("NLTK_DATA", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def cli():
    """Run a command. With `fails`, it must stop with that text in one message."""

    def run(*arguments, fails=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        if fails is None:
            assert result.exit_code == 0, result.output
        else:
            assert result.exit_code != 0, result.output
            assert fails in result.stderr
            assert result.stderr.count("Error:") == 1
        return result

    return run


class _Publisher(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._answer(send=False)

    def do_GET(self):
        self._answer(send=True)

    def _answer(self, send):
        server, body = self.server, self.server.files.get(self.path.lstrip("/"))
        server.requests.append((self.path, self.headers.get("Range")))
        server.tokens.add(self.headers.get("Authorization"))
        if self.path.startswith("/old/"):  # a repository that was renamed
            self.send_response(307)
            self.send_header("Location", self.path.replace("/old/", "/lab/"))
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        if status := server.failures.get(self.path.rpartition("/")[2]):
            self.send_error(status)
            return
        if body is None:
            self.send_error(404)
            return
        version = f'"{hash(body)}"'
        resume = (
            server.ranges
            and self.headers.get("Range")
            and self.headers.get("If-Range", version) == version
        )
        body = body[int(self.headers["Range"][6:-1]) :] if resume else body
        self.send_response(206 if resume else 200)
        for name, value in {
            "Content-Length": len(body),
            "ETag": version,
            "X-Repo-Commit": COMMIT,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if send:
            self.wfile.write(body[: server.cuts.pop(0)] if server.cuts else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher():
    """A local server for `files`. Each of `cuts` breaks one answer off after that many bytes.

    `failures` has the status that a file's name gets instead.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Publisher) as server:
        server.files, server.cuts, server.requests, server.ranges = {}, [], [], True
        server.failures, server.tokens = {}, set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def trained(cli, tmp_path_factory):
    """The folder of a model trained on the sample by one of `RECIPES`."""
    root = tmp_path_factory.mktemp("models")

    def folder(name):
        if not (root / name).exists():
            cli(
                "train",
                "--dataset",
                "sample",
                "--epochs",
                2,
                "--patience",
                0,
                *RECIPES[name],
                "--out",
                root / name,
            )
        return root / name

    return folder


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A real Dask cluster of two processes on this machine."""
    from distributed import LocalCluster

    quiet = {"dashboard_address": "127.0.0.1:0", "local_directory": tmp_path_factory.mktemp("dask")}
    with unchanged_environment():
        running = LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", **quiet)
    with running:
        yield running


@pytest.fixture(autouse=True)
def _same_threads_for_every_test():
    """A Dask worker that is started again sets the limits on threads in this process too."""
    with unchanged_environment():
        yield


@pytest.fixture
def full_precision(monkeypatch):
    """Tuning uses bfloat16 on some processors, which is too coarse to compare values."""
    monkeypatch.setattr("assin_sts.training.readers._has_fast_bfloat16", lambda _: False)
