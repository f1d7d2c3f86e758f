"""How the panel of configs/graded.toml spreads out agents of known kinds.

python -m benchmarks.panel
"""

from tests.course.panel import play

if __name__ == "__main__":
    print(play())
