"""BLIF, the Berkeley Logic Interchange Format: covers, latches and a hierarchy of models.

Each model is read into a Wiring of its own. The top one then takes in a copy of every model that it
uses, whose inner wires are named `model#copy.wire`: no name in a file can hold a `#`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from nandnet.frontend.formats.assembly import assemble
from nandnet.frontend.formats.functions import Function, buffer, cover
from nandnet.frontend.formats.lines import Lines
from nandnet.frontend.formats.wiring import Gate, Latch, Level, Wiring
from nandnet.frontend.formats.yosys_cells import add_yosys_cell, is_yosys_cell
from nandnet.ir import MAX_GATES, Design, Edge
from nandnet.logic.cells.dont_cares import dont_care_where
from nandnet.support.errors import Location, NandnetError, counted, did_you_mean, summarise

_SKIPPED = {
    *(".area", ".delay", ".wire", ".wire_load_slope", ".and_gate_delay"),
    *(".clock", ".cycle", ".clock_event"),
    *(
        f".{default}{timing}"
        for default in ("", "default_")
        for timing in (
            *("input_arrival", "input_required", "input_drive", "max_input_load"),
            *("output_arrival", "output_required", "output_load"),
        )
    ),
    *(".attr", ".param", ".cname", ".latch_order", ".code"),
}
_INITIAL = {"0": False, "1": True, "2": None, "3": None}

_Statement = tuple[int, list[str], list[str]]
"""A line's number, its words, and the lines between it and the next that starts with a dot."""


@dataclass(frozen=True)
class BlifInstance:
    model: str
    connections: dict[str, str]
    line: int


@dataclass(frozen=True)
class BlifModel:
    wiring: Wiring[str]
    instances: list[BlifInstance] = field(default_factory=list)
    dont_cares: list[Gate[str]] = field(default_factory=list)
    """The gates after `.exdc`. One named like an output is 1 where that output does not matter."""


class _RowError(Exception):
    """Holds a message, and the row's position in its cover."""


def read_blif(path: Path, top: str | None) -> Design:
    lines = Lines.read(path)
    models = _read_models(lines)
    if not models or (top and top not in models):
        hint = f"its models are {summarise(list(models))}" if models else None
        message = f"this file has no model `{top}`" if top else "this file has no model"
        raise NandnetError(message, Location(str(path)), hint)
    chosen = top or next(iter(models))
    wiring = _flatten(models, chosen)
    wiring.name = top or path.stem
    _add_dont_cares(wiring, models[chosen].dont_cares)
    return assemble(wiring)


def _add_dont_cares(wiring: Wiring[str], gates: list[Gate[str]]) -> None:
    """These gates read the model's inputs and latches, but their wires' names are their own."""
    own = {name: wiring.new_key() for name, *_ in gates}
    for name, function, operands, line in gates:
        wiring.gates.append((own[name], function, [own.get(each, each) for each in operands], line))
    for place, pin in enumerate(wiring.outputs):
        if (name := pin.port.name) in own:
            key = wiring.add(dont_care_where, [own[name], name], pin.place)
            wiring.outputs[place] = replace(pin, keys=[key])


def _statements(lines: Lines) -> Iterator[_Statement]:
    texts = lines.split(comment="#")
    if "\\" in lines.text:
        _join_continued(texts)
    starts = [at for at, text in enumerate(texts) if "." in text and text.lstrip()[0] == "."]
    ends = [*starts, len(texts)]
    _expect_blank(lines, texts[: ends[0]], 1)
    in_state_table = False
    for start, end in zip(starts, ends[1:], strict=True):
        words = texts[start].split()
        in_state_table = words[0] != ".end_kiss" if in_state_table else words[0] == ".start_kiss"
        if not in_state_table:
            yield start + 1, words, texts[start + 1 : end]


def _join_continued(texts: list[str]) -> None:
    """Move each continued line up to where it starts, and leave a blank to keep the numbering."""
    runs: dict[int, list[str]] = {}
    start = previous = -2
    for at in [at for at, text in enumerate(texts) if "\\" in text and text.rstrip()[-1] == "\\"]:
        start = start if at == previous + 1 else at
        runs.setdefault(start, []).append(texts[at].rstrip()[:-1])
        previous = at
    texts.append("")
    for start, parts in runs.items():
        last = start + len(parts)
        texts[start : last + 1] = [" ".join([*parts, texts[last]])] + [""] * len(parts)


