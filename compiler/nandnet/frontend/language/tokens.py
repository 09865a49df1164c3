"""What is settled between the lexer and the parser, because one token of lookahead cannot.

That is where a statement ends, whether a keyword is only a name, and which names are called.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from nandnet.frontend.language.syntax import Span

END = "_END"
OPERAND_ENDS = frozenset({"NAME", "NUMBER", "REAL", "TRUTH", "RPAR", "RSQB", "PRIME"})

_OPERAND_STARTS = {"NAME", "NUMBER", "TRUTH", "LPAR", "LSQB", "NOT", "CALLEE"}
_OPERAND_STARTS |= {"MINTERMS", "MAXTERMS"}
_CLOSERS = {"LPAR": "RPAR", "LSQB": "RSQB", "LBRACE": "RBRACE"}
_KEYWORDS = {"_INPUT", "_OUTPUT", "IMPORT", "MODULE", "CONST", "WIRE", "REG", "NEXT", "FOR"}
_CHECKS = {"ASSERT", "ASSUME"}
_KEYWORDS |= _CHECKS
_STATEMENT_ENDS = OPERAND_ENDS | _KEYWORDS | {"IN", "AS", "STRING", "RBRACE"}
_TIGHT_OPERATORS = {"COMPARE", "BAR", "CARET", "AMPERSAND", "SHIFT", "PLUS", "MINUS", "TIMES"}
_GATES = {"AND", "NAND", "OR", "NOR", "XOR", "XNOR", "BOTH", "EITHER"}
_NEVER_FIRST = _TIGHT_OPERATORS | _GATES | {"IMPLIES", "IFF", "QMARK", "COLON", "EQUAL"}
_NEVER_FIRST |= {"LBRACE", "_ARROW"}
_CALLED = _GATES | {"IMPLIES"}
_ELSE = {"_ELSE", "ELIF"}
_DIVISOR = re.compile(
    r"[ \t]*// *(?:([2-9]|[1-9]\d+)|([A-Z][A-Z_\d]*))\b([-+*/%<>=,:(){}\[\]\w ]*)"
)


class Token(NamedTuple):
    type: str
    text: str
    at: Span

    def as_type(self, type: str) -> "Token":
        return Token(type, self.text, self.at)


def tidy(tokens: list[Token]) -> list[Token]:
    """The tokens with one END after each statement, and with keywords and gate calls marked."""
    tokens = list(_end_statements(tokens))
    for position, token in enumerate(tokens):
        if token.type in _KEYWORDS or token.type in ("IN", "AS"):
            if not _is_keyword(tokens, position):
                tokens[position] = token.as_type("NAME")
        elif _is_gate_call(tokens, position) and tokens[position - 1].type not in OPERAND_ENDS:
            tokens[position] = token.as_type("CALLEE")
    return tokens


def match_brackets(tokens: Sequence[Token]) -> dict[int, int]:
    """The position of the closing bracket for each opening one."""
    closers: dict[int, int] = {}
    unclosed: list[int] = []
    for position, token in enumerate(tokens):
        if token.type in _CLOSERS:
            unclosed.append(position)
        elif token.type in _CLOSERS.values():
            if not unclosed:
                raise token.at.error(f"this `{token.text}` closes nothing")
            opener = tokens[unclosed[-1]]
            if _CLOSERS[opener.type] != token.type:
                raise opener.at.error(
                    f"this `{opener.text}` is not closed before the `{token.text}`"
                    f" on line {token.at.location.line}"
                )
            closers[unclosed.pop()] = position
    if unclosed:
        opener = tokens[unclosed[-1]]
        raise opener.at.error(f"this `{opener.text}` is never closed")
    return closers


def side_by_side(left: Token, right: Token) -> bool:
    return left.type in OPERAND_ENDS and right.type in _OPERAND_STARTS


def outside_brackets(closers: dict[int, int], start: int, end: int) -> Iterator[int]:
    """The positions from `start` up to `end`. Of a bracket, only its opening is among them."""
    while start < end:
        yield start
        start = closers.get(start, start) + 1


def for_modules(tokens: list[Token]) -> list[Token]:
    """Mark calls and `signed`, and refuse what Python and Verilog would read in different ways."""
    _refuse_floor_division(tokens)
    closers = match_brackets(tokens)
    for position, token in enumerate(tokens):
        after = position + 1
        if token.text == "signed" and tokens[after].type == "NAME":
            tokens[position] = token.as_type("SIGNED")
        elif token.type == "NAME":
            after = closers[after] + 1 if tokens[after].type == "LSQB" else after
            if tokens[after].type == "LPAR":
                tokens[position] = token.as_type("CALLEE")
        elif token.type == "DENY" and tokens[position - 1].type in _TIGHT_OPERATORS:
            tokens[position] = token.as_type("BANG")
        elif token.type == "DENY" and tokens[after].type == "LPAR":
            _refuse_loose_not(token, tokens[closers[after]], tokens[closers[after] + 1])
    return tokens


def for_neurons(tokens: list[Token]) -> list[Token]:
    """The tokens with every product written as `*`."""
    match_brackets(tokens)
    names = {token.text for token in tokens if token.type == "NAME"}
    may_name_e = any(re.fullmatch(r"[def]|e\d+", name, re.IGNORECASE) for name in names)
    written = []
    for before, token in pairwise([tokens[-1], *tokens]):
        if token.type == "REAL" and may_name_e and "e" in token.text.lower():
            factor, letter, rest = re.split("([eE])", token.text)
            raise token.at.error(
                f"`{token.text}` may be one number, or read the input `{letter}…`",
                f"write `{float(token.text):.20f}".rstrip("0") + f"` or `{factor}*{letter}{rest}`",
            )
        if before.type == "NAME" and token.type == "LPAR":
            raise before.at.error(
                f"there is no activation `{before.text}`", "use `step`, `relu` or `sigmoid`"
            )
        if before.type in OPERAND_ENDS and token.type in ("NAME", "LPAR", "ACTIVATION"):
            written.append(Token("TIMES", "*", token.at))
        written.append(token._replace(text="*") if token.type == "TIMES" else token)
    return written


def _end_statements(tokens: list[Token]) -> Iterator[Token]:
    if not tokens:
        return
    depth, previous, line_break = 0, tokens[0].as_type(END), False
    for position, token in enumerate(tokens):
        if token.text == "\n":
            line_break = depth == 0 and previous.type in _STATEMENT_ENDS
            continue
        if token.type in (END, "RBRACE"):
            ends = previous.type not in (END, "LBRACE")
        elif line_break or previous.type == "RBRACE":
            goes_on = token.type in _NEVER_FIRST and not _is_gate_call(tokens, position)
            ends = not goes_on and token.type not in _ELSE
        else:
            ends = False
        if ends:
            yield _end_after(previous)
        if token.type != END:
            yield token
        depth += (token.type in ("LPAR", "LSQB")) - (token.type in ("RPAR", "RSQB"))
        previous, line_break = token, False
    if previous.type != END:
        yield _end_after(previous)


def _end_after(token: Token) -> Token:
    return Token(END, "", Span(token.at.source, token.at.end, token.at.end + 1))


def _is_keyword(tokens: list[Token], position: int) -> bool:
    """`in`, `next` and `output` are good names for wires, so they are keywords only in place."""
    if tokens[position].type == "IN":
        return tokens[position - 2].type == "FOR"
    if tokens[position].type == "AS":
        return tokens[position - 1].type == "STRING"
    starts_statement = tokens[position - 1].type in (END, "LBRACE")
    following = tokens[position + 1]
    if tokens[position].type in ("_INPUT", "_OUTPUT") and following.type in _NEVER_FIRST:
        return False
    if tokens[position].type in _CHECKS:
        return starts_statement and following.type not in ("EQUAL", "LSQB", "COMMA")
    return starts_statement and (following.text[:1].isidentifier() or following.type == "STRING")


def _is_gate_call(tokens: list[Token], position: int) -> bool:
    token = tokens[position]
    if token.type not in _CALLED or not token.text.isalpha():
        return False
    return position + 1 < len(tokens) and tokens[position + 1].type == "LPAR"


def _refuse_loose_not(word: Token, closer: Token, following: Token) -> None:
    if following.type in _TIGHT_OPERATORS:
        inner, operator = word.at.to(closer.at).quote[len("not") :].strip(), following.text
        raise word.at.to(following.at).error(
            f"this `not` may be a gate on `{inner}` alone, or cover the `{operator}` as in Python",
            f"write `!{inner} {operator} …` or `not ({inner} {operator} …)`",
        )


def _refuse_floor_division(tokens: list[Token]) -> None:
    """`const HALF = N // 2` must not quietly mean N."""
    names = {token.text for token in tokens if token.type == "NAME"}
    depth, in_constant = 0, False
    for token in tokens:
        depth += (token.type in ("LPAR", "LSQB")) - (token.type in ("RPAR", "RSQB"))
        in_constant = token.type == "CONST" or (in_constant and token.type != END)
        found = token.type in OPERAND_ENDS and _DIVISOR.match(token.at.source.text, token.at.end)
        if not found:
            continue
        number, name, rest = found.groups()
        divides = number or (name in names and (depth or in_constant))
        if divides and (depth or names.issuperset(re.findall(r"[^\W\d]\w*", rest))):
            start = found.start() + found[0].index("//")
            if depth == 0 or token.type != "NUMBER":  # A list's last entry may have a remark.
                raise Span(token.at.source, start, start + 2).error(
                    "this `//` may start a comment, or divide as in Python",
                    "write `#` for a comment, or `/`, which rounds down, to divide",
                )
