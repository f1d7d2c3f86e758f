"""Generated opponents that keep many predictors and follow whichever has done best lately.

- `predictors`: ways to guess the next round from the earlier ones
- `scoring`: ways to say which guess has done best
- `kinds`: the bots' recipes, half of them set aside from tuning
- `bots`: the agent that plays a recipe
"""
