"""Runs an application on loopback in this process, and visits it."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx

from arena.play.lobby import Lobby
from arena.play.menu import Menu
from arena.play.person_game import Rulebook
from arena.play.routes import game_app
from arena.web.address import Address
from arena.web.server import server_of

PHONE = {"width": 360, "height": 740}


@contextmanager
def serving(app, address):
    server = server_of(app)
    thread = threading.Thread(target=server.run, args=([address.socket],))
    thread.start()
    try:
        yield address.own_url
    finally:
        server.should_exit = server.force_exit = True
        thread.join()
        address.socket.close()


@contextmanager
def game_server(table=None, against=("random",), rounds=4, seat=0, max_matches=50, public=None):
    """Without a [game] `table`, it has the start page's games."""
    game = table and Rulebook({"game": table}).game(against, seat, rounds)
    menu, address = Menu(game, rounds), Address("127.0.0.1", range(1), public)
    with (
        Lobby(max_matches, seed=3) as lobby,
        serving(game_app(address, menu, lobby), address) as url,
    ):
        yield SimpleNamespace(url=url, lobby=lobby)


def visitor(url):
    """One browser's cookies."""
    return httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60)


@contextmanager
def watched_page(browser, url, expected=(), **options):
    """On a phone. It fails on a script's error, a breach of the policy, or a foreign request."""
    troubles = []
    with browser.new_context(**{"viewport": PHONE, "reduced_motion": "reduce"} | options) as tabs:
        page = tabs.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", troubles.append)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda asked: asked.url.startswith(url) or troubles.append(asked.url))
        yield page
    assert [each for each in troubles if not any(text in str(each) for text in expected)] == []


def fits_a_phone(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
