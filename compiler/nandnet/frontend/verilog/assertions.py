"""Assertions and assumptions, which are built only when `verify` asks for them.

slang makes a cell of each one that is a condition on one cycle, and refuses a file with any other.
So the condition of such another becomes x, and a cell whose condition is x is named as not taken.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.clocks import why_not_one_clock
from nandnet.frontend.formats.wiring import Latch, Level, LogicCones, Pin, Place, Wiring
from nandnet.frontend.verilog.declarations import Json
from nandnet.frontend.verilog.flip_flops import Edges
from nandnet.frontend.verilog.syntax import (
    COMMENT,
    STRING,
    Edit,
    after_brackets,
    blank,
    edited,
    mask,
    on_one_line,
    split,
    words,
)
from nandnet.ir import TRUE, Builder, Check, Port
from nandnet.support.errors import Location, one_line

CHECK_CELLS = ("$check", "$assert", "$assume")
IN_JSON = r'"\$(?:check|assert|assume)"'

_STATEMENT = re.compile(
    rf"({words('assert|assume|restrict')})\s*(?:(property)\b|final\b|#\s*0)?\s*(?=\()"
)
_DECLARATION = re.compile(
    r"(?<![\w$`])(property|sequence)\s+(\w+)([^;]*);((?:(?!\b\1\b).)*?)\bend\1\b(?:\s*:\s*\w+)?",
    re.DOTALL,
)
_COVER = re.compile(words("cover") + r"\s+(?:property|sequence)\s*(?=\()")
_DEFAULT_DISABLE = re.compile(r"\bdefault\s+disable\s+iff\b[^;]*;")
_HEAD = re.compile(r"\s*(?:@|disable\s+iff)\s*(?=\()")
_TEMPORAL = r"##|\|[-=]>|#[-=]#|\[\s*(?:[*=]|->|\+\s*\])|@|" + words(
    r"not|and|or|iff?|case|implies|until(?:_with)?|s_(?:until|until_with|always|eventually|nexttime)"
    r"|always|eventually|nexttime|throughout|within|intersect|first_match|strong|weak|dist"
    r"|(?:sync_)?(?:accept|reject)_on"
)
_OVER_CYCLES = "it is no condition on one cycle; `$past(a) |-> b` can stand for `a |=> b`"


def statement_lines(source: str) -> list[int]:
    """Where each assertion or assumption stands, even in text that synthesis skips."""
    if not _STATEMENT.search(source):
        return []
    code = re.sub(f"{STRING}|{COMMENT}", lambda found: blank(found[0]), source)
    return [code.count("\n", 0, found.start()) + 1 for found in _STATEMENT.finditer(code)]


def as_conditions(source: str) -> str:
    """The text with nothing in its assertions that slang would refuse."""
    masked = mask(source)
    declared = [*_DECLARATION.finditer(masked)]
    counts = Counter(each[2] for each in declared)
    bodies = {
        each[2]: on_one_line(source[slice(*each.span(4))]).strip().removesuffix(";")
        for each in declared
        if counts[each[2]] == 1 and not each[3].strip() and each[4].count(";") <= 1
    }
    # Its scope is not known here, so with a default disable no property is taken.
    defaults = [*_DEFAULT_DISABLE.finditer(masked)]
    refused = "|".join([_TEMPORAL, *map(words, counts), *["."] * bool(defaults)])
    edits: list[Edit] = [(*each.span(), "") for each in declared + defaults]
    for found in _COVER.finditer(masked):
        edits.append((found.start(), after_brackets(masked, found.end()), "cover property (1)"))
    for found in _STATEMENT.finditer(masked):
        if found[2]:
            end = after_brackets(masked, found.end())
            body = on_one_line(source[found.end() + 1 : end - 1])
            condition = _condition(body, bodies, refused)
            keyword = found[1].replace("restrict", "assume")
            if condition != body or keyword != found[1]:
                edits.append((found.start(), end, f"{keyword} property ({condition})"))
    return edited(source, edits)


def _condition(text: str, named: Mapping[str, str], refused: str) -> str:
    """A property's clock and `disable iff`, and then its condition, which may be an implication."""
    masked, start = mask(text), 0
    while head := _HEAD.match(masked, start):
        start = after_brackets(masked, head.end())
    if (name := text[start:].strip()) in named:
        return _condition(text[:start] + named[name], {}, refused)
    parts = split(masked, start, len(masked), r"\|->")
    is_gated = re.search(r"(?<!disable)\s+iff\b", masked[:start])
    if is_gated or any(re.search(refused, masked[part]) for part in parts):
        return "1'bx"
    *causes, effect = (text[part] for part in parts)
    return text[:start] + "".join(f"!({x}) || " for x in causes) + f"({effect})" if causes else text


