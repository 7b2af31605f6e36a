"""Writes the calls that --default-stream per-thread links to, in both APIs, as C.

Its standard input is per_thread.h, preprocessed.

Each has the prototype of its plain call, and makes that call while a null stream means the
thread's own. The compiler checks one against the other.
"""

import re
import sys
from pathlib import Path

HARNESS = Path(__file__).parent.parent
HEADERS = HARNESS / "cc/include/heddle"


def pairs(path: Path, pattern: str) -> list[tuple[str, str]]:
    return re.findall(pattern, path.read_text())


def prototypes(declarations: str) -> dict[str, tuple[str, str]]:
    """The result and parameters of each call that works."""
    declared = re.findall(r"(\w+)\s+(\w+)\(([^()]*)\)\s*;", declarations)
    known = {name: (result, " ".join(parameters.split())) for result, name, parameters in declared}
    aliases = pairs(HARNESS / "api/cuda/older_names.ld", r"(\w+) = (\w+);")
    return known | {older: known[latest] for older, latest in aliases if latest in known}


def refused_calls() -> set[str]:
    lists = (HARNESS / "api/cudart/unsupported.def", HEADERS / "driver_refused.def")
    return {name for path in lists for name, _ in pairs(path, r"ED\((\w+), (\w+)\)")}


def forwarder(name: str, ending: str, result: str, parameters: str) -> str:
    arguments = ", ".join(re.findall(r"(\w+) ?(?:,|$)", parameters))
    return f"""
#undef {name}
{result} {name}({parameters});
{result} {name}{ending}({parameters});
{result} {name}{ending}({parameters}) {{
  null_stream_is_per_thread = true;
  const {result} outcome = {name}({arguments});
  null_stream_is_per_thread = false;
  return outcome;
}}"""


def refusal(name: str, ending: str) -> str:
    """A refused call reads no argument, whatever a header declares for programs."""
    return f"""
int refuse_{name}(void) __asm__("{name}");
int {name}{ending}(void);
int {name}{ending}(void) {{ return refuse_{name}(); }}"""


def main() -> None:
    known, refused = prototypes(sys.stdin.read()), refused_calls()
    print('// Written by harness/api/per_thread.py.\n#include "harness/api/per_thread.h"')
    for name, ending in pairs(HEADERS / "per_thread.def", r"PER_THREAD\((\w+), (\w+)\)"):
        if name in refused:
            print(refusal(name, ending))
        elif name in known:
            print(forwarder(name, ending, *known[name]))
        else:
            sys.exit(f"per_thread.def lists {name}, which api/per_thread.h does not declare")


if __name__ == "__main__":
    main()
