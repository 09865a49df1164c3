"""What textbooks print: side-by-side AND, overbars, claims and lists of terms.

All are settled on the tokens, so that the parser sees `A & B'` where the text has `AB'`.
"""

import re
import unicodedata
from collections.abc import Iterator, Set
from itertools import pairwise

from nandnet.frontend.language.products import may_be_product, split_products
from nandnet.frontend.language.tokens import END, OPERAND_ENDS, Token, match_brackets
from nandnet.logic.simplification import LETTER

FUNCTIONS = ("majority", "parity", "any", "all")

_OPERAND_STARTS = {"NAME", "NUMBER", "TRUTH", "LPAR", "LSQB", "NOT", "CALLEE"}
_OPERAND_STARTS |= {"MINTERMS", "MAXTERMS"}
_BARS = re.compile("[\u0304\u0305]+")
_BARRED_LETTER = re.compile(r"[^\W\d_₀-₉][\u0304\u0305_\d₀-₉]*")
_DONT_CARES = {"d", "D", "dc", "DC", "x", "X", "φ", "ϕ", "Φ"}
_SAME = "_SAME"
_JOINS_TERMS = {"OR", "AND", "COMMA"}
_OPERATOR_LOOKALIKES = {"v": "∨", "V": "∨", "exor": "xor", "exnor": "xnor", "plus": "+"}
_MODULE_WORDS = {"wire", "reg", "next", "for", "assign", "def", "let"}


def for_equations(tokens: list[Token]) -> list[Token]:
    """The tokens with calls marked, products split, and every AND written out."""
    _mark_brackets(tokens)
    tokens = _attach_dont_cares(tokens)
    _mark_claims(tokens)
    declared, has_inputs = _declarations(tokens)
    _refuse_lookalikes(tokens, declared)
    _refuse_subtraction(tokens)
    tokens = [piece for token in tokens for piece in _without_bars(token, declared)]
    in_textbook_style = (
        has_inputs
        or any(token.text == "+" or token.type in ("PRIME", _SAME) for token in tokens)
        or any(t.type != "NAME" and t.text not in ("", t.at.text) for t in tokens)  # LaTeX, a bar
        or any(_side_by_side(*pair) for pair in pairwise(tokens))
    )
    if not in_textbook_style:
        return tokens
    pieces = split_products(tokens, declared, has_inputs)
    _unmark_unrelated_sides(pieces)
    written = pieces[:1]
    for left, right in pairwise(pieces):
        if _side_by_side(left, right):
            written.append(Token("AND", "&", right.at))
        written.append(right)
    return written


def _side_by_side(left: Token, right: Token) -> bool:
    return left.type in OPERAND_ENDS and right.type in _OPERAND_STARTS


def _mark_brackets(tokens: list[Token]) -> None:
    """`A(B + C)` is a product, but `F(A, B)` is a call and `a[0]` is a bit of a bus."""
    closers = match_brackets(tokens)
    functions = set()
    for opener, closer in closers.items():
        if tokens[opener - 2].type == END and tokens[closer + 1].type == "EQUAL":
            functions.add(tokens[opener - 1].text)
    for opener, closer in closers.items():
        name = tokens[opener - 1]
        if name.type != "NAME":
            continue
        inside = [token.type for token in _outside_brackets(tokens, closers, opener)]
        if tokens[opener].type == "LSQB":
            if len(inside) == 1 or "NUMBER" in inside:
                raise name.at.to(tokens[closer].at).error(
                    "in plain equations every signal is one bit, so there are no buses",
                    f"name the bits `{name.text}0`, `{name.text}1`, …, or write a module",
                )
        elif name.text in ("m", "M") and set(inside) <= {"NUMBER", "COMMA"}:
            tokens[opener - 1] = name.as_type("MINTERMS" if name.text == "m" else "MAXTERMS")
        elif name.text in _DONT_CARES and set(inside) <= {"NUMBER", "COMMA"}:
            tokens[opener - 1] = name.as_type("DONT_CARES")
        elif _is_called(name.text, inside) or (name.text in functions and inside == ["NAME"]):
            tokens[opener - 1] = name.as_type("CALLEE")


def _attach_dont_cares(tokens: list[Token]) -> list[Token]:
    """Books join don't-cares to their terms with `+`, `·`, a comma or nothing: drop that sign."""
    closers = match_brackets(tokens)
    after_terms = {
        closer + 1
        for opener, closer in closers.items()
        if tokens[opener - 1].type in ("MINTERMS", "MAXTERMS")
    }
    signs = set()
    for position, token in enumerate(tokens):
        if token.type != "DONT_CARES" or position in after_terms:
            continue
        if position - 1 not in after_terms or tokens[position - 1].type not in _JOINS_TERMS:
            raise token.at.to(tokens[closers[position + 1]].at).error(
                "don't-cares must come straight after a list of terms",
                "write `F(A, B, C) = Σm(1, 3) + d(0, 2)`",
            )
        signs.add(position - 1)
    return [token for position, token in enumerate(tokens) if position not in signs]


def _is_called(name: str, inside: list[str]) -> bool:
    is_word = len(name) > 2 and name.islower()
    if "COMMA" in inside or name.lower() in FUNCTIONS:
        return True
    return inside == ["NUMBER"] or (is_word and inside == ["NAME"])


def _outside_brackets(tokens: list[Token], closers: dict[int, int], opener: int) -> Iterator[Token]:
    """The tokens in a bracket, without those in brackets within it."""
    position = opener + 1
    while position < closers[opener]:
        yield tokens[position]
        position = closers.get(position, position) + 1


