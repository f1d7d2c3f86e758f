"""A system-call filter for what Landlock leaves open: new processes, sockets, other processes,
files' metadata, and memory that no limit counts."""

import errno
import struct

# name: (x86_64, aarch64), from the kernel's unistd headers. None where there is no such call.
REFUSED = {
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
    "unshare": (272, 97), "setns": (308, 268), "io_uring_setup": (425, 425),
    "socket": (41, 198), "socketpair": (53, 199),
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
    "removexattrat": (466, 466), "truncate": (76, 45),
    "memfd_create": (319, 279), "memfd_secret": (447, 447), "mq_open": (240, 180),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
    "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192), "semctl": (66, 191),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
}  # fmt: skip
JUDGED = {
    "clone": (56, 220), "clone3": (435, 435), "kill": (62, 129), "tgkill": (234, 131),
    "prlimit64": (302, 261), "prctl": (157, 167),
}  # fmt: skip
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_X32_CALLS, _CLONE_THREAD, _PR_SET_NAME = 0x40000000, 0x10000, 15


def program(machine: str, pid: int) -> bytes:
    """The filter, as classic BPF instructions of 8 bytes each."""
    column, architecture = ARCHITECTURES[machine]
    allow, refuse = _step(_RETURN, _ALLOW), _step(_RETURN, _ERRNO | errno.EPERM)
    steps = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture, then=1), refuse]
    steps += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32_CALLS, otherwise=1), refuse]
    for numbers in REFUSED.values():
        if (number := numbers[column]) is not None:
            steps += [_step(_IF_EQUAL, number, otherwise=1), refuse]
    # clone3 hides its flags behind a pointer. Told that it does not exist, libc uses clone.
    steps += [_step(_IF_EQUAL, JUDGED["clone3"][column], otherwise=1)]
    steps += [_step(_RETURN, _ERRNO | errno.ENOSYS)]
    for name, test, value in [
        ("clone", _IF_ANY_BIT, _CLONE_THREAD),
        ("kill", _IF_EQUAL, pid),
        ("tgkill", _IF_EQUAL, pid),
        ("prlimit64", _IF_EQUAL, 0),
        ("prctl", _IF_EQUAL, _PR_SET_NAME),
    ]:
        steps += [
            _step(_IF_EQUAL, JUDGED[name][column], otherwise=4),
            _step(_LOAD, _FIRST_ARGUMENT),
        ]
        steps += [_step(test, value, otherwise=1), allow, refuse]
    return b"".join([*steps, allow])


def _step(operation: int, value: int, then: int = 0, otherwise: int = 0) -> bytes:
    """One instruction. `then` and `otherwise` are how many instructions a test skips."""
    return struct.pack("HBBI", operation, then, otherwise, value)
