"""The rules once more, slowly and plainly, sharing no code with the product."""

COSTS = {"tamper": 2, "plant": 1, "split": 2, "merge": 1, "illusion": 3}


def affordable(mana, targets, max_stones, modulus, costs):
    amounts = {"tamper": range(max_stones + 1), "plant": range(1, modulus + 1)}
    amounts["illusion"] = amounts["tamper"]
    return [None] + [
        (spell, target, amount)
        for spell, cost in costs.items()
        for target in targets
        for amount in amounts.get(spell, [0])
        if cost <= mana
    ]


def counted(hands, casts):
    result = []
    for seat, stones in enumerate(hands):
        on_it = {
            name: [cast[2] for cast in casts if cast and cast[:2] == (name, seat)] for name in COSTS
        }
        if len(set(on_it["tamper"])) == 1:
            stones = on_it["tamper"][0]
        stones += sum(on_it["plant"])
        if on_it["split"]:
            stones *= 2
        if on_it["merge"] and stones:
            stones = 1
        if len(set(on_it["illusion"])) == 1:
            stones = on_it["illusion"][0]
        result.append(stones)
    return result


def stones_match(table, rounds, ask):
    """Yields each round's counted hands and points. `ask(seat, method, legal, fields)` decides."""
    players, top, magic = table.get("players", 2), table.get("max_stones", 5), table.get("magic")
    seats = list(range(players))
    modulus = players if table["name"] == "multiples" else 2
    bouts = modulus == 2 and players > 2 and table.get("scoring") != "points"
    left, stalls, mana = seats, 0, None
    for number in range(rounds):
        seen = {"playing": tuple(seat in left for seat in seats)}
        if magic is not None:
            costs = {name: COSTS[name] for name in magic.get("spells", COSTS)} | magic.get(
                "costs", {}
            )
            if number % magic.get("refill", 5) == 0:
                start = magic.get("mana", 4)
                mana = list(start) if isinstance(start, list) else [start] * players
            seen["mana"] = tuple(mana)
        seen["calls"] = calls = _calls(table, players, number, left, seen, ask)
        hands = [ask(s, "act", range(top + 1), seen) if s in left else 0 for s in seats]
        if magic is not None:
            casts = []
            for seat in left:
                legal = affordable(mana[seat], left, top, modulus, costs)
                casts.append(ask(seat, "cast", legal, seen | {"move": hands[seat]}))
                mana[seat] -= costs[casts[-1][0]] if casts[-1] else 0
            hands = counted(hands, casts)
        right = [seat for seat in left if sum(hands) % modulus == calls[seat] % modulus]
        points = [int(seat in right) for seat in seats]
        if bouts:
            stalls = stalls + 1 if right in ([], left) else 0
            left, points = right or left, [0] * players
            if len(left) == 1 or stalls == 3:
                points = [(seat in left) / len(left) for seat in seats]
                left, stalls = seats, 0
        yield hands, points


def _calls(table, players, number, left, seen, ask):
    calls = [None] * players
    form = table.get("calls")
    if table["name"] == "multiples":
        if form != "chosen":
            return tuple(range(1, players + 1))
        for turn in range(players):
            seat = (number + turn) % players
            free = [call for call in range(1, players + 1) if call not in calls]
            calls[seat] = ask(seat, "call", free, seen | {"calls": tuple(calls)})
        return tuple(calls)
    if form == "assigned":
        return (1, 0)
    order = [number % 2, 1 - number % 2] if players == 2 else table.get("order", range(players))
    order = [seat for seat in order if seat in left]
    for seat in order[:1] if len(order) == 2 else order:
        heard = tuple(calls) if form == "ordered" else (None,) * players
        calls[seat] = ask(seat, "call", [0, 1], seen | {"calls": heard})
    if len(order) == 2:
        calls[order[1]] = 1 - calls[order[0]]
    return tuple(calls)


def dice_game(table, throw, ask):
    """The final chips and the points. `throw()` gives faces; `ask` is as for stones."""
    players = table.get("players", 2)

    def value(faces):
        if table.get("dice") == "white-minus-black":
            return faces[0] + faces[1] + faces[2] - faces[3] - faces[4]
        return sum(f for f in faces if f % 2 == 0) - sum(f for f in faces if f % 2 == 1)

    rolling = list(range(players))
    while len(rolling) > 1:
        sums = [sum(throw()) for _ in range(players)]
        rolling = [seat for seat in rolling if sums[seat] == max(sums[s] for s in rolling)]
    seat, chips, centre = rolling[0], [0] * players, players * table.get("chips", 10)
    while centre:
        faces = throw()
        seen = {"roll": value(faces), "dice": tuple(faces), "chips": tuple(chips), "centre": centre}
        if table.get("reroll") and ask(seat, "act", [0, 1], seen | {"first": rolling[0]}):
            faces = throw()
        moved = min(value(faces), centre) if value(faces) > 0 else -min(-value(faces), chips[seat])
        chips[seat] += moved
        centre -= moved
        seat = (seat + 1) % players
    best = min(chips) if table.get("wins") == "fewest" else max(chips)
    return chips, [(own == best) / chips.count(best) for own in chips]
