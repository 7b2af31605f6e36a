"""How the cycles of device malloc and free grow with the work. Usage: heap.py BUILD"""

from workloads import CONFIG, heading, row, run

CALLS = 200
MALLOCS_A_THREAD = {"wrapped": 6, "mixed": 6}
PATTERNS = {
    "fresh": "an unused heap",
    "wrapped": "a heap that has been used several times over",
    "mixed": "the same, with sizes of 1 to 1,000 bytes",
    "holes": "a full heap, with a hole for each call",
    "uneven": "the same, with holes of many sizes",
    "alone": "the same, from one thread",
    "refused": "a full heap, whose holes are all too small",
}


def main() -> None:
    heading(f"Device malloc: cycles for ten times the calls, on {CONFIG}")
    for pattern, meaning in PATTERNS.items():
        few, many = (run(f"heap {pattern} {n}").launches[-1]["cycles"] for n in (CALLS, 10 * CALLS))
        row(meaning, many / few, (15, 10))
        row("  cycles a malloc", many / (10 * CALLS * MALLOCS_A_THREAD.get(pattern, 1)))


if __name__ == "__main__":
    main()
