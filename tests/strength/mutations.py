"""Finds the small changes that can be made to a SystemVerilog file, and writes many in at once.

An expression `e` becomes `(mutant_pkg::chosen == N ? (e, changed) : (e))`, so one simulator holds
every mutant, and which one it is can be chosen when it starts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from explanations import distinct

PAIRS = [("&&", "||"), ("&", "|"), ("==", "!="), ("+", "-"), ("<<", ">>"), ("<", "<=")]
PAIRS += [(">", ">="), ("'0", "'1"), ("1'b0", "1'b1")]
SWAPS = {**dict(PAIRS), **{b: a for a, b in PAIRS}, "^": "|", "*": "+", "!": "", "~": ""}
ASSIGNMENTS = {"=", "<=", "+=", "-=", "|=", "&=", "^=", "return"}
DECLARATIONS = {"localparam", "parameter", "typedef", "import"}
OPENERS, CLOSERS = {"(", "[", "{", "'{"}, {")", "]", "}"}
TOKEN = re.compile(
    r"//[^\n]*|/\*.*?\*/|\(\*.*?\*\)|"  # comments and attributes
    r'("[^"\n]*"|'
    r"\d*'s?[bdh]\w+|'[01{]|[$`]?\w+|<<<|>>>|<<|>>|&&|\|\||\+\+|--|::|[-+]:|[-+|&^<>=!]=|\S)",
    re.DOTALL,
)

Token = re.Match[str]


@dataclass(frozen=True)
class Mutation:
    name: str
    path: Path
    start: int  # of the whole expression, in the file's text
    end: int
    changed: str  # the expression

    def lines(self) -> set[tuple[str, str]]:
        """The file's name and each line's number, as Verilator's messages give them."""
        text = self.path.read_text()
        first, last = (1 + text.count("\n", 0, place) for place in (self.start, self.end))
        return {(self.path.name, str(line)) for line in range(first, last + 1)}


def one_line(code: str) -> str:
    return " ".join(re.sub(r"//.*", "", code).split())


def up_to(tokens: list[Token], first: int, ends: set[str]) -> int:
    """The place of the first of these, or of a closing bracket, outside any inner brackets."""
    depth = 0
    for at in range(first, len(tokens)):
        text = tokens[at][0]
        if depth == 0 and (text in ends or text in CLOSERS):
            return at
        depth += (text in OPENERS) - (text in CLOSERS)
    return len(tokens)


def values(tokens: list[Token], label: int, first: int, end: int) -> Iterator[tuple[int, int, int]]:
    """An expression itself, or the members of an assignment pattern."""
    if tokens[first][0] != "'{":
        yield label, first, end
        return
    while tokens[first][0] != "}":
        member = first + 1
        first = up_to(tokens, member, {","})
        yield from values(tokens, member, member + 2 * (tokens[member + 1][0] == ":"), first)


def expressions(tokens: list[Token]) -> Iterator[tuple[int, int, int]]:
    """Conditions, assigned values and connections: where each one's name starts, and its ends."""
    at = statement = 0
    while at < len(tokens) - 2:
        text, following = tokens[at][0], tokens[at + 1][0]
        if text in DECLARATIONS or text in {"module", "assert"}:
            at = up_to(tokens, at, {";"})
        elif text in {"for", "#", "case"} and following == "(":
            at = up_to(tokens, at + 2, set())
        elif text == "if" or (text == "." and tokens[at + 2][0] == "("):
            first = at + (2 if text == "if" else 3)
            end = up_to(tokens, first, set())
            generates = [token[0] for token in tokens[end + 1 : end + 3]] == ["begin", ":"]
            computes = text == "if" or any(token[0] in SWAPS for token in tokens[first:end])
            if computes and not generates:
                yield from values(tokens, at, first, end)
            at = end
        elif text in ASSIGNMENTS:
            end = up_to(tokens, at + 1, {";", ","})
            yield from values(tokens, statement, at + 1, end)
            at = end
        elif text == "[":
            at = up_to(tokens, at + 1, set()) + 1
            continue
        elif text not in {";", "begin", "end", "else", "assign", "always_comb", "endcase"}:
            at += 1
            continue
        at = statement = at + 1


def changes(tokens: list[Token]) -> Iterator[tuple[int, int, str]]:
    """The text to replace, and with what. Selects, replications and `$bits` keep their widths."""
    at = 0
    while at < len(tokens):
        token = tokens[at]
        following = [other[0] for other in tokens[at + 1 : at + 3]]
        if token[0] == "[" or (token[0] == "$bits"):
            at = up_to(tokens, at + (1 if token[0] == "[" else 2), set())
        elif token[0] in SWAPS and following[:1] != ["{"]:
            yield token.start(), token.end(), SWAPS[token[0]]
        at += 1


def find(path: Path) -> list[Mutation]:
    text = path.read_text()
    tokens = [token for token in TOKEN.finditer(text) if token[1]]
    found = []
    for label, first, last in expressions(tokens):
        if first == last:
            continue
        start, end = tokens[first].start(), tokens[last - 1].end()
        edits = list(changes(tokens[first:last]))
        if tokens[label][0] == "if" or not edits:
            inverse = "!" if tokens[label][0] == "if" else "~"
            edits.append((start, end, f"{inverse}({text[start:end]})"))
        for since, until, new in edits:
            before, after = text[tokens[label].start() : since], text[until : tokens[last].end()]
            name = one_line(f"{path}: {before}«{text[since:until]} → {new}»{after}")
            found.append(
                Mutation(name, path, start, end, text[start:since] + new + text[until:end])
            )
    names = distinct(mutation.name for mutation in found)
    return [replace(mutation, name=name) for mutation, name in zip(found, names, strict=True)]


def write_in(path: Path, numbered: dict[int, Mutation]) -> str:
    """The file's text with those of the mutations that are its own. Lines keep their numbers."""
    text = path.read_text()
    choices: dict[tuple[int, int], str] = defaultdict(str)
    for number, mutation in numbered.items():
        if mutation.path == path:
            changed = one_line(mutation.changed)
            choices[mutation.start, mutation.end] += (
                f"mutant_pkg::chosen == {number} ? ({changed}) : "
            )
    for (start, end), choice in sorted(choices.items(), reverse=True):
        text = f"{text[:start]}({choice}({text[start:end]})){text[end:]}"
    return text
