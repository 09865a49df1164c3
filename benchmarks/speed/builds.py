"""The netlist as C and as Verilog, and their builds, which take minutes and so can be reused."""

import hashlib
import json
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.measuring import cpu_seconds, in_fresh_process, peak_megabytes

from nandnet import Netlist

_HERE = Path(__file__).parent
_GCC = "gcc -O2 -march=native -shared -fPIC stream.c -o library.so"
_VERILATOR = (
    "verilator --cc --exe --build -O3 -fno-const-bit-op-tree --x-assign fast --x-initial fast"
    " --noassert -Wno-fatal -CFLAGS '-march=native -fPIC' -LDFLAGS -shared -MAKEFLAGS OPT_FAST=-O2"
    " gates.v harness.cpp -o ../library.so"
)


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    megabytes: float = 0


def build_c(netlist: Netlist, folder: Path, reuse: bool) -> Cost:
    inputs, outputs = netlist.input_bits, netlist.output_bits
    lines = [
        f"enum {{ INPUTS = {inputs}, OUTPUTS = {outputs} }};",
        "static void __attribute__((noinline)) gates(const tile *restrict x, tile *restrict y) {",
        "tile w0 = {0}, w1 = ~w0;",
        *(f"tile w{2 + bit} = x[{bit}];" for bit in range(inputs)),
        *(f"tile w{wire} = ~(w{a} & w{b});" for wire, (a, b) in _gates(netlist)),
        *(f"y[{bit}] = w{wire};" for bit, wire in enumerate(netlist.output_wires)),
        "}\n",
    ]
    files = {"gates.h": "\n".join(lines), "stream.c": (_HERE / "stream.c").read_text()}
    return _build(files, _GCC, folder, reuse)


def build_verilator(netlist: Netlist, folder: Path, reuse: bool) -> Cost:
    inputs, outputs = netlist.input_bits, netlist.output_bits
    lines = [
        f"module gates(input [{inputs - 1}:0] x, output [{outputs - 1}:0] y);",
        "wire w0 = 0, w1 = 1;",
        *(f"wire w{2 + bit} = x[{bit}];" for bit in range(inputs)),
        *(f"wire w{wire} = ~(w{a} & w{b});" for wire, (a, b) in _gates(netlist)),
        *(f"assign y[{bit}] = w{wire};" for bit, wire in enumerate(netlist.output_wires)),
        "endmodule\n",
    ]
    files = {"gates.v": "\n".join(lines), "harness.cpp": (_HERE / "harness.cpp").read_text()}
    return _build(files, _VERILATOR, folder, reuse)


def _gates(netlist: Netlist):
    return enumerate(netlist.operands.tolist(), netlist.first_gate)


def _build(files: dict[str, str], command: str, folder: Path, reuse: bool) -> Cost:
    record = folder / f"{hashlib.sha256(repr((files, command)).encode()).hexdigest()[:16]}.json"
    if not (reuse and record.exists()):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
        record.write_text(json.dumps(asdict(in_fresh_process(_run, command, folder))))
    return Cost(**json.loads(record.read_text()))


def _run(command: str, folder: Path) -> Cost:
    start = cpu_seconds()
    subprocess.run(command, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return Cost(cpu_seconds() - start, peak_megabytes())
