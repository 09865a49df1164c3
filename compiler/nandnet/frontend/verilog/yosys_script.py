"""The program that `yosys.py` runs in a process of its own, since Yosys exits on any error.

It reads a job as JSON from standard input. The task `check` only prints slang's syntax tree, and
`latches` the bits that latches hold. `build` writes the flattened design in Yosys's JSON:
arithmetic and ROMs as word-level cells, and the rest as one-bit cells. Passes take their arguments
as lists, so no name is ever parsed as a script.

Two cells that Yosys leaves alone carry what it would lose. `$bweqx` is a buffer. `$tribuf` has an
attribute `nandnet` that says what it is: a `driver` among several, a driver with strengths such as
`pull weak`, a `test` of whether its input is not z, or a block's `edges`.

No pass here optimises registers. Yosys would take one with no initial value to start at whatever
suits it, and nandnet promises 0.
"""

import ctypes
import json
import resource
import signal
import sys
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from pyosys import libyosys as yosys

Job = dict[str, Any]

_PR_SET_PDEATHSIG = 1
_NEW_NAMES = (f"$nandnet${number}" for number in count())

_ROLE = "\\nandnet"
_SLANG_OPTIONS = """
    -j1 --single-unit --timescale 1ns/1ps --compat vcs --no-proc
    --show-parsed-files --ignore-timing --allow-dual-edge-ff --no-default-translate-off-format
    --translate-off-format synopsys,translate_off,translate_on
    --translate-off-format synthesis,translate_off,translate_on
    --allow-use-before-declare --allow-merging-ansi-ports
    -Wport-width-trunc -Wport-width-expand -Wno-misplaced-trailing-separator
""".split()  # noqa: SIM905
_UNDO_MAPPING = """
    memory_nordff
    memory_narrow
    memory_unpack
    opt_clean
"""
_FLATTEN = """
    proc_clean
    proc_rmdead
    proc_prune
    proc_init
    proc_rom
    proc_mux
    proc_clean
    delete t:$print t:$cover t:$spec*
    setattr -set bidirectional 1 i:* o:* %i
    opt_clean
    flatten -noscopeinfo
"""
_PASS_Z = "$anyseq,$bweqx,$tribuf,$mux,$pmux,$dff,$adff,$aldff,$dlatch"
_KEEP_Z = f"""
    opt_clean
    pmuxtree t:$anyseq %co*:+{_PASS_Z}[A,B,D,Q,Y]
    opt_expr -keepdc
    opt_clean
"""
_KEPT_CELLS = "$bweqx $tribuf $add $sub $neg $mul $pow $lt $le $gt $ge $mem_v2"
_LOWER = f"""
    opt_expr -keepdc
    opt_clean
    memory_collect
    memory_map r:WR_PORTS>0
    clk2fflogic r:WR_PORTS>0
    memory_map -formal r:WR_PORTS>0
    opt_expr -mux_undef -keepdc
    wreduce -keepdc
    opt_clean
    techmap -dont_map {" -dont_map ".join(_KEPT_CELLS.split())}
    opt_expr -keepdc
    opt_clean
"""


def main() -> None:
    job = json.load(sys.stdin)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    design = yosys.Design()
    with suppress(ValueError):  # The user's own limit is lower.
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (job["bytes"], most))
    if job["task"] == "check":
        _read_slang(design, job, "--ast-compilation-only", "--dump-ast")
        return
    if job["is_json"]:
        _read_json(design, job)
    else:
        _read_slang(design, job)
        _run(design, "hierarchy", "-simcheck", "-auto-top")
    _run_script(design, "setattr -mod -unset keep_hierarchy\nsetattr -unset keep_hierarchy")
    if job["task"] == "latches":
        _list_latches(design)
        return
    if not job["with_assertions"]:
        _run(design, "delete", "t:$check", "t:$assert", "t:$assume")
    _flatten(design)
    top = design.top_module()
    _check_memories(top, job["memory_bits"])
    _apply_net_types(top, job["net_types"])
    _run(design, "opt_clean")
    _separate_drivers(top)
    _run_script(design, _KEEP_Z)
    _split_buffers(top)
    _run_script(design, _LOWER)
    _run(design, "write_json", job["result"])


def _run(design: Any, *words: str) -> None:
    yosys.Pass.call(design, list(words))


def _run_script(design: Any, script: str) -> None:
    for line in filter(str.strip, script.splitlines()):
        _run(design, *line.split())


# Reading


def _read_slang(design: Any, job: Job, *options: str) -> None:
    """Yosys's own cells, such as `$_AND_`, are black boxes while slang reads.

    Those with parameters, such as `$add`, come from Yosys's models for simulation.
    """
    if job["has_yosys_cells"]:
        _run(design, "read_verilog", "-lib", "+/simcells.v")
    if job["has_word_cells"]:
        options += ("-v", str(Path(yosys.__file__).with_name("share") / "simlib.v"))
    tops = [f"--top={top}" for top in job["tops"]]
    _run(design, "read_slang", *_SLANG_OPTIONS, *tops, *options, *job["options"], *job["files"])
    _run(design, "delete", "=A:blackbox")


