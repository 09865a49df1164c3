"""A formula in x and perhaps y, parsed by formula.lark and evaluated on arrays.

As in the circuit language, text with two reasonable readings is an error that shows both.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from importlib.resources import files
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer_NonRecursive, Tree, UnexpectedInput, v_args
from lark.lark import PostLex
from scipy.special import erf, expit, gamma

from nandnet.support.arrays import Reals
from nandnet.support.errors import Location, NandnetError, did_you_mean

MAX_CHARACTERS = 2_000
VARIABLES = ("x", "y")

_CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}
_OF_ONE: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(np, name) for name in ("asin", "acos", "atan", "arcsin", "arccos", "arctan")},
    **{name: getattr(np, name) for name in ("exp", "log", "log2", "log10", "sqrt", "cbrt")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "ceil", "round")},
    **{name: getattr(np, name) for name in ("asinh", "acosh", "atanh")},
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "ln": np.log,
    "√": np.sqrt,
    "erf": erf,
    "gamma": gamma,
    "sigmoid": expit,
    "relu": lambda x: np.maximum(x, 0),
}
_OF_SEVERAL = {"min": np.minimum, "max": np.maximum}
_FUNCTIONS = [*_OF_ONE, *_OF_SEVERAL]
_THE_VARIABLES = "the variable is x, and a second one is y"
_ENDS_AN_OPERAND = ("NUMBER", "VALUE", "SUPERSCRIPT", "RPAR", "_CLOSING_BAR")


@dataclass(frozen=True)
class Formula:
    tree: Tree[Token]

    def __call__(self, *point: Reals) -> Reals:
        with np.errstate(all="ignore"):
            values: Reals = _Evaluation(point).transform(self.tree) + np.zeros_like(point[0])
        return values

    def reads(self, variable: str) -> bool:
        return any(self.tree.scan_values(lambda token: str(token).lower() == variable))


def parse_formula(text: str) -> Formula:
    if len(text) > MAX_CHARACTERS:
        raise NandnetError(f"a formula may have at most {MAX_CHARACTERS:,} characters")
    text = re.sub(r"\s", " ", text)
    try:
        _check_names(text)
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    for node in tree.iter_subtrees():
        _check_reading(text, node)
    return Formula(tree)


def parse_constant(text: str) -> float:
    """A formula with no variable in it, like `-2pi`."""
    formula = parse_formula(text)
    if any(map(formula.reads, VARIABLES)):
        raise NandnetError(f"`{text.strip()}` must be a number, and cannot depend on x or y")
    return float(formula(np.zeros(1))[0])


@v_args(inline=True)
class _Evaluation(Transformer_NonRecursive[Token, Any]):
    add = staticmethod(np.add)
    subtract = staticmethod(np.subtract)
    multiply = side_by_side = staticmethod(np.multiply)
    divide = staticmethod(np.divide)
    power = staticmethod(np.power)
    negate = staticmethod(np.negative)
    bracketed = staticmethod(np.positive)
    magnitude = staticmethod(np.abs)

    def __init__(self, point: Sequence[Reals]) -> None:
        super().__init__()
        self.values = dict(zip(VARIABLES, point, strict=False)) | _CONSTANTS

    def number(self, digits: Token) -> float:
        return float(digits)

    def value(self, name: Token) -> Any:
        return self.values[name.lower()]

    def superscript(self, base: Any, digits: Token) -> Any:
        return np.power(base, float(unicodedata.normalize("NFKC", digits)))

    def call(self, name: Token, *arguments: Any) -> Any:
        if name.lower() in _OF_SEVERAL:
            return reduce(_OF_SEVERAL[name.lower()], arguments)
        return _OF_ONE[name.lower()](*arguments)


class _Bars(PostLex):
    """A bar closes an open one if it follows an operand. Any other bar opens.

    A later pair that opens straight after an operand stays a BAR, which the grammar refuses:
    `|2|x|-1|` may be abs(2)·x·abs(-1) or abs(2·abs(x) - 1).
    """

    always_accept = ("BAR",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth, bars, after_operand = 0, 0, False
        for token in stream:
            if token.type == "BAR":
                if after_operand and depth:
                    token.type, depth = "_CLOSING_BAR", depth - 1
                elif not (after_operand and bars):
                    token.type, depth = "_OPENING_BAR", depth + 1
                bars += 1
            after_operand = token.type in _ENDS_AN_OPERAND
            yield token


@cache
def _parser() -> Lark:
    grammar = files("nandnet.learning").joinpath("formula.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", postlex=_Bars(), propagate_positions=True)


def _check_names(text: str) -> None:
    for token in _parser().lex(text):
        if token.type != "FUNCTION":
            continue
        start, end = token.start_pos or 0, token.end_pos or 0
        if token.lower() not in _FUNCTIONS:
            start = len(text[:start].rstrip("xypie"))
            name, called = text[start:end], text[end:].lstrip().startswith("(")
            known = f"the functions are {', '.join(_FUNCTIONS)}" if called else _THE_VARIABLES
            hint = did_you_mean(name, _FUNCTIONS) if len(name) > 2 else None
            raise NandnetError(f"`{name}` is not known", _at(text, start, end), hint or known)
        if not text[end:].lstrip().startswith("("):
            raise NandnetError(
                f"`{token}` needs its argument in brackets",
                _at(text, start, end),
                f"write it like {token}(2x) or {token}(x)^2",
            )


def _check_reading(text: str, node: Tree[Token]) -> None:
    where = _at(text, node.meta.start_pos, node.meta.end_pos)
    if node.data == "call":
        name, *arguments = node.children
        if (several := str(name).lower() in _OF_SEVERAL) != (len(arguments) > 1):
            count = "two or more arguments" if several else "one argument"
            raise NandnetError(f"`{name}` takes {count}", where)
    elif readings := _two_readings(text, node):
        raise NandnetError("this has two readings", where, "write {} or {}".format(*readings))


def _two_readings(text: str, node: Tree[Any]) -> tuple[str, str] | None:
    """For `1/2x` and `e^2x`, where people disagree on how far the operator reaches."""

    def spelled(first: Tree[Any], last: Tree[Any] | None = None) -> str:
        return text[first.meta.start_pos : (last or first).meta.end_pos]

    if node.data == "divide":
        top, bottom = node.children
        factors = bottom
        while factors.data == "negate":
            factors = factors.children[0]
        if factors.data == "side_by_side":
            first, rest = factors.children
            return (
                f"{spelled(top)}/({spelled(bottom)})",
                f"{spelled(top, first)}*{spelled(rest)}",
            )
    if node.data == "side_by_side":
        before, rest = node.children
        last = before.children[1] if before.data == "side_by_side" else before
        joint = text[last.meta.end_pos - 1 : last.meta.end_pos + 1]
        if last.data == "power" and joint.isalnum():
            base, exponent = last.children
            return (
                f"{spelled(before, base)}^({spelled(exponent, rest)})",
                f"{spelled(before)}*{spelled(rest)}",
            )
    return None


def _syntax_error(text: str, error: UnexpectedInput) -> NandnetError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        unclosed = text.count("(") > text.count(")") or text.count("|") % 2
        hint = "a bracket or a bar is still open" if unclosed else None
        return NandnetError("the formula ends too soon", _at(text, len(text), len(text)), hint)
    start = error.pos_in_stream or 0
    found = str(token or text[start])
    where = _at(text, start, start + len(found))
    if found == "|":
        return NandnetError("it is not clear how the bars pair up", where, "write abs(…) instead")
    hint = "write decimals with a point, like 0.5" if found == "," else None
    if token is not None and token.type == "NUMBER":
        hint = "put an operator before it, like * or ^"
    return NandnetError(f"`{found}` cannot stand here", where, hint)


def _at(text: str, start: int, end: int) -> Location:
    return Location("formula", 1, start + 1, text, end - start)
