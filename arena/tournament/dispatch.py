"""Hands the chunks of a wave to the workers, with a progress bar."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing

from arena.console import Console
from arena.engine.seeds import derive
from arena.hosting.entrant import Entrant
from arena.matches.faults import FaultReport
from arena.matches.setup import MatchSetup
from arena.store.records import ChunkResult, Table
from arena.tournament.chunks import Chunk
from arena.tournament.joining import joined
from arena.tournament.progress import Progress
from arena.tournament.tasks import ChunkTask
from arena.tournament.workers import Workers


def play_chunks(
    chunks: Iterable[Chunk],
    matches: int,
    setup: MatchSetup,
    entrants: Callable[[], Mapping[str, Entrant]],
    workers: Workers,
    console: Console,
    quick: Set[str] = frozenset(),
) -> Generator[tuple[ChunkResult, FaultReport], None, None]:
    """Play the chunks, and yield each result as it is ready. `matches` is their total size.

    `entrants` is asked anew for each chunk, and whoever is no longer among them is left out.
    Chunks of the `quick` submissions may come as one result.
    """

    def key(sittings: Sequence[tuple[Table, int]]) -> str:
        return str(derive(sittings[0]))

    def tasks(progress: Progress) -> Iterator[ChunkTask]:
        for chunk, packed in chunks:
            present = entrants()
            due = [each for each in chunk if all(map(present.__contains__, each.table))]
            if len(due) < len(chunk):
                progress.finish("", (len(chunk) - len(due)) * len(chunk[0].table))
            if due:
                names = sorted({name for each in due for name in each.table})
                seated = {name: present[name] for name in names}
                yield ChunkTask(setup, seated, due, progress.file(key(due)), packed)

    workers.get_ready(submissions=any(each.isolated for each in entrants().values()))
    with closing(Progress(matches, workers.temp, console.quiet)) as progress:
        still_quick = set(quick)
        share = math.ceil(1.1 * matches / workers.count)  # each worker must have a task
        for results in workers.map(joined(tasks(progress), still_quick, share)):
            if len(results) > 1:  # they were played twice
                still_quick.clear()
            for played, faults in results:
                yield played, faults
                progress.finish(key(played.sittings), played.order.size)
