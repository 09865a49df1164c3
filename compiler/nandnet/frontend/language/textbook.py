"""What textbooks print in a formula: side-by-side AND, overbars and lists of terms.

All are settled on the tokens, so that the parser sees `A & B'` where the text has `AB'`.
"""

import re
import unicodedata
from collections.abc import Iterator, Set
from itertools import pairwise

from nandnet.frontend.language import equalities
from nandnet.frontend.language.products import Products, find_products, may_be_letters, split
from nandnet.frontend.language.tokens import (
    END,
    OPERAND_ENDS,
    Token,
    match_brackets,
    outside_brackets,
    side_by_side,
)
from nandnet.logic.simplification import LETTER

FUNCTIONS = ("majority", "parity", "any", "all")

_BARS = re.compile("[\u0304\u0305]+")
_BARRED_LETTER = re.compile(r"[^\W\d_₀-₉][\u0304\u0305_\d₀-₉]*")
_DONT_CARES = {"d", "D", "dc", "DC", "x", "X", "φ", "ϕ", "Φ"}
_DASHES = {"-", "−", "–"}
_LONGEST_RANGE = 1 << 16
_COMPUTED_SUBSCRIPT = re.compile(r"\w+_\(|\w+\(i[-+]1\)|\w_?i\+1=")
_TERM = re.compile(r"([mM])_?([0-9]{1,9}|[₀-₉]{1,9})")
_JOINS_TERMS = {"OR", "AND", "COMMA"}
_OPERATOR_LOOKALIKES = {"v": "∨", "V": "∨", "exor": "xor", "exnor": "xnor", "plus": "+"}
_MODULE_WORDS = {"wire", "reg", "next", "for", "assign", "def", "let"}


def for_equations(tokens: list[Token], products: Products) -> list[Token]:
    """The tokens with calls marked, products split, and every AND written out."""
    tokens = list(_without_ranges(equalities.with_next_states(tokens)))
    _mark_brackets(tokens)
    tokens = equalities.with_claims(tokens, is_barred_row=lambda x: len(_letters_under_bars(x)) > 1)
    declared, has_inputs = equalities.declarations(tokens)
    tokens = _attach_dont_cares(_with_named_terms(tokens, declared, has_inputs))
    _refuse_lookalikes(tokens, declared)
    _refuse_arithmetic(tokens)
    tokens = [piece for token in tokens for piece in _without_bars(token, declared)]
    _mark_truth_letters(tokens, declared | equalities.complemented(tokens))
    products |= find_products(tokens, declared, has_inputs)
    _refuse_loose_not(tokens, products)
    pieces = [piece for token in tokens for piece in split(token, products)]
    pieces = equalities.with_complements(pieces, declared)
    pieces = equalities.with_comparisons_bracketed(pieces)
    written = pieces[:1]
    for left, right in pairwise(pieces):
        if side_by_side(left, right):
            written.append(Token("AND", "&", right.at))
        written.append(right)
    return written


def _without_ranges(tokens: list[Token]) -> Iterator[Token]:
    """`Σm(1-3)` is `Σm(1, 2, 3)`."""
    for position, token in enumerate(tokens):
        if token.text not in _DASHES or not tokens[position - 1].text.isdecimal():
            yield token
            continue
        before, low, _, high = (tokens[position + k] for k in range(-2, 2))
        if before.type not in ("LPAR", "COMMA") or not high.text.isdecimal():
            yield token
            continue
        at = low.at.to(high.at)
        if len(at.text) > 40 or not 0 < int(high.text) - int(low.text) < _LONGEST_RANGE:
            raise at.error(f"a range goes from low to high, over at most {_LONGEST_RANGE:,} rows")
        for row in range(int(low.text) + 1, int(high.text)):
            yield from (Token("COMMA", ",", at), Token("NUMBER", str(row), at))
        yield Token("COMMA", ",", at)


