"""Source text, and the stretches of it that errors point at."""

from dataclasses import dataclass
from typing import NamedTuple

from nandnet.support.errors import Location, NandnetError

_LONGEST_QUOTE = 60


@dataclass(frozen=True, eq=False)
class Source:
    file: str
    text: str


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def quote(self) -> str:
        """The text on one short line, to go in a message."""
        text = " ".join(self.text.split())
        half = _LONGEST_QUOTE // 2
        return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} … {text[-half:]}"

    @property
    def line(self) -> "Span":
        """The whole line on which this span starts."""
        text = self.source.text
        end = text.find("\n", self.start)
        start = text.rfind("\n", 0, self.start) + 1
        return Span(self.source, start, len(text) if end < 0 else end)

    @property
    def location(self) -> Location:
        line = self.line
        number = self.source.text.count("\n", 0, self.start) + 1
        column = self.start - line.start + 1
        return Location(self.source.file, number, column, line.text, self.end - self.start)

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def error(self, message: str, hint: str | None = None) -> NandnetError:
        return NandnetError(message, self.location, hint)
