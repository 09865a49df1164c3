"""Wiring up the cells of a design that Yosys has flattened."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from pathlib import Path

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.assembly import assemble
from nandnet.frontend.formats.clocks import why_not_one_clock
from nandnet.frontend.formats.wiring import Level, LogicCones, Pin, Place, Wiring
from nandnet.frontend.formats.yosys_cells import add_yosys_cell, is_yosys_cell
from nandnet.frontend.verilog import rewrites
from nandnet.frontend.verilog.assertions import CHECK_CELLS, CheckCells
from nandnet.frontend.verilog.declarations import Json, Range
from nandnet.frontend.verilog.flip_flops import Edges, find_loads, read_clocks_after_their_edges
from nandnet.frontend.verilog.sources import VerilogSources
from nandnet.frontend.verilog.tri_states import Resolution, TriStates
from nandnet.frontend.verilog.words import WORD_CELLS, WordCell, add_word_cells
from nandnet.frontend.verilog.yosys import FlatModule
from nandnet.ir import ASSERTIONS_LEFT_OUT, FALSE, TRUE, Assertions, Design, Port
from nandnet.logic.budget import Budget
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cadical import Answer, Solver
from nandnet.support import progress
from nandnet.support.errors import NandnetError, counted, summarise

_CONSTANTS: dict[int | str, int] = {"0": FALSE, "1": TRUE, "x": FALSE, "z": FALSE}
"""Yosys numbers its wires from 2 up, and spells out its constants."""
_CONFLICTS = 100_000
_INVENTED = re.compile(r"^\$|\.\$|\$func\$|nandnet\$")


def read_yosys_json(path: Path, top: str | None) -> Design:
    return read_verilog([path], top, {}, {}, ())


def read_verilog(
    paths: Sequence[Path],
    top: str | None,
    params: Mapping[str, int | str],
    defines: Mapping[str, object],
    include_dirs: Sequence[Path],
) -> Design:
    read = partial(_read, paths, top, params, defines, include_dirs)
    design = assemble((reader := read(with_assertions=False)).wiring)
    if not reader.module.sources.has_assertions:
        return design
    synthesised = design if reader.module.sources.has_simulation_text else None
    later = partial(_assertions, read, synthesised)
    notes = (*design.notes, ASSERTIONS_LEFT_OUT)
    netlist = design.netlist and replace(design.netlist, notes=notes)
    return replace(design, notes=notes, netlist=netlist, read_assertions=later)


def _assertions(read: Callable[..., "_CellReader"], synthesised: Design | None) -> Assertions:
    """`synthesised` is given if some text is for simulators. That is read too, if it can be."""

    def attempt(synthesised: Design | None, *notes: str) -> Assertions:
        reader = read(with_assertions=True, as_simulated=bool(synthesised))
        reader.check_cells.add_unbuilt(reader.module.sources.texts, reader.module.branches_read())
        reader.check_cells.connect()
        reader.wiring.notes += notes
        return Assertions(assemble(reader.wiring), reader.check_cells.checks, synthesised)

    try:
        return attempt(synthesised)
    except NandnetError as error:
        if not synthesised:
            raise
        where = f" at {error.location}" if error.location else ""
        return attempt(None, f"the text for simulators cannot be read{where}: {error.message}")


def _read(
    paths: Sequence[Path],
    top: str | None,
    params: Mapping[str, int | str],
    defines: Mapping[str, object],
    include_dirs: Sequence[Path],
    *,
    with_assertions: bool,
    as_simulated: bool = False,
) -> "_CellReader":
    with tempfile.TemporaryDirectory() as scratch, progress.task("running Yosys"):
        sources = VerilogSources(
            paths,
            include_dirs,
            Path(scratch),
            with_assertions=with_assertions,
            as_simulated=as_simulated,
        )
        reader = _CellReader(FlatModule(sources, top, params, defines))
        reader.drop_latches_of_full_cases()
    return reader


class _CellReader:
    """A place is a position in `self.places`, which holds `src` attributes."""

    def __init__(self, module: FlatModule) -> None:
        self.module, sources = module, module.sources
        self.places = ["", ""]
        self.nets = _source_nets(module)
        self.names: dict[int, list[str]] = {}
        self.declarations: dict[int, Json] = {}
        self.initial: dict[int, bool] = {}
        self.constants = {FALSE: FALSE, TRUE: TRUE}
        self.buffers: list[tuple[int, int]] = []
        self.tri_states = TriStates()
        self.edges: dict[int, Edges] = {}
        self.wiring = Wiring[int](
            module.name,
            lambda place: sources.locate_attribute(self.places[place]),
            names=self.names,
            constants=self.constants,
            notes=[*sources.notes(), *module.notes()],
        )
        self.check_cells = CheckCells(self.wiring)
        self._read_nets()
        self._read_cells()
        find_loads(self.wiring, self.edges)
        self.check_cells.sample(self.edges)
        if not sources.is_json:
            read_clocks_after_their_edges(self.wiring)
        self._name_registers()
        self._read_net_types()
        self._read_ports()
        if (self.tri_states.z or self.tri_states.strengths) and (label := sources.z_label()):
            hint = "compare with `===`, or use `casez` if the z is to match anything"
            raise NandnetError("a z in a `case` label cannot be modelled", label, hint)
        self._settle_undriven()

    def _read_nets(self) -> None:
        for name, net in self.nets.items():
            for bit_name, bit in zip(_port(name, net).bit_names, net["bits"], strict=True):
                if isinstance(bit, int):
                    self.names.setdefault(bit, []).append(bit_name)
        for net in self.module.json["netnames"].values():
            if "src" in net["attributes"]:
                self.declarations |= dict.fromkeys(net["bits"], net)
            pairs = zip(net["bits"], reversed(net["attributes"].get("init", "")), strict=False)
            self.initial |= {bit: digit == "1" for bit, digit in pairs if digit in "01"}

    def _read_cells(self) -> None:
        wiring, words, fanout = self.wiring, [], Counter[int]()
        for name, cell in self.module.json["cells"].items():
            kind, place = cell["type"], self._place(cell)
            buses = {pin: _keys(bits) for pin, bits in cell["connections"].items()}
            fanout.update(bit for pin, bits in buses.items() if pin != "Y" for bit in bits)
            if kind == "$bweqx":  # A buffer: see `yosys_script`.
                self.buffers.append((buses["A"][0], buses["Y"][0]))
            elif kind == "$tribuf":
                self._read_marked(cell["attributes"]["nandnet"], buses["A"], buses["Y"], place)
            elif is_yosys_cell(kind):
                pins = {pin: bits[0] for pin, bits in buses.items() if bits}
                if latch := add_yosys_cell(wiring, kind, pins, place):
                    wiring.latches[pins["Q"]] = replace(latch, initial=self.initial.get(pins["Q"]))
            elif kind == "$anyseq":
                self.tri_states.z += buses["Y"]
            elif kind in CHECK_CELLS:
                self.check_cells.add(name, cell, buses, place)
            elif kind in WORD_CELLS:
                words.append(WordCell(kind, buses, cell["parameters"], place))
            else:
                raise wiring.error(f"the cell `{kind}` cannot be made of gates", place)
        self._read_buffers()
        fanout.update(self.names.keys())  # A named result must be built.
        add_word_cells(wiring, words, fanout)

    def _read_buffers(self) -> None:
        """An `assign` has no place of its own, but the gate for its expression has."""
        wiring = self.wiring
        places = {gate[0]: gate[3] for gate in wiring.gates if gate[0] not in self.names}
        for source, target in sorted(self.buffers, key=lambda each: each[1] in self.names):
            place = places.get(source) or self._place(self.declarations.get(target, {}))
            wiring.gates.append((target, functions.buffer, [source], place))
            if target not in self.names and source in places:
                places[target] = place

    def _read_marked(self, role: str, sources: list[int], targets: list[int], place: Place) -> None:
        """`yosys_script` lists the roles."""
        if role == "edges":
            pairs = zip(sources[::2], sources[1::2], strict=True)
            levels = [Level(wire, high == TRUE) for wire, high in pairs]
            self.edges[targets[0]] = Edges(levels[:0:-1], levels[0], place)
            return
        for source, target in zip(sources, targets, strict=True):
            if role == "driver":
                self.buffers.append((source, target))
            elif role == "test":
                self.tri_states.tests.append((target, source, place))
            else:
                self.wiring.gates.append((target, functions.buffer, [source], place))
                self.tri_states.strengths[target] = role.split()

    # Latches and registers

    def drop_latches_of_full_cases(self) -> None:
        """If that leaves no latch and one clock, each just passes its data on."""
        wiring, texts = self.wiring, self.module.sources.texts.values()
        dropped = [key for key, latch in wiring.latches.items() if latch.is_level_sensitive]
        if (
            not (dropped and any(re.search(rewrites.FULL_CASE, text) for text in texts))
            or why_not_one_clock(LogicCones(wiring))
            or self.module.keeps_a_latch_of(set(dropped))
        ):
            return
        for key in dropped:
            latch = wiring.latches.pop(key)
            (_, value), *resets = latch.loads
            value = wiring.loaded(replace(latch, loads=tuple(resets)), value)
            wiring.gates.append((key, functions.buffer, [value], latch.place))
        wiring.registers = [pin for pin in wiring.registers if pin.keys[0] in wiring.latches]
        wiring.notes.append(
            "where a `case` that is marked full has no branch, a simulator keeps the old value"
            f" of these, and here they are don't-cares: {self._listing(dropped)}"
        )

    def _name_registers(self) -> None:
        """A declared register stays whole if all its bits are still stored."""
        unnamed = dict(self.wiring.latches)
        nets = [(_port(name, net), net["bits"]) for name, net in self.nets.items()]
        nets += [(Port(f"l{position}"), [bit]) for position, bit in enumerate(unnamed)]
        for port, bits in nets:
            kinds = {unnamed[bit].is_level_sensitive if bit in unnamed else None for bit in bits}
            if kinds in ({True}, {False}) and len(set(bits)) == len(bits):
                self.wiring.registers.append(Pin(port, bits, unnamed[bits[0]].place))
                for bit in bits:
                    del unnamed[bit]
            for name, bit in zip(port.bit_names, bits, strict=True):
                if latch := unnamed.pop(bit, None):
                    self.wiring.latch(name, bit, latch)

    # Ports and drivers

    def _read_net_types(self) -> None:
        found, declared, driven = self.tri_states, self.module.declarations, self._driven()
        nets, directions = dict[int, str](), dict[int, str]()
        for name, net in self.module.json["netnames"].items():
            if (signal := declared.signals.get(name)) and signal.net_type:
                bits = [bit for bit in net["bits"] if isinstance(bit, int)]
                nets |= dict.fromkeys(bits, name)
                if signal.net_type.endswith(("and", "or")):
                    found.wired |= dict.fromkeys(bits, "and" if "and" in signal.net_type else "or")
                if "." in name and name in declared.directions:
                    directions |= dict.fromkeys(bits, declared.directions[name])
        ports = self.module.json["ports"].values()
        driven.update(*(port["bits"] for port in ports if port["direction"] != "output"))
        found.undriven = [bit for bit in nets if bit not in driven]
        copies = [
            (ins[0], out) for out, kind, ins, _ in self.wiring.gates if kind is functions.buffer
        ]
        unnamed = {target: source for source, target in copies if target not in self.names}
        for source, target in copies:
            source = unnamed.get(source, source)
            if source in nets and target in nets:
                outward = nets[source].count(".") - nets[target].count(".")
                if (outward > 0 and directions.get(source) == "Out") or (
                    outward < 0 and directions.get(target) == "In"
                ):
                    found.ports.append((source, target))

    def _read_ports(self) -> None:
        """An `inout` becomes an input, an output and an enable."""
        wiring, ports = self.wiring, self.module.json["ports"]
        declared = self.module.declarations
        ports = {name: ports[name] for name in declared.directions if name in ports} | ports
        inouts = [port for port in ports.values() if port["direction"] == "inout"]
        pads = {bit: wiring.new_key() for port in inouts for bit in _keys(port["bits"]) if bit > 1}
        floating = Resolution(wiring, replace(self.tri_states, pads=pads)).floating
        for name, net in ports.items():
            signal = declared.signals.get(name)
            signed = {"signed": signal.signed and not signal.dimensions} if signal else {}
            port, bits = _port(name, net | signed), _keys(net["bits"])
            place = self._place(self.module.json["netnames"][name])
            if net["direction"] == "input":
                wiring.inputs.append(Pin(port, bits, place))
                continue
            if net["direction"] == "inout":
                inputs = [pads.get(bit) or wiring.new_key() for bit in bits]
                wiring.inputs.append(Pin(port, inputs, place))
                port = replace(port, name=f"{name}_out")
            values, enables = zip(*(floating.get(bit, (bit, TRUE)) for bit in bits), strict=True)
            wiring.outputs.append(Pin(port, values, place))
            if net["direction"] == "inout" or set(enables) != {TRUE}:
                port = replace(port, name=f"{name}_enable", kind="unsigned")
                wiring.outputs.append(Pin(port, enables, place))

    def _driven(self) -> set[int]:
        wiring = self.wiring
        driven = {gate[0] for gate in wiring.gates} | wiring.latches.keys() | self.constants.keys()
        driven.update(*(pin.keys for pin in wiring.inputs), *(cell[0] for cell in wiring.cells))
        return driven

    def _settle_undriven(self) -> None:
        wiring, driven = self.wiring, self._driven()
        read = chain(*(each[2] for each in [*wiring.gates, *wiring.cells]), self._sinks())
        undriven = [bit for bit in dict.fromkeys(read) if bit not in driven]
        subroutines = tuple(self.module.declarations.subroutines)
        kept = [bit for bit in undriven if (wiring.name_of(bit) or "").startswith(subroutines)]
        if kept and self._can_matter(kept):
            message = f"{self._listing(kept)} can be read before it is written"
            hint = "what the last call left in it cannot be modelled: give it a value first"
            raise wiring.error(message, self._place(self.declarations.get(kept[0], {})), hint)
        self.constants |= dict.fromkeys(undriven, FALSE)
        if named := [bit for bit in undriven if bit in self.names and bit not in kept]:
            self.check_cells.refuse_readers(named, self._listing)
            wiring.notes.append(
                f"{counted(len(named), 'bit')} without a driver will be don't-cares: "
                + self._listing(named)
            )

    def _can_matter(self, bits: list[int]) -> bool:
        """Whether these undriven bits are not proved to have no effect."""
        logic, sinks = LogicCones(self.wiring), [*self._sinks()]
        cone = dict.fromkeys(bits) | logic.cone(sinks)
        free = [key for key in cone if key not in logic.operands and key not in self.constants]
        probe = Wiring[int]("probe", self.wiring.locate, constants=self.constants)
        probe.inputs.append(Pin(Port("free", len(free)), free, 1))
        probe.outputs.append(Pin(Port("sinks", len(sinks)), sinks, 1))
        probe.gates += [gate for gate in self.wiring.gates if gate[0] in cone]
        probe.cells += [cell for cell in self.wiring.cells if cone.keys() & cell[0]]
        netlist, aig = synthesise(assemble(probe)), Aig(len(free))
        cleared = [FALSE] * len(bits) + [*aig.inputs[len(bits) :]]
        a, b = aig.include(netlist, aig.inputs), aig.include(netlist, cleared)
        pairs = [(a[wire], b[wire]) for wire in netlist.output_wires if a[wire] != b[wire]]
        solver = Solver(aig, Budget())
        solver.load_cones(*chain(*pairs))
        return any(solver.compare(*pair, _CONFLICTS) is not Answer.EQUAL for pair in pairs)

    def _sinks(self) -> Iterator[int]:
        for pin in self.wiring.outputs:
            yield from pin.keys
        for latch in self.wiring.latches.values():
            yield from (latch.next, *latch.load_wires, *(latch.clock or ())[:1])

    def _listing(self, bits: list[int]) -> str:
        """A whole net by its name, and otherwise each bit by its own."""
        rest, names = set(bits), []
        for name, net in self.nets.items():
            if rest.issuperset(net["bits"]):
                rest -= set(net["bits"])
                names.append(name)
        names += [self.names[bit][0] for bit in bits if bit in rest and bit in self.names]
        return summarise([f"`{name}`" for name in names], most=6)

    def _place(self, item: Json) -> Place:
        self.places.append(item.get("attributes", {}).get("src", ""))
        return len(self.places) - 1


def _keys(bits: list[int | str]) -> list[int]:
    return [_CONSTANTS[bit] if isinstance(bit, str) else bit for bit in bits]


def _source_nets(module: FlatModule) -> dict[str, Json]:
    """The wires that the source named, best first: outermost, then in natural order."""

    def rank(name: str) -> tuple[int, str]:
        return name.count("."), re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name)

    nets, signals = dict[str, Json](), module.declarations.signals
    for name, net in module.json["netnames"].items():
        if _INVENTED.search(name):
            continue
        if signal := signals.get(name) or signals.get(name.rpartition("[")[0]):
            dimensions = signal.dimensions[name not in signals :]  # A memory is a wire per word.
            nets |= _words(name, net | {"signed": signal.signed}, dimensions, signal.bits)
        else:
            nets[name] = net
    return {name: nets[name] for name in sorted(nets, key=rank)}


def _words(name: str, net: Json, dimensions: list[Range], bits: Range | None) -> dict[str, Json]:
    """slang makes one wire of an array, with the right-hand word in its lowest bits."""
    if not dimensions:
        return {name: net}
    ranges = [range(b, a + 1) if a > b else range(b, a - 1, -1) for a, b in dimensions]
    names = [name + "".join(f"[{at}]" for at in indices) for indices in product(*ranges)]
    width, (left, right) = len(net["bits"]) // len(names), bits or (0, 0)
    word = net | {"offset": min(left, right), "upto": left < right}
    return {
        each: word | {"bits": net["bits"][at * width : (at + 1) * width]}
        for at, each in enumerate(names)
    }


def _port(name: str, net: Json) -> Port:
    """`[8:1]` starts at bit 1 and counts up; `[0:7]` starts at bit 7 and counts down."""
    width, offset = len(net["bits"]), net.get("offset", 0)
    port = Port(name, width, kind="signed" if net.get("signed") else "unsigned")
    if width == 1:
        return port
    if net.get("upto"):
        return replace(port, first=offset + width - 1, step=-1)
    return replace(port, first=offset)
