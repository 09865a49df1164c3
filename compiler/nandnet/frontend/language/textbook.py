"""Side-by-side AND, and whether `AB` is one name or a product.

Both are settled on the tokens, so that the parser sees `A & B'` where the text has `AB'`.
"""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise

from nandnet.frontend.language.syntax import Span
from nandnet.frontend.language.tokens import END, OPERAND_ENDS, Token, match_brackets
from nandnet.support.errors import NandnetError, did_you_mean

FUNCTIONS = ("majority", "parity", "any", "all")

_OPERAND_STARTS = {"NAME", "NUMBER", "TRUTH", "LPAR", "LSQB", "NOT", "CALLEE"}
_OPERAND_STARTS |= {"MINTERMS", "MAXTERMS"}
_LETTER = re.compile(r"[^\W\d_₀-₉](?:_?[\d₀-₉]+)?")
"""A variable as textbooks write it: one letter, and perhaps a subscript."""
_CAPITALISED = re.compile(r"[A-Z][a-z]+\d*")
_BARS = re.compile("[\u0304\u0305]")
_DONT_CARES = {"d", "D", "dc", "DC", "x", "X", "φ", "ϕ", "Φ"}
_JOINS_TERMS = {"OR", "AND", "COMMA"}
_LONGEST_PRODUCT = 100
_OPERATOR_LOOKALIKES = {"v": "∨", "V": "∨", "exor": "xor", "exnor": "xnor", "plus": "+"}
_MODULE_WORDS = {"wire", "reg", "next", "for", "assign", "def", "let"}


def for_equations(tokens: list[Token]) -> list[Token]:
    """The tokens with calls marked, products split, and every AND written out."""
    _mark_brackets(tokens)
    tokens = _attach_dont_cares(tokens)
    declared, has_inputs, has_header = _declarations(tokens)
    _refuse_lookalikes(tokens, declared)
    in_textbook_style = (
        has_header
        or any(token.text == "+" or token.type == "PRIME" for token in tokens)
        or any(_side_by_side(*pair) for pair in pairwise(tokens))
    )
    if not in_textbook_style:
        return tokens
    products = _products(tokens, declared, has_inputs)
    pieces = [piece for token in tokens for piece in _split(token, products)]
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


def _declarations(tokens: list[Token]) -> tuple[set[str], bool, bool]:
    """The declared or assigned names; whether inputs are declared; whether by `F(A, B) =`."""
    declared: set[str] = set()
    has_inputs = has_header = False
    start = 0
    for position, token in enumerate(tokens):
        first = tokens[start].type
        if token.type == "EQUAL" or (token.type == END and first in ("_INPUT", "_OUTPUT")):
            declared.update(t.text for t in tokens[start:position] if t.type in ("NAME", "CALLEE"))
            has_inputs |= first in ("_INPUT", "CALLEE")
            has_header |= first == "CALLEE"
        if token.type in (END, "EQUAL"):
            start = position + 1
    return declared, has_inputs, has_header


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
        if name in declared:
            continue
        operator = _OPERATOR_LOOKALIKES.get(name if len(name) == 1 else name.lower())
        if operator and _side_by_side(before, token) and _side_by_side(token, after):
            raise token.at.error(
                f"`{name}` may be the operator `{operator}`, or an input",
                f"write `{operator}`, or put `&` on both sides of the input",
            )
        plain, bars = _BARS.subn("", unicodedata.normalize("NFD", name))
        if bars and (len(plain) == 1 or _may_be_product(plain)):
            raise token.at.error(
                f"the bar in `{name}` may mean NOT, or be part of a name",
                f"write NOT as `A'` or `(A B)'`, or declare the name: `input {name}`",
            )


def _products(tokens: list[Token], declared: Set[str], has_inputs: bool) -> dict[str, list[str]]:
    """The factors of each name that is a product."""
    names = {token.text: token for token in reversed(tokens) if token.type == "NAME"}
    factors = {name for name in (*names, *declared) if _LETTER.fullmatch(name)}
    if has_inputs:
        factors = set(declared)
    guesses = {} if has_inputs else _guess_products([*names], declared)
    products = {}
    for token in sorted(names.values(), key=lambda token: token.at.start):
        name = token.text
        if name in declared or name in factors or len(name) > _LONGEST_PRODUCT:
            continue
        readings = _readings(name, factors)
        if len(readings) > 1:
            first, second = ("·".join(reading) for reading in readings)
            raise token.at.error(
                f"`{name}` may be `{first}` or `{second}`", "put spaces between the factors"
            )
        if readings:
            products[name] = readings[0]
        elif name in guesses:
            raise _name_or_product(token, tokens, declared, guesses)
        elif _may_be_product(name) and (missing := _one_missing(name, factors)):
            raise token.at.error(
                f"neither `{name}` nor its factor `{missing}` is declared",
                did_you_mean(name, declared) or f"add `{missing}` to the inputs",
            )
    return products


