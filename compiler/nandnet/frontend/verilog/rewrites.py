"""Edits that make slang's netlist do what a simulator shows.

slang knows all of the language, but the netlist that it gives Yosys has no z, no strengths and at
most one asynchronous control, and it refuses a few statements. Those statements are respelled. The
rest is *marked*: put behind an operator with the attribute `nandnet`, whose cell `yosys_script`
finds again. What no rewrite matches is refused, by slang or by `declarations`.
"""

import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nandnet.frontend.verilog import syntax
from nandnet.frontend.verilog.syntax import Edit, Statement, after_brackets, edit, split, words
from nandnet.support.verilog_names import LATER_KEYWORDS

CHECKING = f"NANDNET_CHECKING_{secrets.token_hex(8)}"
"""The macro under which slang only checks the design, and sees what it could not build.

No source can know it, and so none can hide from the check."""
STRENGTH = r"(?:supply|strong|pull|weak|highz)[01]"

_UNKNOWN = "nandnet$unknown"
"""A wire in every module, which keeps slang from folding a marked operator away."""
_ARGUMENTS = rf'\s*(?:\((?:{syntax.STRING}|[^;"])*\))?\s*(?=;)'
_SIMULATION_TASK = rf"\$(?:finish|stop|dump\w+|f?(?:display|write|strobe|monitor)\w*)\b{_ARGUMENTS}"
_SEVERITY_TASK = rf"\$(?:info|warning|error|fatal)\b{_ARGUMENTS}"
_FOR_CELL_LIBRARIES = (
    r"`celldefine\b|(?<![\w$])\$(?:setup|hold|setuphold|recovery|removal|recrem|\w*skew|period|width"
    r"|nochange)\b[^;]*;"
)
"""slang would make a black box of a cell, and refuses most timing checks."""
_NET_TYPE = r"(?:`default_nettype\s+)?" + words("tri[01]|supply[01]|w(?:and|or)|tri(?:and|or|reg)")
_CASE_KEYWORD = r"\b(?:unique0?|priority)(?=\s+(?:case[xz]?|if)\b)"
FULL_CASE = rf"\bfull_case\b|{_CASE_KEYWORD}"
_DIRECTIONS = ("input", "output", "inout")
_VARIABLES = ("reg", "integer", "logic", "int")
_ATTRIBUTE = r"\(\*(?!\))[^;]*?\*\)"


def without_simulation_tasks(text: str) -> str:
    return edit(text, _SIMULATION_TASK, syntax.blank)


def with_later_keywords_as_names(text: str) -> str:
    """Plain Verilog may call a wire `do` or `bit`."""
    return edit(text, words("|".join(LATER_KEYWORDS)), lambda word: f"\\{word} ")


def for_slang(text: str, *, case_directives: bool) -> str:
    """`full_case`, `unique` and `always_comb` are promises that let synthesis change a design."""
    text = edit(text, r"\balways_comb\b", lambda _: "always @*")
    text = edit(text, _FOR_CELL_LIBRARIES, syntax.blank)
    if case_directives:
        text = syntax.edited(text, _full_cases(text, syntax.mask(text)))
    else:
        text = edit(text, _CASE_KEYWORD, syntax.blank)
    text = edit(text, _ATTRIBUTE, lambda each: re.sub(r"\b(full|parallel)_case\b", r"\1", each))
    for trigger, rewrite in (
        (rf"{STRENGTH}|pull(up|down)", _gates_with_strengths),
        (STRENGTH, _assignments_with_strengths),
        (r"'(?:[sS]?[bodhBODH]\s*\w*)?[zZ?]", _high_impedance),
        ("<=", _one_kind_of_assignment),
        ("disable", _disables),
        ("endtask", _task_outputs),
        ("repeat", _repeats),
        ("initial", _initial_events),
        ("edge", _several_edges),
    ):
        if re.search(trigger, text):
            text = syntax.edited(text, rewrite(text, syntax.mask(text)))
    # slang refuses an `$error` in a procedure, and obeys one that checks a parameter.
    text = edit(text, _SEVERITY_TASK, lambda call: _if_checking(call, ""))
    text = edit(text, _NET_TYPE, lambda old: _if_checking(old, re.sub(r"\w+$", "wire", old)))
    return edit(text, words("endmodule|endinterface"), lambda end: f"wire {_UNKNOWN}; {end}")


def _if_checking(then: str, otherwise: str) -> str:
    return f"`ifdef {CHECKING} {then} `else {otherwise} `endif "


