"""Finds, loads and isolates agent code."""
