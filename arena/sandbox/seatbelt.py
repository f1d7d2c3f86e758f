"""Confines a process on macOS with Seatbelt, through the library nono.

The library writes a profile that denies by default. It then grants the paths that it is given, and
much that a shell would need. `RULES` come after those grants, and the last rule that matches wins.
Only its rules for the network come later still, and they leave the name resolver's socket open.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

# The beginnings of the sysctl names that describe the machine. Others describe its processes,
# down to their environments.
MACHINE_FACTS = (
    "hw.", "machdep.", "kern.os", "kern.version", "kern.hostname", "kern.boottime", "kern.argmax",
    "kern.maxfiles", "kern.ngroups", "kern.usrstack", "kern.secure_kernel", "sysctl.proc_",
    "kern.iossupportversion", "security.mac.lockdown_mode_state", "vm.loadavg", "vm.swapusage",
)  # fmt: skip
# Each denial spells its operation as the library's grant does, so that it replaces that very grant.
RULES = (
    "(deny process-fork process-exec*)",
    # A system service would open a file, a program or a URL on the process's behalf.
    "(deny mach-lookup mach-per-user-lookup mach-task-name)",
    "(deny ipc-posix-shm-read-data ipc-posix-shm-write-data ipc-posix-shm-write-create)",
    "(deny pseudo-tty system-fsctl system-info)",
    "(deny signal process-info*)",
    "(allow signal process-info* (target self))",
    "(deny sysctl-read)",
    *(f'(allow sysctl-read (sysctl-name-prefix "{start}"))' for start in MACHINE_FACTS),
    "(deny file-write-create (vnode-type SYMLINK))",
    # Following a link needs this, and /tmp, /var, /etc and Homebrew's libraries all lie behind one.
    "(allow file-read-metadata)",
)


def restrict(readable: Iterable[str], scratch: Path, hidden: Iterable[str] = ()) -> bool:
    """Confine this process for good, and return whether that could be done."""
    try:
        nono = _load_library()
        allowed = nono.CapabilitySet()
        modes = dict.fromkeys(readable, nono.AccessMode.READ)
        modes |= dict.fromkeys([os.devnull, str(scratch)], nono.AccessMode.READ_WRITE)
        for path, mode in modes.items():
            with suppress(OSError):  # this machine lacks it, or hides it from this user
                if Path(path).exists():
                    (allowed.allow_path if Path(path).is_dir() else allowed.allow_file)(path, mode)
        for path in hidden:
            quoted = json.dumps(os.path.realpath(path), ensure_ascii=False)
            allowed.platform_rule(f"(deny file-read* (subpath {quoted}))")
        for rule in RULES:
            allowed.platform_rule(rule)
        allowed.platform_rule(f'(allow sysctl-read (sysctl-name "kern.proc.pid.{os.getpid()}"))')
        allowed.block_network()
        nono.apply(allowed)
    except (ImportError, OSError, RuntimeError, ValueError):
        return False
    return True


def _load_library() -> Any:
    """Load the compiled part of `nono_py` alone.

    The package around it imports pydantic, which would slow the start of every submission's
    process and count against its memory.
    """
    package = find_spec("nono_py")
    spec = package and PathFinder.find_spec("nono_py._nono_py", package.submodule_search_locations)
    if not (spec and spec.loader):
        raise ModuleNotFoundError("nono-py is not installed")
    library = module_from_spec(spec)
    spec.loader.exec_module(library)
    return library
