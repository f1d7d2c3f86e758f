import tracemalloc
from functools import cache, partial

import numpy as np
import pytest

import arena
from arena import BatchAgent, BatchView, Game, Outcome, equilibrium
from arena_agents.mentalist import Mentalist
from tests.agents.made_up_people import BY_RESULT, MadeUpPeople
from tests.agents.selector_bots.bots import Selectors
from tests.helpers import MULTIPLES, PENNIES, agrees, batch_of, game_of, play


def matrix(payoffs, column_payoffs=None):
    table = {"name": "matrix", "payoffs": np.asarray(payoffs, float).tolist()}
    return table | ({"column_payoffs": column_payoffs} if column_payoffs else {})


THROWS = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
RPS, MORRA = matrix(THROWS), matrix([[-2, 3], [3, -4]])
DILEMMA = matrix([[3, 0], [5, 1]], [[3, 5], [0, 1]])
CALLER = {"name": "evens-and-odds"}
ELIMINATION = CALLER | {"players": 4}
MELEE = MULTIPLES | {"magic": {"refill": 2}}  # which is quick to solve


@cache
def duel():
    """Worth 17/30 to seat 0."""
    return game_of(PENNIES | {"max_stones": 2, "magic": {"mana": [2, 1]}})


def late(game, agents, rounds=100, matches=5):
    """Seat 0's points a round, in each match's last quarter."""
    return play(game_of(game), agents, rounds, matches).curve[-5:, 0].mean(axis=0)


def from_seat_0(view):
    seat = np.zeros(view.rows, np.int64)
    return BatchView(view.game, view.round, view.rounds, seat, partial(getattr, view))


class Counter(BatchAgent):
    """Plays 0 in the first `bait` of every `period` rounds, and else counters a copy of seat 0."""

    def __init__(self, bait, period):
        self.bait, self.period, self.copy = bait, period, Mentalist()

    def start(self, view):
        self.copy.start(from_seat_0(view))

    def observe(self, last):
        self.copy.observe(from_seat_0(last))

    def act(self, view):
        theirs = from_seat_0(view)
        earned = (self.copy.act(theirs)[..., None] * theirs.payoffs).sum(axis=1)
        return earned.argmin(axis=1) * (view.round % self.period >= self.bait)


@pytest.mark.parametrize(
    ("table", "value"), [(PENNIES, 1 / 2), (RPS, 0), (MORRA, 1 / 12), (MULTIPLES, 1 / 3)]
)
def test_keeps_the_value_against_a_copy_that_counters_and_against_bait(table, value):
    game = game_of(table)
    bait, period = np.transpose([(0, 1), (1, 2), (2, 10), (10, 1000), (50, 1000)])  # by match
    counter, rounds = (Counter, {"bait": bait, "period": period}), 300
    scores = play(game, [Mentalist, counter] + ["fixed"] * (game.players - 2), rounds, 5).score[0]
    guarantee = (2 + 0.00075 * rounds) * np.ptp(game.payoffs)  # as the manual states it
    assert scores.min() >= value - guarantee / rounds
    assert scores[0] < value, "the copy should have found something to counter"


def test_does_not_give_back_a_large_lead():
    counter = (Counter, {"bait": 150, "period": 300})
    assert play(game_of(RPS), [Mentalist, counter], 300, 2).score[0].min() * 300 > 80


@pytest.mark.parametrize(
    ("table", "others"),
    [
        (RPS, [("cycle", {"moves": [0, 0, 1, 2, 2, 2, 1, 0, 1]})]),
        (RPS, ["copycat"]),
        (CALLER, ["win-stay-lose-shift"]),
        (MULTIPLES, ["cycle", "copycat"]),
        (MULTIPLES | {"players": 5, "max_stones": 4, "calls": "chosen"}, ["cycle"] + ["fixed"] * 3),
        (MULTIPLES | {"players": 30, "max_stones": 1000}, ["cycle"] + ["fixed"] * 28),
        (matrix(np.eye(100)), ["cycle"]),
        (matrix([[1, 0, 0], [0, 1, 1]]), ["cycle"]),
    ],
)
def test_wins_nearly_every_round_against_a_pattern(table, others):
    assert late(table, [Mentalist, *others], 160, 3).min() > 0.95


