"""A live contest in its last minute: a whole class uploads, and watches the pages.

python -m benchmarks.contest

The first rush meets an idle server. The second comes while the ladder runs.
"""

import asyncio
import csv
import random
import statistics
import tempfile
import time
from pathlib import Path

from arena.uploads.starter import starter_code
from benchmarks.loopback import Client, quantiles, server
from benchmarks.measure import ROOT, pss

STUDENTS, WITHIN_S = 200, 60
BROKEN, HANGING = 20, 4
GOOD = STUDENTS - BROKEN - HANGING
UPLOAD = "/api/me/versions?file=agent.py"
LOOK_S, UNDER_WAY_S = 2, 10
GIVE_UP_S = 1200
PAGES = ["/", "/me", "/api/me", "/standings.json", "/history.json", "/api/me/last-run"]


def source(number: int, version: int) -> bytes:
    fault = "1 / 0\n" if number < BROKEN else "while True: pass\n" * (number < BROKEN + HANGING)
    return f"{starter_code()}# {number}, {version}\n{fault}".encode()


async def student(port: int, number: int, token: str, version: int) -> tuple[float, bool, str]:
    """The wait for the verdict, whether the upload came back whole, and its status."""
    client, header = Client(port), f"Authorization: Bearer {token}"
    await asyncio.sleep(random.uniform(0, WITHIN_S))
    await client.ask(UPLOAD, data := source(number, version), header)
    start = time.perf_counter()
    while True:
        newest = (await client.ask("/api/me", header=header))["versions"][0]
        if newest["status"] != "waiting":
            break
        await asyncio.sleep(LOOK_S)
    waited = time.perf_counter() - start
    whole = await client.ask(f"/api/me/versions/{newest['number']}", header=header) == data
    return waited, whole, newest["status"]


async def rush(port: int, tokens: list[str], version: int) -> None:
    students = [student(port, *each, version) for each in enumerate(tokens)]
    waits, whole, statuses = zip(*await asyncio.gather(*students), strict=True)
    print(f"{sum(whole)} of {STUDENTS} uploads came back whole.")
    print(f"{statuses.count('passed')} passed, and {GOOD} should have.")
    print(f"Verdicts: median {statistics.median(waits):.0f} s, at most {max(waits):.0f} s.")


async def reader(port: int, pid: int, tokens: list[str]) -> tuple[list[float], int]:
    """The times of pages while the ladder runs, and the peak memory, until all are ranked."""
    client, seconds, peak = Client(port), [], 0
    while len((await client.ask("/standings.json"))["standings"]) < GOOD:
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
    reading = asyncio.create_task(reader(port, pid, tokens))
    await rush(port, tokens, 1)
    while not (await Client(port).ask("/api/status"))["playing"]:
        await asyncio.sleep(LOOK_S)
    await asyncio.sleep(UNDER_WAY_S)
    start = time.perf_counter()
    await rush(port, tokens, 2)
    pages, peak = await reading
    ratio = statistics.median(pages) / statistics.median(idle)
    print(f"{len(pages)} pages while the ladder ran: {quantiles(pages)}; {ratio:.1f} times idle.")
    print(f"All were ranked {time.perf_counter() - start:.0f} s later, in {peak / 2**20:.0f} MB.")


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