class _Wired(NamedTuple):
    check: Check
    holds: int
    clock: Level[int] | None
    place: Place


class CheckCells:
    """The cells of a flattened design's assertions become the bits of one more output."""

    def __init__(self, wiring: Wiring[int]) -> None:
        self._wiring, self._found = wiring, list[_Wired]()

    @property
    def checks(self) -> tuple[Check, ...]:
        return tuple(each.check for each in self._found)

    def add(self, name: str, cell: Json, pins: Mapping[str, Sequence[int]], place: Place) -> None:
        parameters, wiring = cell["parameters"], self._wiring
        if (flavour := parameters.get("FLAVOR", cell["type"][1:])) == "cover":
            return
        at, edges = wiring.locate(place), pins.get("TRG", [])
        label = f"`{one_line(at.text.strip())}` at {at}" if at.text else f"`{name}`"
        obstacle = ""
        if int(parameters.get("TRG_ENABLE", "0"), 2) and not edges:
            obstacle = "" if pins["A"] == [TRUE] else "it is in an `initial` block"
        elif cell["connections"]["A"] == ["x"] or flavour not in ("assert", "assume"):
            obstacle = _OVER_CYCLES
        elif len(edges) > 1:
            obstacle = "it has several clocks"
        is_off = wiring.add(Builder.not_, pins["EN"], place)
        holds = TRUE if obstacle else wiring.add(functions.or_, [is_off, *pins["A"]], place)
        is_clocked = edges and not obstacle
        clock = Level(edges[0], parameters["TRG_POLARITY"] == "1") if is_clocked else None
        check = Check(label, flavour in ("assume", "fair"), obstacle)
        self._found.append(_Wired(check, holds, clock, place))

    def sample(self, edges: Mapping[int, Edges]) -> None:
        """Each one that has a clock loads a flip-flop, and so counts among the clock's readers."""
        self._found.sort(key=lambda each: (str((at := self._at(each)).file), at.line or 0))
        for number, each in enumerate(self._found):
            if clock := each.clock:
                clock = edges[clock.wire].clock if clock.wire in edges else clock
                key = self._wiring.new_key()
                self._wiring.latches[key] = Latch(each.holds, True, each.place, clock)
                self._found[number] = each._replace(holds=key)

    def connect(self) -> None:
        """With one clock, every cycle ends in its edge, so no flip-flop need be waited for."""
        wiring = self._wiring
        waits = why_not_one_clock(LogicCones(wiring))
        keys = [
            wiring.latches[each.holds].next if each.clock and not waits else each.holds
            for each in self._found
        ]
        if keys:
            wiring.outputs.append(Pin(Port("all checks", len(keys)), keys, self._found[0].place))

    def unbuilt(self, texts: Mapping[Path, str]) -> Iterator[str]:
        """Notes on the statements that gave no cell, other than those that macros hold."""
        built = {(at.file, at.line) for at in map(self._at, self._found)}
        for path, source in texts.items():
            source = re.sub(r"`define\b(?:.*\\\n)*.*", lambda found: blank(found[0]), source)
            labelled = re.sub(r"(\w\s*:)(\s*\n\s*)(as\w+[^(]*\()", r"\1\3\2", source)
            for line in dict.fromkeys(statement_lines(labelled)):
                if (str(path), line) not in built:
                    yield (
                        f"the assertion or assumption at {path}:{line} is left out, since"
                        " synthesis skips it, or its module or branch is not in use"
                    )

    def _at(self, each: _Wired) -> Location:
        return self._wiring.locate(each.place)