@pytest.mark.parametrize(
    ("table", "others", "least"), [(CALLER, [], 0.7), (MULTIPLES, ["fixed"], 0.62)]
)
def test_reads_habits_that_remainders_hide(table, others, least):
    # Whoever knew the habit and slips of 15 to 40% would win 0.86 of the first, and 0.82.
    people = (MadeUpPeople, {"habits": ["holds the most overdue", "holds the last total"]})
    assert play(game_of(table), [Mentalist, people, *others], 40, 40).score[0].mean() > least


def test_reads_one_habit_after_a_win_and_another_after_a_loss():
    # Whoever knew the habit and slips of 15 to 40% would win 0.86.
    people = (MadeUpPeople, {"habits": [*BY_RESULT]})
    assert play(game_of(CALLER), [Mentalist, people], 50, 100).score[0].mean() > 0.735


def test_sees_itself_as_a_counting_opponent_does():
    assert late(CALLER, [Mentalist, "markov"], 200, 20).mean() > 0.7


@pytest.mark.parametrize(("table", "others", "fair"), [(RPS, [], 0), (MULTIPLES, ["fixed"], 1 / 3)])
def test_out_reads_a_bot_that_follows_its_best_predictor(table, others, fair):
    bot = (Selectors, {"kinds": ["tuning-1"]})
    assert late(table, [Mentalist, bot, *others], 150, 12).mean() > fair + 0.15


def test_out_reads_a_bot_that_also_rotates_its_choice():
    bot = (Selectors, {"kinds": ["rotating-0"]})
    assert play(game_of(RPS), [Mentalist, bot], 200, 24).score[0].mean() > 0.06


def test_finds_the_best_reply_to_a_bias():
    biased = ("biased", {"weights": [0.6, 0.2, 0.2]})
    assert late(RPS, [Mentalist, biased], 300, 30).mean() > 0.8 * (0.6 - 0.2)


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-30, 0), (2.0**30, 0), (1, -1000)])
def test_the_scale_of_the_payoffs_does_not_matter(scale, shift):
    plain, scaled = (
        play(game_of(table), [Mentalist, "biased"]).replays["moves"]
        for table in (RPS, matrix(np.array(THROWS) * scale + shift))
    )
    assert np.array_equal(plain, scaled)


def test_steers_where_both_sides_can_gain():
    assert late(DILEMMA, [Mentalist, "copycat"]).min() > 2.8  # tit for tat: 3 for cooperating
    assert late(DILEMMA, [(Mentalist, {"steer": False}), "copycat"]).max() == pytest.approx(1)
    assert late(DILEMMA, [Mentalist, "fixed"]).min() > 4.9


def test_calls_the_side_that_the_others_avoid():
    class Evens(BatchAgent):
        def call(self, view):
            return np.zeros(view.rows, np.int64)

        def act(self, view):
            return np.zeros(view.rows, np.int64)

    assert late(ELIMINATION, [Mentalist, Evens, Evens, Evens]).min() > 0.95


def test_holds_the_value_of_a_duel():
    assert agrees(play(duel(), [Mentalist, "nash"], 100, 100).score[0], 17 / 30)
    assert agrees(play(duel(), ["nash", Mentalist], 100, 100).score[0], 17 / 30)


@pytest.mark.parametrize("opponent", ["cycle", "fictitious-play"])
@pytest.mark.parametrize("seat", [0, 1])
def test_reads_add_to_the_solvers_play_in_a_duel(opponent, seat):
    ours, solvers = (
        play(duel(), [agent, opponent][:: 1 - 2 * seat], 100, 20).score[seat].mean()
        for agent in (Mentalist, "nash")
    )
    assert ours > solvers + 0.1


def test_no_move_gains_against_the_solvers_mix_and_its_own_moves_lose_nothing():
    solver, checked = equilibrium(duel()), []

    class Auditor(BatchAgent):
        def act(self, view):
            gains = solver.gains(view, view.seat, solver.pairs(view, 1 - view.seat))
            affordable = duel().magic.cost[:, None] <= view.own(view.mana)
            used = solver.pairs(view, view.seat) > 0
            checked.append(gains[:, affordable].max() < 1e-6 and abs(gains[used]).max() < 1e-6)
            return view.legal

        def cast(self, view):
            return view.legal

    play(duel(), [Auditor, Auditor], rounds=7)
    assert checked == [True] * 14


