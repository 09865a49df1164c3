"""Assertions and assumptions, which are built only when `verify` asks for them.

slang makes a cell of each one that is a condition on one cycle, and refuses a file with any other.
A fixed delay is respelled with `$past`. Any other condition becomes x, and a cell whose condition
is x is named as not taken. So is an assertion that gave no cell, since its text was skipped.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.clocks import why_not_one_clock
from nandnet.frontend.formats.wiring import Latch, Level, LogicCones, Pin, Place, Wiring, reachable
from nandnet.frontend.verilog.declarations import Json
from nandnet.frontend.verilog.flip_flops import Edges
from nandnet.frontend.verilog.syntax import (
    COMMENT,
    SKIPPED,
    STRING,
    Edit,
    after_brackets,
    blank,
    edited,
    mask,
    on_one_line,
    processes,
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
_STEP = r"\|->|\|=>|##\s*\d+"
_MOST_DELAY = 64
_DEFINE = re.compile(r"`define\s+(\w+)((?:.*\\\n)*.*)")
_CONDITIONAL = re.compile(r"`(?:(ifn?def|elsif|else)\b(?:(?<!else)\s+\w+)?((?=[ \t]*\n))?|endif\b)")
BRANCH_MARK = "nandnet_branch"
"""A pragma that starts each branch of an `ifdef`, so that slang warns of those that it reads."""
_PROCEDURE = re.compile(words(r"always(?:_comb|_ff|_latch)?|initial|final(?!\s*\()|endmodule"))
_OVER_CYCLES = (
    "only conditions joined by `|->`, `|=>` and `##2` are taken, none with `default disable iff`,"
    " and a delay only in a property that names its clock, outside procedures and macros"
)
_SKIPPED = "its text is skipped; if a macro guards it, set that with -D"


def has_statements(source: str) -> bool:
    """Even in text that synthesis skips."""
    return bool(_STATEMENT.search(source) and _STATEMENT.search(_without_comments(source)))


def _without_comments(source: str) -> str:
    return re.sub(f"{STRING}|{COMMENT}", lambda found: blank(found[0]), source)


def as_conditions(source: str, all_code: str) -> str:
    """One file's text, with nothing in its assertions that slang would refuse."""
    masked = mask(source)
    declared = [*_DECLARATION.finditer(masked)]
    counts = Counter(each[2] for each in declared)
    bodies = {
        each[2]: on_one_line(source[slice(*each.span(4))]).strip().removesuffix(";")
        for each in declared
        if counts[each[2]] == 1 and not each[3].strip() and each[4].count(";") <= 1
    }
    # Its scope is not known here, so with a default disable in any file no property is taken.
    defaults = [*_DEFAULT_DISABLE.finditer(masked)]
    has_default = bool(_DEFAULT_DISABLE.search(all_code))
    refused = "|".join([_TEMPORAL, *map(words, counts), *["."] * has_default])
    edits: list[Edit] = [(*each.span(), "") for each in declared + defaults]
    for found in _COVER.finditer(masked):
        edits.append((found.start(), after_brackets(masked, found.end()), "cover property (1)"))
    for found in _STATEMENT.finditer(masked):
        if found[2]:
            end = after_brackets(masked, found.end())
            body = on_one_line(source[found.end() + 1 : end - 1])
            condition = _condition(body, bodies, refused, _stands_alone(masked, found.start()))
            keyword = found[1].replace("restrict", "assume")
            if condition != body or keyword != found[1]:
                edits.append((found.start(), end, f"{keyword} property ({condition})"))
    source = edited(source, edits)
    ends = (each.end() for each in _CONDITIONAL.finditer(mask(source)) if each[2] is not None)
    return edited(source, [(at, at, f" `pragma {BRANCH_MARK}") for at in ends])


def _stands_alone(masked: str, at: int) -> bool:
    """Whether this place is known to be in no procedure, and in no macro that one could use."""
    if any(each.start() < at < each.end() for each in _DEFINE.finditer(masked)):
        return False
    last = max(_PROCEDURE.finditer(masked, 0, at), key=re.Match.start, default=None)
    if not last or last[0] == "endmodule":
        return True
    followed = processes(masked.replace("always_comb", "always     "))
    return any(each.start <= last.start() < each.end <= at for each in followed)


def _condition(text: str, named: Mapping[str, str], refused: str, stands_alone: bool) -> str:
    """A property's clock and `disable iff`, and then whether no attempt fails in this cycle.

    In a procedure there can be no delay, since its `if` would apply to an attempt's last cycle.
    """
    masked, start, enabled = mask(text), 0, ""
    while head := _HEAD.match(masked, start):
        start = after_brackets(masked, head.end())
        enabled += f" && !{text[head.end() : start]}" if "disable" in head[0] else ""
    if (name := text[start:].strip()) in named:
        return _condition(text[:start] + named[name], {}, refused, stands_alone)
    parts = split(masked, start, len(masked), _STEP)
    is_gated = re.search(r"(?<!disable)\s+iff\b", masked[:start])
    if is_gated or any(re.search(refused, masked[part]) for part in parts):
        return "1'bx"
    steps = [masked[a.stop : b.start] for a, b in pairwise(parts)]
    delays = [int(step[2:]) if "#" in step else int("=" in step) for step in steps]
    if sum(delays) > _MOST_DELAY * (stands_alone and "@" in masked[:start]):
        return "1'bx"
    causes = max((k + 1 for k, step in enumerate(steps) if "|" in step), default=0)
    matched, demands = "1'b1", []
    for number, (part, delay) in enumerate(zip(parts, [0, *delays], strict=True)):
        for _ in range(delay):
            matched = f"$past({matched}{enabled})"
        if term := text[part].strip() and f"({text[part]})":
            demands += [f"(!({matched}) || {term})"] * (number >= causes)
            matched += f" && {term}"
    return text[:start] + " && ".join(demands) if steps else text