def _with_named_terms(tokens: list[Token], declared: Set[str], has_inputs: bool) -> list[Token]:
    """Once the variables are known, `m1 + m3` is `Σm(1) + Σm(3)`, and `M0M2` is `ΠM(0) ΠM(2)`."""
    text = "".join(token.text or ";" for token in tokens)
    if re.fullmatch(r"(\w+=)?(m_?\d+(\+m_?\d+)+|M_?\d+(·?M_?\d+)+);", text):
        raise tokens[-2].at.error(
            f"`{tokens[-2].text}` may be a row of the truth table, or an input",
            "list the inputs, most significant first, as in `F(A, B, C) = …`",
        )
    written = []
    for token in tokens:
        is_terms = has_inputs and token.type == "NAME" and not _TERM.sub("", token.text)
        if not is_terms or any(term[0] in declared for term in _TERM.finditer(token.text)):
            written.append(token)
            continue
        for letter, row in _TERM.findall(token.text):
            kinds = "MINTERMS" if letter == "m" else "MAXTERMS", "LPAR", "NUMBER", "RPAR"
            texts = letter, "(", unicodedata.normalize("NFKC", row), ")"
            written += [Token(*each, token.at) for each in zip(kinds, texts, strict=True)]
    return written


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
        inside = [tokens[k].type for k in outside_brackets(closers, opener + 1, closer)]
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
    is_word = len(name) > 2 and name.islower() and not may_be_letters(name)
    if "COMMA" in inside or name.lower() in FUNCTIONS:
        return True
    return inside == ["NUMBER"] or (is_word and inside == ["NAME"])


def _refuse_lookalikes(tokens: list[Token], declared: Set[str]) -> None:
    """Words that would pass for inputs, ANDed with their neighbours, but mean something else."""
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
        ahead = "".join(t.text for t in tokens[position : position + 6])
        if after.type in ("LPAR", "OR") and _COMPUTED_SUBSCRIPT.match(ahead):
            raise token.at.error(
                "a subscript is letters and digits, with no arithmetic",
                "give the signal a plain name, such as `C_out` or `C1`",
            )
        if name in declared:
            continue
        operator = _OPERATOR_LOOKALIKES.get(name if len(name) == 1 else name.lower())
        if operator and side_by_side(before, token) and side_by_side(token, after):
            raise token.at.error(
                f"`{name}` may be the operator `{operator}`, or an input",
                f"write `{operator}`, or put `&` on both sides of the input",
            )


def _mark_truth_letters(tokens: list[Token], declared: Set[str]) -> None:
    """Among propositions such as `p` and `q`, `T` is true and `F` false."""
    others = {token.text for token in tokens if token.type == "NAME"} - {"T", "F"}
    has_connective = any(t.type in ("IMPLIES", "IFF") or t.text in ("∧", "∨") for t in tokens)
    is_lower = all(name.islower() for name in others)
    is_law = any(token.type == equalities.SAME for token in tokens)
    for position, token in enumerate(tokens):
        if token.text not in ("T", "F") or token.text in declared:
            continue
        truth, neighbour = ("true", "S") if token.text == "T" else ("false", "E")
        if is_lower and (has_connective or "p" in others):
            tokens[position] = Token("TRUTH", truth, token.at)
        elif (has_connective and neighbour not in others) or (is_law and is_lower and others):
            inputs = {t.text for t in tokens if t.type == "NAME"} - declared
            raise token.at.error(
                f"`{token.text}` may be a constant, or an input",
                f"write `{truth}`, or start with `input {', '.join(sorted(inputs))};`",
            )


def _refuse_arithmetic(tokens: list[Token]) -> None:
    """`-` and `/` are NOT only where no operand is before them, on this line or the one before."""
    for position, (before, token) in enumerate(pairwise(tokens), 1):
        if token.text not in (*_DASHES, "/"):
            continue
        is_defined = [t.text for t in tokens[position + 2 : position + 3]] == ["="]  # `/Y = …`
        starts_line = before.type == END and ";" not in before.at.to(token.at).text
        if before.type in OPERAND_ENDS or (starts_line and not is_defined):
            operation = "division" if token.text == "/" else "subtraction"
            raise token.at.error(
                f"this `{token.text}` may be AND NOT, or a {operation}",
                "write `A & ~B`; arithmetic needs a module",
            )


def _refuse_loose_not(tokens: list[Token], products: Products) -> None:
    """`¬AB` is `(¬A)B` in every book, but `not AB` reads as if it covered both."""
    for word, token in pairwise(tokens):
        if word.text.lower() == "not" and token.text in products:
            first, *rest = products[token.text]
            raise word.at.to(token.at).error(
                f"this `{word.text}` may cover `{first}` alone, or all of `{token.text}`",
                f"write `(not {first}){''.join(rest)}` or `not ({token.text})`",
            )


def _letters_under_bars(name: str) -> list[str]:
    """Each letter with its bars, if the name has a bar and is no word such as `māja`."""
    if name.isascii():
        return []
    marked = unicodedata.normalize("NFD", name).replace("\u033f", "\u0304\u0304")  # a double bar
    plain, bars = _BARS.subn("", marked)
    is_row = (
        LETTER.fullmatch(plain)
        or may_be_letters(plain)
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
