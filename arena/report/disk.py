"""Writing a file that people read."""

from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """All or nothing, so that a full disk leaves the old file whole."""
    draft = path.with_name(f"{path.name}.new")
    try:
        draft.write_bytes(text.encode(errors="backslashreplace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
