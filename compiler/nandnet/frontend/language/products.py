"""Whether `AB` is one name or a product, and what to ask where it may be either."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

from nandnet.frontend.language.syntax import Span
from nandnet.frontend.language.tokens import Token
from nandnet.logic.simplification import LETTER
from nandnet.support.errors import NandnetError, did_you_mean

_CAPITALISED = re.compile(r"[A-Z][a-z]+\d*")
_LETTERS_AND_WORD = re.compile(r"([A-Z]+)([A-Z][a-z]+\d*)")
_LONGEST_PRODUCT = 100
_WORDS_THAT_ARE_RUNS = {"rst", "on", "no"}


def split_products(tokens: list[Token], declared: Set[str], has_inputs: bool) -> list[Token]:
    products = _products(tokens, declared, has_inputs)
    return [piece for token in tokens for piece in _split(token, products)]


def _products(tokens: list[Token], declared: Set[str], has_inputs: bool) -> dict[str, list[str]]:
    """The factors of each name that is a product."""
    names = {token.text: token for token in reversed(tokens) if token.type == "NAME"}
    factors = {name for name in (*names, *declared) if LETTER.fullmatch(name)}
    factors = set(declared) if has_inputs else factors | _run_of_letters(names.keys(), declared)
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
        elif may_be_product(name) and (missing := _one_missing(name, factors)):
            raise token.at.error(
                f"neither `{name}` nor its factor `{missing}` is declared",
                did_you_mean(name, declared) or f"add `{missing}` to the inputs",
            )
    return products


def _run_of_letters(names: Set[str], declared: Set[str]) -> set[str]:
    """The letters of the undeclared names, if they are a run of the alphabet in one case.

    The run may step over declared letters. A name's letters all have subscripts, or none has.
    """
    rows = {name: LETTER.findall(name) for name in names - declared}
    for name, row in rows.items():
        is_row = "".join(row) == name and len({len(letter) > 1 for letter in row}) == 1
        if not is_row or name.lower() in _WORDS_THAT_ARE_RUNS:
            return set()
    letters = {letter for row in rows.values() for letter in row} - declared
    initials = "".join(sorted({letter[0] for letter in letters}))
    if not (initials.isupper() or initials.islower()):
        return set()
    run = {*map(chr, range(ord(initials[0]), ord(initials[-1])))}
    return letters if run <= {*initials, *declared} else set()


def _readings(name: str, factors: Set[str]) -> list[list[str]]:
    """Up to two ways to spell a name as a row of factors."""
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for start in range(len(name)):
        for end in range(start + 1, len(name) + 1) if start in ways else ():
            if (factor := name[start:end]) in factors:
                ways[end] = [*ways.get(end, []), *([*way, factor] for way in ways[start])][:2]
    return ways.get(len(name), [])


def may_be_product(name: str) -> bool:
    letters = LETTER.findall(name)
    if len(letters) < 2 or "".join(letters) != name or name.lower() == name.upper():
        return False
    is_short = name.isalpha() and len(name) <= (2 if name.istitle() else 3)  # `Cin` is a word.
    all_subscripted = all(len(letter) > 1 for letter in letters)
    return name.isupper() or is_short or all_subscripted or name in string.ascii_lowercase


def _one_missing(name: str, factors: Set[str]) -> str | None:
    missing = [letter for letter in LETTER.findall(name) if letter not in factors]
    return missing[0] if len(missing) == 1 else None


def _guess_products(names: Sequence[str], declared: Set[str]) -> dict[str, list[str]]:
    """The factors of each name that is worth asking about.

    Such a name is a row of letters, or else joins letters of the text to a word that is
    capitalised, stands alone or ends other names too: `ACin`, or `acin` beside `bcin`.
    """
    names = [name for name in names if name not in declared and len(name) <= _LONGEST_PRODUCT]
    guesses = {name: LETTER.findall(name) for name in names if may_be_product(name)}
    letters = {*filter(LETTER.fullmatch, [*names, *declared])}
    letters.update(*(row for name, row in guesses.items() if not name.istitle()))
    joined = [found.groups() for name in names if (found := _LETTERS_AND_WORD.fullmatch(name))]
    uses = Counter(_CAPITALISED.findall(" ".join(names)))
    letters.update(*(row for row, word in joined if uses[word] > 1))
    endings = Counter(name[1:] for name in names if name[0] in letters and name[1:].isalpha())
    words = {word for name in names for word in _CAPITALISED.findall(name)}
    words.update(names, declared, (ending for ending, times in endings.items() if times > 1))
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
    factors = {token.text, *filter(LETTER.fullmatch, names)}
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
