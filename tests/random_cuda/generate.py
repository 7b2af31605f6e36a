"""Random CUDA programs with no race and no undefined behaviour, so that the host gives the answer.

Each trial is one function for both sides. They lean on what a translator gets wrong: narrow and
wide integers, pointers into any space, pointers that pass for integers, indices that wrap,
induction variables, calls, more values than registers, and accesses that a barrier keeps in order.
"""

import random
from collections.abc import Callable

INTEGERS = ["u8", "s8", "u16", "s16", "u32", "s32", "u32", "s32", "u64", "s64"]
FLOATS = ["f32", "f64"]
EDGES = [0, 1, 2, 3, 7, 31, 32, 127, 128, 255, 1023, 1024, 32767, 32768, 65535, 2**31, 2**32]
ARRAYS = ["global", "shared", "local", "pointer"]
SIGNATURE = "(u32 id, const u32 *table, u32 *global, u32 *shared"
HELPERS = 2


class Function:
    def __init__(self, rng: random.Random, callees: list[str], variables: int) -> None:
        self.rng = rng
        self.callees = callees
        kinds = ["u32", "s64", "f32", *rng.choices(INTEGERS + FLOATS, k=variables)]
        self.types = {f"v{index}": kind for index, kind in enumerate(kinds)}
        self.counters: list[str] = []  # of the enclosing loops; each stays within 0 to 7
        self.names = 0
        self.way_out = ""  # the label after the outermost statement

    def pick(self, *makers: Callable[[], str]) -> str:
        return self.rng.choice(makers)()

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def variable(self, kinds: list[str]) -> str:
        return self.rng.choice([name for name, kind in self.types.items() if kind in kinds])

    def constant(self) -> str:
        value = self.rng.choice([*EDGES, self.rng.getrandbits(32), self.rng.getrandbits(64)])
        return f"{self.rng.choice([value, value, -value]) % 2**64:#x}ull"

    def index(self, depth: int) -> str:
        if self.counters and self.rng.random() < 0.6:
            i, j = self.rng.choice(self.counters), self.rng.choice(self.counters)
            return self.rng.choice([i, f"15 - {i}", f"2 * {i} + 1", f"{i} + {j}", f"{i} - {j} + 8"])
        return self.pick(lambda: str(self.rng.randrange(16)), lambda: f"{self.integer(depth)} & 15")

    def address(self, array: str) -> str:
        """The array's address as an integer, after a trip through other values."""
        plain, other = f"u64({array})", self.rng.choice(ARRAYS)
        start = plain if self.rng.random() < 0.7 else self.address(array)
        return self.pick(
            lambda: start,
            lambda: f"tagged({start}, {self.leaf()})",
            lambda: f"in_halves({start}, {self.leaf()})",
            lambda: f"in_pages({start}, {self.rng.choice([8, 24, 4096, 1000000])})",
            lambda: f"from_other({start}, u64({other}))",
            lambda: f"from_other({start}, {self.leaf()})",
            lambda: f"through_memory({start}, {other})",
            lambda: f"by_value({start}, {self.leaf()})",
        )

    def far_index(self) -> tuple[str, str]:
        """A type, and a number from which it can count 255 up without wrapping."""
        kind = self.rng.choice(["s32", "u32", "s64", "u64"])
        edge = self.rng.choice([0, 2**30, 2**31 - 256, 2**31, 2**32 - 256, 2**40 - 256])
        return kind, self.pick(lambda: f"{edge}ull", lambda: f"(u64({self.leaf()}) & -256)")

    # The index is a sum of unsigned words, which may wrap on the way.
    def far_element(self) -> str:
        (kind, first), detour = self.far_index(), self.constant()
        unsigned = f"u{kind[1:]}"
        index = f"{unsigned}(opaque({first} - {detour})) + {unsigned}({detour} + ({self.index(0)}))"
        array = self.rng.choice(ARRAYS)
        return f"word_at(far_base(u64({array}), {kind}({first})), {kind}({index}))"

    def element(self, depth: int) -> str:
        array = self.rng.choice(ARRAYS)
        return self.pick(
            lambda: f"{array}[{self.index(depth)}]",
            lambda: f"{array}[{self.index(depth)}]",
            lambda: f"((u8 *){array})[{self.integer(depth)} & 63]",
            lambda: f"({array} + 15)[-s32({self.index(depth)})]",
            self.far_element,
            lambda: f"item.{self.rng.choice('abcd')}",
        )

    def leaf(self) -> str:
        return self.pick(
            lambda: self.variable(INTEGERS),
            lambda: self.variable(INTEGERS),
            lambda: self.rng.choice([*self.counters, "id"]),
            lambda: f"{self.rng.choice(INTEGERS)}({self.constant()})",
        )

    def integer(self, depth: int) -> str:
        if depth <= 0:
            return self.leaf()
        rng, kind = self.rng, self.rng.choice(INTEGERS)
        width = int(kind[1:])
        unsigned = "u64" if width == 64 else "u32"

        def a() -> str:
            return f"{kind}({self.integer(depth - rng.randint(1, 2))})"

        def b() -> str:
            return self.pick(a, lambda: f"{kind}({self.constant()})")

        inner = self.pick(
            lambda: f"{unsigned}({a()}) {rng.choice('+-*')} {unsigned}({b()})",
            lambda: f"{unsigned}({a()}) * {unsigned}({b()}) + {unsigned}({b()})",
            lambda: f"{a()} {rng.choice('&|^')} {rng.choice(['', '~'])}{b()}",
            lambda: f"{a()} {rng.choice('/%')} divisor({b()})",
            lambda: f"{unsigned}({a()}) << ({b()} & {width - 1})",
            lambda: f"{a()} >> ({b()} & {width - 1})",
            lambda: f"{self.condition(depth - 1)} ? {a()} : {b()}",
            lambda: f"s64(s32({a()})) * s32({b()}) >> {rng.choice([0, 7, 32, 40])}",
            lambda: self.condition(depth - 1),
            lambda: self.element(depth - 1),
            lambda: f"table[id + ({self.index(depth - 1)}) * {rng.randint(1, 13)}]",
            lambda: f"whole({self.floating(depth - 1)})",
        )
        return f"{kind}({inner})"

    def floating(self, depth: int) -> str:
        if depth <= 0:
            return self.variable(FLOATS)
        kind = self.rng.choice(["f32", "f32", "f64"])

        def a() -> str:
            return f"{kind}({self.floating(depth - self.rng.randint(1, 2))})"

        inner = self.pick(
            lambda: f"{a()} {self.rng.choice('+-')} {a()}",
            lambda: f"times({a()}, {a()})",
            lambda: f"{a()} / (std::fabs({a()}) + 3)",
            lambda: f"std::fma({a()}, -{a()}, {a()})",
            lambda: f"std::{self.rng.choice(['floor', 'fabs', 'sqrt', 'trunc'])}({a()})",
            lambda: f"{self.condition(depth - 1)} ? {a()} : -{a()}",
            lambda: self.integer(depth - 1),
            lambda: repr(self.rng.choice([0.0, 1.0, 0.5, self.rng.uniform(-99, 99)])),
        )
        return f"{kind}({inner})"

    def condition(self, depth: int) -> str:
        relation = self.rng.choice(["<", "<=", "==", "!=", ">", ">="])
        kind = self.rng.choice(INTEGERS)
        makers: list[Callable[[], str]] = [
            lambda: f"{kind}({self.integer(depth)}) {relation} {kind}({self.integer(depth)})",
            lambda: f"({self.integer(depth)} & {1 << self.rng.randrange(6)}) != 0",
            lambda: f"{self.floating(depth)} {relation} {self.floating(depth)}",
        ]
        if depth > 0:
            joint = self.rng.choice(["&&", "||", "!="])
            makers.append(
                lambda: f"!{self.condition(depth - 1)} {joint} {self.condition(depth - 1)}"
            )
        return f"({self.pick(*makers)})"

    def loop(self, depth: int) -> str:
        counter, kind = self.fresh("i"), self.rng.choice(["s32", "s32", "u32", "s64", "u64"])
        bound = f"{kind}({self.integer(1)} & 7)"
        header = self.rng.choice(
            [
                f"{counter} = 0, end = {bound}; {counter} < end; {counter}++",
                f"{counter} = {bound}; {counter} > 0; {counter}--",
                f"{counter} = {bound}; {counter} < 8; {counter} += {self.rng.randint(1, 3)}",
            ]
        )
        self.counters.append(counter)
        body = self.block(depth - 1)
        self.counters.pop()
        return f"for ({kind} {header}) {body}"

    def pointer_walk(self) -> str:
        array, total = self.rng.choice(ARRAYS), self.variable(["u32"])
        return (
            f"for (u32 *p = {array} + ({self.index(1)}); p {self.rng.choice(['<', '!='])} "
            f"{array} + 16; p++) {{ {total} += *p ^ u32(p - {array}); *p += {total}; }}"
        )

    # Several indices of one stride, each far from the others.
    def far_walk(self) -> str:
        total, kind = self.variable(["u32"]), self.far_index()[0]
        unsigned, lines, terms = f"u{kind[1:]}", [], []
        for way in range(self.rng.randint(1, 4)):
            first = self.rng.choice([f"{way}ull", self.far_index()[1]])
            lines.append(f"{unsigned} first{way} = opaque({first});")
            lines.append(f"u64 base{way} = far_base(u64(table), {kind}(first{way}));")
            terms.append(f"word_at(base{way}, {kind}(first{way} + i * stride))")
        stride = self.rng.choice(["1", "3", f"{self.integer(1)} & 7"])
        return (
            f"{{ {' '.join(lines)} {unsigned} stride = {stride}, trips = {self.integer(1)} & 31;\n"
            f"#pragma unroll {self.rng.choice([1, 2, 4])}\n"
            f"for ({unsigned} i = 0; i != trips; i++) "
            f"{total} = {total} * 3 + {' + '.join(terms)}; }}"
        )

    def disguise(self) -> str:
        array = self.rng.choice(ARRAYS)
        return self.pick(
            lambda: f"pointer = (u32 *){self.address(array)};",
            lambda: f"hash = mix(hash, word_at({self.address(array)}, {self.index(1)}));",
            lambda: f"hash += u64(&{array}[{self.index(1)}]) - {self.address(array)};",
            self.far_walk,
        )

    def switch(self, depth: int) -> str:
        cases = [
            f"case {value}: {self.statement(depth - 1)} {self.rng.choice(['break;', 'break;', ''])}"
            for value in self.rng.sample(range(8), self.rng.randint(2, 7))
        ]
        return f"switch ({self.integer(1)} & 7) {{\n" + "\n".join(cases) + "\n}"

    # Two ways into one loop.
    def irreducible(self) -> str:
        top, middle, fuel = self.fresh("top"), self.fresh("middle"), self.fresh("fuel")
        return (
            f"{{ int {fuel} = id % 4; if {self.condition(1)} goto {middle};\n"
            f"{top}: {self.assignment()}\n{middle}: {self.assignment()}\n"
            f"if ({fuel}-- > 0) goto {top}; }}"
        )

    def call(self) -> str:
        first, second = self.rng.choice(self.callees), self.rng.choice(self.callees)
        callee = self.rng.choice([first, f"({self.condition(0)} ? {first} : {second})"])
        arrays = ", ".join(self.rng.choices(ARRAYS, k=2))
        return f"item = {callee}(id, table, {arrays}, item, {self.integer(1)} & 1);"

    def assignment(self) -> str:
        x, y, z = (self.variable(INTEGERS) for _ in range(3))
        return self.pick(
            lambda: f"{x} = {self.integer(3)};",
            lambda: f"{x} ^= {self.integer(2)};",
            lambda: f"{self.variable(FLOATS)} = {self.floating(2)};",
            lambda: f"{self.element(1)} = {self.integer(2)};",
            lambda: f"{{ auto kept = {x}; {x} = {y}; {y} = {z}; {z} = kept; }}",
            lambda: f"hash = mix(hash, {self.integer(2)});",
        )

    def atomic(self) -> str:
        return f"{self.rng.choice(['add_to_total', 'raise_peak'])}({self.integer(2)});"

    # Every thread must come here.
    def cooperation(self) -> str:
        x, flips = self.variable(INTEGERS), self.rng.randint(1, 15)
        array, word = self.rng.choice(["global", "shared"]), self.rng.randrange(16)
        theirs = f"{array}[(s32((id + {3 * flips}) % THREADS) - s32(id)) * WORDS + {word}]"
        return self.pick(
            lambda: f"{array}[{word}] += {x}; meet(); {x} ^= {theirs}; meet(); {array}[{word}]++;",
            lambda: f"meet(); {theirs} = {x}; meet(); hash = mix(hash, {array}[{word}]);",
            lambda: f"{x} = shuffle(id, {self.integer(2)}, {flips});",
            lambda: f"{x} = count(id, {self.condition(1)});",
        )

    def statement(self, depth: int) -> str:
        choice = self.rng.randrange(25) if depth > 0 else self.rng.randrange(8, 25)
        if choice < 2:
            return f"if {self.condition(2)} {self.block(depth - 1)} else {self.block(depth - 1)}"
        if choice < 4:
            return f"if {self.condition(1)} {{ {self.statement(depth - 1)} }}"
        if choice < 7:
            return self.loop(depth)
        if choice == 7:
            return self.switch(depth)
        if choice == 8 and self.counters:
            jump = self.rng.choice(["break", "continue", f"goto {self.way_out}"])
            return f"if {self.condition(1)} {jump};"
        if choice == 9 and self.callees:
            return self.call()
        if choice == 10:
            one, other = self.rng.choices(ARRAYS, k=2)
            return f"pointer = {self.condition(1)} ? {one} : {other};"
        if choice == 11:
            return self.pick(self.pointer_walk, self.irreducible)
        if choice > 20:
            return self.disguise()
        return self.atomic() if choice == 12 else self.assignment()

    def block(self, depth: int) -> str:
        return (
            "{\n" + "\n".join(self.statement(depth) for _ in range(self.rng.randint(1, 3))) + "\n}"
        )

    def body(self, statements: int, depth: int, *, cooperates: bool) -> str:
        lines = ["u64 hash = item.d;", "u32 local[WORDS], *pointer = local;"]
        lines += ["for (int i = 0; i < WORDS; i++) local[i] = id * 77 + i;"]
        lines += [
            f"{kind} {name} = s32(table[id + {name[1:]}]);" for name, kind in self.types.items()
        ]
        for _ in range(statements):
            self.way_out = self.fresh("out")
            lines += [self.statement(depth), f"{self.way_out}:;"]
            if cooperates and self.rng.random() < 0.4:
                lines.append(self.cooperation())
        lines += ["hash = mix(hash, local[id % WORDS] + u64(shared[hash % WORDS]));"]
        for name, kind in self.types.items():
            lines.append(f"hash = mix(hash, {f'bits({name})' if kind in FLOATS else name});")
        return "\n".join(lines)


