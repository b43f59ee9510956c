import contextlib
import functools
import http.server
import shutil
import subprocess
import sys
import tarfile
import threading

import pytest
from playwright.sync_api import sync_playwright

from pocketderm_demo.static_app import write_app
from pocketderm_demo.web_runtime import fetch_runtime

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def needs(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{names[0]} is not on the PATH")
    return found


@pytest.fixture(scope="session")
def start_demo():
    @contextlib.contextmanager
    def start(*arguments):
        command = [sys.executable, "-m", "pocketderm_cli", "demo", "--port", "0", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process.stdout.readline().split()[1]
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="session")
def served(start_demo):
    with start_demo() as url:
        yield url


@pytest.fixture(scope="session")
def web_runtime():
    needs("npm")
    return fetch_runtime()


@pytest.fixture(scope="session")
def site(tmp_path_factory, rash, web_runtime):
    """A folder with the static app below its root, as on a project's pages."""
    root = tmp_path_factory.mktemp("site")
    write_app(rash.path, web_runtime, root / "app")
    return root


@pytest.fixture(scope="session")
def host_folder():
    @contextlib.contextmanager
    def host(root):
        """Serves `root`. The server's `asked` lists the paths that it was asked for."""

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                server.asked.append(self.path)

        handler = functools.partial(Handler, directory=root)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/"
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield server
            finally:
                server.shutdown()

    return host


@pytest.fixture(scope="session")
def static(site, host_folder):
    with host_folder(site) as server:
        yield f"{server.url}app/"


@pytest.fixture(scope="module")
def browser():
    program = needs("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page on a phone's screen. Any script error or policy violation fails the test."""
    contexts, faults = [], []

    def open_page(url, **options):
        contexts.append(context := browser.new_context(**PHONE | options))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    command = [needs("npm"), "pack", "axe-core@4.14.1", "--prefer-offline", "--silent"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.iterdir())) as archive:
        return archive.extractfile("package/axe.min.js").read().decode()


@pytest.fixture(scope="session")
def vectors(rash):
    return rash.path.parent / "vectors"
