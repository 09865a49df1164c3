"""Source text and its syntax tree. Every node keeps its span of the text, for errors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from nandnet.ir import Design
from nandnet.support.errors import Location, NandnetError, one_line

Role = Literal["input", "output", "wire", "register"]


@dataclass(frozen=True, eq=False)
class Source:
    file: str
    text: str


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def quote(self) -> str:
        return one_line(self.text)

    @property
    def line(self) -> Span:
        """The whole line on which this span starts."""
        text = self.source.text
        end = text.find("\n", self.start)
        start = text.rfind("\n", 0, self.start) + 1
        return Span(self.source, start, len(text) if end < 0 else end)

    @property
    def location(self) -> Location:
        line = self.line
        number = self.source.text.count("\n", 0, self.start) + 1
        column = self.start - line.start + 1
        return Location(self.source.file, number, column, line.text, self.end - self.start)

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def error(self, message: str, hint: str | None = None) -> NandnetError:
        return NandnetError(message, self.location, hint)


@dataclass(frozen=True, eq=False, slots=True)
class Name:
    at: Span
    text: str


@dataclass(frozen=True, eq=False, slots=True)
class Number:
    """`width` is the number of bits that a binary or hexadecimal literal spells out."""

    at: Span
    value: int
    width: int | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Real:
    """A number of the neuron equations, exactly as it was written."""

    at: Span
    value: Fraction


@dataclass(frozen=True, eq=False, slots=True)
class Bit:
    """A constant of the equations, which is a signal like any other."""

    at: Span
    value: int


@dataclass(frozen=True, eq=False, slots=True)
class Operation:
    """A run of one associative operator, such as `a | b | c`, is a single node."""

    at: Span
    operator: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Ternary:
    at: Span
    condition: Expression
    if_true: Expression
    if_false: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Index:
    at: Span
    base: Expression
    index: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Slice:
    at: Span
    base: Expression
    high: Expression
    low: Expression


@dataclass(frozen=True, eq=False, slots=True)
class ListLiteral:
    at: Span
    items: tuple[Expression, ...]


class Argument(NamedTuple):
    keyword: Name | None
    value: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Call:
    at: Span
    callee: Name
    parameters: tuple[Argument, ...]
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Minterms:
    """`Σm(…)`, whose `value` on the listed rows is 1, or `ΠM(…)`, whose value there is 0."""

    at: Span
    value: int
    rows: tuple[Number, ...]
    dont_cares: tuple[Number, ...] = ()
    variables: tuple[Name, ...] = ()
    """Those of the equation's heading, the most significant first."""


Expression = (
    Name | Number | Real | Bit | Minterms | Operation | Ternary | Index | Slice | ListLiteral | Call
)


def spanning(nodes: Sequence[Expression]) -> Span:
    return nodes[0].at.to(nodes[-1].at)


@dataclass(frozen=True, eq=False, slots=True)
class Constant:
    name: Name
    value: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Declaration:
    """A port, a wire or a register. The last of its dimensions is the width of a word."""

    role: Role
    name: Name
    dimensions: tuple[Expression, ...] = ()
    signed: bool = False
    initial: Expression | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Assignment:
    """There are several targets only for a module with several outputs."""

    targets: tuple[Expression, ...]
    value: Expression
    is_next: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Loop:
    variable: Name
    items: Expression
    body: Block


@dataclass(frozen=True, eq=False, slots=True)
class Conditional:
    condition: Expression
    if_true: Block
    if_false: Block


@dataclass(frozen=True, eq=False, slots=True)
class Requirement:
    """`assert` or `assume`."""

    at: Span
    condition: Expression
    is_assumption: bool


Statement = Constant | Declaration | Assignment | Loop | Conditional | Requirement
Block = tuple[Statement, ...]


class Parameter(NamedTuple):
    name: Name
    default: Expression | None


@dataclass(frozen=True, eq=False, slots=True)
class Module:
    name: Name
    parameters: tuple[Parameter, ...]
    inputs: tuple[Declaration, ...]
    outputs: tuple[Declaration, ...]
    body: Block
    imported: Design | None = None
    """A circuit from another kind of file, which drives the outputs and the body's registers."""
    declares_inputs: bool = True
    products: Mapping[str, list[str]] = field(default_factory=dict)
    """The names that plain equations split, with their factors."""
    steps: tuple[ChainStep, ...] = ()


class ChainStep(NamedTuple):
    """One `=` of a chain, counted from the first that has a formula on each side."""

    number: int
    before: Expression
    after: Expression
    is_claimed: bool


class Import(NamedTuple):
    at: Span
    path: str
    alias: Name | None


class Ports(NamedTuple):
    """`input a, b` or `output y`, among equations."""

    role: Role
    names: tuple[Name, ...]


class Equation(NamedTuple):
    """`variables` are those of `F(A, B) = …`. A bare expression has no name."""

    name: Name | None
    variables: tuple[Name, ...]
    value: Expression
    working: tuple[Expression, ...] = ()
    """In a chain of `=`, the formulas that lead up to the value."""
    next_state: Span | None = None
    """The left side, if it is such as `Q(t+1)`."""


class Claim(NamedTuple):
    """`x + xy = x`, which may or may not hold. A chain has more than two sides."""

    sides: tuple[Expression, ...]