def _readings(name: str, factors: Set[str]) -> list[list[str]]:
    """Up to two ways to spell a name as a row of factors."""
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for start in range(len(name)):
        for end in range(start + 1, len(name) + 1) if start in ways else ():
            if (factor := name[start:end]) in factors:
                ways[end] = [*ways.get(end, []), *([*way, factor] for way in ways[start])][:2]
    return ways.get(len(name), [])


def _may_be_product(name: str) -> bool:
    letters = _LETTER.findall(name)
    if len(letters) < 2 or "".join(letters) != name or name.lower() == name.upper():
        return False
    is_short = len(name) <= 3 and name.isalpha()
    all_subscripted = all(len(letter) > 1 for letter in letters)
    return name.isupper() or is_short or all_subscripted or name in string.ascii_lowercase


def _one_missing(name: str, factors: Set[str]) -> str | None:
    missing = [letter for letter in _LETTER.findall(name) if letter not in factors]
    return missing[0] if len(missing) == 1 else None


def _guess_products(names: Sequence[str], declared: Set[str]) -> dict[str, list[str]]:
    """The factors of each name that is worth asking about.

    Such a name is a row of letters, or else joins letters of the text to a word that is
    capitalised, stands alone or ends other names too: `ACin`, or `acin` beside `bcin`.
    """
    names = [name for name in names if name not in declared and len(name) <= _LONGEST_PRODUCT]
    guesses = {name: _LETTER.findall(name) for name in names if _may_be_product(name)}
    letters = {*filter(_LETTER.fullmatch, [*names, *declared])}
    letters.update(*(row for name, row in guesses.items() if not name.istitle()))
    endings = Counter(name[1:] for name in names if name[0] in letters and name[1:].isalpha())
    words = {word for name in names for word in _CAPITALISED.findall(name)}
    words.update(names, declared, (ending for ending, uses in endings.items() if uses > 1))
    words = letters | {word for word in words if len(word) > 2 and not word.isupper()}
    factors = letters | {word for word in words if len(_readings(word, words)) == 1}
    for name in [name for name in names if name not in guesses]:
        rows = [row for row in _readings(name, factors) if len(row) > 1]
        if rows and not letters.isdisjoint(rows[0]):
            guesses[name] = rows[0]
    return guesses


def _name_or_product(
    token: Token, tokens: Sequence[Token], declared: Set[str], guesses: Mapping[str, list[str]]
) -> NandnetError:
    """The hint spells out every product that following it would make."""
    names = dict.fromkeys(t.text for t in tokens if t.type == "NAME" and t.text not in declared)
    split = [
        name for name in names if name in guesses and (name == token.text or not name.istitle())
    ]
    inputs = {factor for name in names for factor in (guesses[name] if name in split else [name])}
    products = [f"`{'·'.join(guesses[name])}`" for name in split]
    factors = {token.text, *filter(_LETTER.fullmatch, names)}
    whole = [name for name in names if name in factors or not _readings(name, factors)]
    return token.at.error(
        f"`{token.text}` may be one name, or the product `{'·'.join(guesses[token.text])}`",
        f"for {_listing(products)}, start with `input {_listing(sorted(inputs - declared))};`\n"
        f"for one name, start with `input {_listing(whole)};`",
    )


def _listing(names: list[str], most: int = 16) -> str:
    return ", ".join(names[:most] + ["…"] * (len(names) > most))


def _split(token: Token, products: dict[str, list[str]]) -> Iterator[Token]:
    if token.type != "NAME" or token.text not in products:
        yield token
        return
    source, start, _ = token.at
    for factor in products[token.text]:
        yield Token("NAME", factor, Span(source, start, start + len(factor)))
        start += len(factor)
