"""`arena init` copies the example configs."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from arena.text import count, printable


def init(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where configs/ goes.")] = Path(),
) -> None:
    """Copy the example configs to DIR/configs/."""
    from importlib.resources import files

    bundled, target = Path(str(files("arena.configs"))), folder / "configs"
    copied = 0
    for source in sorted(bundled.rglob("*")):
        name = source.relative_to(bundled)
        if not source.is_file() or any(part.startswith(("_", ".")) for part in name.parts):
            continue
        if not (target / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_bytes(source.read_bytes())
            copied += 1
        elif (target / name).read_bytes() != source.read_bytes():
            print(printable(f"Kept your own {target / name}."))
    print(printable(f"Copied {count(copied, 'file')} to {target}."))
    print(printable(f"Try: arena run {quoted(target / 'multiples.toml')}"))


def quoted(path: Path) -> str:
    """Quote a path, if need be, so that it can be typed in any usual shell."""
    return str(path) if all(c.isalnum() or c in "/\\._-:" for c in str(path)) else f'"{path}"'
