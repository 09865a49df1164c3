"""Finding things in Verilog text, and editing it. No edit moves a line.

Patterns are matched against the text's `mask`, in which every character keeps its place, but no
comment, string or escaped name can be mistaken for code.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from nandnet.support.errors import NandnetError

Edit = tuple[int, int, str]
"""A start, an end, and the text that takes the place of what is between them."""

STRING = r'"(?:\\.|[^"\\\n])*"'
COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_ESCAPED_NAME = r"\\\S+"
_NAME = rf"{_ESCAPED_NAME}|[A-Za-z_][\w$]*"
_PRAGMA = r"(?://|/\*)\s*(?:synopsys|synthesis)\s+"

_SKIPPED = re.compile(rf"{_PRAGMA}translate_off[\s\S]*?(?={_PRAGMA}translate_on)")
_TOKEN = re.compile(f"{STRING}|{COMMENT}|{_ESCAPED_NAME}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_BRACKET = re.compile(r"[\[({]|([\])}])")
_MODULE = re.compile(
    rf"\b(?:macro)?module\s+(?:automatic\s+)?({_NAME})(.*?)\bendmodule\b", re.DOTALL
)
_INSTANCE = re.compile(rf"(?<![\w$])({_NAME})(?=\s*#|\s+(?:{_NAME})\s*[\[(])")
_SIZED = re.compile(r"([1-9]\d{0,5})?'(s?)([bodh])(\w+)")
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}

DIFFERENCES = {
    "`SYNTHESIS` is defined, as it is not in a simulator": r"`(?:ifn?def|elsif)\s+SYNTHESIS\b",
    "text after `translate_off` is skipped, though a simulator reads it": r"\btranslate_off\b",
    "delays are ignored, so an `initial` block only leaves its last values": (
        r"(?:[=;)]|\b(?:begin|end|else|initial|always|forever|assign|wire))\s*#(?!\s*\([^)]*=)"
    ),
    "sensitivity lists are read as `@*`, even if they leave out a signal": (
        r"\balways\s*@(?!\s*\(?\s*(?:\*|(?:pos|neg)edge\b))"
    ),
}
"""Where synthesis cannot do as a simulator does: a note, and the `code` that calls for it."""


def code(text: str) -> str:
    """The text that synthesis reads: no comments, and one word for each skipped stretch."""
    text = _SKIPPED.sub(lambda skipped: "translate_off" + blank(skipped[0])[13:], text)
    return _TOKEN.sub(lambda token: blank(token[0]) if token[0][0] == "/" else token[0], text)


def mask(text: str) -> str:
    def hidden(token: re.Match[str]) -> str:
        found = token[0]
        if found[0] == "/":
            return blank(found)
        if found[0] == '"':
            return '"' + "_" * (len(found) - 2) + '"'
        return "$" + re.sub(r"\W", "_", found[1:])

    return _TOKEN.sub(hidden, _SKIPPED.sub(lambda skipped: blank(skipped[0]), text))


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def on_one_line(text: str) -> str:
    """For text that is to be moved. The last space ends an escaped name."""
    return " ".join(code(text).replace("\\\n", "\n").split("\n")) + " "


def in_ascii(text: str) -> str:
    """slang takes only ASCII in a name, even an escaped one. `in_unicode` undoes this."""

    def spelled(token: re.Match[str]) -> str:
        is_name = token[0][0] == "\\"
        return _NOT_ASCII.sub(lambda char: f"$u{ord(char[0])}$", token[0]) if is_name else token[0]

    return text if text.isascii() else _TOKEN.sub(spelled, text)


def in_unicode(said: str) -> str:
    return re.sub(r"\$u([1-9]\d{2,5})\$", lambda spelled: chr(int(spelled[1])), said)


def words(alternatives: str) -> str:
    """A pattern for whole words, and not for a macro or a part of a longer name."""
    return rf"(?<![\w$`])(?:{alternatives})(?![\w$])"


def edit(text: str, pattern: str, change: Callable[[str], str]) -> str:
    """Change each match of `pattern` that does not start inside a comment, string or name."""
    if not re.search(pattern, text):
        return text
    tokens = re.compile(f"({pattern})|{_TOKEN.pattern}")
    return tokens.sub(lambda token: change(token[1]) if token[1] else token[0], text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits do not overlap. Line breaks that one takes away are put back after it."""
    parts, done = [], 0
    for start, end, new in sorted(edits, key=lambda each: each[:2]):
        parts += [text[done:start], new, "\n" * (text.count("\n", start, end) - new.count("\n"))]
        done = end
    return "".join([*parts, text[done:]])


def after_brackets(masked: str, at: int) -> int:
    """The place after the bracket that closes the first one from `at` on."""
    depth = 0
    for bracket in _BRACKET.finditer(masked, at):
        if not (depth := depth + (-1 if bracket[1] else 1)):
            return bracket.end()
    return len(masked)


def split(masked: str, start: int, end: int, separator: str = ",") -> list[slice]:
    """The stretches between the separators that are outside all brackets."""
    pattern, parts, at = re.compile(rf"([\[({{])|{separator}"), [], start
    while found := pattern.search(masked, at, end):
        if found[1]:
            at = after_brackets(masked, found.start())
        else:
            parts.append(slice(start, found.start()))
            start = at = found.end()
    return [*parts, slice(start, end)]


def literal(value: int | str) -> str:
    """A parameter's value, as a string or a sized binary number. A plain number is signed."""
    if not isinstance(value, str):
        width = max(32, int(value).bit_length() + 1)
        return f"{width}'sb{int(value) % (1 << width):0{width}b}"
    if not re.fullmatch(r"[-+.\d]+|-?\d*'.*", value):
        return json.dumps(value.removeprefix('"').removesuffix('"'), ensure_ascii=False)
    if sized := _SIZED.fullmatch(value.lower().replace("_", "")):
        size, signed, base, digits = sized.groups()
        with suppress(ValueError):
            if not (number := int(digits, _BASES[base])) >> (width := int(size or 32)):
                return f"{width}'{signed}b{number:0{width}b}"
    hint = "a parameter is a whole number, a number that fits its size, as in 8'hff, or a string"
    raise NandnetError(f"cannot give a parameter the value `{value}`", hint=hint)


def modules(code: str) -> dict[str, str]:
    """The text of each module, from after its name."""
    return {name.removeprefix("\\"): body for name, body in _MODULE.findall(code)}


def roots(bodies: dict[str, str]) -> list[str]:
    """The modules that have ports, and that no other such module uses.

    slang could only tell by elaborating each module, with default parameters that may be invalid.
    """
    ported = {name for name, body in bodies.items() if not re.match(r"\s*(\(\s*\))?\s*;", body)}
    users = ported if len(ported) > 1 else ()
    return sorted(ported.difference(*(_instantiated(bodies[name]) - {name} for name in users)))


def _instantiated(body: str) -> set[str]:
    return {name.removeprefix("\\") for name in _INSTANCE.findall(body)}