def helper(rng: random.Random, name: str) -> str:
    recursion = f"if (depth) item = {name}(id, table, shared, global, item, depth - 1);"
    return f"""CALLED record {name}{SIGNATURE}, record item, u32 depth) {{
{recursion if rng.random() < 0.5 else ""}
{Function(rng, [], 2).body(3, 1, cooperates=False)}
return {{u8(hash >> 8), s16(item.a + item.b), item.c ^ u32(hash >> 32), hash, item.e + v2}};
}}"""


def trial(seed: int) -> str:
    rng = random.Random(seed)
    helpers = [f"helper{seed}_{index}" for index in range(HELPERS * (rng.random() < 0.4))]
    function = Function(rng, helpers, rng.choice([2, 6, 20]))
    return "\n".join(helper(rng, name) for name in helpers) + (
        f"""
BOTH u64 seed{seed}{SIGNATURE}) {{
record item = {{u8(id), -3, table[id], id, 0.5f}};
{function.body(rng.randint(4, 10), 3, cooperates=rng.random() < 0.5)}
return mix(hash, item.a + item.b + u64(item.c) + item.d + bits(item.e));
}}
"""
    )


def program(seeds: range) -> str:
    starts = ["start_far", "start", "start"]
    checks = "".join(f"  failed += !AGREES(seed{seed}, {starts[seed % 3]});\n" for seed in seeds)
    stack = "  cudaDeviceSetLimit(cudaLimitStackSize, 8192); // for recursion under -G\n"
    main = f"int main() {{\n{stack}  int failed = 0;\n{checks}  return failed != 0;\n}}\n"
    return '#include "prelude.h"\n' + "".join(map(trial, seeds)) + main