def _marked(role: str, value: str) -> str:
    """With the width and the sign of `value`."""
    # slang would fold `? x : x` and `? 1 : 0`.
    other = f"$signed(({value}) !== 0)" if role == "z" else "1'sbx"
    return f'({_UNKNOWN} ? (* nandnet = "{role}" *) ({value}) : {other})'


def _full_cases(text: str, masked: str) -> Iterator[Edit]:
    """slang reads `priority`, and not the older comment or attribute."""
    for case in re.finditer(
        rf"({_ATTRIBUTE}\s*|\b(?:unique0?|priority)\s+)?\b(case[xz]?)\b", masked
    ):
        comments = re.compile(rf"(?:\s*(?:{syntax.COMMENT}))*").match(
            text, after_brackets(masked, case.end())
        )
        if comments and "full_case" in f"{case[1]} {comments[0]}" and case[0][0] in "(c":
            yield case.start(2), case.start(2), "priority "


# Strengths

_GATES = {
    "and": "&{{{all}}}",
    "or": "|{{{all}}}",
    "xor": "^{{{all}}}",
    "buf": "&{{{all}}}",
    "nand": "~&{{{all}}}",
    "nor": "~|{{{all}}}",
    "xnor": "~^{{{all}}}",
    "not": "~{{{all}}}",
    "bufif1": "{1} ? {0} : 1'bz",
    "notif1": "{1} ? ~{0} : 1'bz",
    "pullup": "'1",
    "bufif0": "{1} ? 1'bz : {0}",
    "notif0": "{1} ? 1'bz : ~{0}",
    "pulldown": "'0",
}
_STRENGTHS = rf"\(\s*({STRENGTH})\s*(?:,\s*({STRENGTH})\s*)?\)"
_DELAY = r"\s*(?:#\s*(?:`?[\w.]+|\((?:[^()]|\([^()]*\))*\)))?"


def _gates_with_strengths(text: str, masked: str) -> Iterator[Edit]:
    """Each becomes an `assign` with its strengths. A pull-up is such a gate."""
    pattern = rf"({words('|'.join(_GATES))})(?:\s*{_STRENGTHS})?{_DELAY}([^;]*)(?=;)"
    for gate in re.finditer(pattern, masked):
        kind, first, second = gate.group(1, 2, 3)
        is_pull = kind.startswith("pull")
        if not (is_pull or (first and "[" not in re.sub(r"\(.*", "", gate[4]))):
            continue
        assignments = []
        for instance in split(masked, *gate.span(4)):
            start, end = masked.find("(", instance.start), masked.rfind(")", 0, instance.stop)
            pins = [syntax.on_one_line(text[pin]) for pin in split(masked, start + 1, end)]
            outputs = len(pins) if is_pull else len(pins) - 1 if kind in ("buf", "not") else 1
            inputs = [f"1'({pin})" for pin in pins[outputs:]]
            value = _GATES[kind].format(*inputs, "", "", all=", ".join(inputs))
            assignments += [f"{pin} = {value}" for pin in pins[:outputs]]
        strengths = f"{first or 'pull0'}, {second or first or 'pull1'}"
        yield *gate.span(), f"assign ({strengths}) {', '.join(assignments)}"


def _assignments_with_strengths(text: str, masked: str) -> Iterator[Edit]:
    for found in re.finditer(rf"{_STRENGTHS}([^;=]*=[^;]*)(?=;)", masked):
        levels = {each[-1]: each[:-1] for each in found.group(1, 2) if each}
        role = " ".join(levels.get(bit, "strong") for bit in "01")
        before, after = _marked(role, "\0").split("\0")
        yield found.start(), found.start(3), " "
        for assignment in split(masked, *found.span(3)):
            if sides := split(masked, assignment.start, assignment.stop, "=")[1:]:
                yield sides[0].start, sides[0].start, before
                yield assignment.stop, assignment.stop, f" {after}"


# High impedance

_LITERAL = (
    r"(?:(?:\b\d[\d_]*|`(?!else\b|endif\b)\w+)\s*)?'(?:s?[bodh]\s*(?P<digits>[\da-fxz?_]+)|z\b)"
)
_Z_PARAMETER = re.compile(r"(\w+)\s*=\s*(?:\{[^{};]*\{)?\d*'[bohBOH]?\w*[zZ]\w*[\s}]*(?=[;,)])")
_CONSTANT = re.compile(
    rf"{words('parameter|localparam|defparam|specparam')}[^;]*|#\s*\(|\bpackage\b.*?\bendpackage\b",
    re.DOTALL,
)
_CLAUSE = re.compile(rf".*(?:;|{words('case[xz]?|begin|end')}|(?P<macro>`define\s+\w+))", re.DOTALL)
_CASE = re.compile(words("case[xz]?|endcase"))
_WILDCARD = re.compile(r"(?:\binside\s*\{[^}]*|[=!]=\?[\s({]*)$")
_FIRST_VALUE = re.compile(r"(?<!wire)\s(?:reg|logic|var)\b[^=]*=[^?]*$")


