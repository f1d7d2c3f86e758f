"""`arena serve` runs a live contest."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import Host, Port, Url
from arena.errors import InputError
from arena.text import count, listing, printable


def serve(
    config: Annotated[Path, Argument(help="A config with a roster and no seed.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: results/<the config's stem>-live.")
    ] = None,
    host: Host = None,
    port: Port = None,
    url: Url = None,
) -> None:
    """Run a live contest that students upload to."""
    from arena.console import Console
    from arena.contest.app import contest_app
    from arena.contest.contest import LINKS, ORGANISER
    from arena.contest.info import read_contest_info
    from arena.contest.moments import in_local_time, utc
    from arena.tournament.result_folder import belongs_to_another, claim, result_folder
    from arena.web.address import LOOPBACK, USUAL_PORT, Address
    from arena.web.server import server_of

    info, folder = read_contest_info(config), Path(result_folder(config, out, "-live") or "")
    if belongs_to_another(folder, config):
        raise InputError(f"{folder} holds another config's contest. Choose another --out.")
    port = USUAL_PORT if port is None else port
    address = Address(host or LOOPBACK, range(port, port + 1), url)
    with address.socket, contest_app(info, folder, address) as (app, contest):
        claim(folder, config)
        with contest.store.reading() as records:
            students = count(len(records.students()), "student")
        deadline = info.terms.deadline
        lines = [
            f"The public board is at {address.url}/",
            f"The private links of {students} are in {folder / LINKS}.",
            f"Your own is in {folder / ORGANISER}. Open it to add students.",
            *contest.news,
            f"Uploads close at {in_local_time(utc(deadline))}."
            if deadline
            else "There is no deadline.",
            f"The config's own {listing(info.others)} play too." * bool(info.others),
            "Only this machine can reach it. See --url and --host." * (not address.reachable),
            "Press Ctrl-C to stop. The same command carries on.",
        ]
        print(printable("\n".join(filter(None, lines))), flush=True)
        console = Console()
        console.warn(contest.unsafe)
        if address.reachable and address.url.startswith("http:"):
            console.warn("Others on the network can read links and code. Put TLS in front of it.")
        with suppress(KeyboardInterrupt):
            server_of(app).run([address.socket])
