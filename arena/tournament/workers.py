"""Runs tasks here, on joblib's worker processes, or on a Dask cluster."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

import psutil

from arena.errors import InputError
from arena.hosting import installed
from arena.hosting.entrant import Entrant
from arena.sandbox.probe import confinement_gap
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.temp_folder import LOCK, temp_folder
from arena.text import one_line

T_co = TypeVar("T_co", covariant=True)
MAX_JOBS = 1024
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_workers_sandbox: Sandbox | None = None  # in a worker process, which serves one run only


class Task(Protocol[T_co]):
    """Work that can be pickled, and done in any process."""

    @property
    def entrants(self) -> Mapping[str, Entrant]: ...

    def __call__(self, sandbox: Sandbox) -> T_co: ...


class Workers(ExitStack):
    """The processes of one run. It is a context, and leaves none of them behind."""

    def __init__(
        self,
        jobs: int | None,
        cluster: str | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """`meanwhile` is called while this process would only wait for its workers."""
        super().__init__()
        if jobs is not None and not (1 <= jobs <= MAX_JOBS or jobs == -1):
            raise InputError(
                f"jobs must be from 1 to {MAX_JOBS:,}, not {jobs}. Leave it out for all cores."
            )
        self._jobs, self._cluster = None if jobs == -1 else jobs, cluster
        self._client: Any = self._connect(cluster) if cluster else None
        self._executor: Any = None
        self._forked, self._meanwhile = False, meanwhile
        self.temp = self.enter_context(temp_folder())
        self.sandbox = self.enter_context(Sandbox(str(self.temp)))

    @property
    def count(self) -> int:
        """How many tasks may run at once. A cluster can grow, so it counts as the most."""
        return MAX_JOBS if self._cluster else self._jobs or os.cpu_count() or 1

    def get_ready(self, submissions: bool) -> None:
        """Start the workers early if they can be forked. Call it before any thread is started.

        Call it only once there is work. Forking spares each worker Arena's imports.
        """
        if submissions and not self._cluster:
            self.sandbox.warm_up()
        if not (self._cluster or self._executor or self._jobs == 1) and _may_fork():
            if submissions:
                confinement_gap(self.sandbox)  # the workers inherit the answer
            self._executor = self._start(fork=True)

    def map(self, tasks: Iterable[Task[T_co]]) -> Iterator[T_co]:
        """Run the tasks, and yield results as they finish. Tasks are taken as workers come free."""
        rest = iter(tasks)
        first = list(islice(rest, 2))
        if not first or (not self._cluster and (self._jobs == 1 or len(first) < 2)):
            return (task(self.sandbox) for task in chain(first, rest))
        return self._in_parallel(chain(first, rest))

    def _in_parallel(self, tasks: Iterator[Task[T_co]]) -> Iterator[T_co]:
        running: set[Future[tuple[T_co, str]]] = set()
        try:
            self._executor = self._executor or self._start()
            while True:
                for task in islice(tasks, max(0, self._capacity() - len(running))):
                    with _deaf_children(trackers=not self._forked):
                        running.add(self._executor.submit(_run, _pack(task), str(self.temp)))
                if not running:
                    return
                self._meanwhile()
                # With a time-out, since on Windows an endless wait cannot be interrupted.
                done, running = wait(running, 1, FIRST_COMPLETED)
                for future in done:
                    result, warning = future.result()
                    self.sandbox.warn(warning)
                    yield result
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

    def _capacity(self) -> int:
        """Return how many tasks to have under way: two for each worker, so that none idles."""
        if not self._client:
            return 2 * (self._jobs or 1)
        self._client.wait_for_workers(1, timeout=30)
        return 2 * sum(self._client.nthreads().values()) or 1

    def _start(self, fork: bool = False) -> Any:
        if self._client:
            return self._client.get_executor(pure=False)
        # Not joblib.Parallel, whose one pool would be shared with every other run in the process.
        from joblib import cpu_count
        from joblib.externals.loky import ProcessPoolExecutor

        self._jobs = self._jobs or cpu_count()
        # Workers and their trackers start with -m or -c, and would import a student's random.py.
        if not os.environ.get("PYTHONSAFEPATH"):
            os.environ["PYTHONSAFEPATH"] = "1"
            self.callback(os.environ.pop, "PYTHONSAFEPATH", None)
        executor = ProcessPoolExecutor(
            self._jobs,
            context=multiprocessing.get_context("fork") if fork else None,
            initializer=_become_worker,
            initargs=(os.getpid(), str(self.temp), self._jobs, self.sandbox if fork else None),
            env={name: os.environ.get(name, "1") for name in THREAD_LIMITS},
        )
        self.callback(executor.shutdown, kill_workers=True)
        if fork:
            with _deaf_children(trackers=False):
                executor.submit(int)  # which starts them all
        self._forked = fork
        return executor

    def _connect(self, address: str) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--cluster needs Dask. In Arena\'s folder, run: pip install ".[cluster]"'
            ) from None
        try:
            client = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({one_line(str(error))}). "
                "Start one with 'dask scheduler', and give the address that it prints."
            ) from None
        self.callback(client.close)
        return client


def _pack(task: Task[Any]) -> bytes:
    """Pickle a task, with the code of any class that a worker could not import."""
    try:
        return installed.dumps(task, installed.modules_of(e.code for e in task.entrants.values()))
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"an agent or its params cannot be sent to a worker ({error}). Run with jobs=1."
        ) from None


def _run(task: bytes, temp: str) -> tuple[Any, str]:
    """Do a task in a worker. Return its result, and the sandbox's warning for the user."""
    # A Dask worker outlives the run, so it keeps nothing.
    with (
        nullcontext(_workers_sandbox)
        if _workers_sandbox
        else Sandbox(temp, os.cpu_count() or 1) as sandbox
    ):
        sandbox.silent = True
        return pickle.loads(task)(sandbox), sandbox.warning


