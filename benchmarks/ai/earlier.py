"""An earlier mentalist from the repository's history, to measure against."""

import importlib
import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena import BatchAgent

COMMIT = "cdf5f12"  # it counted contexts, and had no selector
PACKAGE = "earlier_agents"


@contextmanager
def earlier_mentalist() -> Iterator[type[BatchAgent]]:
    command = ["git", "archive", "--format=zip", f"--prefix={PACKAGE}/", f"{COMMIT}:agents"]
    root = Path(__file__).parents[2]
    archive = subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE).stdout
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        sys.path.insert(0, folder)
        try:
            yield importlib.import_module(f"{PACKAGE}.mentalist").Mentalist
        finally:
            sys.path.remove(folder)
