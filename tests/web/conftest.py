"""A simulated harbour, its review server in a process of its own, and Chromium."""

import json
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import leadline

#: Generous, since a first run compiles kernels and no test is timed.
expect.set_options(timeout=120_000)


class Server:
    def __init__(self, survey, *options):
        command = [sys.executable, "-m", "leadline", "review", survey, "--no-browser", "--reviewer", "Ann"]
        self.process = subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True)
        self.address = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.port, self.token = urlsplit(self.address).port, self.address.partition("token=")[2]

    def ask(self, target, body=None, **headers):
        """The answer, read, to a target that is sent exactly as it is written."""
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET" if body is None else "POST", target, body, headers)
        answer = connection.getresponse()
        answer.body = answer.read()
        connection.close()
        return answer

    def get(self, path):
        return json.loads(self.ask(f"/{self.token}/{path}").body)

    def post(self, path, **content):
        return self.ask(f"/{self.token}/{path}", json.dumps(content))

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="package")
def harbour(tmp_path_factory):
    return leadline.demo(tmp_path_factory.mktemp("review") / "harbour").output


@pytest.fixture(scope="package")
def planted(harbour):
    """The simulator's own objects."""
    return json.loads((harbour / "raw" / "objects.json").read_text())


@pytest.fixture
def survey(harbour, tmp_path):
    """A copy to decide on, with no raw files beside it."""
    return shutil.copytree(harbour, tmp_path / "harbour", ignore=shutil.ignore_patterns("raw"))


@pytest.fixture
def serve():
    started = []
    yield lambda *arguments: started.append(Server(*arguments)) or started[-1]
    for server in started:
        if server.process.returncode is None:
            server.kill()


@pytest.fixture(scope="module")
def untouched(harbour):
    """A server for tests that decide nothing."""
    server = Server(harbour)
    yield server
    server.kill()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # With none on the PATH, Playwright takes the one that it installed.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a tab. A script's error, a breach of the page's policy or a request elsewhere fails the test."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(120_000)

    def opened(server):
        page, own = context.new_page(), f"http://127.0.0.1:{server.port}/"
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(server.address)
        expect(page.locator("#stage[aria-busy=false]")).to_be_attached()
        return page

    yield opened
    context.close()
    assert not faults
