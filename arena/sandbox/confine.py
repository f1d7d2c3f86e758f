"""What a process does to itself before it runs a stranger's code. None of it can be undone."""

import ctypes
import os
import platform
import signal
import site
import struct
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from stat import S_ISDIR

from arena.engine.players.hints import explain_refusals
from arena.sandbox import seatbelt, seccomp
from arena.sandbox.file_shims import move_by_copying, skip_metadata_changes
from arena.sandbox.limits import MAX_FILE_MB, MAX_OPEN_FILES

SYSTEM_FILES = (
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/etc/ld.so.cache",
    "/usr/share/zoneinfo", "/etc/localtime", "/dev/urandom", "/dev/random",
)  # fmt: skip
# Libraries size their pools and caches by these. None names another process or holds a variable.
LINUX_FACTS = (
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/vmstat", "/proc/loadavg", "/proc/uptime",
    "/proc/version", "/etc/os-release", "/sys/devices/system/cpu", "/sys/devices/system/node",
    "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory.high", "/sys/fs/cgroup/memory/memory.limit_in_bytes",
    "/proc/self/stat", "/proc/self/statm", "/proc/self/status", "/proc/self/maps",
)  # fmt: skip
# Not all of /System, since /System/Volumes/Data holds every user's files.
MACOS_FILES = (
    "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple",
    "/private/var/db/dyld", "/private/var/db/timezone", "/usr/share/icu", "/usr/share/locale",
    # Homebrew's and MacPorts' Pythons link to libraries outside their own folders.
    "/opt/homebrew/Cellar", "/opt/homebrew/lib", "/usr/local/Cellar", "/opt/local/lib",
    "/opt/local/libexec",
)  # fmt: skip
READABLE = (*SYSTEM_FILES, *(MACOS_FILES if sys.platform == "darwin" else LINUX_FACTS))

# From the kernel's linux/landlock.h and linux/prctl.h.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_REMOVE, _MAKE_DIR_OR_FILE, _REFER = 3 << 4, 3 << 7, 1 << 13
_FILE_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # and 16 from then on
_SET_PDEATHSIG, _GET_SECCOMP, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 21, 22, 38


def confine(scratch: Path, memory_mb: int, hidden: Sequence[str] = ()) -> None:
    """Limit this process as far as the system allows. It must have only one thread.

    The `hidden` folders cannot be read, even if they lie among Python's packages.
    """
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MAX_FILE_MB * 2**20}
    limits[resource.RLIMIT_NOFILE] = MAX_OPEN_FILES
    if sys.platform == "linux":
        # The watchdog judges real use. This only stops a burst between two of its looks, and
        # leaves room for what is reserved but never touched.
        limits[resource.RLIMIT_DATA] = (memory_mb + 256) * 2**20
    for kind, value in limits.items():
        with suppress(ValueError):  # the limit is already lower
            resource.setrlimit(kind, (value, value))
    if sys.platform == "linux":
        guarded = _confine_linux(scratch, hidden)
    else:
        guarded = sys.platform == "darwin" and seatbelt.restrict(_readable(), scratch, hidden)
    if guarded:
        explain_refusals()


def _confine_linux(scratch: Path, hidden: Sequence[str]) -> bool:
    """Apply Landlock and the filter, and return whether this kernel has either."""
    libc = ctypes.CDLL(None, use_errno=True)
    # Root without its capabilities cannot raise the limits again.
    _check(libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))
    die_with_parent()
    _check(libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    if version := _landlock_version():
        _landlock(libc, version, scratch, hidden)
    if version == 1:
        move_by_copying(scratch)
    if can_filter():
        code = seccomp.program(platform.machine(), os.getpid())
        buffer = ctypes.create_string_buffer(code)
        header = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
        _check(libc.prctl(_SET_SECCOMP, 2, header, 0, 0))
        skip_metadata_changes(scratch)
    return bool(version) or can_filter()


def die_with_parent() -> None:
    """Have Linux kill this process as soon as the thread that started it ends."""
    if sys.platform == "linux":
        _check(ctypes.CDLL(None, use_errno=True).prctl(_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))


@cache
def installation() -> list[str]:
    """Return the folders of Python, its packages, Arena and the house agents."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), str(Path(sys.base_prefix, "lib"))]
    folders += [entry for entry in sys.path if entry.endswith("-packages")]
    for package in ("arena", "arena_agents", "numpy"):
        if spec := find_spec(package):
            folders += spec.submodule_search_locations or []
    return list(dict.fromkeys(folders))


def is_readable(path: Path) -> bool:
    """Say whether even a confined submission may read `path`."""
    return any(path.resolve().is_relative_to(os.path.realpath(each)) for each in _readable())


def _readable() -> list[str]:
    return [*installation(), *READABLE]


def _rights_around(path: str, hidden: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Yield the rights to read all of `path` but the `hidden` folders, given by their real paths.

    Landlock can only grant, so a folder above a hidden one is granted entry by entry.
    """
    real = os.path.realpath(path) if hidden else path
    if not any(f"{each}/".startswith(f"{real}/") for each in hidden):
        yield path, _READ_FILE | _READ_DIR
    elif real not in hidden:
        yield real, _READ_DIR
        with suppress(PermissionError), os.scandir(real) as entries:
            for entry in entries:
                if entry.is_symlink():
                    continue  # a grant would go to its target
                if any(each.startswith(entry.path) for each in hidden):
                    yield from _rights_around(entry.path, hidden)
                else:
                    yield entry.path, _READ_FILE | _READ_DIR


def _landlock(libc: ctypes.CDLL, version: int, scratch: Path, hidden: Sequence[str]) -> None:
    handled = (1 << _FILE_RIGHTS_BY_VERSION.get(version, 16)) - 1
    tcp, signals_and_sockets = 3 * (version >= 4), 3 * (version >= 6)
    attributes = struct.pack("QQQ", handled, tcp, signals_and_sockets)
    ruleset = _check(libc.syscall(_CREATE_RULESET, attributes, len(attributes), 0))
    read, write = _READ_FILE | _READ_DIR, _WRITE_FILE | _TRUNCATE
    hidden = [*map(os.path.realpath, hidden)]
    allowed = dict(rule for path in _readable() for rule in _rights_around(path, hidden))
    allowed[os.devnull] = read | write
    allowed[str(scratch)] = read | write | _REMOVE | _MAKE_DIR_OR_FILE | _REFER
    for path, rights in allowed.items():
        with suppress(FileNotFoundError, PermissionError):
            handle = os.open(path, os.O_PATH)
            rights &= handled if S_ISDIR(os.fstat(handle).st_mode) else handled & ~_READ_DIR
            _check(libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0))
            # A rule belongs to an inode, and /proc makes a new one once the old is out of use.
            if not path.startswith("/proc/"):
                os.close(handle)
    _check(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _landlock_version() -> int:
    if sys.platform != "linux":
        return 0
    return max(0, int(ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, 1)))


@cache
def can_filter() -> bool:
    """Say whether this system has the seccomp filter."""
    known = platform.machine() in seccomp.ARCHITECTURES and sys.maxsize > 2**32
    return sys.platform == "linux" and known and ctypes.CDLL(None).prctl(_GET_SECCOMP) >= 0


def _check(result: int) -> int:
    if result < 0:
        raise RuntimeError(f"cannot confine: {os.strerror(ctypes.get_errno())}")
    return result
