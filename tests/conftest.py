import ctypes
import gc
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

import arena.course.publish  # noqa: F401 (it must see the real SAFE_SEED)
from arena.config.settings import LimitsTable, Settings
from arena.matches.setup import MatchSetup
from arena.sandbox import probe, sandbox
from arena.sandbox.limits import Limits
from tests.helpers import CONFINES

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # as the command does; a collection is slow with so much imported

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
if WINE:  # it misreports a child's CPU time, so the config's default is put out of reach
    Limits.hang_s = LimitsTable.model_fields["hang_s"].default = 60.0
    LimitsTable.model_rebuild(force=True)
    Settings.model_rebuild(force=True)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)
    if WINDOWS and item.get_closest_marker("posix"):
        item.add_marker(pytest.mark.skip(reason="needs POSIX"))
    if WINE and item.get_closest_marker("time_limits"):
        item.add_marker(pytest.mark.skip(reason="wine misreports a child's CPU time"))
    if WINE and ("workbook" in item.name or "[PK" in item.name):
        item.add_marker(pytest.mark.skip(reason="wine 8 cannot load the reader of workbooks"))


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def solutions_are_kept_apart(request, tmp_path_factory):
    """The tests neither read nor fill the user's cache of slow solutions. They share their own."""
    with pytest.MonkeyPatch.context() as patch:
        own = tmp_path_factory.getbasetemp()
        shared = own.parent if hasattr(request.config, "workerinput") else own
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        yield


@pytest.fixture(autouse=True)
def classes_may_run(request, monkeypatch):
    """The tests' own classes run on any machine. Those marked `own_probe` are about that rule."""
    if not (request.node.get_closest_marker("own_probe") or CONFINES):
        monkeypatch.setattr(probe, "_gap", "")
        monkeypatch.setattr(  # for spawned workers, which probe for themselves
            "arena.config.load.MatchSetup",
            lambda *values, **named: MatchSetup(*values, **named | {"unconfined": True}),
        )


@pytest.fixture(autouse=True)
def classes_keep_their_seeds(request, monkeypatch):
    """So that tests repeat. Those marked `secret_seeds` are about the rule that this turns off."""
    if not request.node.get_closest_marker("secret_seeds"):
        monkeypatch.setattr("arena.config.load.SAFE_SEED", 0)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on PATH, so the pages are not tried in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def first_fork_server():
    server = sandbox._ForkServer()
    if sandbox.FORK:
        server.start()
    yield server
    server._hang_up()


@pytest.fixture(autouse=True)
def quick_fork_servers(request, first_fork_server, monkeypatch):
    """Each run's server branches off one that has done its imports, as a forked worker's does."""

    def start(server):
        with server._lock:
            if not server._control:
                server._control = first_fork_server._control.dup()
                server.branch_off()

    if not request.node.get_closest_marker("own_fork_server"):
        monkeypatch.setattr(sandbox._ForkServer, "start", start)
