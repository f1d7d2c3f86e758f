"""A system-call filter for what Landlock leaves open: new processes, sockets, other processes,
files' metadata, and memory that no limit counts."""

import errno
import struct
from typing import NamedTuple

# name: (x86_64, aarch64), from the kernel's unistd headers. None where there is no such call.
REFUSED = {
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
    "unshare": (272, 97), "setns": (308, 268), "io_uring_setup": (425, 425),
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200), "setsockopt": (54, 208),
    "sendmsg": (46, 211), "sendmmsg": (307, 269),  # a file in transit is in no process's table
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "tkill": (200, 130), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "pidfd_open": (434, 434), "pidfd_send_signal": (424, 424), "pidfd_getfd": (438, 438),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119), "sched_setparam": (142, 118), "sched_setattr": (314, 274),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "lchown": (94, None), "fchown": (93, 55), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466), "file_setattr": (469, 469), "truncate": (76, 45),
    "memfd_create": (319, 279), "memfd_secret": (447, 447), "mq_open": (240, 180),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
    "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192), "semctl": (66, 191),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    "userfaultfd": (323, 282),
}  # fmt: skip
# These hide their flags behind a pointer. Told that they do not exist, libc uses clone and openat.
ABSENT = {"clone3": (435, 435), "openat2": (437, 437)}
JUDGED = {
    "clone": (56, 220), "kill": (62, 129), "tgkill": (234, 131), "prlimit64": (302, 261),
    "prctl": (157, 167), "socketpair": (53, 199), "fcntl": (72, 25), "ioctl": (16, 29),
    "open": (2, None), "openat": (257, 56), "fallocate": (285, 47), "close_range": (436, 436),
}  # fmt: skip
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _ERRNO, _X32_CALLS = 0x7FFF0000, 0x00050000, 0x40000000

# Linux's values, which are the same on both processors.
_CLONE_FILES, _CLONE_VFORK, _CLONE_THREAD, _CLOSE_RANGE_UNSHARE = 0x400, 0x4000, 0x10000, 2
_PR_SET_NAME, _AF_UNIX, _SOCK_STREAM, _SOCK_TYPE_MASK = 15, 1, 1, 0xF
_F_SETOWN, _F_SETSIG, _F_SETOWN_EX, _F_SETLEASE = 8, 10, 15, 1024
_O_RDONLY, _O_ACCMODE, _O_TRUNC = 0, 3, 0x200
_HARMLESS_IOCTLS = {
    "TCGETS": 0x5401, "TCGETS2": 0x802C542A, "TIOCGWINSZ": 0x5413, "FIONREAD": 0x541B,
    "FIONBIO": 0x5421, "FIONCLEX": 0x5450, "FIOCLEX": 0x5451, "FICLONE": 0x40049409,
}  # fmt: skip


class _Rule(NamedTuple):
    """A rule that an argument's `mask` bits are among `values`, or are not if `among` is False."""

    argument: int
    values: list[int]
    mask: int = 0xFFFFFFFF
    among: bool = True


def _rules(pid: int) -> dict[str, list[_Rule]]:
    """Return the rules for the arguments of each judged system call."""
    thread = _CLONE_THREAD | _CLONE_FILES
    # Before version 3, Landlock checks O_TRUNC only if the file is opened for writing.
    emptying, mode = [_O_TRUNC | _O_RDONLY, _O_TRUNC | _O_ACCMODE], _O_TRUNC | _O_ACCMODE
    return {
        # Threads must share the open files that the watchdog counts, and sleep where it can tell.
        "clone": [_Rule(0, [thread], thread | _CLONE_VFORK)],
        "close_range": [_Rule(2, [0], _CLOSE_RANGE_UNSHARE)],
        "kill": [_Rule(0, [pid])],
        "tgkill": [_Rule(0, [pid])],
        "prlimit64": [_Rule(0, [0])],
        "prctl": [_Rule(0, [_PR_SET_NAME])],
        # asyncio needs a pair. A stream reaches only its other end, where a datagram goes anywhere.
        "socketpair": [_Rule(0, [_AF_UNIX]), _Rule(1, [_SOCK_STREAM], _SOCK_TYPE_MASK)],
        # A file's owner gets its signals, and a lease makes other processes wait to open it.
        "fcntl": [_Rule(1, [_F_SETOWN, _F_SETOWN_EX, _F_SETSIG, _F_SETLEASE], among=False)],
        "ioctl": [_Rule(1, [*_HARMLESS_IOCTLS.values()])],
        "open": [_Rule(1, emptying, mode, among=False)],
        "openat": [_Rule(2, emptying, mode, among=False)],
        "fallocate": [_Rule(1, [0])],  # other modes take disk space beyond the file's size
    }


def program(machine: str, pid: int) -> bytes:
    """Build the filter, as classic BPF instructions of 8 bytes each."""
    column, architecture = ARCHITECTURES[machine]
    steps = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture, then=1), _fail()]
    steps += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32_CALLS, otherwise=1), _fail()]
    allow = _step(_RETURN, _ALLOW)
    verdicts = [(numbers, [_fail()]) for numbers in REFUSED.values()]
    verdicts += [(numbers, [_fail(errno.ENOSYS)]) for numbers in ABSENT.values()]
    for name, rules in _rules(pid).items():
        verdicts.append((JUDGED[name], [*(step for rule in rules for step in _hold(rule)), allow]))
    for numbers, verdict in verdicts:
        if (number := numbers[column]) is not None:
            steps += [_step(_IF_EQUAL, number, otherwise=len(verdict)), *verdict]
    return b"".join([*steps, allow])


def _hold(rule: _Rule) -> list[bytes]:
    """Return instructions that fail a call which breaks the rule, and otherwise go on."""
    steps = [_step(_LOAD, _ARGUMENTS + 8 * rule.argument), _step(_AND, rule.mask)]
    for done, value in enumerate(rule.values, 1):
        left = len(rule.values) - done
        if rule.among:  # a match jumps over the failure
            steps.append(_step(_IF_EQUAL, value, then=left + 1))
        else:  # a match jumps to the failure, and the last miss jumps over it
            steps.append(_step(_IF_EQUAL, value, then=left, otherwise=int(not left)))
    return [*steps, _fail()]


def _fail(error: int = errno.EPERM) -> bytes:
    return _step(_RETURN, _ERRNO | error)


def _step(operation: int, value: int, then: int = 0, otherwise: int = 0) -> bytes:
    """Pack one instruction. `then` and `otherwise` are how many instructions a test skips."""
    return struct.pack("HBBI", operation, then, otherwise, value)
