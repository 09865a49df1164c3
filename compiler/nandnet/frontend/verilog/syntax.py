"""Finding modules and statements in Verilog text, and editing it. No edit moves a line.

Patterns are matched against the text's `mask`, in which every character keeps its place, but no
comment, string or escaped name can be mistaken for code. Macros are not yet expanded.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

Edit = tuple[int, int, str]
"""A start, an end, and the text that takes the place of what is between them."""

STRING = r'"(?:\\.|[^"\\\n])*"'
COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_ESCAPED_NAME = r"\\\S+"
_NAME = rf"{_ESCAPED_NAME}|[A-Za-z_][\w$]*"
_PRAGMA = r"(?://|/\*)\s*(?:synopsys|synthesis)\s+"

SKIPPED = re.compile(rf"{_PRAGMA}translate_off[\s\S]*?(?={_PRAGMA}translate_on)")
_TOKEN = re.compile(f"{STRING}|{COMMENT}|{_ESCAPED_NAME}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_BRACKET = re.compile(r"[\[({]|([\])}])")
_MODULE = re.compile(
    rf"\b(?:macro)?module\s+(?:automatic\s+)?({_NAME})(.*?)\bendmodule\b", re.DOTALL
)
_INSTANCE = re.compile(rf"(?<![\w$])({_NAME})(?=\s*#|\s+(?:{_NAME})\s*[\[(])")


def code(text: str) -> str:
    """The text that synthesis reads: no comments, and one word for each skipped stretch."""
    text = SKIPPED.sub(lambda skipped: "translate_off" + blank(skipped[0])[13:], text)
    return _TOKEN.sub(lambda token: blank(token[0]) if token[0][0] == "/" else token[0], text)


def mask(text: str) -> str:
    def hidden(token: re.Match[str]) -> str:
        found = token[0]
        if found[0] == "/":
            return blank(found)
        if found[0] == '"':
            return '"' + "_" * (len(found) - 2) + '"'
        return "$" + re.sub(r"\W", "_", found[1:])

    return _TOKEN.sub(hidden, SKIPPED.sub(lambda skipped: blank(skipped[0]), text))


def unskipped(text: str) -> str:
    """The text as a simulator reads it, to which `translate_off` is a comment like any other."""
    return re.sub(rf"({_PRAGMA}translate)_", r"\1 ", text)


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


# Modules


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


# Statements

LOOPS = ("for", "foreach", "while", "repeat", "forever", "do")

_SPACE = re.compile(r"(?:\s|\(\*[^)][^;]*?\*\)|`(?:ifn?def|elsif)\s+\w+|`(?:else|endif)\b)*")
_WORD = re.compile(r"`?[\w$]+|.", re.DOTALL)
_LABEL = re.compile(r"\s*:\s*([\w$]+)")
_TIMING = re.compile(r"[@#]\s*(?:\*|`?[\w$.]+|(\())")
_SIMPLE = re.compile(rf"[^;]*?(?:(;)|{words('begin|end|endcase|endmodule')})")
_PROCESS = re.compile(words("always|always_ff|always_latch|initial|task|function"))


@dataclass(eq=False)
class Statement:
    kind: str
    """Its first word."""
    start: int
    end: int = 0
    label: str = ""
    parts: list["Statement"] = field(default_factory=list)

    def paths(self) -> Iterator[list["Statement"]]:
        """For each simple statement in it, the statements from this one down to that."""
        if not self.parts:
            yield [self]
        for part in self.parts:
            yield from ([self, *path] for path in part.paths())


class _LostError(Exception):
    """The text is no statement, or a macro hides a part of it."""


@lru_cache(maxsize=1)
def processes(masked: str) -> list[Statement]:
    """Each `always`, `initial`, task and function. One that cannot be followed is left out."""
    found: list[Statement] = []
    for keyword in _PROCESS.finditer(masked):
        if not found or keyword.start() >= found[-1].end:
            with suppress(_LostError, RecursionError):
                found.append(_Parser(masked, keyword.start()).statement())
    return found


class _Parser:
    def __init__(self, masked: str, at: int) -> None:
        self.text, self.at = masked, at

    def statement(self) -> Statement:
        while timing := _TIMING.match(self.text, self._next()[0]):
            self.at = after_brackets(self.text, timing.start()) if timing[1] else timing.end()
        start, kind = self._next()
        self.at, statement = start + len(kind), Statement(kind, start)
        match kind:
            case "unique" | "unique0" | "priority":
                return self.statement()
            case "always" | "always_ff" | "always_latch" | "initial" | "forever":
                statement.parts = [self.statement()]
            case "for" | "foreach" | "while" | "repeat":
                self._brackets()
                statement.parts = [self.statement()]
            case "do":
                statement.parts = [self.statement(), self.statement()]
            case "if" | "assert" | "assume":
                self._brackets()
                statement.parts = [] if self._next()[1] == "else" else [self.statement()]
                if self._take("else"):
                    statement.parts.append(self.statement())
            case "case" | "casez" | "casex":
                self._brackets()
                while not self._take("endcase"):
                    self._case_item()
                    statement.parts.append(self.statement())
            case "begin" | "task" | "function":
                statement.label = self._label() if kind == "begin" else self._header()
                while not self._take("end" + kind.removeprefix("begin")):
                    statement.parts.append(self.statement())
                self._label()
            case _:
                self._simple(start)
        statement.end = self.at
        return statement

    def _next(self) -> tuple[int, str]:
        space = _SPACE.match(self.text, self.at)
        word = space and _WORD.match(self.text, space.end())
        return (word.start(), word[0]) if word else (len(self.text), "")

    def _take(self, wanted: str) -> bool:
        start, word = self._next()
        if word == wanted:
            self.at = start + len(word)
        return word == wanted

    def _brackets(self) -> None:
        self.at = after_brackets(self.text, self.at)

    def _label(self) -> str:
        label = _LABEL.match(self.text, self.at)
        self.at = label.end() if label else self.at
        return label[1] if label else ""

    def _header(self) -> str:
        start = self.at
        self._simple(start)
        before_ports = re.sub(r"\[.*?\]", "", self.text[start : self.at - 1]).partition("(")[0]
        return ["", *before_ports.split()][-1]

    def _case_item(self) -> None:
        if self._take("default"):
            self._take(":")
            return
        parts = split(self.text, self.at, self.text.find(";", self.at), "(?<!:):(?!:)")
        if len(parts) < 2:
            raise _LostError
        self.at = parts[1].start

    def _simple(self, start: int) -> None:
        if not (found := _SIMPLE.match(self.text, start)) or not found[1]:
            raise _LostError
        self.at = found.end()
