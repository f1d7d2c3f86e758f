"""Lists the packages, which pyproject.toml cannot do for those installed under another name."""

from setuptools import find_packages, setup

house = [f"arena_agents.{name}" for name in find_packages("agents")]
setup(
    packages=[*find_packages(include=["arena", "arena.*"]), "arena.configs", "arena_agents", *house]
)
