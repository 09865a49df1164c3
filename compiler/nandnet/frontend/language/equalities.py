"""What each `=` among plain equations means: a definition, a claim, a comparison or a next state.

The left side tells, and the parser cannot wait for its end, so this is settled on the tokens.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import pairwise

from nandnet.frontend.language.tokens import END, Token, match_brackets, outside_brackets

SAME = "_SAME"

_CHAIN_SIGNS = ({"≡"}, {"⇔", "⟺", "<=>"})
_HEADING = re.compile(r"CALLEE LPAR (?:(?!RPAR)\w+ )*RPAR")
_VARIABLES = "LPAR NAME( COMMA NAME)+ RPAR"
_PRIMED_HEADING = re.compile(f"NAME PRIME {_VARIABLES}|CALLEE {_VARIABLES} PRIME")
_COMPLEMENT = re.compile(r"NAME PRIME|NOT NAME|NOT LPAR NAME RPAR")
_NEXT_STATE = re.compile(r"(\w+?)_?(\([tnk]\+1\)|(?<=[A-Z_])[tn]\+1|\^?[+*]|\^\([+*]\))")
_NOW = re.compile(r"\([tnk]\)")
_LOOSER = {END, SAME, "EQUAL", "COMMA", "QMARK", "COLON", "_IF", "_ELSE"}
_LOOSER |= {"IMPLIES", "IFF", "&&", "||", "and", "or", "∧", "∨"}
"""What ends a side of `==`, by type or by text."""
_DISPUTED = {"&", "|", "^", "~^", "xor", "xnor", "nand", "nor", "==", "!=", "≠"}


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each with its END."""
    ends = [position + 1 for position, token in enumerate(tokens) if token.type == END]
    return (tokens[start:end] for start, end in pairwise([0, *ends]))


def _left_side(statement: list[Token]) -> list[Token]:
    """What stands before the first `=`, if there is one."""
    return statement[: next((k for k, token in enumerate(statement) if token.text == "="), 0)]


def _shape(tokens: Sequence[Token]) -> str:
    return " ".join(token.type for token in tokens)


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def _names(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens if token.type in ("NAME", "CALLEE")]


def _retyped(statement: list[Token], signs: Set[str], type: str) -> list[Token]:
    outer = {*outside_brackets(match_brackets(statement), 0, len(statement))}
    return [
        t.as_type(type) if k in outer and t.text in signs else t for k, t in enumerate(statement)
    ]


def with_next_states(tokens: list[Token]) -> list[Token]:
    """`A(t+1) = …`, `Q+ = …` and `Q* = …` get a NEXT_STATE, and `A(t)` or `An` becomes `A`."""
    written, timed = [], []
    for statement in _statements(tokens):
        left = _left_side(statement)
        if found := _NEXT_STATE.fullmatch(_text(left)):
            at = left[0].at.to(left[-1].at)
            heading = Token("NEXT_STATE", "", at), Token("NAME", found[1], at)
            statement = [*heading, *statement[len(left) :]]
            if "+1" in found[2]:  # Beside `Q+`, a `Qn` is another signal.
                timed.append(f"(?<={found[1]})_?[tn](?![a-z])")
        written += statement
    if all(token.type != "NEXT_STATE" for token in written):
        return tokens
    times = [k for k in range(len(written)) if _NOW.fullmatch(_text(written[k : k + 3]))]
    dropped = {k + offset for k in times for offset in range(3)}
    kept = (token for k, token in enumerate(written) if k not in dropped)
    return [token._replace(text=re.sub("|".join(timed), "", token.text)) for token in kept]


def with_claims(tokens: list[Token], is_barred_row: Callable[[str], bool]) -> list[Token]:
    """A name or a heading on the left is defined, but for `ĀB̄ = …`, `xy = yx` and `x = … = x`."""
    written = []
    for statement in _statements(tokens):
        left = _left_side(statement)
        if _PRIMED_HEADING.fullmatch(_shape(left)):
            prime = next(token for token in left if token.type == "PRIME")
            name, *rest = (token for token in statement if token is not prime)
            statement = [prime.as_type("_COMPLEMENT"), name.as_type("CALLEE"), *rest]
        elif not left:
            statement = _with_chain_of_equivalences(statement)
        elif _is_claim(left, statement, is_barred_row, is_alone=len(statement) == len(tokens)):
            statement = _retyped(statement, {"="}, SAME)
        elif chain := [t for t in _retyped(statement, {"≡"}, SAME) if t.type == SAME][1:]:
            raise chain[0].at.error(
                "this `≡` may be a step of working, or an XNOR",
                "write `=` between steps, or put brackets around each XNOR",
            )
        written += statement
    return written


