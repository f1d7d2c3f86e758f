"""Whether a sample in pods ranks as fairly as a free one, by simulation with known truth.

python -m benchmarks.pods
"""

from tests.ratings.simulated_pods import simulate

if __name__ == "__main__":
    print("1,000 entrants at 15 tables each, 100 fields")
    for seats in (2, 3, 4):
        for in_pods in (True, False):
            found = simulate(1000, seats, 15, 100, in_pods)
            kind = "in pods" if in_pods else "free"
            print(
                f"{seats} seats, {kind}: coverage {found.coverage:.1%}, "
                f"in the strongest pod {found.coverage_in_strong_pods:.1%}, whose members lose "
                f"{found.ranks_lost_in_strong_pods:.1f} places; a rank is off by {found.error:.0f}"
            )
