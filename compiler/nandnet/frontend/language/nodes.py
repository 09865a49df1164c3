"""The node that each rule of the grammar makes.

Nodes are made as the LALR parser reduces each rule, so nothing here recurses.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import lark

from nandnet.frontend.language import syntax
from nandnet.frontend.language.syntax import Expression, Name, Operation, Span, Statement, spanning
from nandnet.frontend.language.tokens import Token
from nandnet.support.errors import NandnetError

_OPERATORS = {
    "AND": "&",
    "OR": "|",
    "XOR": "^",
    "NAND": "nand",
    "NOR": "nor",
    "XNOR": "xnor",
    "NOT": "~",
    "IMPLIES": "->",
    "IFF": "<->",
    "BOTH": "and",
    "EITHER": "or",
    "DENY": "not",
    "BANG": "not",
}
_ASSOCIATIVE = {"&", "|", "^", "+", "and", "or"}
_BITS_A_DIGIT = {"0b": 1, "0o": 3, "0x": 4}


def _as_they_are(children: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(children)


def _name(token: Token) -> Name:
    return Name(token.at, token.text)


def _operator(token: Token) -> str:
    return _OPERATORS.get(token.type, token.text)


def _chain(children: Sequence[Any]) -> Expression:
    """Operands with operators between them, grouped from the left."""
    result: Expression = children[0]
    for operator, run in groupby(
        zip(children[1::2], children[2::2], strict=True), key=lambda pair: _operator(pair[0])
    ):
        operands = [operand for _, operand in run]
        for group in [operands] if operator in _ASSOCIATIVE else [[each] for each in operands]:
            result = Operation(result.at.to(group[-1].at), operator, (result, *group))
    return result


def _gate_chain(children: Sequence[Any]) -> Expression:
    """NAND and NOR are not associative, so they take two operands unless there are brackets."""
    for start in range(0, len(children) - 3, 2):
        a, first, b, second, c = children[start : start + 5]
        if {first.type, second.type} & {"NAND", "NOR"}:
            x, y, z = a.at.quote, b.at.quote, c.at.quote
            gate = f", or `{_operator(first)}({x}, {y}, {z})` for one gate"
            raise a.at.to(c.at).error(
                "this needs brackets, because the order of NAND and NOR matters",
                f"write `({x} {first.text} {y}) {second.text} {z}`"
                f" or `{x} {first.text} ({y} {second.text} {z})`"
                + (gate if first.type == second.type else ""),
            )
    return _chain(children)


def _assignments(children: Sequence[Any], *, is_next: bool) -> list[Statement]:
    targets, *values = children
    if len(values) == 1:
        return [syntax.Assignment(targets, values[0], is_next)]
    if len(values) != len(targets):
        raise spanning(values).error(
            f"there are {len(values)} values here, and {len(targets)} left of the `=`",
            "put each statement on its own line, or `;` between them",
        )
    return [syntax.Assignment((t,), v, is_next) for t, v in zip(targets, values, strict=True)]


class Nodes(lark.Transformer[Any, Any]):
    """A method for each rule of the grammar, which takes the rule's children."""

    equations = modules = parameters = ports = results = staticmethod(_as_they_are)
    dimensions = declared = targets = arguments = staticmethod(_as_they_are)
    equivalence = implication = difference = staticmethod(_chain)
    disjunction = conjunction = staticmethod(_gate_chain)
    either = both = bit_or = bit_xor = bit_and = staticmethod(_chain)
    shift = sum = product = power = staticmethod(_chain)

    # Expressions

    def name(self, children: list[Token]) -> Name:
        return _name(children[0])

    def number(self, children: list[Token]) -> syntax.Number:
        kind, text, at = children[0]
        if kind == "TRUTH":
            return syntax.Number(at, int(text.lower() == "true"))
        try:
            value = int(text, 0)
        except ValueError:
            raise _not_a_number(at) from None
        digits = len(text.replace("_", "")) - len("0x")
        return syntax.Number(at, value, _BITS_A_DIGIT.get(text[:2].lower(), 0) * digits or None)

    def bit(self, children: list[Token]) -> syntax.Bit:
        kind, text, at = children[0]
        if kind == "NUMBER" and text not in ("0", "1"):
            raise at.error(
                f"`{at.quote}` is not a bit: the constants are 0 and 1",
                "a name starts with a letter, and larger numbers need a module",
            )
        return syntax.Bit(at, self.number(children).value)

    def bracketed(self, children: list[Any]) -> Any:
        opener, inner, closer = children
        return replace(inner, at=opener.at.to(closer.at))

    def prefix(self, children: list[Any]) -> Operation:
        operator, operand = children
        return Operation(operator.at.to(operand.at), _operator(operator), (operand,))

    def prime(self, children: list[Any]) -> Operation:
        operand, prime = children
        return Operation(operand.at.to(prime.at), "~", (operand,))

    def comparison(self, children: list[Any]) -> Expression:
        if len(children) > 3:
            a, first, b, second, c = (child.at.quote for child in children[:5])
            raise spanning(children[:5]).error(
                "Python and Verilog read a chain of comparisons in different ways",
                f"write `{a} {first} {b} and {b} {second} {c}` or `({a} {first} {b}) {second} {c}`",
            )
        return _chain(children)

    def choice(self, children: list[Expression]) -> syntax.Ternary:
        return syntax.Ternary(children[0].at.to(children[2].at), *children)

    def python_choice(self, children: list[Expression]) -> syntax.Ternary:
        if_true, condition, if_false = children
        return syntax.Ternary(if_true.at.to(if_false.at), condition, if_true, if_false)

    def index(self, children: list[Any]) -> syntax.Index:
        base, index, closer = children
        return syntax.Index(base.at.to(closer.at), base, index)

    def slice(self, children: list[Any]) -> syntax.Slice:
        base, high, low, closer = children
        return syntax.Slice(base.at.to(closer.at), base, high, low)

    def list_literal(self, children: list[Any]) -> syntax.ListLiteral:
        opener, *items, closer = children
        return syntax.ListLiteral(opener.at.to(closer.at), tuple(items))

    def argument(self, children: list[Any]) -> syntax.Argument:
        keyword, value = children
        return syntax.Argument(keyword and _name(keyword), value)

    def call(self, children: list[Any]) -> syntax.Call:
        callee, parameters, arguments, closer = children
        at = callee.at.to(closer.at)
        return syntax.Call(at, _name(callee), parameters or (), arguments or ())

    def gate(self, children: list[Any]) -> syntax.Call:
        callee, *operands, closer = children
        return self.call([callee, (), tuple(syntax.Argument(None, x) for x in operands), closer])

    def terms(self, children: list[Any]) -> syntax.Call:
        sign, *rest = children
        return self.gate([sign._replace(text="Σm" if sign.type == "MINTERMS" else "ΠM"), *rest])

    # Equations

    def inputs(self, names: list[Name]) -> syntax.Ports:
        return syntax.Ports("input", tuple(names))

    def outputs(self, names: list[Name]) -> syntax.Ports:
        return syntax.Ports("output", tuple(names))

    def equation(self, children: list[Any]) -> syntax.Equation:
        return syntax.Equation(children[0], (), children[1])

    def function(self, children: list[Any]) -> syntax.Equation:
        heading, value = children
        variables = tuple(argument.value for argument in heading.arguments)
        for variable in variables:
            if not isinstance(variable, Name):
                raise variable.at.error("only the names of inputs go here, as in `F(A, B) = …`")
        return syntax.Equation(heading.callee, variables, value)

    def bare(self, children: list[Expression]) -> syntax.Equation:
        return syntax.Equation(None, (), children[0])

    # Modules

    def import_(self, children: list[Token]) -> syntax.Import:
        return syntax.Import(children[0].at, children[0].at.text[1:-1])

    def module(self, children: list[Any]) -> syntax.Module:
        name, parameters, inputs, outputs, body = children
        inputs = tuple(syntax.Declaration("input", *port) for port in inputs)
        outputs = tuple(syntax.Declaration("output", *port) for port in outputs)
        return syntax.Module(_name(name), parameters, inputs, outputs, body)

    def port(self, children: list[Any]) -> tuple[Name, tuple[Expression, ...], bool]:
        signed, name, dimensions = children
        return name, dimensions, bool(signed)

    def parameter(self, children: list[Any]) -> syntax.Parameter:
        return syntax.Parameter(*children)

    def block(self, children: list[Any]) -> syntax.Block:
        groups = (child if isinstance(child, list) else [child] for child in children)
        return tuple(statement for group in groups for statement in group)

    def constant(self, children: list[Any]) -> syntax.Constant:
        return syntax.Constant(*children)

    def wires(self, children: list[Any]) -> list[Statement]:
        """`wire t = …`, with no width, is as wide as its value."""
        statements: list[Statement] = []
        for (name, dimensions, signed), value in _signed_alike(children):
            if dimensions or not value:
                statements.append(syntax.Declaration("wire", name, dimensions, signed))
            if value:
                statements.append(syntax.Assignment((name,), value))
        return statements

    def registers(self, children: list[Any]) -> list[Statement]:
        return [
            syntax.Declaration("register", name, dimensions, signed, initial)
            for (name, dimensions, signed), initial in _signed_alike(children)
        ]

    def assignment(self, children: list[Any]) -> list[Statement]:
        return _assignments(children, is_next=False)

    def update(self, children: list[Any]) -> list[Statement]:
        return _assignments(children, is_next=True)

    def loop(self, children: list[Any]) -> syntax.Loop:
        return syntax.Loop(*children)

    def conditional(self, children: list[Any]) -> syntax.Conditional:
        condition, if_true, *rest = children
        has_block = rest and not isinstance(rest[0], syntax.Conditional)
        return syntax.Conditional(condition, if_true, rest[0] if has_block else tuple(rest))


def _signed_alike(declared: list[Any]) -> list[Any]:
    """In `wire signed a[8], b[8]`, Verilog would make `b` signed too."""
    for ((_, _, follows_signed), _), ((name, _, signed), _) in pairwise(declared):
        if follows_signed and not signed:
            raise name.at.error(
                f"`{name.text}` may be signed like the name before it, or unsigned",
                f"write `signed {name.text}`, or declare it in a statement of its own",
            )
    return declared


def _not_a_number(at: Span) -> NandnetError:
    if at.text.isdigit() and at.text.startswith("0"):
        return at.error(
            f"`{at.quote}` may be binary or decimal",
            f"write `0b{at.quote}` or `{at.quote.lstrip('0')}`",
        )
    if at.text.isdigit():
        return at.error("this decimal number is too long", "write it in hexadecimal")
    return at.error(f"`{at.quote}` is not a number", "numbers look like 12, 0xff and 0b1010_0001")
