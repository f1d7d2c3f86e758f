"""`arena serve` as a process of its own, killed at random moments."""

import random
import subprocess
import threading
import time
from contextlib import suppress
from itertools import count

import httpx
import psutil
import pytest

from tests.contest.live import Holder, confined, contest_config, links_in, playing
from tests.helpers import ARENA, alive, wait_until

pytestmark = [confined, pytest.mark.slow]
LONGEST_WAITS_S = (0.05, 0.15, 0.1, 2.5)  # before each kill


def start(config):
    arguments = [*ARENA, "serve", config, "--port", "0", "--out", "live"]
    server = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert b"public board" in server.stdout.readline()
    return server, [*map(Holder, links_in("live"))]


def test_an_acknowledged_upload_survives_a_kill_at_any_moment():
    config, luck = contest_config({"uploads_per_day": 999}), random.Random(7)
    acknowledged, tokens, numbers, log = {}, set(), count(), b""

    def keep_uploading(place, student):
        with suppress(httpx.HTTPError):
            for _ in range(3):
                data = playing(0, top=f"# {next(numbers)}" + "#" * 2**19)
                acknowledged[place, student.upload(data).json()["version"]] = data

    # Kills come amid the uploads, and the last one amid the checks and the ladder.
    for longest in LONGEST_WAITS_S:
        server, students = start(config)
        tokens.add(tuple(each.token for each in students))
        students[0].state  # noqa: B018
        threads = [threading.Thread(target=keep_uploading, args=e) for e in enumerate(students[:2])]
        for thread in threads:
            thread.start()
        if longest == LONGEST_WAITS_S[-1]:
            wait_until(lambda threads=threads: not any(each.is_alive() for each in threads))
        time.sleep(luck.uniform(longest / 3, longest))
        children = psutil.Process(server.pid).children(recursive=True)
        server.kill()
        for thread in threads:
            thread.join()
        log += server.communicate()[0]
        wait_until(lambda children=children: not any(map(alive, children)))

    server, students = start(config)
    try:
        assert len(tokens) == 1 and len(acknowledged) >= 6
        for (place, number), data in acknowledged.items():
            assert students[place].get(f"/api/me/versions/{number}").content == data
        for student in students[:2]:
            assert {each["status"] for each in student.checked()["versions"]} == {"passed"}
        wait_until(lambda: len(students[0].get("/standings.json").json()["standings"]) == 2)
    finally:
        server.terminate()
    log += server.communicate()[0]
    assert b"Traceback" not in log and not any(each.token.encode() in log for each in students)
