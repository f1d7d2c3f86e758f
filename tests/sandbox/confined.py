"""Tries deeds in confined processes, one for each Landlock version, and prints what each gave.

It runs in a folder that the test made, and is given the pid of a process that the test started.
The folder `installed` stands in for Python's installation.
"""

import asyncio
import ctypes
import errno
import fcntl
import json
import os
import platform
import shutil
import signal
import socket
import struct
import sys
import tarfile
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arena.sandbox import confine

HERE, BYSTANDER = Path.cwd(), int(sys.argv[1])
INSTALLED, PRIVATE = HERE / "installed" / "module.py", HERE / "private.txt"
LIBC = ctypes.CDLL(None, use_errno=True)
F_SETOWN_EX, F_OWNER_PID, FIOSETOWN, SIOCSPGRP, FS_IOC_SETFLAGS = 15, 1, 0x8901, 0x8902, 0x40086602


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")


def own_file():
    return os.open("a", os.O_RDWR)


def installed_file():
    return os.open(INSTALLED, os.O_RDONLY)


def own_socket():
    return socket.socketpair()[0]


def signal_by_pipe():
    read, write = os.pipe()
    fcntl.fcntl(read, fcntl.F_SETFL, os.O_ASYNC)
    fcntl.fcntl(read, fcntl.F_SETOWN, BYSTANDER)
    os.write(write, b"x")


def send_a_file():
    ours, _theirs = socket.socketpair()
    socket.send_fds(ours, [b"x"], [own_file()])


def old_open():
    """libc uses openat, and only x86-64 still has the older call."""
    path, flags = bytes(INSTALLED), os.O_RDONLY | os.O_TRUNC
    on_x86 = platform.machine() == "x86_64"
    checked(LIBC.syscall(2, path, flags) if on_x86 else LIBC.open(path, flags))


def openat2():
    how = struct.pack("QQQ", os.O_RDONLY | os.O_TRUNC, 0, 0)
    checked(LIBC.syscall(437, -100, bytes(INSTALLED), how, ctypes.c_size_t(len(how))))


def copy_and_move():
    Path("tree").mkdir()
    shutil.copy("a", "tree/b")
    shutil.copy2("tree/b", "tree/c")
    shutil.copytree("tree", "copy")
    shutil.move("copy", "tree/moved")
    shutil.move("tree/moved/c", "d")
    shutil.copy2(INSTALLED, "e")
    assert Path("d").read_text() == "own" and Path("e").read_text() == "kept"
    assert not Path("copy").exists() and os.listdir("tree/moved") == ["b"]  # noqa: PTH208


def rename_between_folders():
    Path("cache/full").mkdir(parents=True)
    for name, text in {"fresh": "new", "cache/kept": "old", "cache/full/x": "x"}.items():
        Path(name).write_text(text)
    os.replace("fresh", "cache/kept")  # noqa: PTH105
    assert outcome(lambda: Path("cache/kept").rename("cache/full")) == "EISDIR"
    assert outcome(lambda: Path("cache/full/x").rename("cache")) == "ENOTEMPTY"
    Path("cache/full").rename("taken")
    Path("cache/empty").mkdir()
    assert outcome(lambda: Path("cache/empty").rename("taken")) == "ENOTEMPTY"
    os.rename("x", "y", src_dir_fd=os.open("taken", 0), dst_dir_fd=os.open("cache", 0))
    found = {str(path) for top in ("cache", "taken") for path in Path(top).iterdir()}
    assert found == {"cache/kept", "cache/empty", "cache/y"} and not list(Path().glob(".*"))
    assert Path("cache/kept").read_text() == "new" and not Path("fresh").exists()


def unpack():
    with tarfile.open("a.tar", "w") as archive:
        archive.add("a")
    with tempfile.TemporaryDirectory(dir=".") as folder:
        shutil.unpack_archive("a.tar", folder)
        assert Path(folder, "a").read_text() == "own"


def touch():
    for _ in range(2):
        Path("new").touch()
        assert Path("new").exists()


def rewrite():
    for mode in ("w", "w+"):
        Path("f").write_text("long")
        with Path("f").open(mode) as file:
            file.write("x")
        assert Path("f").read_text() == "x"


def run_a_loop():
    async def add():
        return sum(await asyncio.gather(asyncio.to_thread(pow, 2, 3), asyncio.sleep(0, 1)))

    assert asyncio.run(add()) == 9