def _read_json(design: Any, job: Job) -> None:
    _run(design, "read_json", *job["files"])
    if not (modules := sorted(_name(module.name) for module in design.modules_.values())):
        _refuse("this JSON has no modules", "a .json file is read as Yosys's `write_json` gives it")
    if (top := "".join(job["tops"])) and top not in modules:
        _refuse(f"there is no module `{top}`", f"the modules are {', '.join(modules)}")
    _run(design, "hierarchy", "-simcheck", *(["-top", f"\\{top}"] if top else ["-auto-top"]))
    _run_script(design, _UNDO_MAPPING)


def _list_latches(design: Any) -> None:
    _run(design, "flatten", "-noscopeinfo")
    for cell in design.top_module().cells_.values():
        if "dlatch" in cell.type.str().lower():
            for bit in cell.getPort("\\Q").to_sigbit_vector():
                sys.stderr.write(f"\nLATCH: {bit.offset} {_name(bit.wire.name)}\n")


# Flattening


def _flatten(design: Any) -> None:
    for module in design.modules_.values():
        clocks: dict[str, Any] = {}
        for cell in list(module.cells_.values()):
            if role := cell.get_string_attribute(_ROLE):
                _unmark(module, cell, role, clocks)
            elif (kind := cell.type.str()) in ("$eq", "$eqx", "$nex"):
                _settle_test(module, cell)
            elif kind in ("$mux", "$pmux"):
                for pin in ("\\A", "\\B"):
                    cell.setPort(pin, _without_z(module, cell.getPort(pin)))
            elif kind in ("$tribuf", "$_TBUF_"):
                a, enable = cell.getPort("\\A"), cell.getPort("\\E" if "_" in kind else "\\EN")
                z, source = _z(module, a.size()), cell.get_src_attribute()
                _replace(module, cell, module.Mux(next(_NEW_NAMES), z, a, enable, source))
            elif kind == "$buf":
                _replace(module, cell, cell.getPort("\\A"))
        _buffer_connections(module)
    _run_script(design, _FLATTEN)
    _buffer_connections(design.top_module())


def _unmark(module: Any, cell: Any, role: str, clocks: dict[str, Any]) -> None:
    """Replace an operator that `rewrites` has marked. Blocks with equal edges share a clock."""
    source = cell.get_src_attribute()
    if role == "edges":
        edges = cell.getPort("\\A").extract_end(1)
        if (key := yosys.log_signal(edges, False)) not in clocks:
            clocks[key] = _opaque(module, role, edges, source).extract(0, 1)
        value = clocks[key]
    elif role == "z":
        value = _without_z(module, cell.getPort("\\B"), yosys.State.Sx)
    else:
        value = _opaque(module, role, cell.getPort("\\B"), source)
    _replace(module, cell, value)


def _replace(module: Any, cell: Any, value: Any) -> None:
    module.connect(cell.getPort("\\Y"), value)
    module.remove(cell)


def _opaque(module: Any, role: str, value: Any, source: str = "", result: Any = None) -> Any:
    result = _new_wire(module, value.size()) if result is None else result
    cell = module.addTribuf(next(_NEW_NAMES), value, _new_wire(module, 1), result, source)
    cell.set_string_attribute(_ROLE, role)
    return result


def _new_wire(module: Any, width: int) -> Any:
    return yosys.SigSpec(module.addWire(next(_NEW_NAMES), width))


def _apply_net_types(module: Any, net_types: dict[str, str | None]) -> None:
    """Add the drivers that `tri1` and the like imply, and drop slang's x on undriven variables."""
    for name, net_type in net_types.items():
        if net_type and net_type[-1] in "01" and (wire := module.wire(name)):
            level = yosys.SigSpec(yosys.State(int(net_type[-1])), wire.width)
            level = _opaque(module, "pull pull", level) if "tri" in net_type else level
            _add_buffer(module, level, yosys.SigSpec(wire))
    for cell in list(module.cells_.values()) if None in net_types.values() else ():
        if cell.type.str() == "$bweqx" and cell.getPort("\\A").is_fully_undef():
            wires = [bit.wire.name.str() for bit in cell.getPort("\\Y").to_sigbit_vector()]
            if not any(net_types.get(name, "wire") for name in wires):
                module.remove(cell)