def _skipped(source: str, lines_read: Container[int]) -> list[slice]:
    """The text after `translate_off`, and each branch of an `ifdef` not known to be read."""
    stretches = [slice(*each.span()) for each in SKIPPED.finditer(source)]
    opened: list[int] = []
    for found in _CONDITIONAL.finditer(mask(source)):
        if opened and found[1] not in ("ifdef", "ifndef"):
            start = opened.pop()
            if source.count("\n", 0, start) + 1 not in lines_read:
                stretches.append(slice(start, found.start()))
        opened += [found.end()] if found[1] else []
    return stretches


def _macros_with(keywords: str, codes: Iterable[str]) -> dict[str, None]:
    """Those that hold one of these words, or such a macro. Each has its backtick."""
    users = defaultdict[str, list[str]](list)
    for name, body in _DEFINE.findall("\n".join(codes)):
        for macro in re.findall(rf"(`\w+)|{words(keywords)}", body):
            users[macro].append(f"`{name}")
    return reachable(users[""], users)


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
        label = (
            f"`{one_line(at.text.strip())}` at {at}"
            if at.text
            else f"`{name}` (its line is not known)"
        )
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

    def refuse_readers(self, undriven: Sequence[int], listing: Callable[[list[int]], str]) -> None:
        """Such a wire is 0 in the circuit, but may be meant to take any value, as `anyconst` is."""
        if not (undriven and self._found):
            return
        reads = LogicCones(self._wiring).operands | {
            key: [latch.next, *latch.load_wires, *(latch.clock or ())[:1]]
            for key, latch in self._wiring.latches.items()
        }
        for number, each in enumerate(self._found):
            cone = reachable([each.holds], reads)
            if read := [bit for bit in undriven if bit in cone]:
                obstacle = f"it depends on {listing(read)}, which nothing drives"
                check = replace(each.check, obstacle=obstacle)
                self._found[number] = _Wired(check, TRUE, None, each.place)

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

    def add_unbuilt(self, texts: Mapping[Path, str], branches: Sequence[Location]) -> None:
        """The statements that gave no cell, given the branches of `ifdef` that were read."""
        built = {(at.file, at.line) for at in map(self._at, self._found)}
        codes = {path: _without_comments(source) for path, source in texts.items()}
        read, unread = {}, ""
        for path, code in codes.items():
            lines = [x.line for x in branches if x.line and x.file == str(path)]
            for part in _skipped(texts[path], lines):
                unread += " ".join(["", code[part], *re.findall("`include.*", texts[path][part])])
                code = code[: part.start] + blank(code[part]) + code[part.stop :]
            read[path] = code
        macros = _macros_with("assert", codes.values())
        working = _macros_with("assert|assume|restrict", read.values())
        statement = "|".join([_STATEMENT.pattern, *(rf"{name}\b" for name in macros)])
        for path, code in codes.items():
            code = _DEFINE.sub(lambda found: blank(found[0]), code)
            rows = code.split("\n")
            for found in re.finditer(rf"(?:\b\w+\s*:\s*)?(?P<start>{statement})", code):
                before, word = code[: found.start("start")], found["start"]
                lines = [code.count("\n", 0, at) + 1 for at in (found.start(), len(before))]
                is_read = read[path][len(before)] != " " and (word[0] != "`" or word in working)
                is_alone = len(re.findall(statement, rows[lines[1] - 1])) <= 1
                if (is_read or is_alone) and (str(path), lines[1]) in built:
                    continue
                if is_read and (str(path), lines[0]) in built:  # The line of its label.
                    continue
                owners = [path.name, *re.findall(r"\b(?:module|interface)\s+(\w+)", before)[-1:]]
                place = f"{path}:{lines[1]}"
                if not is_read or re.search(words("|".join(map(re.escape, owners))), unread):
                    self._leave_out(place, word, _SKIPPED)
                elif _PROCEDURE.findall(before)[-1:] == ["final"]:
                    self._leave_out(place, word, "it is in a `final` block")
                elif word not in working:  # slang gives no place to a cell from a macro.
                    self._leave_out(place, word, "")

    def _leave_out(self, place: str, word: str, obstacle: str) -> None:
        kind = "assumption" if word.startswith(("assume", "restrict")) else "assertion"
        if obstacle and kind == "assertion":
            check = Check(f"the assertion at {place}", is_assumption=False, obstacle=obstacle)
            self._found.append(_Wired(check, TRUE, None, 1))
        else:
            why = obstacle or "its module or branch is not in use"
            self._wiring.notes.append(f"the {kind} at {place} is left out: {why}")

    def _at(self, each: _Wired) -> Location:
        return self._wiring.locate(each.place)
