"""The browser game under a hall of players, beside a request that does no work.

python -m benchmarks.hall
"""

import asyncio
import random
import statistics
import time

from benchmarks.loopback import Client, quantiles, server
from benchmarks.measure import pss

PLAYERS, MOVES = 200, 30
WISHES = {
    "Evens and Odds": {"game": "evens-and-odds", "form": "sides", "players": 2},
    "rock-paper-scissors": {"game": "rock-paper-scissors", "form": "usual", "players": 2},
    "Multiples for 4": {"game": "multiples", "form": "numbers", "players": 4},
    "the magic duel": {"game": "evens-and-odds", "form": "magic", "players": 2},
}


async def play(client: Client, wish: dict[str, object], moves: int, pause: float) -> list[float]:
    key = (await client.ask("/api/matches", wish | {"opponent": "mentalist"}))["key"]
    state, seconds = await client.ask(f"/api/matches/{key}"), []
    due = time.perf_counter() + random.uniform(0, pause)
    for _ in range(moves):
        await asyncio.sleep((due := due + pause) - time.perf_counter())
        groups = state["question"]["groups"]
        legal = [each["number"] for g in groups for each in g["options"] if not each["reason"]]
        answer = {"turn": state["turn"], "option": random.choice(legal), "since": state["played"]}
        state = await client.ask(f"/api/matches/{key}/answer", answer)
        seconds.append(client.seconds)
    return seconds


async def projector(port: int) -> None:
    client = Client(port)
    for _ in range(MOVES):
        await client.ask("/api/hall")
        await asyncio.sleep(1)


async def measure(name: str, port: int, pid: int) -> None:
    client, bare = Client(port), []
    for _ in range(200):
        await client.ask("/api/matches")
        bare.append(client.seconds)
    alone = await play(client, WISHES[name], 200, 0)
    ratio = statistics.median(alone) / statistics.median(bare)
    print(f"{name}\n  alone: {quantiles(alone)}; {ratio:.1f} times a request that does no work")
    hall = [play(Client(port), WISHES[name], MOVES, 1) for _ in range(PLAYERS)]
    *players, _ = await asyncio.gather(*hall, projector(port))
    everyone = [seconds for player in players for seconds in player]
    print(f"  {PLAYERS} players: {quantiles(everyone)}; {pss(pid) / 2**20:.0f} MB", flush=True)


if __name__ == "__main__":
    for game in WISHES:
        with server("play", "--web", "--no-browser", "--rounds", "500") as (port, pid):
            asyncio.run(measure(game, port, pid))
