"""Lists the packages. pyproject.toml cannot find them, since two are installed under other names."""

from setuptools import find_packages, setup

house = [f"arena_agents.{name}" for name in find_packages("agents")]
setup(
    packages=[*find_packages(include=["arena", "arena.*"]), "arena.configs", "arena_agents", *house]
)
