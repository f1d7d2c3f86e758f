"""Looks for entries that collude or copy. It flags them, and changes no result."""