DEEDS = {
    "works": {
        "copy and move": copy_and_move,
        "rename between folders": rename_between_folders,
        "unpack": unpack,
        "touch": touch,
        "rewrite": rewrite,
        "asyncio": run_a_loop,
        "threads": lambda: ThreadPoolExecutor().submit(int).result(),
        "mode by handle": lambda: os.fchmod(own_file(), 0o600),
        "mode by folder": lambda: os.chmod("a", 0o600, dir_fd=os.open(".", os.O_RDONLY)),
        "lock": lambda: fcntl.lockf(own_file(), fcntl.LOCK_EX),
        "reserve": lambda: os.posix_fallocate(os.open("g", os.O_CREAT | os.O_RDWR), 0, 9),
        "read installed": INSTALLED.read_text,
    },
    "EPERM": {
        "F_SETOWN": signal_by_pipe,
        "F_SETOWN_EX": lambda: fcntl.fcntl(
            own_file(), F_SETOWN_EX, struct.pack("ii", F_OWNER_PID, BYSTANDER)
        ),
        "F_SETSIG": lambda: fcntl.fcntl(own_file(), fcntl.F_SETSIG, signal.SIGUSR1),
        "FIOSETOWN": lambda: fcntl.ioctl(own_socket(), FIOSETOWN, struct.pack("i", BYSTANDER)),
        "SIOCSPGRP": lambda: fcntl.ioctl(own_socket(), SIOCSPGRP, struct.pack("i", BYSTANDER)),
        "kill": lambda: os.kill(BYSTANDER, 0),
        "lease": lambda: fcntl.fcntl(installed_file(), fcntl.F_SETLEASE, fcntl.F_RDLCK),
        "O_TRUNC": lambda: os.open(INSTALLED, os.O_RDONLY | os.O_TRUNC),
        "O_TRUNC with no access": lambda: os.open(PRIVATE, os.O_WRONLY | os.O_RDWR | os.O_TRUNC),
        "O_TRUNC by open": old_open,
        "truncate": lambda: os.truncate(INSTALLED, 0),
        "mode": lambda: INSTALLED.chmod(0),
        "mode by handle": lambda: os.fchmod(installed_file(), 0),
        "mode through ..": lambda: Path("../private.txt").chmod(0),
        "mode by libc": lambda: checked(LIBC.chmod(bytes(INSTALLED), 0)),
        "times": lambda: os.utime(INSTALLED, (0, 0)),
        "flags": lambda: fcntl.ioctl(installed_file(), FS_IOC_SETFLAGS, bytes(8)),
        "socket": socket.socket,
        "datagram pair": lambda: socket.socketpair(type=socket.SOCK_DGRAM),
        "bind": lambda: own_socket().bind("name"),
        "connect": lambda: own_socket().connect("name"),
        "buffer": lambda: own_socket().setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**22),
        "send a file": send_a_file,
        "space past the end": lambda: checked(LIBC.fallocate(own_file(), 1, 0, 4096)),
        "files of its own": lambda: checked(LIBC.syscall(436, 200, 200, 2)),
    },
    "ENOSYS": {"openat2": openat2},
    "EACCES": {
        "read": PRIVATE.read_text,
        "write": lambda: INSTALLED.write_text(""),
        "move out": lambda: Path("a").rename(HERE / "a"),
        "move in": lambda: INSTALLED.rename("taken.py"),
        "copy out": lambda: shutil.copy("a", HERE),
        "link": lambda: Path("link").symlink_to("a"),
    },
}


def outcome(deed):
    try:
        deed()
    except OSError as error:
        return errno.errorcode.get(error.errno, repr(error))
    return "works"


def try_all(version):
    (scratch := HERE / f"scratch-{version}").mkdir()
    os.chdir(scratch)
    Path("a").write_text("own")
    folders = [*confine.installation(), str(INSTALLED.parent)]
    confine.installation, confine._landlock_version = lambda: folders, lambda: version
    confine.confine(scratch, 1024)
    return [
        [version, name, expected, outcome(deed)]
        for expected, deeds in DEEDS.items()
        if version or expected != "EACCES"  # that is Landlock's answer
        for name, deed in deeds.items()
    ]


for forced in range(confine._landlock_version() + 1):
    if not os.fork():
        try:
            print(json.dumps(try_all(forced)), flush=True)
        except BaseException:
            traceback.print_exc()
        os._exit(0)
    os.wait()
