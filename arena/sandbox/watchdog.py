"""The thread that looks at submissions' meters while the worker plays."""

import math
import threading

from arena.sandbox.meter import Meter

__all__ = ["Meter", "Watchdog"]

TICK_S = 0.05
SWEEP_TICKS = 5  # processes that we are not waiting for are looked at less often


class Watchdog:
    """A thread that looks at every meter. Killing a process also frees whoever waits for it."""

    def __init__(self, room_mb: float = math.inf, fewest: int = 0) -> None:
        """Kill all processes if together they take over `room_mb` and number more than `fewest`."""
        self.meters: list[Meter] = []
        self.crowded = False
        self._room_mb, self._fewest = room_mb, fewest
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Watchdog":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        tick = 0
        while not self._done.wait(TICK_S):
            tick += 1
            meters, sweep = list(self.meters), tick % SWEEP_TICKS == 0
            # A thorough look is costly, so a sweep gives one only to the meter that may have
            # changed most.
            suspect = max(meters, key=lambda m: m.unsearched) if sweep and meters else None
            for meter in meters:
                # A process that is not alone may have children, whose CPU time we do not see yet.
                due = meter is suspect or (not meter.alone and tick % (4 * SWEEP_TICKS) == 0)
                if due:
                    meter.find_shared()
                if meter.waiting or sweep:
                    # Exactly one tick is charged, so a suspended laptop counts for nothing.
                    meter.look(TICK_S, thorough=due)
            live = [meter.private_mb for meter in meters if meter.alive]
            if len(live) > self._fewest and sum(live) > self._room_mb:
                self.crowded = True
                for meter in meters:
                    meter.kill()
