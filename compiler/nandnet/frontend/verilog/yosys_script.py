"""The program that `yosys.py` runs in a process of its own, since Yosys exits on any error.

Its argument names a front end. It reads a job as JSON from standard input, and writes the flattened
design in Yosys's JSON: arithmetic and ROMs as word-level cells, and the rest as one-bit cells.
Passes take their arguments as lists, so no name is ever parsed as a script.

No pass here optimises registers. Yosys would take one with no initial value to start at whatever
suits it, and nandnet promises 0.
"""

import ctypes
import heapq
import json
import re
import resource
import signal
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from pyosys import libyosys as yosys

Job = dict[str, Any]

_REFUSED = 3
"""The status for a fault that no other front end would mend."""
_PR_SET_PDEATHSIG = 1
_SIGNED = 2
_NEW_NAMES = (f"$nandnet${number}" for number in count())

_SLANG_OPTIONS = """
    -j1 --single-unit --timescale 1ns/1ps --compat vcs --unroll-limit 200000
    --ignore-timing --ignore-assertions --allow-dual-edge-ff
""".split()  # noqa: SIM905
_UNDO_MAPPING = """
    memory_nordff
    memory_narrow
    memory_unpack
    opt_clean
"""
_ELABORATE = """
    setattr -mod -unset keep_hierarchy
    setattr -unset keep_hierarchy
    proc -noopt -latches info
    delete t:$print t:$check t:$assert t:$assume t:$cover t:$spec*
"""
_FLATTEN = """
    setattr -set bidirectional 1 i:* o:* %i
    opt_clean
    flatten -noscopeinfo
"""
_PASS_Z = "$anyseq,$bweqx,$mux,$pmux,$dff,$adff,$aldff,$dlatch"
_CHECK_DRIVERS = f"""
    opt_clean
    check
    select -set floating t:$anyseq %co*:+{_PASS_Z}[A,B,D,Q,Y]
    setattr -set tri_state 1 @floating
    pmuxtree @floating
    opt_expr -keepdc
    opt_clean
"""
_KEPT_CELLS = "$bweqx $add $sub $neg $mul $pow $lt $le $gt $ge $mem_v2"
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
    _limit_memory(job["elaboration_bytes"])
    name = _FRONT_ENDS[sys.argv[1]](design, job)
    _limit_memory(job["total_bytes"])
    _run_script(design, _ELABORATE)
    _flatten(design)
    _check_memories(design.top_module(), job["memory_bits"])
    _run_script(design, _CHECK_DRIVERS)
    _split_buffers(design.top_module())
    _run_script(design, _LOWER)
    _run(design, "write_json", job["result"])
    Path(job["summary"]).write_text(json.dumps([name, [*yosys.Globals.yosys_input_files]]))


def _limit_memory(size: int) -> None:
    with suppress(ValueError):  # The user's own limit is lower.
        resource.setrlimit(resource.RLIMIT_AS, (size, resource.getrlimit(resource.RLIMIT_AS)[1]))


def _run(design: Any, *words: str) -> None:
    yosys.Pass.call(design, list(words))


def _run_script(design: Any, script: str) -> None:
    for line in filter(str.strip, script.splitlines()):
        _run(design, *line.split())


# The front ends. Each elaborates the design, and returns the name of its top module.


def _read_verilog(design: Any, job: Job) -> str:
    for path in job["files"]:
        dialect = ["-sv", "-noautowire"] if path.endswith(".sv") else []
        options = ["-defer", "-icells", "-noblackbox", "-nodisplay", *dialect, *job["options"]]
        _run(design, "read_verilog", *options, path)
    modules = {_name(module.name): module for module in design.modules_.values()}
    top = _top(job, list(modules))
    params = {design.id_add(f"\\{name}"): _constant(text) for name, text in job["params"].items()}
    _run(design, "hierarchy", "-simcheck", "-top", modules[top].derive(design, params, False).str())
    for module in design.modules_.values():
        _order_memory_loads(module)
    return top


def _read_slang(design: Any, job: Job) -> str:
    top = _top(job, job["modules"])
    params = [f"-G{name}={text}" for name, text in job["params"].items()]
    arguments = [*_SLANG_OPTIONS, *job["options"], *params, "--top", top, *job["files"]]
    _run(design, "read_slang", "--ast-compilation-only", "-D", job["checking"], *arguments)
    _run(design, "read_slang", *arguments)
    _run(design, "hierarchy", "-simcheck", "-auto-top")
    return top


def _read_json(design: Any, job: Job) -> str:
    _run(design, "read_json", *job["files"])
    if not (modules := [_name(module.name) for module in design.modules_.values()]):
        _refuse("this JSON has no modules", "a .json file is read as Yosys's `write_json` gives it")
    top = job["top"] and _top(job, modules)
    _run(design, "hierarchy", "-simcheck", *(["-top", f"\\{top}"] if top else ["-auto-top"]))
    _run_script(design, _UNDO_MAPPING)
    return _name(design.top_module().name)


_FRONT_ENDS = {"verilog": _read_verilog, "slang": _read_slang, "json": _read_json}


def _top(job: Job, modules: list[str]) -> str:
    """The module asked for, or the only one that has ports and that no other such module uses."""
    if not modules:
        _refuse("there is no Verilog module here", "a design starts with `module`")
    if (wanted := job["top"]) and wanted not in modules:
        _refuse(f"there is no module `{wanted}`", f"the modules are {', '.join(sorted(modules))}")
    uses = {name: used for name, used in job["hierarchy"].items() if name in modules}
    roots = [wanted] if wanted else sorted(set(uses).difference(*uses.values()))
    if not roots:
        _refuse("there is no top module with ports", "name one with --top")
    if len(roots) > 1:
        _refuse(f"several modules could be the top: {', '.join(roots)}", "name one with --top")
    return str(roots[0])