def _equalities(tokens: list[Token]) -> Iterator[tuple[int, list[Token], list[Token]]]:
    """The position of each statement's first `=`, and the tokens on either side of it."""
    ends = [position for position, token in enumerate(tokens) if token.type == END]
    for before, end in pairwise([-1, *ends]):
        if sign := next((k for k in range(before + 2, end) if tokens[k].text == "="), None):
            yield sign, tokens[before + 1 : sign], tokens[sign + 1 : end]


def _mark_claims(tokens: list[Token]) -> None:
    """What has a name or a heading on its left is an equation, but for `ĀB̄ = …` and `xy = yx`."""
    for sign, (first, *rest), right in _equalities(tokens):
        if first.type == "NAME" and not rest:
            letters, other = _letters_under_bars(first.text), right[0].text if right else ""
            is_law = len(tokens) == 4 and other.isalpha() and {*first.text} == {*other}
            is_claim = is_law or len(letters) > 1
        else:
            is_heading = first.type == "CALLEE" and [t.type for t in rest].count("RPAR") == 1
            is_claim = not (is_heading and rest[-1].type == "RPAR")
        if is_claim and first.type not in ("_INPUT", "_OUTPUT"):
            tokens[sign] = tokens[sign].as_type(_SAME)


def _unmark_unrelated_sides(tokens: list[Token]) -> None:
    """`F' = A + B` is no claim but a slip, for which the parser has a hint."""
    for sign, *sides in _equalities(tokens):
        left, right = ({token.text for token in side if token.type == "NAME"} for side in sides)
        if left and right and left.isdisjoint(right):
            tokens[sign] = tokens[sign].as_type("EQUAL")


def _declarations(tokens: list[Token]) -> tuple[set[str], bool]:
    """The declared or assigned names, and whether the inputs are declared."""
    declared: set[str] = set()
    has_inputs, start = False, 0
    for position, token in enumerate(tokens):
        first = tokens[start].type
        if token.type == "EQUAL" or (token.type == END and first in ("_INPUT", "_OUTPUT")):
            declared.update(t.text for t in tokens[start:position] if t.type in ("NAME", "CALLEE"))
            has_inputs |= first in ("_INPUT", "CALLEE")
        if token.type in (END, "EQUAL"):
            start = position + 1
    return declared, has_inputs


def _refuse_lookalikes(tokens: list[Token], declared: Set[str]) -> None:
    """Words that would pass for inputs, ANDed with their neighbours, but mean something else."""
    others = "".join(t.text for t in tokens if t.type == "NAME" and t.text not in ("T", "F"))
    is_law_of_propositions = others.islower() and any(t.type in ("IFF", _SAME) for t in tokens)
    for position, token in enumerate(tokens):
        if token.type != "NAME":
            continue
        name, before, after = token.text, tokens[position - 1], tokens[position + 1]
        if name in _MODULE_WORDS and before.type == END and after.type in ("NAME", "CALLEE"):
            raise token.at.error(
                f"plain equations have no `{name}`",
                "write just `y = a & b`; buses, loops and registers go in a module:\n"
                "module name(a, b) -> (y) { … }",
            )
        if name in declared:
            continue
        operator = _OPERATOR_LOOKALIKES.get(name if len(name) == 1 else name.lower())
        if operator and _side_by_side(before, token) and _side_by_side(token, after):
            raise token.at.error(
                f"`{name}` may be the operator `{operator}`, or an input",
                f"write `{operator}`, or put `&` on both sides of the input",
            )
        if name in ("T", "F") and is_law_of_propositions:
            raise token.at.error(
                f"`{name}` may be a constant, or an input",
                f"write `{'true' if name == 'T' else 'false'}`, or declare the inputs",
            )


def _refuse_subtraction(tokens: list[Token]) -> None:
    """`-` is NOT only where nothing could be subtracted, on this line or the one before."""
    for before, token in pairwise(tokens):
        is_continued = before.type == END and ";" not in before.at.to(token.at).text
        if token.text in ("-", "−", "–") and (before.type in OPERAND_ENDS or is_continued):
            raise token.at.error(
                f"this `{token.text}` may be AND NOT, or a subtraction",
                "write `A & ~B`; arithmetic needs a module",
            )


def _letters_under_bars(name: str) -> list[str]:
    """Each letter with its bars, if the name has a bar and is no word such as `māja`."""
    if name.isascii():
        return []
    marked = unicodedata.normalize("NFD", name).replace("\u033f", "\u0304\u0304")  # a double bar
    plain, bars = _BARS.subn("", marked)
    is_row = (
        LETTER.fullmatch(plain)
        or may_be_product(plain)
        or (plain.islower() and sorted(plain) == [*plain])
    )
    letters = _BARRED_LETTER.findall(marked) if bars and is_row else []
    return letters if "".join(letters) == marked else []


def _without_bars(token: Token, declared: Set[str]) -> Iterator[Token]:
    """`ĀB` is `A' B`. Macrons stand apart, but overlines run together."""
    name = token.text
    letters = _letters_under_bars(name) if token.type == "NAME" and name not in declared else None
    if letters == [] and _BARS.search(name):
        raise token.at.error(
            f"the bar in `{name}` may mean NOT, or be part of a name",
            f"write NOT as `A'` or `(A B)'`, or declare the name: `input {name}`",
        )
    if any("\u0305" in a and "\u0305" in b for a, b in pairwise(letters or [])):
        raise token.at.error(
            f"`{name}` may have one long bar, or a bar on each letter",
            "write `(A B)'` for one bar, and `A'B'` or spaces between the letters for several",
        )
    if not letters:
        yield token
    for letter in letters or []:
        yield token._replace(text=_BARS.sub("", letter))
        # A subscript's own bar is part of the letter's, and a second bar on the letter cancels.
        for _ in range(max(map(len, _BARS.findall(letter)), default=0)):
            yield Token("PRIME", "'", token.at)
