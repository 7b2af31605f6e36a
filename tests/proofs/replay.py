"""Plays the solver's inputs through its circuit, into a VCD file. PyPI's Yosys has no `sim`.

The circuit is in the AIGER format. Its variables are a constant, the inputs, the flip-flops and
then the and-gates. A literal is twice a variable, plus one to invert it.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def read_number(file: BinaryIO) -> int:
    (byte,) = file.read(1)
    return byte if byte < 128 else byte - 128 + 128 * read_number(file)


def level(values: list[int], literal: int) -> int:
    return values[literal // 2] ^ literal % 2


def simulate(circuit: Path, witness: Path) -> Iterator[list[int]]:
    """Yields the value of every variable, cycle by cycle."""
    with circuit.open("rb") as file:
        last, inputs, flops, outputs, _, *properties = map(int, file.readline().split()[1:])
        next_states = [int(file.readline().split()[0]) for _ in range(flops)]
        for _ in range(outputs + sum(properties)):
            file.readline()
        gates = []
        for variable in range(1 + inputs + flops, last + 1):
            first = 2 * variable - read_number(file)
            gates.append((first, first - read_number(file)))

    state = [0] * flops
    for line in witness.read_text().splitlines()[1:]:
        values = [0, *map(int, line[:inputs]), *state]
        for first, second in gates:
            values.append(level(values, first) & level(values, second))
        yield values
        state = [level(values, literal) for literal in next_states]


def read_signals(names: Path) -> dict[str, dict[int, int]]:
    """The literal of each bit of each signal that the source names."""
    signals: dict[str, dict[int, int]] = defaultdict(dict)
    for line in names.read_text().splitlines():
        if line.startswith("wire ") and "$" not in line:
            _, literal, bit, name = line.split()
            signals[name][int(bit)] = int(literal)
    return signals


def write_trace(stem: Path) -> Path:
    """A unit of time is a cycle. Bits that no assertion depends on are x."""
    signals = sorted(read_signals(stem.with_suffix(".aim")).items())
    lines = ["$timescale 1ns $end", "$scope module proof $end"]
    lines += [f"$var wire {max(bits) + 1} {name} {name} $end" for name, bits in signals]
    lines += ["$upscope $end", "$enddefinitions $end", "#0"]
    for cycle, values in enumerate(simulate(stem.with_suffix(".aig"), stem.with_suffix(".aiw"))):
        for name, bits in signals:
            digits = [
                level(values, bits[i]) if i in bits else "x" for i in range(max(bits), -1, -1)
            ]
            lines.append(f"b{''.join(map(str, digits))} {name}")
        lines.append(f"#{cycle + 1}")
    trace = stem.with_suffix(".vcd")
    trace.write_text("\n".join(lines) + "\n")
    return trace