def _constant(literal: str) -> Any:
    """A string, or a sized number in binary. `hierarchy -chparam` would lose the sign."""
    if literal.startswith('"'):
        return yosys.Const(json.loads(literal))
    size, digits = literal.split("b")
    constant = yosys.Const.from_string(digits)
    constant.flags = _SIGNED if size.endswith("s") else 0
    return constant


# Flattening


def _flatten(design: Any) -> None:
    for module in design.modules_.values():
        for cell in list(module.cells_.values()):
            if rewrite := _REWRITES.get(cell.type.str()):
                rewrite(module, cell)
        _buffer_connections(module)
    _run_script(design, _FLATTEN)
    _buffer_connections(design.top_module())


def _buffer_connections(module: Any) -> None:
    """Yosys merges connected wires, and forgets which of them a gate reads or is driven twice.

    So each connection becomes a buffer. An `inout` port has no direction, and is left to merge.
    """
    kept = yosys.SigsigVector()
    for target, source in list(module.connections()):
        is_invented = target.is_wire() and target.as_wire().name.str().startswith("$")
        if is_invented or _is_pad(target) or _is_pad(source):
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


def _is_pad(bits: Any) -> bool:
    wire = bits.is_wire() and bits.as_wire()
    return bool(wire and not wire.port_id and wire.get_bool_attribute("\\bidirectional"))


# Where Yosys and a simulator differ


def _order_memory_loads(module: Any) -> None:
    """Yosys lets every initial assignment to a memory override `$readmemh`, even an earlier one.

    The assignments are in the order in which they run. A load follows those that stand above it.
    """

    def position(cell: Any) -> list[int]:
        return list(map(int, re.findall(r"\d+", cell.get_src_attribute().rpartition(":")[2])))

    cells = [cell for cell in module.cells_.values() if cell.type.str() == "$meminit_v2"]
    cells.sort(key=lambda cell: cell.getParam("\\PRIORITY").as_int())
    loads = [cell for cell in cells if cell.getPort("\\EN").is_fully_const()]
    assignments = [cell for cell in cells if not cell.getPort("\\EN").is_fully_const()]
    for priority, cell in enumerate(heapq.merge(loads, assignments, key=position)):
        cell.setParam("\\PRIORITY", yosys.Const(priority, 32))


def _settle_test_for_x(module: Any, cell: Any) -> None:
    """No wire is ever x or z, so `a === 1'bx` is false. Left to Yosys, the x would become 0."""
    a, b, y = (cell.getPort(f"\\{pin}") for pin in "ABY")
    if _has(a, yosys.State.Sx, yosys.State.Sz) != _has(b, yosys.State.Sx, yosys.State.Sz):
        module.connect(y, yosys.SigSpec(int(cell.type.str() == "$nex"), y.size()))
        module.remove(cell)


def _hide_z(module: Any, cell: Any) -> None:
    for pin in ("\\A", "\\B"):
        cell.setPort(pin, _without_z(module, cell.getPort(pin)))


def _tri_state_buffer_to_mux(module: Any, cell: Any) -> None:
    pins = ("A", "EN" if cell.hasPort("\\EN") else "E", "Y")
    a, enable, y = (cell.getPort(f"\\{pin}") for pin in pins)
    module.addMux(next(_NEW_NAMES), _z(module, a.size()), a, enable, y, cell.get_src_attribute())
    module.remove(cell)


def _buffer_to_connection(module: Any, cell: Any) -> None:
    module.connect(cell.getPort("\\Y"), cell.getPort("\\A"))
    module.remove(cell)


_REWRITES = {
    **dict.fromkeys(["$eq", "$eqx", "$nex"], _settle_test_for_x),
    **dict.fromkeys(["$mux", "$pmux"], _hide_z),
    **dict.fromkeys(["$tribuf", "$_TBUF_"], _tri_state_buffer_to_mux),
    "$buf": _buffer_to_connection,
}


def _without_z(module: Any, bits: Any) -> Any:
    """Yosys would take z for a don't-care, so it becomes the output of an `$anyseq` cell."""
    if not _has(bits, yosys.State.Sz):
        return bits
    z, hidden = _z(module, 1), yosys.SigSpec()
    for position in range(bits.size()):
        hidden.append(z if _has(bit := bits.extract(position, 1), yosys.State.Sz) else bit)
    return hidden


def _z(module: Any, width: int) -> Any:
    return module.Anyseq(next(_NEW_NAMES)).repeat(width)


def _has(operand: Any, *states: Any) -> bool:
    bits = operand.to_sigbit_vector() if operand.has_const() else ()
    return any(not bit.is_wire() and bit.data in states for bit in bits)


def _check_memories(module: Any, limit: int) -> None:
    bits = {_name(each.name): each.width * each.size for each in module.memories.values()}
    if (total := sum(bits.values())) > limit:
        _refuse(
            f"the memories have {total:,} bits, and the limit is {limit:,}",
            f"the largest is `{max(bits, key=bits.__getitem__)}`",
        )


def _name(identifier: Any) -> str:
    return str(identifier.str()).removeprefix("$abstract").removeprefix("\\")


def _refuse(message: str, hint: str) -> NoReturn:
    sys.stderr.write(f"\nERROR: {message}\nHINT: {hint}\n")
    sys.exit(_REFUSED)


if __name__ == "__main__":
    main()
