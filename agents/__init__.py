"""The house agents: a plug-in like any other, registered in the `arena.agents` entry points.

Views give arrays with a row for each match. Inside, these agents keep the rows on the last axis,
where sums over moves are fast, and transpose on the way out.
"""
