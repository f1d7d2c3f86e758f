"""Starts the browser game, and tells the terminal where it is."""

import threading
import webbrowser
from contextlib import suppress

from arena.errors import require_range
from arena.play.lobby import Lobby, most_matches
from arena.play.menu import Menu
from arena.play.person_game import PersonGame
from arena.play.routes import game_app
from arena.web.address import LOOPBACK, USUAL_PORT, Address
from arena.web.server import server_of

SPARE_PORTS = 20


def serve_game(
    game: PersonGame | None,
    rounds: int | None,
    seed: int | None,
    max_matches: int | None,
    place: tuple[str | None, int | None, str | None],
    opens_browser: bool,
) -> None:
    """Serve the browser game until Ctrl-C.

    Without a `game`, visitors pick one. `place` is the host, the port and the public address.
    """
    require_range("--rounds", 1 if rounds is None else rounds, 1, 1_000_000)
    menu = Menu(game, rounds)
    max_matches = most_matches(menu.fixed) if max_matches is None else max_matches
    require_range("--max-matches", max_matches, 1, 10_000)
    if game:  # an agent that cannot play is an error here, and not on each visitor's phone
        with game.session(seed) as session:
            session.start()
    host, port, url = place
    ports = range(USUAL_PORT, USUAL_PORT + SPARE_PORTS) if port is None else range(port, port + 1)
    address = Address(host or LOOPBACK, ports, url)
    with address.socket, Lobby(max_matches, seed) as lobby:
        server = server_of(game_app(address, menu, lobby))
        print(f"Play at {address.url}/")
        print(f"The page for a projector is {address.own_url}/hall")
        if not address.reachable:
            print("Only this machine can play. To let others in, add --host 0.0.0.0.")
        print("Press Ctrl-C to stop.", flush=True)
        if opens_browser:
            first = f"{address.own_url}/{'hall' * address.reachable}"
            threading.Thread(target=webbrowser.open, args=(first,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([address.socket])