def _expect_blank(lines: Lines, texts: list[str], first: int) -> None:
    for number, text in enumerate(texts, first):
        if text.strip():
            hint = "a line starts with a keyword such as .names, or is a row that follows .names"
            raise lines.error("this line is not BLIF", number, hint)


def _read_models(lines: Lines) -> dict[str, BlifModel]:
    models: dict[str, BlifModel] = {}
    model: BlifModel | None = None
    for line, words, rows in _statements(lines):
        keyword = words[0]
        if keyword == ".model" or not models:
            name = " ".join(words[1:]) if keyword == ".model" else ""
            if name in models:
                raise lines.error(f"the model `{name}` is defined twice", line)
            model = models[name] = BlifModel(Wiring(name, lines.locate))
        if model is None:
            raise lines.error(f"`{keyword}` comes after .end, outside any model", line)
        if keyword == ".names" and len(words) > 1:
            try:
                function = _cover(len(words) - 2, *rows)
            except _RowError as error:
                raise lines.error(error.args[0], line + 1 + error.args[1]) from None
            model.wiring.gates.append((words[-1], function, words[1:-1], line))
        elif keyword == ".exdc":
            model = BlifModel(Wiring(keyword, lines.locate, gates=model.dont_cares))
            _expect_blank(lines, rows, line + 1)
        else:
            _read_statement(model, keyword, words[1:], line)
            _expect_blank(lines, rows, line + 1)
            model = None if keyword == ".end" else model
    return models


def _read_statement(model: BlifModel, keyword: str, words: list[str], line: int) -> None:
    wiring = model.wiring
    match keyword, words:
        case ".inputs", names:
            for name in names:
                wiring.input(name, name, line)
        case ".outputs", names:
            for name in names:
                wiring.output(name, name, line)
        case ".latch", [next_state, state, *options] if len(options) <= 3:
            _read_latch(wiring, next_state, state, options, line)
        case ".conn" | ".barbuf", [source, target]:
            wiring.gates.append((target, buffer, (source,), line))
        case ".subckt" | ".gate", [name, *pairs] if is_yosys_cell(name):
            pins = _connections(wiring, pairs, line)
            if latch := add_yosys_cell(wiring, name, pins, line):
                wiring.latch(pins["Q"], pins["Q"], latch)
        case ".subckt" | ".gate" | ".mlatch", [name, *pairs]:
            model.instances.append(BlifInstance(name, _connections(wiring, pairs, line), line))
        case ".model" | ".end" | ".end_kiss" | ".blackbox", _:
            pass
        case ".names" | ".latch" | ".conn" | ".barbuf" | ".subckt" | ".gate" | ".mlatch", _:
            raise wiring.error(f"`{keyword}` cannot have {counted(len(words), 'argument')}", line)
        case ".search", _:
            raise wiring.error("`.search` is not read", line, "append that file to this one")
        case _ if keyword not in _SKIPPED:
            hint = did_you_mean(keyword, [".model", ".inputs", ".outputs", ".names", ".latch"])
            raise wiring.error(f"`{keyword}` is not a BLIF keyword", line, hint)


@lru_cache(maxsize=1024)
def _cover(width: int, *rows: str) -> Function:
    cubes, values = [], set()
    for position, row in enumerate(rows):
        if not (words := row.split()):
            continue
        value, cube = words.pop(), "".join(words)
        if cube.strip("01-") or value.strip("01-"):
            raise _RowError("this line is not BLIF: a row has only 0, 1 and -", position)
        if len(cube) != width or value not in ("0", "1"):
            wanted = f"{counted(width, 'input column')}, a space and then " if width else "just "
            raise _RowError(f"this row should have {wanted}0 or 1", position)
        cubes.append(cube)
        values.add(value)
        if len(values) > 1:
            raise _RowError("a cover's rows must all end in 1, or all in 0", position)
    return cover(cubes, "0" not in values)


