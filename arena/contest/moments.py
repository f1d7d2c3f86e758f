"""Times in the server's messages. It writes UTC, and each reader is shown their own zone."""

import re
from datetime import UTC, datetime

_FORMAT = "%Y-%m-%d %H:%M:%S %Z"
_WRITTEN = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) UTC")  # shared.js looks for the same


def utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(_FORMAT)


def in_local_time(message: str) -> str:
    """Return the message with its times in this machine's zone."""
    return _WRITTEN.sub(
        lambda found: datetime.fromisoformat(f"{found[1]}Z").astimezone().strftime(_FORMAT), message
    )
