"""Files that say why parts of the RTL escape the tests.

Each paragraph is a reason, and then the places that it explains: lines that start with `rtl/`.
A place is named by its text, so that an edit elsewhere leaves its name alone.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path


def distinct(names: Iterable[str]) -> Iterator[str]:
    """Numbers the second and later of equal names."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


def complaints(path: Path, escaped: Iterable[str], unjudged: Iterable[str] = ()) -> list[str]:
    """What the file lacks or has too much of. It may keep places that this run did not judge."""
    explained, found = set(), []
    for paragraph in path.read_text().split("\n\n"):
        lines = [line.strip() for line in paragraph.strip().splitlines()]
        places = [line for line in lines if line.startswith("rtl/")]
        if places and places == lines:
            found.append(f"{path} gives no reason for: {places[0]}")
        explained.update(places)
    wanted = list(escaped)
    found += [f"{path} lacks: {place}" for place in wanted if place not in explained]
    stale = explained.difference(wanted, unjudged)
    return found + [f"{path} no longer needs: {place}" for place in sorted(stale)]