def _separate_drivers(module: Any) -> None:
    """Yosys would merge the drivers of one wire, as soon as one of them is a constant."""
    pins = ("\\Y", "\\Q")
    outputs = ((cell, pin) for cell in module.cells_.values() for pin in pins if cell.hasPort(pin))
    drivers = [
        (*each, bits) for each in outputs if not _is_invented(bits := each[0].getPort(each[1]))
    ]
    inputs = [yosys.SigSpec(wire) for wire in module.wires_.values() if wire.port_input]
    counts = Counter(bit for *_, bits in drivers for bit in bits.to_sigbit_vector())
    counts.update(bit for bits in inputs for bit in bits.to_sigbit_vector())
    if not (shared := {bit for bit, count in counts.items() if count > 1}):
        return
    for cell, pin, bits in drivers:
        if not shared.isdisjoint(bits.to_sigbit_vector()):
            own = _new_wire(module, bits.size())
            for position, bit in enumerate(bits.to_sigbit_vector()):
                source, target = own.extract(position, 1), bits.extract(position, 1)
                if bit in shared:
                    _opaque(module, "driver", source, cell.get_src_attribute(), target)
                else:
                    module.connect(target, source)
            cell.setPort(pin, own)


def _buffer_connections(module: Any) -> None:
    """Yosys merges connected wires, and forgets which of them a gate reads or is driven twice.

    So each connection becomes a buffer. An `inout` port has no direction, and is left to merge.
    """
    kept = yosys.SigsigVector()
    for target, source in list(module.connections()):
        if _is_invented(target) or _is_pad(target) or _is_pad(source):
            kept.append((target, _without_z(module, source)))
        else:
            _add_buffer(module, _without_z(module, source), target)
    module.new_connections(kept)


def _add_buffer(module: Any, source: Any, target: Any) -> None:
    """A bitwise `=== 1`, the one identity that Yosys keeps unless its input is constant."""
    ones = yosys.SigSpec(yosys.State.S1, source.size())
    module.addBweqx(next(_NEW_NAMES), source, ones, target)


def _split_buffers(module: Any) -> None:
    """One for each bit, so that constant and unused bits can go."""
    for cell in list(module.cells_.values()):
        if cell.type.str() == "$bweqx" and (target := cell.getPort("\\Y")).size() > 1:
            for bit in range(target.size()):
                _add_buffer(module, cell.getPort("\\A").extract(bit, 1), target.extract(bit, 1))
            module.remove(cell)


def _is_invented(bits: Any) -> bool:
    return bool(bits.is_wire() and bits.as_wire().name.str().startswith("$"))


def _is_pad(bits: Any) -> bool:
    wire = bits.is_wire() and bits.as_wire()
    return bool(wire and not wire.port_id and wire.get_bool_attribute("\\bidirectional"))


# Where Yosys and a simulator differ


def _settle_test(module: Any, cell: Any) -> None:
    """No wire is ever x, so `a === 1'bx` is false. Left to Yosys, the x would become 0.

    A wire may be z, so `===` also compares which bits are driven.
    """
    a, b, y = (cell.getPort(f"\\{pin}") for pin in "ABY")
    if _has(a, yosys.State.Sx, yosys.State.Sz) != _has(b, yosys.State.Sx, yosys.State.Sz):
        _replace(module, cell, yosys.SigSpec(int(cell.type.str() == "$nex"), y.size()))
    elif cell.type.str() != "$eq" and a.size() == b.size():
        for pin, bits in zip("AB", (a, b), strict=True):
            both, ones = yosys.SigSpec(bits), yosys.SigSpec(yosys.State.S1, bits.size())
            both.append(ones if bits.is_fully_const() else _opaque(module, "test", bits))
            cell.setPort(f"\\{pin}", both)
        cell.fixup_parameters()


def _without_z(module: Any, bits: Any, state: Any = yosys.State.Sz) -> Any:
    """Yosys would take z for a don't-care, so it becomes the output of an `$anyseq` cell."""
    if not _has(bits, state):
        return bits
    z, hidden = _z(module, 1), yosys.SigSpec()
    for position in range(bits.size()):
        hidden.append(z if _has(bit := bits.extract(position, 1), state) else bit)
    return hidden


def _z(module: Any, width: int) -> Any:
    return module.Anyseq(next(_NEW_NAMES)).repeat(width)


def _has(operand: Any, *states: Any) -> bool:
    bits = operand.to_sigbit_vector() if operand.has_const() and not operand.is_fully_def() else ()
    return any(not bit.is_wire() and bit.data in states for bit in bits)


def _check_memories(module: Any, limit: int) -> None:
    bits = {_name(each.name): each.width * each.size for each in module.memories.values()}
    if (total := sum(bits.values())) > limit:
        _refuse(
            f"the memories have {total:,} bits, and the limit is {limit:,}",
            f"the largest is `{max(bits, key=bits.__getitem__)}`",
        )


def _name(identifier: Any) -> str:
    return str(identifier.str()).removeprefix("\\")


def _refuse(message: str, hint: str) -> NoReturn:
    sys.stderr.write(f"\nERROR: {message}\nHINT: {hint}\n")
    sys.exit(1)


if __name__ == "__main__":
    main()