def z_literals(masked: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each literal with a z in it, and its role: a `value`, a `case` label, or something `fixed`.

    A parameter with a z counts where it is used. A z in a pattern is left out.
    """
    constants = [
        range(
            each.start(), after_brackets(masked, each.start()) if each[0][0] == "#" else each.end()
        )
        for each in _CONSTANT.finditer(masked)
    ]
    initial = [
        range(each.start, each.end) for each in syntax.processes(masked) if each.kind == "initial"
    ]
    names = "|".join(
        name
        for each in constants
        for name in _Z_PARAMETER.findall(masked, each.start, each.stop + 1)
    )
    uses = rf"|(?<=[?:=])\s*(?:{names})(?=\s*[:;)])" if names else ""
    for literal in re.finditer(f"(?i:{_LITERAL}){uses}", masked):
        digits, start = (literal["digits"] or "z").lower(), literal.start()
        if not re.search(r"z|^\?+$", digits) or any(start in each for each in constants):
            continue
        last = _CLAUSE.match(masked, max(masked.rfind(";", 0, start), 0), start)
        before = masked[last.end() if last else 0 : start]
        while (shorter := re.sub(r"\([^()]*\)", "", before)) != before:
            before = shorter
        is_in_macro = last and last["macro"] and "\n" not in before.replace("\\\n", "")
        if _WILDCARD.search(before):
            continue
        if not re.search(r"[=(]|\breturn\b", before):
            if is_in_macro and not digits.strip("z_"):
                yield literal, "value"
            elif not is_in_macro and _is_in_plain_case(masked, start):
                yield literal, "case"
        elif (
            re.search(r"(?<![=!])[=!]=\s*$", before)
            or re.compile(r"\s*[=!]=(?!=)").match(masked, literal.end())
            or _FIRST_VALUE.search(f" {before}")
            or any(start in each for each in initial)
        ):
            yield literal, "fixed"
        else:
            yield literal, "value"


def _is_in_plain_case(masked: str, at: int) -> bool:
    opened: list[re.Match[str]] = []
    for keyword in _CASE.finditer(masked, max(masked.rfind("endmodule", 0, at), 0), at):
        opened = opened[:-1] if keyword[0] == "endcase" else [*opened, keyword]
    if not opened or opened[-1][0] != "case":
        return False
    return not re.compile(r"\s*inside\b").match(masked, after_brackets(masked, opened[-1].end()))


def _high_impedance(text: str, masked: str) -> Iterator[Edit]:
    """An x widens as a z does, so the marked value's x bits are the z bits."""
    for literal, role in z_literals(masked):
        size, _, digits = literal[0].partition("'")
        with_x = f"{size}'{re.sub('[zZ?]', 'x', digits)}"
        if not digits:  # A parameter.
            with_x = f"~(~{size})" if role == "value" else size
        yield *literal.span(), _marked("z", with_x) if role == "value" else with_x


# Statements


def _several_edges(text: str, masked: str) -> Iterator[Edit]:
    """One marked clock stands for them all: the controls as the block tests them, and the clock.

    `flip_flops` finds what each control does.
    """
    ends = re.compile(words("always|always_ff|assign|endmodule") + "|$")
    for opening in re.finditer(r"\balways(?:_ff)?\s*@\s*\(", masked):
        end = after_brackets(masked, opening.start())
        parts = split(masked, opening.end(), end - 1, f",|{words('or')}")
        events = [
            re.match(r"\s*(pos|neg)edge\b(.*)", syntax.on_one_line(text[part])) for part in parts
        ]
        edges = [(event[1], event[2]) for event in events if event]
        if (
            len(edges) != len(parts)
            or len(edges) < 2
            or re.search(r"`(if|el)|\biff\b", masked[opening.end() : end])
        ):
            continue
        body = syntax.on_one_line(text[end : next(ends.finditer(masked, end)).start()])
        ordered = sorted(edges, key=lambda edge: (_first_use(edge[1], body), -edges.index(edge)))
        bits = ", ".join(f"1'b{int(edge == 'pos')}, 1'({wire})" for edge, wire in ordered)
        yield opening.end(), end - 1, f'posedge ^ (* nandnet = "edges" *) {{{bits}, {_UNKNOWN}}}'


def _task_outputs(text: str, masked: str) -> Iterator[Edit]:
    """slang cannot widen or cut a task's output, so that goes through a variable of its type."""
    found = syntax.processes(masked)
    for task in (each for each in found if each.kind == "task"):
        module = range(masked.rfind("endmodule", 0, task.start), masked.find("endmodule", task.end))
        ports = list(_task_ports(text, masked, task))
        yield from _inouts(masked, task, ports)
        for *_, call in (path for each in found if each.start in module for path in each.paths()):
            if call.kind != task.label:
                continue
            opening, closing = masked.find("(", call.start), masked.rfind(")", 0, call.end)
            arguments = split(masked, opening + 1, closing)
            is_by_position = all(masked[each].strip()[:1] not in "." for each in arguments)
            if len(arguments) != len(ports) or not is_by_position:
                continue
            declared = after = ""
            for port, place in zip(ports, arguments, strict=True):
                if port.direction != "input":
                    own, given = f"nandnet${port.name}", syntax.on_one_line(text[place])
                    declared += f"var {port.type} {own}; "
                    after += f" {given} = {own};"
                    yield place.start, place.stop, f"{given}, " * (port.direction == "inout") + own
            if declared:
                yield call.start, call.start, f"begin {declared}"
                yield call.end, call.end, f"{after} end "


class _TaskPort(NamedTuple):
    direction: str
    type: str
    name: str
    place: slice


def _task_ports(text: str, masked: str, task: Statement) -> Iterator[_TaskPort]:
    """In either style of header."""
    direction, kind = "input", ""
    header_end = masked.index(";", task.start)
    if (opening := masked.find("(", task.start, header_end)) >= 0:
        lists = [(opening + 1, masked.rindex(")", 0, header_end))]
    else:
        lists = [(part.start, part.end - 1) for part in task.parts if part.kind in _DIRECTIONS]
    pattern = re.compile(rf"\s*({words('|'.join(_DIRECTIONS))})?(.*?)([\w$]+)\s*", re.DOTALL)
    for item in (item for start, end in lists for item in split(masked, start, end)):
        if not (port := pattern.fullmatch(masked, item.start, item.stop)):
            return
        if port[1] or port[2].strip():
            direction, kind = port[1] or direction, syntax.on_one_line(text[slice(*port.span(2))])
        yield _TaskPort(direction, kind, port[3], item)


def _inouts(masked: str, task: Statement, ports: list[_TaskPort]) -> Iterator[Edit]:
    """slang has no `inout` argument, so each becomes an input and an output."""
    body = [part.start for part in task.parts if part.kind not in _DIRECTIONS + _VARIABLES]
    for direction, kind, name, place in ports:
        if direction == "inout" and body:
            separator = "," if place.stop < masked.index(";", task.start) else ";"
            start = place.start - (is_continued := masked[place.start - 1] == ",")
            both = f"input {kind} nandnet$in{name}{separator} output {kind} {name}"
            yield start, place.stop, separator * is_continued + both
            yield body[0], body[0], f"{name} = nandnet$in{name}; "


def _first_use(signal: str, body: str) -> int:
    use = re.search(rf"(?<!\.){words(re.escape(signal.strip(' ()')))}", body)
    return use.start() if use else len(body)


def _initial_events(text: str, masked: str) -> Iterator[Edit]:
    """slang would skip `@(posedge clk)` there as it skips a delay. It does refuse a `wait`."""
    for process in syntax.processes(masked):
        if process.kind == "initial" and (at := masked.find("@", process.start, process.end)) > 0:
            yield at, at, "wait (1) "


def _repeats(text: str, masked: str) -> Iterator[Edit]:
    for loop in re.finditer(words("repeat") + r"(?=\s*\()", masked):
        end = after_brackets(masked, loop.end())
        yield *loop.span(), "for (longint nandnet$turn = 0, nandnet$turns = "
        yield end, end, "; nandnet$turn < nandnet$turns; nandnet$turn++)"


_INDEX = r"\[(?:[^][]|\[[^][]*\])*\]"
_ASSIGNMENT = re.compile(rf"(\{{[^{{}}]*\}}|[\w$.]+(?:\s*{_INDEX}[\w$.]*)*)\s*(<?=)")
_TARGET = re.compile(rf"{_INDEX}|(?<![\w$])([A-Za-z_][\w$]*)")
"""An index, or the name of a variable that is assigned."""


def _one_kind_of_assignment(text: str, masked: str) -> Iterator[Edit]:
    """slang wants only `=` in an `initial` block, and not both kinds on one variable elsewhere."""
    for process in syntax.processes(masked):
        blocking, later = set[str](), dict[re.Match[str], int]()
        for *_, statement in process.paths():
            if assignment := _ASSIGNMENT.match(masked, statement.start, statement.end):
                if assignment[2] == "=":
                    blocking |= _targets(assignment)
                else:
                    later[assignment] = statement.end
        if process.kind == "initial":
            body = masked[process.start : process.end]
            names = Counter(name for each in later for name in _targets(each))
            uses = Counter(re.findall(r"[\w$]+", body))
            if "#" not in body and any(uses[name] > count for name, count in names.items()):
                yield from _deferred(text, process.parts[0], later, set(names), is_initial=True)
            else:
                yield from ((*each.span(2), "=") for each in later)
        elif process.kind.startswith("always"):
            yield from _deferred(text, process.parts[0], later, blocking, is_initial=False)


def _targets(assignment: re.Match[str]) -> set[str]:
    """A name with a dot may be that of an interface, and is left to slang."""
    return set() if "." in assignment[1] else set(_TARGET.findall(assignment[1])) - {""}


def _deferred(
    text: str, body: Statement, ends: dict[re.Match[str], int], names: set[str], *, is_initial: bool
) -> Iterator[Edit]:
    """A `<=` to one of `names` notes which bits it sets, and to what. The block's end sets them."""
    while more := [each for each in map(_targets, ends) if each & names and each - names]:
        names = names.union(*more)
    chosen = [each for each in ends if _targets(each) & names]
    before = after = ""
    for name in sorted(set().union(*map(_targets, chosen))):
        indexed = any(re.search(rf"{words(re.escape(name))}\s*\[", each[1]) for each in chosen)
        zero, index = ("'{default: 0}", "[nandnet$at]") if indexed else ("0", "")
        old, bits, new = (f"{kind}{name}{index}" for kind in ("", "nandnet$bits$", "nandnet$new$"))
        before += (
            f"var automatic type({name}) nandnet$bits${name} = {zero}, nandnet$new${name} = {zero};"
        )
        # At first a word has no value, and slang cannot read it.
        after += f" foreach ({old})" * indexed + f" if (&{bits}) {old} = {new}; else" * is_initial
        after += f" if ({bits}) {old} = {old} & ~{bits} | {new};"
    if chosen:
        yield body.start, body.start, f"begin {before} "
    for each in chosen:
        target = syntax.on_one_line(text[slice(*each.span(1))])
        bits, new = (_prefixed(f"nandnet${kind}$", target) for kind in ("bits", "new"))
        yield *each.span(), f"begin {bits} = '1; {new} ="
        yield ends[each], ends[each], " end "
    if chosen:
        yield body.end, body.end, f"{after} end "


def _prefixed(prefix: str, target: str) -> str:
    return _TARGET.sub(lambda each: prefix * bool(each[1]) + each[0], target)


def _disables(text: str, masked: str) -> Iterator[Edit]:
    """A block that is disabled from inside becomes a loop of one turn, which `break` leaves."""
    for process in syntax.processes(masked):
        paths, exits = list(process.paths()), list[tuple[Statement, list[Statement]]]()
        for path in paths:
            if path[-1].kind == "disable":
                name = masked[path[-1].start + len("disable") : path[-1].end - 1].strip()
                if targets := [at for at, outer in enumerate(path) if outer.label == name]:
                    exits.append((path[targets[-1]], path[targets[-1] + 1 :]))
        blocks = dict.fromkeys(target for target, _ in exits if target.kind == "begin")
        if any(
            each[-1].kind in ("break", "continue") for block in blocks for each in block.paths()
        ):
            continue
        closed = defaultdict[Statement, dict[str, None]](dict)
        for target, (*between, disable) in exits:
            if target.kind != "begin":
                result = target.label if target.kind == "function" else ""
                yield disable.start, disable.end, f"return {result};"
                continue
            running = f"nandnet${target.start}"
            yield disable.start, disable.end, f"begin {running} = 0; break; end"
            for loop in between:
                if loop.kind in syntax.LOOPS or loop in blocks:
                    closed[loop][f" if (!{running}) break;"] = None
        wrapped = [(each.start, each.end, 1, "", "".join(closed[each])) for each in closed]
        for block in blocks:
            running = f"nandnet${block.start}"
            first = next(part for part in block.parts if part.kind not in _VARIABLES)
            header = f"for (bit {running} = 1; {running}; {running} = 0)"
            wrapped.append((first.start, block.parts[-1].end, 0, header, ""))
        wrapped.sort(key=lambda each: (-each[1], each[0], each[2]))  # Outermost first.
        yield from ((at, at, f"{checks} end ") for _, at, _, _, checks in reversed(wrapped))
        yield from ((at, at, f"{header} begin ") for at, _, _, header, _ in wrapped)