class Recorder(Mentalist):
    """Asks itself `asks` times, and keeps the mixes of its last row."""

    def __init__(self, keep, asks):
        super().__init__()
        self.keep, self.asks = keep, asks

    def act(self, view):
        mixes = [Mentalist.act(self, view) for _ in range(self.asks)][-1]
        if view.active[-1]:
            self.keep(mixes[-1].tobytes())
        return mixes


class Turns(Game):
    """Pennies with three sides, played in turn. One side is out of bounds in each round."""

    players, moves = 2, 3

    def points(self, moves):
        return np.stack([moves[0] == moves[1], moves[0] != moves[1]])

    def play(self, state, dealer):
        moves = np.zeros((2, dealer.matches), np.int64)
        legal = (np.arange(3) != dealer.round % 3)[:, None, None]
        for seat in (0, 1):
            asked = (np.arange(2)[:, None] == seat) & np.ones(dealer.matches, bool)
            moves += dealer.ask("act", asked=asked, legal=legal).chosen
        return state, Outcome(moves, self.points(moves).astype(float))


@pytest.mark.parametrize(
    "table",
    [
        *(CALLER, RPS, DILEMMA, ELIMINATION, MULTIPLES | {"players": 9, "max_stones": 11}),
        *(duel, MELEE, ELIMINATION | {"max_stones": 1, "magic": {"mana": 2, "refill": 2}}, Turns),
    ],
)
def test_a_row_gives_the_same_bits_in_any_batch_however_often_it_is_asked(table):
    game = table() if callable(table) else game_of(table)

    def mixes(matches, asks):
        kept = []
        recorder = (Recorder, {"keep": lambda mix: kept.append(mix), "asks": asks})
        scores = play(game, [recorder] + ["random"] * (game.players - 1), 30, matches)
        assert not scores.forfeited.any()
        return kept

    assert mixes([36], 1) == mixes([35, 36], 2) == mixes(37, 1) != []


@pytest.mark.parametrize("table", [RPS, MULTIPLES | {"players": 5}, MELEE, matrix(np.eye(100))])
def test_memory_is_bounded_and_does_not_grow(table):
    game, rows = game_of(table), 8
    equilibrium(game).guarantee()
    tracemalloc.start()
    try:
        batch = batch_of(game, [Mentalist] + ["random"] * (game.players - 1), 30, rows)
        used = [tracemalloc.get_traced_memory()[0] for _ in batch.play()]
    finally:
        tracemalloc.stop()
    assert used[-1] < 1.01 * used[10]
    assert used[-1] / rows * Mentalist.max_rows < 260e6


def test_many_mentalists_in_a_large_game_hold_its_tables_once():
    game = game_of({"name": "multiples", "players": 40, "max_stones": 100})
    play(game, ["nash"] * 40, rounds=1, matches=1)  # the game's own tables
    tracemalloc.start()
    batch = batch_of(game, ["mentalist"] * 40, rounds=1, matches=1)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    # One table of floats by role, move and rest would already take 40**3 * 8 bytes for each.
    assert len(batch.seated) == 40 and held < 40 * 40**3 * 8


def test_two_enemies_who_know_its_code_leave_it_what_its_seat_can_ensure(monkeypatch):
    """Without its bank, shadows foresee its hand and its cast, and leave it next to nothing."""
    monkeypatch.setattr("arena.studies.exploit.run.LEARNERS", ())
    monkeypatch.setattr("arena.studies.exploit.run.TRIAL_MATCHES", 3)
    monkeypatch.setattr("arena.studies.exploit.run.FRESH_MATCHES", 12)
    monkeypatch.setattr("arena.studies.exploit.attack.COPIES", 4)
    magic = {"mana": 1, "refill": 2, "spells": ["plant", "merge"]}
    config = {"game": MULTIPLES | {"max_stones": 2, "magic": magic}, "rounds": 100}
    found = arena.exploit("mentalist", config, seed=1, jobs=1, quiet=True)
    assert found.ensured > 0.2 and found.high > found.ensured - (2 + 0.075) / 100
