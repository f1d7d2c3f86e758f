"""Scores, intervals and ratings: small functions over the stored matches."""
