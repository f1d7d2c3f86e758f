"""`arena submit` hands an agent in to a live contest."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.errors import InputError
from arena.text import count, printable

LOOK_S, LOOK_LATER_S = 0.3, 3


def submit(
    path: Annotated[Path, Argument(help="Your .py file, notebook, folder or zip.")],
    link: Annotated[str, Argument(help="Your private link, in quotes.")],
    allow_http: Annotated[
        bool, Option("--allow-http", help="Send it unencrypted, even to another machine.")
    ] = False,
) -> None:
    """Hand an agent in to a live contest."""
    from arena.contest.client import Client
    from arena.contest.moments import in_local_time
    from arena.contest.packing import pack

    client, packed = Client(link, allow_http), pack(path)
    state = client.state()
    if state["refusal"]:
        raise InputError(in_local_time(state["refusal"]))
    if len(packed.data) > state["most_bytes"]:
        raise InputError(f"{path} is over {state['most_bytes'] / 2**20:g} MB. Leave some out.")
    print(printable(f"Uploading for {state['name']}, to {client.site}:"))
    for name, size in packed.sizes.items():
        print(printable(f"  {name} ({count(size, 'byte')})"))
    number = client.upload(packed.name, packed.main, packed.data)
    print(f"Stored as version {number}. Its check goes on even if you leave.", flush=True)
    start = time.monotonic()
    while True:
        try:
            state = client.state(retry=True)
        except InputError as error:
            raise InputError(
                f"version {number} is stored, so do not send it again. Your page will show its "
                f"verdict, which could not be fetched: {str(error).removesuffix(' Try again.')}"
            ) from None
        version = next(each for each in state["versions"] if each["number"] == number)
        if version["status"] != "waiting":
            break
        time.sleep(min(LOOK_S + (time.monotonic() - start) / 10, LOOK_LATER_S))
    print(printable(version["verdict"]))
    playing = f"Version {state['current']} is" if state["current"] else "Nothing of yours is"
    print(f"{playing} in play. You have {count(state['uploads_left'], 'upload')} left for now.")
    raise Exit(0 if version["status"] == "passed" else 1)
