"""The one exception that bad input raises, and the way it points at its cause."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_EXCERPT_WIDTH = 100
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Location:
    """A place in a file: a line and column, counted from 1, or a byte offset.

    `text` is the whole line, and `length` the number of characters to underline.
    """

    file: str
    line: int | None = None
    column: int | None = None
    text: str | None = None
    length: int = 1
    offset: int | None = None

    def __str__(self) -> str:
        if self.offset is not None:
            return f"{self.file}, byte {self.offset}"
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def excerpt(self) -> list[str]:
        """The line, cut to fit a terminal, above a row of carets."""
        if self.text is None or self.line is None:
            return []
        start = (self.column or 1) - 1
        first = max(0, min(start - _EXCERPT_WIDTH // 2, len(self.text) - _EXCERPT_WIDTH))
        last = first + _EXCERPT_WIDTH
        before = printable(("…" if first else "") + self.text[first:start])
        rest = printable(self.text[start:last] + ("…" if last < len(self.text) else ""))
        gutter = " " * len(str(self.line))
        lines = [f"{gutter} |", f"{self.line} | {before}{rest}"]
        if self.column is not None:
            marked = printable(self.text[start : min(start + self.length, last)])
            lines.append(f"{gutter} | {' ' * _cells(before)}{'^' * max(1, _cells(marked))}")
        return lines


class NandnetError(ValueError):
    """Bad input or usage: the cause, where it is, and what to do about it."""

    __module__ = "nandnet"  # A traceback shows the name that users catch.

    def __init__(
        self, message: str, location: Location | None = None, hint: str | None = None
    ) -> None:
        super().__init__(message, location, hint)
        self.message = message
        self.location = location
        self.hint = hint

    def at(self, location: Location) -> "NandnetError":
        """The same error, from a caller that knows where its cause is."""
        return NandnetError(self.message, location, self.hint)

    def __str__(self) -> str:
        lines = self.message.split("\n")
        if self.location:
            lines += [f" --> {self.location}", *self.location.excerpt()]
        if self.hint:
            lines += ("help: " + self.hint.replace("\n", "\n      ")).split("\n")
        return "\n".join(map(printable, lines))


class GuaranteeWarning(UserWarning):
    """A gain is too low to prove that every neuron stays near its bit."""


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one may be a misspelling of."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return by_lower_case[nearest[0]] if nearest else None


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    nearest = nearest_name(name, known)
    return None if nearest is None else f"did you mean `{nearest}`?"


def counted(number: int, noun: str) -> str:
    """`1 gate`, `1,024 gates`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summarise(items: Sequence[object], most: int = 12) -> str:
    """A list of ports or names that stays short."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def one_line(text: str) -> str:
    """A piece of a source, short enough to quote in a message."""
    text, half = " ".join(text.split()), _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} … {text[-half:]}"


def printable(text: str) -> str:
    """A user's text with control characters spelled out, so that a terminal shows them."""
    return "".join(
        char if char.isprintable() else " " if char in "\t\xa0" else ascii(char)[1:-1]
        for char in text
    )


def _cells(text: str) -> int:
    """The columns that text takes in a terminal."""
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if not unicodedata.combining(char)
    )
