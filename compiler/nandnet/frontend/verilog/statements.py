"""Where the statements of a process begin and end, for the rewrites that have to know.

This reads masked text before macros are expanded, and leaves out a process that it cannot follow.
That process then reaches slang as it was written.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from nandnet.frontend.verilog.text import after_brackets, split, words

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


def processes(masked: str) -> Iterator[Statement]:
    """Each `always` and `initial` with its statement, and each task and function with its own."""
    done = 0
    for keyword in _PROCESS.finditer(masked):
        if keyword.start() >= done:
            with suppress(_LostError, RecursionError):
                process = _Parser(masked, keyword.start()).statement()
                done = process.end
                yield process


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
