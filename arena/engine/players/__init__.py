"""What answers the engine's questions: one player for each kind of agent."""
