"""A chip or a test script as a Lark tree, whose tokens say where an error is."""

import re
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import lark

from nandnet.frontend.formats.lines import Lines
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import read_bytes

_MAX_BYTES = 1 << 24
_EXPECTED = {"NAME": "a name", "INDEX": "a number", "WORD": "a word", "$END": "the end of the file"}


class CourseFile:
    def __init__(self, path: Path, start: str) -> None:
        """`start` is `chip` or `script`. A comment may be in any encoding."""
        text = read_bytes(path, _MAX_BYTES).decode("utf-8-sig", errors="replace")
        self.lines = Lines(path, re.sub(r"\r\n?", "\n", text))
        try:
            self.tree: Any = _parser().parse(self.lines.text, start)
        except (lark.UnexpectedToken, lark.UnexpectedCharacters) as error:
            raise self._unexpected(error) from None

    def locate(self, token: lark.Token) -> Location:
        line = self.lines.locate(token.line or 1)
        return Location(line.file, line.line, token.column, line.text, len(token))

    def error(self, message: str, token: lark.Token, hint: str | None = None) -> NandnetError:
        return NandnetError(message, self.locate(token), hint)

    def _unexpected(self, error: Any) -> NandnetError:
        found = getattr(error, "token", None)
        if found is None:
            found = lark.Token("", error.char, line=error.line, column=error.column)
        if "\ufffd" in found or "\0" in found:
            return self.error("this file is not UTF-8 text", found, "save it as UTF-8")
        spellings = {each.name: f"`{each.pattern.value}`" for each in _parser().terminals}
        legal = [x for x in sorted(error.interactive_parser.accepts()) if not x.startswith("_CLO")]
        options = [(spellings | _EXPECTED | {"_STOP": "`;`"})[name] for name in legal]
        said = f"found `{word[0][:20]}`" if (word := re.match(r"\w+|.", found)) else "the file ends"
        return self.error(f"expected {' or '.join(options)}, but {said}", found)


@cache
def _parser() -> lark.Lark:
    grammar = resources.files(__package__).joinpath("course.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, start=["chip", "script"], parser="lalr")