def _may_fork() -> bool:
    """Say whether it is safe to fork: on Linux, with one thread, libraries' threads included."""
    with suppress(OSError):
        return sys.platform == "linux" and len([*Path("/proc/self/task").iterdir()]) == 1
    return False


def _become_worker(main: int, temp: str, jobs: int, inherited: Sandbox | None) -> None:
    """Leave Ctrl-C to the main process, and end if that dies."""
    from joblib.externals.loky import process_executor

    # loky replaces a worker that has grown by 300 MB, as one with a large batch does. It would
    # print a warning, and fork from its own thread. It has no public setting for that.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    global _workers_sandbox
    _workers_sandbox = inherited or Sandbox(temp)
    _workers_sandbox.shared_by = jobs
    if inherited:
        gc.freeze()  # loky soon collects garbage, which would copy every inherited page
        inherited.branch_off()
        _let_go_of_locks()
        for number in (signal.SIGTERM, signal.SIGHUP):
            if callable(signal.getsignal(number)):
                signal.signal(number, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM, signal.SIGHUP])
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            process = psutil.Process(main)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _let_go_of_locks() -> None:
    """Close the folder locks that this fork inherited, since they must end with the parent."""
    with open(os.devnull) as nothing:  # noqa: PTH123
        for handle in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                if handle.readlink().name == LOCK:
                    os.dup2(nothing.fileno(), int(handle.name))


@contextmanager
def _deaf_children(trackers: bool) -> Iterator[None]:
    """Block Ctrl-C and stop signals, so that workers started meanwhile print no traceback.

    Our own handlers wait too, since Python drops an exception that is raised during a fork.
    """
    if sys.platform == "win32":
        yield
        return
    if trackers:
        from multiprocessing import resource_tracker

        from joblib.externals.loky.backend import resource_tracker as loky_tracker

        for tracker in (resource_tracker, loky_tracker):
            tracker.ensure_running()  # starting one would lift the block
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
