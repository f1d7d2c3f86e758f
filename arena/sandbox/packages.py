"""Which packages this machine has, and which modules they bring."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import Distribution, distributions

# The modules of well-known packages, for a student's machine that has yet to install them.
USUAL_MODULES = {
    "opencv-python": "cv2",
    "pillow": "PIL",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}


def package_name(name: str) -> str:
    """Spell a package's name as pip compares it."""
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def installed_packages() -> list[str]:
    """Return the names of the packages that a submission's process can find."""
    found = distributions(path=_folders())
    return sorted({package_name(name) for each in found if (name := each.name)})


def missing_packages(packages: Iterable[str]) -> list[str]:
    return [name for name in packages if not _find(name)]


@cache
def modules_of_packages(packages: tuple[str, ...]) -> frozenset[str]:
    """Return the top-level modules of these packages, and of all that they require."""
    modules, seen, waiting = set[str](), set[str](), [*packages]
    while waiting:
        if (name := package_name(waiting.pop())) in seen:
            continue
        seen.add(name)
        if found := _find(name):
            modules |= _top_modules(found)
            # Arena's own requirements may change, and differ between systems.
            required = () if name == "stone-arena" else found.requires or ()
            needed = (line for line in required if not re.search(r";.*\bextra\b", line))
            waiting += [re.split(r"[^\w.-]", line)[0] for line in needed]
        elif name in packages:
            modules.add(USUAL_MODULES.get(name, name.replace("-", "_")))
    return frozenset(modules)


def _folders() -> list[str]:
    return [entry for entry in sys.path if entry.endswith("-packages")]


def _find(name: str) -> Distribution | None:
    return next(iter(distributions(name=name, path=_folders())), None)


def _top_modules(package: Distribution) -> set[str]:
    lines = (package.read_text(file) or "" for file in ("top_level.txt", "RECORD"))
    return set(re.findall(r"(?m)^(\w+)(?=[/.]|\r?$)", "\n".join(lines)))
