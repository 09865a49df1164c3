"""Numbers as people and spreadsheets write them. One with two readings is refused, not guessed."""

import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from nandnet.support.errors import NandnetError, counted

DONT_CARE_MARKS = frozenset("xX-–—−×*dDφϕΦ")
"""What books and spreadsheets put in a table for a don't-care."""

_TRUTH = {"true": 1, "t": 1, "false": 0, "f": 0}
_PREFIXED = re.compile(r"[+-]?0(x(_?[0-9a-f])+|b(_?[01])+|o(_?[0-7])+)")
_DIGITS = re.compile(r"[+-]?[0-9]+(_[0-9]+)*")
_FRACTION = re.compile(r"[+-]?([0-9]+[.,]?|[0-9]*[.,][0-9]+)(e[+-]?[0-9]{1,4})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_EXACT_IN_A_FLOAT = 2**53


def is_number(text: str) -> bool:
    word = _tidy(text)
    return word in _TRUTH or any(form.fullmatch(word) for form in (_PREFIXED, _DIGITS, _FRACTION))


def is_plain_number(text: str) -> bool:
    """A number that is not padded with zeros, as bits are."""
    return is_number(text) and not re.fullmatch("0[0-9]+", text)


def parse_integer(text: str, name: str, width: int | None, signed: bool = False) -> int:
    """The value of the port `name`, which has `width` bits, or any number of them if None.

    A number like 0xFD, with a prefix and no sign, spells the bits: on 8 signed bits it is -3.
    """
    word, said = _tidy(text), _saying(name, text)
    if word in _TRUTH:
        value = _TRUTH[word]
    elif _PREFIXED.fullmatch(word):
        value = int(word, 0)
        if signed and word[0] == "0" and value.bit_length() == width:
            value -= 1 << width
    elif _DIGITS.fullmatch(word):
        # Unlike int, Decimal reads any number of digits.
        value = int(Decimal(word))
        if value and width != 1 and word.lstrip("+-")[0] == "0":
            raise NandnetError(
                f"{said}, which may be binary, decimal or hexadecimal",
                hint="begin it with 0b or 0x, or leave out the leading zeros for decimal",
            )
    elif _FRACTION.fullmatch(word):
        value = _whole_number(word, said, width)
    else:
        hint = "write 0, 1, TRUE or FALSE" if width == 1 else "write it like 31, 0x1F or 0b11111"
        raise NandnetError(f"{said}, which is not a number" if word else said, hint=hint)
    if value < 0 and not signed:
        raise NandnetError(f"{said}, and its port is unsigned")
    if width is not None and (~value if value < 0 else value) >> width - signed:
        binary = "; binary begins with 0b" if width > 1 and set(word) <= {"0", "1"} else ""
        raise NandnetError(
            f"{said}, which does not fit in {counted(width, 'signed bit' if signed else 'bit')}",
            hint=f"it holds {integer_range(width, signed)}{binary}",
        )
    return value


def integer_range(width: int, signed: bool) -> str:
    """Like `-128 to 127`."""
    bits = width - signed
    if width > 64:
        return f"{f'-2**{bits}' if signed else 0} to 2**{bits} - 1"
    return f"{-(2**bits) if signed else 0} to {2**bits - 1}"


def binary_digits(value: int, mask: int, bits: range) -> str:
    """These bits of a value, the highest first, with `x` for each that is not in the mask."""
    return "".join("01"[value >> bit & 1] if mask >> bit & 1 else "x" for bit in reversed(bits))


def parse_real(text: str, name: str, *, decimal_comma: bool = False) -> float:
    """A finite real number. `decimal_comma` says that `1,234` is known to be 1.234."""
    word, said = _tidy(text), _saying(name, text)
    if word in _TRUTH:
        return float(_TRUTH[word])
    if "," in word and not decimal_comma and _MAYBE_THOUSANDS.fullmatch(word):
        raise _thousands_error(said)
    if not _FRACTION.fullmatch(word):
        message = f"{said}, which is not a real number" if word else said
        raise NandnetError(message, hint="write it like 0.25 or -1.5e-3")
    if not math.isfinite(value := float(word.replace(",", "."))):
        raise NandnetError(f"{said}, which is too large for a real number")
    return value


@contextmanager
def any_number_of_digits() -> Iterator[None]:
    """Python refuses to print an int of more than 4,300 digits, and a wide bus can hold one."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def _whole_number(word: str, said: str, width: int | None) -> int:
    """A whole number that has been through floating point, like `1.0`, if no digit was lost."""
    if width != 1 and _MAYBE_THOUSANDS.fullmatch(word):
        raise _thousands_error(said)
    number = Decimal(word.replace(",", "."))
    if int(number.as_tuple().exponent) > 0 or abs(number) >= _EXACT_IN_A_FLOAT:
        raise NandnetError(
            f"{said}, which a spreadsheet may have rounded",
            hint="write every digit; in a spreadsheet, format the column as text or use 0x…",
        )
    if number != int(number):
        raise NandnetError(f"{said}, which is not a whole number")
    return int(number)


def _thousands_error(said: str) -> NandnetError:
    return NandnetError(
        f"{said}, where the mark may separate thousands or begin a fraction",
        hint="write numbers with no thousands separator",
    )


def _tidy(text: str) -> str:
    return text.strip().lower().replace("−", "-")


def _saying(name: str, text: str) -> str:
    text = text.strip()
    if not text:
        return f"`{name}` is empty"
    return f"`{name}` is `{text if len(text) <= 40 else f'{text[:20]}…{text[-10:]}'}`"
