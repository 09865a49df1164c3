"""Whether `AB` is one name or a product, and what to ask where it may be either.

Nothing is split in a text that has one of `& and ∧ || ?`, nor is a declared or assigned name.
Otherwise a row of letters is a product, as is a name that is made of the text's other names, and a
word stays whole. Where a name may be either, an error asks.
"""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto
from itertools import pairwise

from nandnet.frontend.language.syntax import Span
from nandnet.frontend.language.tokens import Token, side_by_side
from nandnet.logic.simplification import in_book_order
from nandnet.support.errors import NandnetError, summarise

_LETTER = re.compile(
    r"(?:[A-Z][ijk]|Q[a-n]|In(?=\d)|[A-Dbc]in|[BC]o(?:ut)?|[^\W\d_₀-₉]_(?:in|out|[a-z]))(?![a-z])\d*"
    r"|[^\W\d_₀-₉](?:_?[\d₀-₉]+)?"
)
"""A letter with its subscript, as it is typed: `x`, `x1`, `x_i`, `Ci` or `Cin`."""
_CAPITALISED = re.compile("[A-Z][a-v]")
"""As in `Up` and `isOpen`. Books do write `Ax`."""
_CAPITALS_AND_VARIABLE = re.compile("[A-Z]{1,2}[w-z]")
_CAPITALS_AND_WORD = re.compile("([A-Z]+)([A-Z][a-z]+)")
"""As in `AEn`, which may be `A·En`."""
_WORD = re.compile("(?i).[iou]|(?=.{5}).+[ae].|[^a-z]")
"""A vowel that books seldom take for a variable, any vowel in a long name, or another script."""
_SYLLABLE = re.compile("(?i).(a[^b]|e[^f])")
"""As in `sel` and `DATA`, but not `SAB`."""
_COMMON_NAME = re.compile(
    "(?i)en|cs|rd|wr|we|oe|rx|tx|sw|in|ci|co|hi|lo|up|go|on|no|ok|clk|rst|q[a-d]"
)
_SIGNS_OF_CODE = {"&", "&&", "and", "∧", "||", "?"}
_FARTHEST = 8
"""A book takes its variables from one stretch of the alphabet, such as `a` to `h`."""
_LONGEST_PRODUCT = 100

Products = dict[str, list[str]]
"""The factors of each name."""


class _Look(Enum):
    """What a name looks like by itself."""

    LETTERS = auto()  # AB, xyz, x1x2, ACin
    WORD = auto()  # door, Armed, Cin
    SHORT_WORD = auto()  # EN, sel: a name, unless the text has products like it
    EITHER = auto()  # CBA, Ab, err: a name only among words


def find_products(tokens: Sequence[Token], declared: Set[str], has_inputs: bool) -> Products:
    names = [*dict.fromkeys(t.text for t in tokens if t.type == "NAME" and t.text not in declared)]
    if has_inputs:
        return _made_of(declared, names, tokens)
    if any(token.text.lower() in _SIGNS_OF_CODE for token in tokens):
        # Beside a book's signs, as in `(AB + CD) & E`, letters are in doubt too.
        rows = _rows(names, is_joined=True) if _has_book_signs(tokens) else {}
        products, doubts = Products(), rows | _made_of({*declared, *names}, names, tokens)
    else:
        products, doubts = _by_looks(names, declared, tokens)
    if doubts:
        raise _question(names, declared, products, doubts, tokens)
    return products


def may_be_letters(name: str) -> bool:
    return _look(name, is_joined=True) in (_Look.LETTERS, _Look.EITHER)


def _has_book_signs(tokens: Sequence[Token]) -> bool:
    """A `+`, a `⊕`, a prime, a bar of LaTeX, or an AND that has no sign."""
    return _has_unwritten_and(tokens) or any(
        t.type == "PRIME" or t.text in ("+", "⊕") or (t.text, t.at.text) == ("¬", "\\")
        for t in tokens
    )


def _has_unwritten_and(tokens: Sequence[Token]) -> bool:
    return any(side_by_side(*pair) for pair in pairwise(tokens))


def _parts_factors(tokens: Sequence[Token]) -> bool:
    """As `A·B` and `A B` do."""
    return any(
        a.type == "AND" or (a.type == b.type == "NAME" and a.at.end < b.at.start)
        for a, b in pairwise(tokens)
    )


def _look(name: str, is_joined: bool) -> _Look:
    """A text is joined if it has a book's signs, and puts nothing between its factors."""
    letters = _LETTER.findall(name)
    row = "".join(letter[0] for letter in letters)
    is_row = "".join(letters) == name and row.lower() != row.upper()
    if not is_row or not 1 < len(letters) <= _LONGEST_PRODUCT:
        return _Look.WORD
    has_subscripts = any(len(letter) > 1 for letter in letters[:-1])
    is_numbered = not has_subscripts and not name.isalpha()  # `in1` and `rd_n`
    is_common = not has_subscripts and _COMMON_NAME.fullmatch(row)
    is_run = row in string.ascii_letters
    is_like_letters = not is_numbered and not is_common and (len(row) == 2 or _is_in_order(row))
    if _CAPITALISED.search(row):
        return _Look.EITHER if is_like_letters and is_joined else _Look.WORD
    if is_common:
        return _Look.EITHER if is_run and is_joined else _Look.SHORT_WORD  # `rst` and `NO`
    if all(len(letter) > 1 for letter in letters) or _CAPITALS_AND_VARIABLE.fullmatch(name):
        return _Look.LETTERS
    if is_like_letters and (is_joined or is_run or len(row) > 2):
        return _Look.LETTERS
    if is_like_letters:
        return _Look.EITHER if _is_in_order(row) or row.isupper() else _Look.SHORT_WORD
    if len(row) > 2 and _WORD.search(row):
        return _Look.WORD
    can_be_said = _SYLLABLE.search(row) and max(row.lower()) > "h"
    return _Look.EITHER if is_joined and not can_be_said else _Look.SHORT_WORD


