"""Networks of and-gates and inverters, and the binary AIGER files in which tools exchange them.

A network numbers its variables: a constant, the inputs, the flip-flops and then the gates. A
literal is twice a variable, plus one to invert it. So the literals 0 and 1 are false and true.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import BinaryIO


def inverse(literal: int) -> int:
    return literal ^ 1


def literals(first_variable: int, count: int) -> list[int]:
    return [2 * (first_variable + i) for i in range(count)]


@dataclass
class Network:
    inputs: int = 0
    flops: int = 0  # they start at zero
    gates: list[tuple[int, int]] = field(default_factory=list)
    next_states: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)

    def both(self, x: int, y: int) -> int:
        """Adds a gate, unless an operand is constant."""
        if x < y:
            x, y = y, x
        if y <= 1:
            return x * y
        self.gates.append((x, y))
        return 2 * (self.inputs + self.flops + len(self.gates))

    def all_of(self, operands: Iterable[int]) -> int:
        return reduce(self.both, operands, 1)

    def choice(self, condition: int, x: int, y: int) -> int:
        not_x = inverse(self.both(condition, x))
        not_y = inverse(self.both(inverse(condition), y))
        return inverse(self.both(not_x, not_y))

    def place(self, logic: "Network", inputs: list[int]) -> list[int]:
        """Adds a copy of `logic`, and returns its outputs. With constant inputs, this simulates."""
        copies = [0, *inputs]
        for x, y in logic.gates:
            copies.append(self.both(copies[x >> 1] ^ x & 1, copies[y >> 1] ^ y & 1))
        return [copies[x >> 1] ^ x & 1 for x in logic.outputs]


# A gate is stored as two differences, seven bits to a byte.


def read_number(file: BinaryIO) -> int:
    (byte,) = file.read(1)
    return byte if byte < 128 else byte - 128 + 128 * read_number(file)


def encoded(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([128 + number % 128]) + encoded(number // 128)


def read_logic(path: Path) -> tuple[Network, str]:
    """Reads a network that has no flip-flops, and the lines that name its inputs and outputs."""
    with path.open("rb") as file:
        _, inputs, _, outputs, gates = map(int, file.readline().split()[1:])
        logic = Network(inputs, outputs=[int(file.readline()) for _ in range(outputs)])
        for gate in literals(1 + inputs, gates):
            x = gate - read_number(file)
            logic.gates.append((x, x - read_number(file)))
        return logic, file.read().decode()


def write_network(path: Path, network: Network) -> None:
    sources, gates = network.inputs + network.flops, len(network.gates)
    counts = [sources + gates, network.inputs, network.flops, len(network.outputs), gates]
    lines = [f"aig {' '.join(map(str, counts))}", *network.next_states, *network.outputs]
    with path.open("wb") as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
        for gate, (x, y) in zip(literals(1 + sources, gates), network.gates, strict=True):
            file.write(encoded(gate - x) + encoded(x - y))
