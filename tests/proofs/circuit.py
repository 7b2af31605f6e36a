"""A harness as logic gates: the questions that a solver is asked of it, and its answers as waves.

Yosys gives the logic of one cycle. Flip-flops and statements are cut out of it, and their pins are
ports with names such as `none_is_lost:assert:EN`. This spares Yosys the slow work of lowering the
whole design to gate cells, and one reading serves every question.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from gates import Network, inverse, literals, read_logic

Ports = dict[str, list[int]]  # where each port's bits are among the inputs, or the outputs
Signals = dict[str, str]  # in binary

# Whatever the source leaves undefined or undriven becomes an input, for the solver to set. That is
# done before `proc`, which makes undefined values of its own that nothing ever reads. `techmap`
# lowers just the cells that write_aiger2 cannot.
YOSYS_SCRIPT = """
design -reset; read_slang -j 1 --no-proc {sources}
{pruning}
setundef -anyseq; proc -noopt; async2sync; chformal -lower; opt_expr -mux_undef; opt_clean
memory_map; demuxmap
techmap t:$add t:$sub t:$neg t:$mul t:$shl t:$shr t:$sshl t:$sshr t:$shift t:$shiftx; techmap t:$alu
setundef -undriven -anyseq
expose w:* w:$* %d i:* %d
rename -enumerate t:$anyseq t:$dff t:$assume t:$assert
expose -evert -sep :free: t:$anyseq
expose -evert -sep :flop: t:$dff
expose -evert -sep :assume: t:$assume
expose -evert -sep :assert: t:$assert
expose -evert -sep :cover: t:$cover
splitnets -ports -format @; write_aiger2 -strash {path}
"""
DROP_RTL_ASSERTIONS = "delete t:$check a:src=*tests/proofs/* %d"


@dataclass
class Goal:
    """What the solver is to look for."""

    kind: str  # "assert", to break one; or "cover", to reach one
    cycles: int
    label: str = ""  # of the only statement that counts
    from_reset: bool = True  # or else from any state in which all assertions hold
    from_zeros: bool = False  # flip-flops start at zero, which finds an example sooner


def find_ports(side: str, symbols: str, count: int) -> Ports:
    """Reads the lines of a side, "i" or "o". `i7 data_i@3` says that input 7 is data_i[3]."""
    bits = re.findall(rf"^{side}(\d+) ([^@\s]+)@?(-?\d*)$", symbols, re.MULTILINE)
    if len(bits) != count:
        raise OSError(f"Yosys named {len(bits)} of a circuit's {count} bits")
    ports = defaultdict(list)
    for place, name, _ in sorted(bits, key=lambda bit: (bit[1], int(bit[2] or 0))):
        ports[name].append(int(place))
    return dict(ports)


class Circuit:
    def __init__(self, path: Path) -> None:
        self.logic, symbols = read_logic(path)
        self.inputs = find_ports("i", symbols, self.logic.inputs)
        self.outputs = find_ports("o", symbols, len(self.logic.outputs))
        flops = self.cells("flop", "D")
        self.q_pins = [bit for flop in flops for bit in self.inputs[f"{flop}:flop:Q"]]
        self.d_pins = [bit for flop in flops for bit in self.outputs[f"{flop}:flop:D"]]

    def cells(self, kind: str, pin: str) -> list[str]:
        return [name.split(":")[0] for name in self.outputs if name.endswith(f":{kind}:{pin}")]

    def targets(self, goal: Goal) -> list[str]:
        return [name for name in self.cells(goal.kind, "A") if goal.label in ("", name)]

    def happens(self, network: Network, outputs: list[int], kind: str, name: str) -> int:
        """Whether a cover is reached, or an assertion or an assumption broken."""
        enabled, holds = (outputs[self.outputs[f"{name}:{kind}:{pin}"][0]] for pin in ("EN", "A"))
        return network.both(enabled, holds if kind == "cover" else inverse(holds))

    def feed(
        self, network: Network, goal: Goal, chosen: list[int], is_first: int, state: list[int]
    ) -> list[int]:
        """A cycle's inputs: the solver's choices, but for reset and for the state that is kept."""
        inputs = list(chosen)
        is_chosen = 0 if goal.from_zeros else is_first
        for pin, stored in zip(self.q_pins, state, strict=True):
            inputs[pin] = network.choice(is_chosen, chosen[pin], stored)
        inputs[self.inputs["rst_i"][0]] = is_first if goal.from_reset else 0
        return inputs

    def question(self, goal: Goal) -> Network:
        """A network whose output is true when a run that keeps the assumptions meets the goal."""
        network = Network(self.logic.inputs, flops=2 + len(self.q_pins))
        chosen = literals(1, network.inputs)
        started, was_unlawful, *state = literals(1 + network.inputs, network.flops)
        inputs = self.feed(network, goal, chosen, inverse(started), state)
        outputs = network.place(self.logic, inputs)

        def none_of(kind: str, names: list[str]) -> int:
            return network.all_of(inverse(self.happens(network, outputs, kind, n)) for n in names)

        assumptions = none_of("assume", self.cells("assume", "A"))
        hypothesis = 1 if goal.from_reset else none_of("assert", self.cells("assert", "A"))
        is_lawful = network.all_of(
            [inverse(was_unlawful), assumptions, network.choice(started, 1, hypothesis)]
        )
        is_met = inverse(none_of(goal.kind, self.targets(goal)))
        network.next_states = [1, inverse(is_lawful), *(outputs[pin] for pin in self.d_pins)]
        network.outputs = [network.all_of([started, is_lawful, is_met])]
        return network

    def replay(self, goal: Goal, witness: Path) -> tuple[list[str], list[Signals]]:
        """Plays the solver's answer, for the targets that it meets and each cycle's signals."""
        network, state = Network(), [0] * len(self.q_pins)
        cycles: list[Signals] = []
        for line in witness.read_text().splitlines()[1:]:
            chosen = list(map(int, line[: self.logic.inputs]))
            inputs = self.feed(network, goal, chosen, int(not cycles), state)
            outputs = network.place(self.logic, inputs)
            state = [outputs[pin] for pin in self.d_pins]
            cycles.append(signals_of(self.inputs, inputs) | signals_of(self.outputs, outputs))
        met = [t for t in self.targets(goal) if self.happens(network, outputs, goal.kind, t)]
        return met, cycles


def signals_of(ports: Ports, values: list[int]) -> Signals:
    return {
        name: "".join(str(values[bit]) for bit in reversed(bits))
        for name, bits in ports.items()
        if ":" not in name
    }


def write_waves(path: Path, cycles: list[Signals]) -> None:
    """Writes a VCD file, in which a unit of time is a cycle."""
    lines = ["$timescale 1ns $end", "$scope module proof $end"]
    lines += [f"$var wire {len(bits)} {name} {name} $end" for name, bits in cycles[0].items()]
    lines += ["$upscope $end", "$enddefinitions $end", "#0"]
    for time, signals in enumerate(cycles, 1):
        lines += [*(f"b{bits} {name}" for name, bits in signals.items()), f"#{time}"]
    path.write_text("\n".join(lines) + "\n")
