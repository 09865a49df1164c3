"""The hints that can be applied with one click.

A hint quotes code in backticks. Some of it is only an example, such as `a != b`. So code is offered
only if it is a guess at a misspelt name or keeps all that the error marks, and only if the error is
gone when the text is read again with the code in the marked place.
"""

import re
from collections.abc import Callable

from nandnet.support.errors import NandnetError


def fixes_for(error: NandnetError, text: str, read: Callable[[str], object]) -> list[str]:
    """Each can replace the stretch of `text` that the error marks."""
    at, hint = error.location, error.hint or ""
    if not (at and at.line and at.column):
        return []
    start = sum(len(line) + 1 for line in text.split("\n")[: at.line - 1]) + at.column - 1
    before, marked, after = text[:start], text[start:][: at.length], text[start + at.length :]

    def mends(code: str) -> bool:
        try:
            read(before + code + after)
        except NandnetError as other:
            place = other.location
            return bool(place and place.line and place.line != at.line)
        return True

    quoted = (code.removesuffix(" = …") for code in re.findall(r"`([^`]+)`", hint))
    is_guess = hint.startswith("did you mean")
    return [code for code in quoted if (is_guess or _keeps(code, marked)) and mends(code)]


def _keeps(code: str, marked: str) -> bool:
    """Whether the marked words and signs are all in the code, in order. Brackets may move."""
    needed, rest = re.sub(r"^0+(?=\d)|[\s()]", "", marked), iter(code)
    return bool(re.search(r"\w", needed)) and all(char in rest for char in needed)
