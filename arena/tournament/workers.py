"""Runs tasks here, on joblib's worker processes, or on a Dask cluster."""

import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

import psutil

from arena.entrants import installed
from arena.entrants.entrant import Entrant
from arena.errors import InputError
from arena.sandbox import launch
from arena.text import one_line

T_co = TypeVar("T_co", covariant=True)


class Task(Protocol[T_co]):
    @property
    def entrants(self) -> Mapping[str, Entrant]: ...

    def __call__(self) -> T_co: ...


class Workers(ExitStack):
    """A context that leaves no process behind."""

    def __init__(self, jobs: int | None, cluster: str | None) -> None:
        super().__init__()
        if jobs is not None and not (1 <= jobs <= 1024 or jobs == -1):
            raise InputError(
                f"jobs must be from 1 to 1,024, not {jobs}. Leave it out for all cores."
            )
        self._jobs, self._cluster = jobs or -1, cluster
        self._client: Any = self._connect(cluster) if cluster else None
        self._started = False
        self.callback(launch.stop)

    def map(self, tasks: Iterable[Task[T_co]]) -> Iterator[T_co]:
        """The results, as they are finished. Tasks are taken only as workers come free."""
        rest = iter(tasks)
        first = list(islice(rest, 2))
        if not first or (not self._cluster and (self._jobs == 1 or len(first) < 2)):
            return (task() for task in chain(first, rest))
        return self.enter_context(closing(self._parallel(chain(first, rest))))

    def _parallel(self, tasks: Iterable[Task[T_co]]) -> Generator[T_co, None, None]:
        from joblib import Parallel, delayed, parallel_config

        if self._client:
            backend = parallel_config("dask", client=self._client, wait_for_workers_timeout=30)
        else:
            backend = parallel_config("loky", initializer=_follow, initargs=(os.getpid(),))
            if not self._started:
                self._started = True
                self.callback(_stop_workers)
        calls = (delayed(_run)(_pack(task)) for task in tasks)
        try:
            with backend, warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".* tasks (have been|which were)")
                parallel = Parallel(self._jobs, batch_size=1, return_as="generator_unordered")
                with _deaf_children():
                    results = parallel(calls)
                yield from results
        except BrokenExecutor:
            raise InputError(
                "a worker process died: trusted code crashed it, or memory ran out. Finished "
                "matches are stored. Run again without --trust, or with fewer --jobs."
            ) from None
        except Exception as error:
            if not self._client or isinstance(error, InputError):
                raise
            raise InputError(
                f"the cluster at {self._cluster} failed ({one_line(repr(error))}). Finished "
                "matches are stored. Check that its workers have this Arena, and run again."
            ) from None

    def _connect(self, address: str) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--cluster needs Dask. In Arena\'s folder, run: pip install ".[cluster]"'
            ) from None
        try:
            return self.enter_context(Client(address, timeout=10))  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({one_line(str(error))}). "
                "Start one with 'dask scheduler', and give the address that it prints."
            ) from None


def _pack(task: Task[Any]) -> bytes:
    """joblib would scatter a large object to one Dask worker, and lose it with that worker."""
    classes = [entrant.code for entrant in task.entrants.values() if isinstance(entrant.code, type)]
    try:
        return installed.dumps(task, classes)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"an agent or its params cannot be sent to a worker ({error}). Run with jobs=1."
        ) from None


def _run(task: bytes) -> Any:
    return pickle.loads(task)()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Workers started meanwhile inherit a blocked Ctrl-C, so none prints a traceback."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    for tracker in (resource_tracker, loky_tracker):
        tracker.ensure_running()  # starting one would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(main: int) -> None:
    """In a worker: leave Ctrl-C to the main process, and end if that dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            process = psutil.Process(main)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _stop_workers() -> None:
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown(kill_workers=True)
