"""A live contest in its last minute: a whole class uploads, and watches the pages.

python -m benchmarks.contest
"""

import asyncio
import csv
import random
import statistics
import tempfile
import time
from pathlib import Path

from arena.entrants.installed import starter_code
from benchmarks.loopback import Client, quantiles, server
from benchmarks.measure import ROOT, pss

STUDENTS, WITHIN_S = 200, 60
BROKEN, HANGING = 20, 4
LOOK_S = 2
GIVE_UP_S = 900
PAGES = ["/", "/me", "/api/me", "/standings.json", "/history.json", "/api/me/last-run"]


def source(number: int) -> bytes:
    fault = "1 / 0\n" if number < BROKEN else "while True: pass\n" * (number < BROKEN + HANGING)
    return f"{starter_code()}# {number}\n{fault}".encode()


async def student(port: int, number: int, token: str) -> tuple[float, bool, str]:
    """The wait for the verdict, whether the upload came back whole, and its status."""
    client, header = Client(port), f"Authorization: Bearer {token}"
    await asyncio.sleep(random.uniform(0, WITHIN_S))
    await client.ask("/api/me/versions?file=agent.py", source(number), header)
    start = time.perf_counter()
    while True:
        (version,) = (await client.ask("/api/me", header=header))["versions"]
        if version["status"] != "waiting":
            break
        await asyncio.sleep(LOOK_S)
    waited = time.perf_counter() - start
    whole = await client.ask("/api/me/versions/1", header=header) == source(number)
    return waited, whole, version["status"]


async def reader(port: int, pid: int, tokens: list[str], ranked: int) -> tuple[list[float], int]:
    """The times of pages while the ladder runs, and the peak memory, until all are ranked."""
    client, seconds, peak = Client(port), [], 0
    while len((await client.ask("/standings.json"))["standings"]) < ranked:
        playing = (await client.ask("/api/status"))["playing"]
        for path in PAGES:
            await client.ask(path, header=f"Authorization: Bearer {random.choice(tokens)}")
            seconds += [client.seconds] * playing
            await asyncio.sleep(0.05)
        if random.random() < 0.1:
            peak = max(peak, await asyncio.to_thread(pss, pid))
    return seconds, peak


async def measure(port: int, pid: int, tokens: list[str]) -> None:
    client, idle = Client(port), []
    for path in PAGES * 20:
        await client.ask(path, header=f"Authorization: Bearer {random.choice(tokens)}")
        idle.append(client.seconds)
    start, good = time.perf_counter(), STUDENTS - BROKEN - HANGING
    students = [student(port, *each) for each in enumerate(tokens)]
    *results, (pages, peak) = await asyncio.gather(*students, reader(port, pid, tokens, good))
    waits, whole, statuses = zip(*results, strict=True)
    print(f"{sum(whole)} of {STUDENTS} uploads came back whole.")
    print(f"{statuses.count('passed')} passed, and {good} should have.")
    print(f"Verdicts: median {statistics.median(waits):.0f} s, at most {max(waits):.0f} s.")
    ratio = statistics.median(pages) / statistics.median(idle)
    print(f"{len(pages)} pages while the ladder ran: {quantiles(pages)}; {ratio:.1f} times idle.")
    print(f"All were ranked after {time.perf_counter() - start:.0f} s, in {peak / 2**20:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, config = Path(name), (ROOT / "configs" / "ladder.toml").read_text()
        config = config.replace("# roster", "roster").replace("minutes = 15", "minutes = 0")
        (folder / "t.toml").write_text(config)
        rows = [f"{number},Student {number}" for number in range(STUDENTS)]
        (folder / "gradebook.csv").write_text("\n".join(["id,name", *rows]))
        with server("serve", "t.toml", "--out", "live", cwd=folder) as (port, pid):
            with (folder / "live" / "links.csv").open(encoding="utf-8-sig") as file:
                tokens = [row["link"].partition("#")[2] for row in csv.DictReader(file)]
            asyncio.run(asyncio.wait_for(measure(port, pid, tokens), GIVE_UP_S))