def _is_in_order(row: str) -> bool:
    places = [*map(ord, row.lower())]
    return places == sorted({*places}) and places[-1] - places[0] < _FARTHEST


def _rows(names: Sequence[str], is_joined: bool) -> Products:
    return {x: _LETTER.findall(x) for x in names if _look(x, is_joined) is _Look.LETTERS}


def _case(name: str) -> tuple[bool, bool]:
    return name.islower(), name.isupper()


def _by_looks(
    names: list[str], declared: Set[str], tokens: Sequence[Token]
) -> tuple[Products, Products]:
    """The products and the doubtful names. A name is judged beside those of its own letter case."""
    is_book = _has_book_signs(tokens)
    is_joined = is_book and not _parts_factors(tokens)
    looks = {name: _look(name, is_joined) for name in names}
    letters = {name: _LETTER.findall(name) for name in names}
    words = {name for name in names if looks[name] in (_Look.WORD, _Look.SHORT_WORD)}
    word_cases = {_case(name) for name in words if len(letters[name]) > 1}
    rows = {
        name: row
        for name, row in _rows(names, is_joined).items()
        # Among words, `tv` may be one too, though `xy` is not.
        if _case(name) not in word_cases or not name.isalpha() or name in string.ascii_letters
    }
    # Odd pairs that share no letter, as in `GT + EQ`, need some other sign of products.
    stand_apart = len({*"".join(names)}) == len("".join(names)) and not _has_unwritten_and(tokens)
    if stand_apart and not _rows(names, is_joined=False) and not any(map(_is_in_order, rows)):
        rows = {}
    row_cases = {_case(name) for name in rows}
    known = {*declared, *words}.union(*rows.values())
    subscripted = {each for name in names for each in letters[name] if len(each) > 1}
    products = rows | _made_of(known | subscripted, names, tokens)
    guesses = _letter_and_word(words, known) if products or _has_unwritten_and(tokens) else {}
    if is_joined:
        found = filter(None, map(_CAPITALS_AND_WORD.fullmatch, words))
        guesses |= {x[0]: [*x[1], x[2]] for x in found if _is_in_order(x[1])}

    def is_doubtful(name: str) -> bool:
        if looks[name] is _Look.SHORT_WORD:
            is_nearly_known = is_book and sum(each not in known for each in letters[name]) == 1
            return is_nearly_known or _case(name) in row_cases
        if looks[name] is _Look.EITHER:
            return bool(rows or not word_cases)
        return looks[name] is _Look.LETTERS

    unsettled = [x for x in names if x not in products and (x in guesses or is_doubtful(x))]
    return products, {name: guesses.get(name, letters[name]) for name in unsettled}


def _letter_and_word(words: Set[str], known: Set[str]) -> Products:
    """Words that may be another word with a letter, as `selb` beside `sel`, or beside `sela`."""
    cuts = [(name, row) for name in words for row in ([name[0], name[1:]], [name[:-1], name[-1]])]
    uses = Counter(max(row, key=len) for _, row in cuts)
    found = {}
    for name, row in sorted(cuts):
        letter, word = sorted(row, key=len)
        is_factor = word in known or (letter in known and uses[word] > 1)
        if is_factor and letter.isalpha() and len(word) > 1:
            found[name] = row
    return found


def _made_of(factors: Set[str], names: Sequence[str], tokens: Sequence[Token]) -> Products:
    """The names that are spelled by several factors. A factor that is one of them is no factor."""
    factors = factors - {name for name in {*names} & factors if _readings(name, factors)}
    products = {}
    for name in names:
        match _readings(name, factors):
            case [first, second]:
                raise _first(name, tokens).error(
                    f"`{name}` may be `{'·'.join(first)}` or `{'·'.join(second)}`",
                    "put spaces between the factors",
                )
            case [only]:
                products[name] = only
    return products


def _readings(name: str, factors: Set[str]) -> list[list[str]]:
    """Up to two ways to spell a name as a row of other factors."""
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for start in range(len(name) if len(name) <= _LONGEST_PRODUCT else 0):
        for end in range(start + 1, len(name) + 1) if start in ways else ():
            if (factor := name[start:end]) in factors and factor != name:
                ways[end] = [*ways.get(end, []), *([*way, factor] for way in ways[start])][:2]
    return ways.get(len(name), [])


def _question(
    names: Sequence[str],
    declared: Set[str],
    products: Products,
    doubts: Products,
    tokens: Sequence[Token],
) -> NandnetError:
    """Each answer declares every input, so that it settles the whole text."""

    def declaration(factors: Products) -> str:
        inputs = {each for name in names for each in factors.get(name, [name])} - declared
        return f"`input {summarise(in_book_order(inputs), most=64)};`"

    name = next(iter(doubts))
    rows = [f"`{'·'.join(row)}`" for row in doubts.values()]
    return _first(name, tokens).error(
        f"`{name}` may be one name, or the product {rows[0]}",
        f"for {summarise(rows)}, start with {declaration(products | doubts)}\n"
        f"for {summarise([f'`{each}`' for each in doubts])}, start with {declaration(products)}",
    )


def _first(name: str, tokens: Sequence[Token]) -> Span:
    return next(token.at for token in tokens if token.text == name)


def split(token: Token, products: Products) -> Iterator[Token]:
    if token.type != "NAME" or token.text not in products:
        yield token
        return
    source, start, _ = token.at
    for factor in products[token.text]:
        yield Token("NAME", factor, Span(source, start, start + len(factor)))
        start += len(factor)
