"""Works out who scores from what a page draws, by the rules and with none of the product's code.

It counts pebbles, pips and chips, and never looks at the marks that give the result away.
"""

import re
from collections import Counter

from tests.plain_rules import counted

READ_SCENE = """() => {
  const table = document.getElementById("table");
  const text = (root, selector) => root.querySelector(selector)?.textContent ?? null;
  const number = (root, selector) => root.querySelectorAll(selector).length;
  const seats = [...table.querySelectorAll(".seat")];
  seats.sort((a, b) => a.dataset.seat - b.dataset.seat);
  return {
    seats: seats.map((seat) => ({
      name: text(seat, ".label"),
      shape: ["closed", "open", "scissors"].find((s) => seat.querySelector(`.hand.${s}`)) ?? null,
      stones: Number(text(seat, ".held text") ?? number(seat, ".held .pebble")),
      tags: [...seat.querySelectorAll(".tags > *")].map((tag) => tag.textContent),
      call: text(seat, ".call"),
      spell: text(seat, ".spell"),
      card: text(seat, ".playing-card"),
      chips: number(seat, ".chip"),
      throws: seat.classList.contains("turn"),
      gain: text(seat, ".gain"),
    })),
    heaps: [...table.querySelectorAll(".heaps > .heap")].map((heap) => number(heap, ".stone")),
    left: number(table, ".left .stone"),
    dice: [...table.querySelectorAll(".die")].map((die) => ({
      pips: number(die, "circle"),
      black: die.classList.contains("against"),
    })),
    caption: text(table, ".centre p"),
  };
}"""
BEATS = {("closed", "scissors"), ("scissors", "open"), ("open", "closed")}


def read_scene(page):
    """What the table of a page shows at this moment."""
    return page.evaluate(READ_SCENE)


def marked_points(scene):
    """The points that the scene itself puts beside the seats, to two decimals."""
    return [float(seat["gain"].replace("\u2212", "-") or 0) for seat in scene["seats"]]


class Referee:
    """Follows one match of the [game] table `form`. Show it every round, in order."""

    def __init__(self, form):
        self.form, self._stalls, self._chips = form, 0, Counter()

    def throw(self, scene):
        """Follow one throw of the dice. Without this, `points` goes by the chips alone."""
        if "thrown again" in scene["caption"]:
            return
        (seat,) = [n for n, each in enumerate(scene["seats"]) if each["throws"]]
        by_colour = self.form.get("dice") == "white-minus-black"
        assert len(scene["dice"]) == (5 if by_colour else 6)
        value = sum(
            -die["pips"] if (die["black"] if by_colour else die["pips"] % 2) else die["pips"]
            for die in scene["dice"]
        )
        centre = len(scene["seats"]) * self.form.get("chips", 10) - self._chips.total()
        self._chips[seat] += max(-self._chips[seat], min(value, centre))
        assert [each["chips"] for each in scene["seats"]] == [
            self._chips[n] for n in range(len(scene["seats"]))
        ]

    def points(self, scene):
        """Each seat's points for a round whose end `scene` shows."""
        name, seats = self.form["name"], scene["seats"]
        if name in ("multiples", "evens-and-odds"):
            return self._stones(scene)
        if name == "even-minus-odd":
            return self._dice([seat["chips"] for seat in seats])
        if seats[0]["shape"]:
            shapes = tuple(seat["shape"] for seat in seats)
            first = (shapes in BEATS) - (shapes[::-1] in BEATS)
            return [first, -first]
        cards = [seat["card"] for seat in seats]
        if name == "matrix":
            row, column = map(self.form["moves"].index if "moves" in self.form else int, cards)
            first, second = self.form["payoffs"][row][column], self.form.get("column_payoffs")
            return [first, second[row][column] if second else -first]
        assert name.endswith("lowest_unique.py")
        lowest = min((card for card in cards if cards.count(card) == 1), key=int, default=None)
        return [int(card == lowest) for card in cards]

    def _dice(self, chips):
        assert sum(chips) == len(chips) * self.form.get("chips", 10)
        self._chips.clear()
        best = min(chips) if self.form.get("wins") == "fewest" else max(chips)
        return [(own == best) / chips.count(best) for own in chips]

    def _stones(self, scene):
        seats = scene["seats"]
        playing = [n for n, seat in enumerate(seats) if "sits out" not in seat["tags"]]
        assert [n for n, seat in enumerate(seats) if seat["shape"] == "open"] == playing
        hands = [seat["stones"] * (n in playing) for n, seat in enumerate(seats)]
        _check_spells(seats, hands)
        modulus = len(seats) if self.form["name"] == "multiples" else 2
        each, left = divmod(sum(hands), modulus)
        if len(scene["heaps"]) == modulus:  # a great many stones are one heap with a number
            assert (scene["heaps"], scene["left"]) == ([each] * modulus, left)
        right = [n for n in playing if _wanted(seats[n]["call"]) % modulus == left]
        bouts = self.form["name"] == "evens-and-odds" and len(seats) > 2
        if not bouts or self.form.get("scoring") == "points":
            return [int(n in right) for n in range(len(seats))]
        self._stalls = self._stalls + 1 if right in ([], playing) else 0
        still_in = right or playing
        if len(still_in) > 1 and self._stalls < 3:
            return [0] * len(seats)
        self._stalls = 0
        return [(n in still_in) / len(still_in) for n in range(len(seats))]


def _wanted(call):
    word = call.split()[-1]
    return int(word) if word.isdigit() else ["evens", "odds"].index(word)


def _check_spells(seats, hands):
    """The spells must turn what was held into what is counted, wherever the former is shown."""
    names, casts = [seat["name"].lower() for seat in seats], []
    for seat in seats:
        if seat["spell"]:
            spell, amount, target = re.fullmatch(r"(\w+)( \d+)? on (.+)", seat["spell"]).groups()
            casts.append((spell, names.index(target.lower()), int(amount or 0)))
    told = [re.search(r"held (\d+|\?)", " ".join(seat["tags"])) for seat in seats]
    held = [found[1] if found else hand for found, hand in zip(told, hands, strict=True)]
    after = counted([0 if each == "?" else int(each) for each in held], casts)
    assert all(was == "?" or a == b for was, a, b in zip(held, after, hands, strict=True))
