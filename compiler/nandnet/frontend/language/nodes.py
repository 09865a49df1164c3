"""The node that each rule of the grammar makes.

Nodes are made as the LALR parser reduces each rule, so nothing here recurses.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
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
    "MINUS": "-",
}
_ASSOCIATIVE = {"&", "|", "^", "+", "and", "or"}
_MOST_DIGITS = 200
_BITS_A_DIGIT = {"0b": 1, "0o": 3, "0x": 4}

Expressions = tuple[Expression, ...]
Heading = tuple[Name, Expressions, bool]
"""What declares a bus: its name, its dimensions, and whether it is signed."""
Declared = tuple[Heading, Expression | None]


def _as_they_are(*children: Any) -> tuple[Any, ...]:
    return children


def _operator(token: Token) -> str:
    return _OPERATORS.get(token.type, token.text)


def _chain(*children: Any) -> Expression:
    """Operands with operators between them, grouped from the left."""
    result: Expression = children[0]
    for operator, run in groupby(
        zip(children[1::2], children[2::2], strict=True), key=lambda pair: _operator(pair[0])
    ):
        operands = [operand for _, operand in run]
        for group in [operands] if operator in _ASSOCIATIVE else [[each] for each in operands]:
            result = Operation(result.at.to(group[-1].at), operator, (result, *group))
    return result


def _gate_chain(*children: Any) -> Expression:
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
    return _chain(*children)


def _assignments(targets: Expressions, values: Expressions, *, is_next: bool) -> list[Statement]:
    if len(values) == 1:
        return [syntax.Assignment(targets, values[0], is_next)]
    if len(values) != len(targets):
        raise spanning(values).error(
            f"there are {len(values)} values here, and {len(targets)} left of the `=`",
            "put each statement on its own line, or `;` between them",
        )
    return [syntax.Assignment((t,), v, is_next) for t, v in zip(targets, values, strict=True)]


@lark.v_args(inline=True)
class Nodes(lark.Transformer[Any, Any]):
    """A method for each rule of the grammar, whose arguments are the rule's children."""

    equations = neurons = modules = parameters = ports = results = staticmethod(_as_they_are)
    dimensions = declared = targets = arguments = staticmethod(_as_they_are)
    equivalence = implication = staticmethod(_chain)
    disjunction = conjunction = staticmethod(_gate_chain)
    either = both = bit_or = bit_xor = bit_and = staticmethod(_chain)
    shift = sum = product = power = staticmethod(_chain)
    parameter, constant, loop = map(staticmethod, (syntax.Parameter, syntax.Constant, syntax.Loop))

    # Expressions

    def name(self, token: Token) -> Name:
        return Name(token.at, token.text)

    def number(self, token: Token) -> syntax.Number:
        kind, text, at = token
        if kind == "TRUTH":
            return syntax.Number(at, int(text.lower() == "true"))
        try:
            value = int(text, 0)
        except ValueError:
            raise _not_a_number(at) from None
        digits = len(text.replace("_", "")) - len("0x")
        return syntax.Number(at, value, _BITS_A_DIGIT.get(text[:2].lower(), 0) * digits or None)

    def real(self, token: Token) -> syntax.Real:
        if len(token.text) > _MOST_DIGITS:
            raise token.at.error("this number is too long")
        return syntax.Real(token.at, Fraction(token.text))

    def bit(self, token: Token) -> syntax.Bit:
        if token.type == "NUMBER" and token.text not in ("0", "1"):
            raise token.at.error(
                f"`{token.at.quote}` is not a bit: the constants are 0 and 1",
                "a name starts with a letter, and larger numbers need a module",
            )
        return syntax.Bit(token.at, self.number(token).value)

    def bracketed(self, opener: Token, inner: Any, closer: Token) -> Any:
        return replace(inner, at=opener.at.to(closer.at))

    def prefix(self, operator: Token, operand: Expression) -> Operation:
        return Operation(operator.at.to(operand.at), _operator(operator), (operand,))

    def prime(self, operand: Expression, prime: Token) -> Operation:
        return Operation(operand.at.to(prime.at), "~", (operand,))

    def difference(self, *children: Any) -> Expression:
        """Of single bits, `==` is XNOR and `!=` is XOR."""
        if children[1].type == "COMPARE":
            a, sign, b = children
            return _chain(a, sign.as_type("XNOR" if sign.text == "==" else "XOR"), b)
        return _chain(*children)

    def comparison(self, *children: Any) -> Expression:
        if len(children) > 3:
            a, first, b, second, c = (child.at.quote for child in children[:5])
            raise spanning(children[:5]).error(
                "Python and Verilog read a chain of comparisons in different ways",
                f"write `{a} {first} {b} and {b} {second} {c}` or `({a} {first} {b}) {second} {c}`",
            )
        return _chain(*children)

    def ternary(self, *parts: Expression) -> syntax.Ternary:
        return syntax.Ternary(spanning(parts), *parts)

    def if_else(
        self, if_true: Expression, condition: Expression, if_false: Expression
    ) -> Expression:
        return syntax.Ternary(if_true.at.to(if_false.at), condition, if_true, if_false)

    def index(self, base: Expression, index: Expression, closer: Token) -> syntax.Index:
        return syntax.Index(base.at.to(closer.at), base, index)

    def slice(self, base: Expression, high: Expression, low: Expression, end: Token) -> Expression:
        return syntax.Slice(base.at.to(end.at), base, high, low)

    def list_literal(self, *children: Any) -> syntax.ListLiteral:
        return syntax.ListLiteral(spanning(children), children[1:-1])

    def check(self, keyword: Token, condition: Expression) -> syntax.Requirement:
        return syntax.Requirement(keyword.at.to(condition.at), condition, keyword.type == "ASSUME")

    def argument(self, keyword: Token | None, value: Expression) -> syntax.Argument:
        return syntax.Argument(keyword and self.name(keyword), value)

    def call(self, callee: Token, parameters: Any, arguments: Any, closer: Token) -> syntax.Call:
        at = callee.at.to(closer.at)
        return syntax.Call(at, self.name(callee), parameters or (), arguments or ())

    def gate(self, callee: Token, *rest: Any) -> syntax.Call:
        return self.call(callee, (), tuple(syntax.Argument(None, x) for x in rest[:-1]), rest[-1])

    def terms(self, sign: Token, *rest: Any) -> syntax.Minterms:
        *rows, closer, free = rest
        at, value = sign.at.to((free or closer).at), int(sign.type == "MINTERMS")
        return syntax.Minterms(at, value, tuple(rows), free.rows if free else ())

    def dont_cares(self, sign: Token, *rows: Any) -> syntax.Minterms:
        return self.terms(sign, *rows, None)

    # Equations

    def inputs(self, *names: Name) -> syntax.Ports:
        return syntax.Ports("input", names)

    def outputs(self, *names: Name) -> syntax.Ports:
        return syntax.Ports("output", names)

    def equation(self, name: Name, *chain: Expression) -> syntax.Equation:
        return syntax.Equation(name, (), chain[-1], chain[:-1])

    def function(self, heading: Any, *chain: Expression) -> syntax.Equation:
        variables = tuple(argument.value for argument in heading.arguments)
        for variable in variables:
            if not isinstance(variable, Name):
                raise variable.at.error("only the names of inputs go here, as in `F(A, B) = …`")
        return syntax.Equation(heading.callee, variables, chain[-1], chain[:-1])

    def complement(self, equation: syntax.Equation) -> syntax.Equation:
        *working, value = (Operation(x.at, "~", (x,)) for x in (*equation.working, equation.value))
        return equation._replace(value=value, working=tuple(working))

    def next_state(self, left: Token, equation: syntax.Equation) -> syntax.Equation:
        return equation._replace(next_state=left.at)

    def claim(self, *sides: Expression) -> syntax.Claim:
        return syntax.Claim(sides)

    def bare(self, value: Expression) -> syntax.Equation:
        return syntax.Equation(None, (), value)

    # Modules

    def import_(self, path: Token, alias: Name | None) -> syntax.Import:
        return syntax.Import(path.at, path.at.text[1:-1], alias)

    def module(self, name: Token, parameters: Any, inputs: Any, outputs: Any, body: Any) -> Any:
        inputs = tuple(syntax.Declaration("input", *port) for port in inputs)
        outputs = tuple(syntax.Declaration("output", *port) for port in outputs)
        return syntax.Module(self.name(name), parameters, inputs, outputs, body)

    def port(self, signed: Token | None, name: Name, dimensions: Expressions) -> Heading:
        return name, dimensions, bool(signed)

    def block(self, *children: Any) -> syntax.Block:
        groups = (child if isinstance(child, list) else [child] for child in children)
        return tuple(statement for group in groups for statement in group)

    def wires(self, *declared: Declared) -> list[Statement]:
        """`wire t = …`, with no width, is as wide as its value."""
        statements: list[Statement] = []
        for (name, dimensions, signed), value in _signed_alike(declared):
            if dimensions or not value:
                statements.append(syntax.Declaration("wire", name, dimensions, signed))
            if value:
                statements.append(syntax.Assignment((name,), value))
        return statements

    def registers(self, *declared: Declared) -> list[Statement]:
        return [syntax.Declaration("register", *port, x) for port, x in _signed_alike(declared)]

    def assignment(self, targets: Expressions, *values: Expression) -> list[Statement]:
        return _assignments(targets, values, is_next=False)

    def update(self, targets: Expressions, *values: Expression) -> list[Statement]:
        return _assignments(targets, values, is_next=True)

    def conditional(self, condition: Expression, if_true: Any, *rest: Any) -> syntax.Conditional:
        has_block = rest and not isinstance(rest[0], syntax.Conditional)
        return syntax.Conditional(condition, if_true, rest[0] if has_block else rest)


def _signed_alike(declared: Sequence[Declared]) -> Sequence[Declared]:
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
