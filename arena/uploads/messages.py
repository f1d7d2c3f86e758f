"""What an author is told of a file without one clear agent, before a run and in it."""

from collections.abc import Sequence


def no_agent(name: str) -> str:
    return (
        f"{name} defines no subclass of Agent. Write 'from arena import Agent' and "
        "'class MyAgent(Agent):', or just 'def act(view):'."
    )


def several_agents(name: str, agents: Sequence[str]) -> str:
    return (
        f"{name} defines {' and '.join(agents[:9])}. Pick one, as in '{name}:{agents[-1]}'. "
        "In a file that you hand in, keep only one, or start the other names with an underscore."
    )