def _is_claim(
    left: list[Token], statement: list[Token], is_barred_row: Callable[[str], bool], is_alone: bool
) -> bool:
    if _shape(left) != "NAME":
        has_keyword = left[0].type in ("_INPUT", "_OUTPUT", "NEXT_STATE")
        return not has_keyword and not _HEADING.fullmatch(_shape(left))
    name, right = left[0].text, statement[2:]
    is_law = is_alone and len(right) == 2 and name.isalpha() and {*name} == {*right[0].text}
    is_chain = any(token.text == "=" for token in right)
    return is_law or (is_chain and name in _names(right)) or is_barred_row(name)


def _with_chain_of_equivalences(statement: list[Token]) -> list[Token]:
    """`p ≡ q ≡ r` says that all three are equal, where `p ↔ q ↔ r` is two gates."""
    for signs in _CHAIN_SIGNS:
        chain = _retyped(statement, signs, SAME)
        if steps := sum(token.type == SAME for token in chain):
            return chain if steps > 1 else statement
    return statement


def declarations(tokens: list[Token]) -> tuple[set[str], bool]:
    """The declared or assigned names, and whether the inputs are declared."""
    declared: set[str] = set()
    has_inputs = False
    for statement in _statements(tokens):
        first, left = statement[0].type, _left_side(statement)
        if first in ("_INPUT", "_OUTPUT") or statement[len(left)].type == "EQUAL":
            declared.update(_names(left or statement))
            has_inputs |= first in ("_INPUT", "CALLEE", "_COMPLEMENT")
    return declared, has_inputs


def complemented(tokens: list[Token]) -> set[str]:
    """Each `F` of an `F' = …`."""
    sides = map(_left_side, _statements(tokens))
    return {name for left in sides if _COMPLEMENT.fullmatch(_shape(left)) for name in _names(left)}


def with_complements(tokens: list[Token], declared: Set[str]) -> list[Token]:
    """`F' = A + B` defines F. Any other claim whose sides share no name is a slip.

    Some books prime the next state, as in `Q' = S + R'Q`. None puts a bar over it.
    """
    outputs = {x for line in _statements(tokens) if line[0].type == "_OUTPUT" for x in _names(line)}
    uses, defined = Counter(_names(tokens)) - Counter(outputs), declared - outputs
    has_state = any(uses[name] > 1 for name in complemented(tokens) - defined)
    written = []
    for statement in _statements(tokens):
        left = _left_side(statement)
        right = statement[len(left) :]
        ours, theirs = {*_names(left)}, {*_names(right)}
        if _COMPLEMENT.fullmatch(_shape(left)) and not ours & defined:
            name, last = next(token for token in left if token.type == "NAME"), left[-1]
            equation = [name, *_retyped(right, {"="}, "EQUAL")]
            if has_state and last.type == "PRIME" and last.at != name.at:
                statement = [Token("NEXT_STATE", "", name.at.to(last.at)), *equation]
            elif not ours & theirs:
                statement = [name.as_type("_COMPLEMENT"), *equation]
        elif ours and theirs and not ours & theirs and not (ours | theirs) & declared:
            statement = _retyped(statement, {"="}, "EQUAL")
        written += statement
    return written


def with_comparisons_bracketed(tokens: list[Token]) -> list[Token]:
    """`a == b && c` is `((a) == (b)) && c`."""
    added: dict[int, list[Token]] = defaultdict(list)
    for start, sign, end in _comparisons(tokens):
        added[start] += [Token("LPAR", "(", tokens[start].at)] * 2
        added[sign] += [Token("RPAR", ")", tokens[sign - 1].at)]
        added[sign + 1] += [Token("LPAR", "(", tokens[sign + 1].at)]
        added[end] += [Token("RPAR", ")", tokens[end - 1].at)] * 2
    return [each for k, token in enumerate(tokens) for each in (*added.get(k, ()), token)]


def _comparisons(tokens: list[Token]) -> Iterator[tuple[int, int, int]]:
    """The start, the sign and the end of each. The parser reports one that lacks a side."""
    closers = match_brackets(tokens)
    for opener, closer in [(-1, len(tokens)), *closers.items()]:
        level = outside_brackets(closers, opener + 1, closer)
        breaks = [k for k in level if {tokens[k].type, tokens[k].text.lower()} & _LOOSER]
        for before, end in pairwise([opener, *breaks, closer]):
            part = [*outside_brackets(closers, before + 1, end)]
            if sign := next((k for k in part[1:-1] if tokens[k].type == "COMPARE"), None):
                _refuse_disputed([tokens[k] for k in part if k != sign], tokens[sign])
                yield before + 1, sign, end


def _refuse_disputed(others: Sequence[Token], sign: Token) -> None:
    """`a & b == c` compares first in C and Verilog, and last in Python."""
    for other in others:
        if other.type != "CALLEE" and other.text.lower() in _DISPUTED:
            a, b = sorted((other, sign), key=lambda token: token.at.start)
            raise a.at.to(b.at).error(
                f"this needs brackets, because languages differ on the order of `{a.text}` and"
                f" `{b.text}`",
                f"write `(a {a.text} b) {b.text} c` or `a {a.text} (b {b.text} c)`",
            )
