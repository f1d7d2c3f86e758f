"""Ratings as people read them: terminal, CSV, JSON, HTML and notebooks."""
