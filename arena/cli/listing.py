"""`arena list` shows the games, house agents and spells."""

import inspect
import json

from arena.text import printable


def listing() -> None:
    """Show the games and house agents, with their options."""
    from arena.engine.players.player import explain
    from arena.games.magic import MagicOptions
    from arena.games.spells import HOUSE_SPELLS
    from arena.hosting.installed import registry

    for title, group in (("Games", "arena.games"), ("House agents", "arena.agents")):
        print(title)
        for name, point in registry(group).items():
            try:
                cls = point.load()
            except Exception as error:  # one broken plug-in must not hide the rest
                print(printable(f"  {name}: cannot be loaded: {explain(error)[0]}"))
                continue
            print(printable("\n      ".join([f"  {name}: {_summary(cls)}", *_options(cls)])))
        print()
    print(f"Spells, for [game.magic] (mana = {MagicOptions.mana}, refill = {MagicOptions.refill})")
    for name, spell in HOUSE_SPELLS.items():
        print(f"  {name} (costs {spell.cost}): {_summary(spell)}")


def _summary(cls: type) -> str:
    return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]


def _options(cls: type) -> list[str]:
    from arena.hosting.loading import parameters
    from arena.hosting.options import choices

    lines = []
    for name, parameter in parameters(cls).items():
        if parameter.default in (None, parameter.empty):
            line = f"{name} ({'optional' if parameter.default is None else 'required'})"
        else:
            line = f"{name} = {json.dumps(parameter.default, default=repr)}"
        words = choices(parameter.annotation)
        lines.append(line + f"    one of: {', '.join(words)}" * bool(words))
    return lines
