import ctypes
import sys

import pytest
from hypothesis import HealthCheck, settings

from arena.sandbox.limits import Limits

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
if WINE:  # it misreports a child's CPU time, so the config's default is put out of reach
    Limits.hang_s = 60.0


def pytest_itemcollected(item):
    if WINDOWS and item.get_closest_marker("posix"):
        item.add_marker(pytest.mark.skip(reason="needs POSIX"))
    if WINE and item.get_closest_marker("time_limits"):
        item.add_marker(pytest.mark.skip(reason="wine misreports a child's CPU time"))


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