def _read_latch(
    wiring: Wiring[str], next_state: str, state: str, options: list[str], line: int
) -> None:
    initial = options.pop() if len(options) % 2 else "3"
    kind, clock = options or ("re", "NIL")
    if kind == "as":
        hint = "a latch takes its value on an edge (re, fe) or a level (ah, al) of its clock"
        raise wiring.error(f"the latch `{state}` is asynchronous", line, hint)
    if kind not in ("re", "fe", "ah", "al") or initial not in _INITIAL:
        raise wiring.error("expected `.latch input output [re|fe|ah|al clock] [0|1|2|3]`", line)
    latch, level = Latch(next_state, _INITIAL[initial], line), Level(clock, kind in ("re", "ah"))
    if kind in ("ah", "al"):
        latch = replace(latch, next=state, loads=((level, next_state),))
    elif clock != "NIL":
        latch = replace(latch, clock=level)
    elif options:
        edge: Edge = "rising" if level.high else "falling"
        if wiring.edge not in (None, edge):
            raise wiring.error("latches on both edges need a named clock in place of NIL", line)
        wiring.edge = edge
    wiring.latch(state, state, latch)


def _connections(wiring: Wiring[str], pairs: list[str], line: int) -> dict[str, str]:
    connections: dict[str, str] = {}
    for pair in pairs:
        port, _, wire = pair.partition("=")
        if port in connections:
            raise wiring.error(f"`{port}` is connected twice", line)
        connections[port] = wire
    return connections


# The hierarchy


def _flatten(models: dict[str, BlifModel], top: str) -> Wiring[str]:
    _check_hierarchy(models, top)
    flat, copies = models[top].wiring, Counter[str]()
    pending = list(models[top].instances)
    for instance in pending:
        copies[instance.model] += 1
        prefix = f"{instance.model}#{copies[instance.model]}."
        pending += _copy_into(flat, models[instance.model], instance.connections, prefix)
    return flat


def _copy_into(
    flat: Wiring[str], model: BlifModel, connections: dict[str, str], prefix: str
) -> Iterator[BlifInstance]:
    """Add a model's gates and latches, and give back its own instances, connected."""

    @cache
    def outer(name: str) -> str:
        return (connections.get(name) or prefix + name) if type(name) is str else flat.new_key()

    inner = model.wiring
    flat.edge = flat.edge or inner.edge
    flat.gates += [
        (outer(name), function, tuple(map(outer, operands)), line)
        for name, function, operands, line in inner.gates
    ]
    for state in (pin.keys[0] for pin in inner.registers):
        flat.latch(outer(state), outer(state), inner.latches[state].renamed(outer))
    for instance in model.instances:
        wires = {port: wire and outer(wire) for port, wire in instance.connections.items()}
        yield replace(instance, connections=wires)


def _check_hierarchy(models: dict[str, BlifModel], top: str) -> None:
    """Refuse unknown cells and ports, recursion, and too many copies, before any copying."""
    ports = {
        name: {pin.port.name for pin in model.wiring.inputs + model.wiring.outputs}
        for name, model in models.items()
        if model.instances or model.wiring.gates or model.wiring.latches
    }
    error, uses, reached = models[top].wiring.error, {}, [top]
    for name in reached:
        if name not in uses:
            uses[name] = [instance.model for instance in models[name].instances]
            reached += uses[name]
            for instance in models[name].instances:
                _check_instance(models[name].wiring, instance, ports)
    sizes: dict[str, int] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            wiring, instances = models[name].wiring, models[name].instances
            sizes[name] = 1 + len(wiring.gates) + len(wiring.latches)
            sizes[name] += sum(sizes[used] for used in uses[name])
            if instances and sizes[name] > MAX_GATES:
                message = f"the model `{name}` has more than {MAX_GATES:,} gates, the limit"
                raise error(message, instances[-1].line)
    except CycleError as cycle:
        path = cycle.args[1][::-1]
        line = next(each.line for each in models[path[0]].instances if each.model == path[1])
        raise error(f"the model `{path[0]}` contains itself: {' → '.join(path)}", line) from None


def _check_instance(
    wiring: Wiring[str], instance: BlifInstance, ports: dict[str, set[str]]
) -> None:
    name, line = instance.model, instance.line
    if name not in ports:
        hint = "add a .model with its logic, or write the circuit with only .names and .latch"
        raise wiring.error(f"unknown cell `{name}`", line, did_you_mean(name, ports) or hint)
    for port in instance.connections:
        if port not in ports[name]:
            hint = did_you_mean(port, ports[name]) or "write each connection as port=wire"
            raise wiring.error(f"the model `{name}` has no port `{port}`", line, hint)
