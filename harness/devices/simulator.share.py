"""Runs Verilator so that the instances of a module share their C++.

Usage: simulator.share.py FOLDER VERILATOR-COMMAND..., where the command writes its C++ in FOLDER.

Verilator writes a module's logic again for each instance. Eight copies of a partition overflow the
host's instruction cache and branch predictor, and each must be compiled. If a module is kept whole
and reads only its own copies of its inputs, they differ in the numbers of their temporaries alone,
and the first can stand in for the rest.
"""

import re
import subprocess
import sys
from pathlib import Path

REPEATED = ("sm", "partition", "sm_port", "slice_caches", "dram_controller")

INPUT = re.compile(r"^ *input .*?(\w+_i)\b", re.MULTILINE)
NAME = r"\bV\w+___[a-z]{3}_(?:sequent|comb)__\w+"
FUNCTION = re.compile(rf"^(?:VL_\w+ )?void ({NAME})(\(.*\)) {{\n((?s:.*?))^}}", re.MULTILINE)
DEBUG_MESSAGE = re.compile(r"VL_DEBUG_IF\(.*")
TEMPORARY = re.compile(r"(__V(?:func|task)_\w+?)__\d+__|(__Vtemp)_\w+|(__Vlabel)\d+")
KEPT_INSTANCE = re.compile(r'catName\(namep, "(.+?)"\)')
ASSERTION = re.compile(r"failed in %N([^:]+)(:(?s:.*?))vlSymsp->name\(\)")


def directives(sources: list[Path]) -> str:
    """Clocks are left out, since a copy of one would be a clock domain of its own."""
    lines = ["`verilator_config"]
    for source in sources:
        lines.append(f'no_inline -module "{source.stem}"')
        for port in INPUT.findall(source.read_text()):
            if not port.endswith("clk_i"):
                lines.append(f'public_flat_rd -module "{source.stem}" -var "{port}"')
    return "\n".join(lines) + "\n"


def without_numbers(body: str) -> str:
    """No temporary holds a value from one function to the next, so any naming will do."""
    numbers: dict[str, int] = {}

    def renumbered(name: re.Match[str]) -> str:
        return f"{name[1] or name[2] or name[3]}#{numbers.setdefault(name[0], len(numbers))}#"

    return "".join(TEMPORARY.sub(renumbered, DEBUG_MESSAGE.sub("", body)).split())


def with_relative_names(code: str, instances: list[str]) -> str:
    """An assertion's message spells out its instance. This makes it ask the one that is running."""

    def relative(message: re.Match[str]) -> str:
        path, rest = message.groups()
        owners = [name for name in instances if f"{path}.".startswith(f"{name}.")]
        if not owners:
            return message[0]
        return f"failed in %S{path.removeprefix(max(owners, key=len))}{rest}vlSelf->name()"

    return ASSERTION.sub(relative, code)


def drop_repeats(paths: list[Path]) -> None:
    first_with: dict[tuple[str, str], str] = {}
    stand_in: dict[str, str] = {}

    def unless_repeated(function: re.Match[str]) -> str:
        name, parameters, body = function.groups()
        stand_in[name] = first_with.setdefault((parameters, without_numbers(body)), name)
        return function[0] if stand_in[name] == name else ""

    texts = [path.read_text() for path in paths]
    instances = [name for text in texts for name in KEPT_INSTANCE.findall(text)]
    texts = [FUNCTION.sub(unless_repeated, with_relative_names(text, instances)) for text in texts]
    for path, text in zip(paths, texts, strict=True):
        calling_stand_ins = re.sub(NAME, lambda name: stand_in.get(name[0], name[0]), text)
        path.write_text(calling_stand_ins if "{" in text else "")


def main() -> None:
    folder, (verilator, *arguments) = Path(sys.argv[1]), sys.argv[2:]
    sources = [Path(word) for word in arguments if word.endswith(".sv")]
    folder.mkdir(exist_ok=True)
    whole = folder / "whole.vlt"
    whole.write_text(directives([source for source in sources if source.stem in REPEATED]))
    if status := subprocess.run([verilator, whole, *arguments], check=False).returncode:
        sys.exit(status)
    drop_repeats(sorted(folder.glob("*.cpp")))


if __name__ == "__main__":
    main()
