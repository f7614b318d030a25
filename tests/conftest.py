"""Makes one run of every kind of test: cmocka programs, Lua scenes that check themselves, and Python."""

import contextlib
import subprocess

import pytest

from harness import BUILD, ROOT, Server, run_scene


class Check(pytest.Item):
    """A test that is one call, which returns a finished process."""

    def __init__(self, *, call, **arguments):
        super().__init__(**arguments)
        self.call = call

    def runtest(self):
        result = self.call()
        if result.returncode != 0:
            pytest.fail(f"exit status {result.returncode}\n{result.stdout}{result.stderr}", pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name


class CmockaProgram(pytest.File):
    def collect(self):
        program = BUILD / self.path.relative_to(ROOT).with_suffix("")
        yield Check.from_parent(self, name=program.name, call=lambda: subprocess.run(
            [program], cwd=ROOT, capture_output=True, text=True, errors="replace", timeout=300, check=False))


class LuaScene(pytest.File):
    """tests/scenes/test_*.lua passes if it raises no error in ten seconds of ticks, and then has printed `done`."""

    def collect(self):
        yield Check.from_parent(self, name=self.path.stem, call=self.play)

    def play(self):
        result = run_scene(self.path, "--seed", 1, ticks=600)
        if result.returncode == 0 and "done" not in result.stdout.splitlines():
            pytest.fail(f"the scene never printed 'done'\n{result.stdout}{result.stderr}", pytrace=False)
        return result


def pytest_collect_file(file_path, parent):
    kind = {".c": CmockaProgram, ".lua": LuaScene}.get(file_path.suffix)
    return kind.from_parent(parent, path=file_path) if kind and file_path.name.startswith("test_") else None


@pytest.fixture
def serve(tmp_path):
    """serve(scene, *flags) starts a server on a free port. A scene is a Path, Lua source, or None."""
    with contextlib.ExitStack() as stack:
        yield lambda scene=None, *flags, **options: stack.enter_context(Server(tmp_path, scene, *flags, **options))


@pytest.fixture(scope="module")
def browser():
    from chromium import Browser  # Importing it takes a while, and most tests do without.
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture
def visit(browser):
    """visit(url) opens a tab of its own, which must end the test with no script error."""
    tabs = []

    def open_tab(url, width=200, height=100, script=None, **options):
        tabs.append(browser.open(width, height, **options))
        if script:
            tabs[-1].addInitScript(script)
        assert tabs[-1].goto(url) == 200
        return tabs[-1]
    yield open_tab
    errors = [error for tab in tabs for error in tab.log()["errors"]]
    for tab in tabs:
        tab.close()
    assert errors == []


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def each_browser(request):
    from browsers import BROWSERS  # Importing it takes a while, and most tests do without.
    with BROWSERS[request.param]() as browser:
        yield browser


@pytest.fixture
def page(each_browser):
    """Runs a test once in each browser. See browsers.py."""
    yield each_browser
    each_browser.goto("about:blank")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (len(reporter.stats.get(key, ()))
                                           for key in ("passed", "failed", "error", "skipped"))
        print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else ""))
