"""Reads the data of a page's viewer, as anyone could who looks at the page's source."""

import json
import re
from pathlib import Path


def reel_of(path):
    page = Path(path).read_text("utf-8")
    return json.loads(re.search(r'<script id="reel"[^>]*>(.*?)</script>', page)[1])


def _numbers(codes, count, digits):
    width = len(codes) // count
    cells = [codes[width * n : width * (n + 1)] for n in range(count)]
    return [sum(digits.index(d) * len(digits) ** p for p, d in enumerate(c[::-1])) for c in cells]


def column_of(reel, match, name):
    """One of the reel's columns by seat, with a row for each round of `match`."""
    column, digits = reel["columns"][name], reel["digits"]
    seats = column["seats"]
    cells = [column["values"][n] for n in _numbers(column["codes"], reel["kinds"] * seats, digits)]
    kinds = _numbers(match["codes"], match["rounds"], digits)
    return [cells[kind * seats : (kind + 1) * seats] for kind in kinds]


def names_of(reel, match):
    return [reel["names"][place] for place in match["seating"]]
