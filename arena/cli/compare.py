"""`arena compare` tells whether a change helped."""

import tomllib
from contextlib import suppress
from typing import Annotated, Any

from typer import Argument, Option

import arena
from arena.cli import options
from arena.errors import InputError


def compare(
    agents: Annotated[
        list[str], Argument(metavar="AGENT...", help="The versions. The first is the baseline.")
    ],
    config: options.ConfigOption = None,
    param: Annotated[
        list[str] | None, Option(metavar="KEY=V1,V2", help="Try these values. Repeatable.")
    ] = None,
    within: Annotated[
        float | None,
        Option(metavar="GAP", help="What counts as equal. Default: 1% of the span of the points."),
    ] = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    trust: options.Trust = False,
    unconfined: options.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """Find out whether one version of an agent is better than another."""

    sweep: dict[str, list[Any]] = {}
    for key, values in map(_read_param, param or ()):
        sweep.setdefault(key, []).extend(values)
    with options.output_kept_for(as_json):
        result = arena.compare(
            *agents,
            config=config,
            param=sweep,
            within=within,
            seed=seed,
            jobs=jobs,
            trust=trust,
            unconfined=unconfined,
        )
    options.show(result, as_json)


def _read_param(typed: str) -> tuple[str, list[Any]]:
    """Parse `--param KEY=V1,V2`. Values are written as in a config, but a word needs no quotes."""
    key, _, values = (part.strip() for part in typed.partition("="))
    if not (key and values):
        raise InputError(f"--param needs a key and values, as in order=1,2,3, not {typed!r}.")
    if "\n" not in values:
        with suppress(tomllib.TOMLDecodeError):
            return key, tomllib.loads(f"all = [{values}]")["all"]
    words = [word.strip() for word in values.split(",")]
    if not all(words) or any(mark in values for mark in "[]{}\"'\n"):
        raise InputError(f"cannot read the values in --param {typed!r}. Write them as in a config.")
    return key, [*map(_read_word, words)]


def _read_word(word: str) -> Any:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"one = {word}")["one"]
    for number in (int, float):  # such as .5 or 007, which TOML does not take
        with suppress(ValueError):
            return number(word)
    return {"True": True, "False": False, "None": None}.get(word, word)
