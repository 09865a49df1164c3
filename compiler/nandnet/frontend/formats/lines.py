"""A text file as numbered lines, which is how the line readers say where an error is."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import read_text

_MAX_DIGITS = 18


@dataclass(frozen=True)
class Lines:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, read_text(path))

    def split(self, comment: str | None = None) -> list[str]:
        """Each line, less whatever follows the `comment` character."""
        lines = self.text.split("\n")
        if comment and comment in self.text:
            return [line.partition(comment)[0] if comment in line else line for line in lines]
        return lines

    def numbered(self, comment: str | None = None) -> Iterator[tuple[int, str]]:
        return enumerate(self.split(comment), 1)

    def locate(self, line: int) -> Location:
        return Location(str(self.path), line, text=self.text.split("\n", line)[line - 1])

    def error(self, message: str, line: int, hint: str | None = None) -> NandnetError:
        return NandnetError(message, self.locate(line), hint)


def whole_numbers(words: list[str]) -> list[int] | None:
    """The numbers that the words spell, if each is plain digits."""
    if all(word.isdecimal() and len(word) <= _MAX_DIGITS for word in words):
        return list(map(int, words))
    return None
