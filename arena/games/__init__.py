"""The rules, as pure steps over arrays. A game is registered in the `arena.games` entry points."""
