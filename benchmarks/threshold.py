"""Threshold networks beside their targets, for docs/measurements.md.

python -m benchmarks.threshold            the published networks and the suite, confirmed by ABC
python -m benchmarks.threshold --sums     arithmetic, which is taken whole
python -m benchmarks.threshold --gates    arithmetic in netlists, which is recovered from the gates
python -m benchmarks.threshold --short    short sources that make large circuits, also in ReLUs
python -m benchmarks.threshold --large    circuits of 50,000 gates and more
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean

from benchmarks.measuring import (
    circuits_folder,
    cpu_seconds,
    in_fresh_process,
    peak_megabytes,
    print_header,
    print_row,
)
from benchmarks.size import SUITE
from tests.abc_oracle import cec

import nandnet

LARGE = ["epfl/mem_ctrl.aig", "epfl/div.aig", "bristol/aes_128.txt", "sha256.bool"]

_TEXTS = {
    "majority of 9": "module m(x[9]) -> (y) { y = popcount(x) >= 5 }",
    "full adder": "s = a ^ b ^ c; k = a & b | c & (a ^ b)",
    "parity of 16": "y = " + " ^ ".join(f"x{bit}" for bit in range(16)),
    "64-bit `a + b`": "module m(a[64], b[64]) -> (s[65]) { s = a + b }",
}
_SUMS = {
    "16 × 16 `a * b`": "module m(a[16], b[16]) -> (p[32]) { p = a * b }",
    "32 × 32 `a * b`": "module m(a[32], b[32]) -> (p[64]) { p = a * b }",
    "`popcount` of 100": "module m(x[100]) -> (n[7]) { n = popcount(x) }",
    "64-bit `a < b`": "module m(a[64], b[64]) -> (less) { less = a < b }",
}
_SHORT = {
    "16-bit `a / b`": "module m(a[16], b[16]) -> (y[16]) { y = a / b }",
    "8-bit `a * b % 251`": "module m(a[8], b[8]) -> (y[8]) { y = a * b % 251 }",
    "256 × 8 RAM": "module m(at[8], d[8], write) -> (y[8]) "
    "{ reg ram[256][8]; y = ram[at]; next ram[at] = write ? d : y }",
    "3,200-bit `a + b`": "module m(a[3200], b[3200]) -> (s[3201]) { s = a + b }",
}
_GATES = ["iscas85/c6288.aig", "bristol/adder64.txt", "bristol/mult64.txt"]
_TEXTS |= _SUMS | _SHORT
_TEXTS["sha256.bool"] = (Path(__file__).parents[1] / "examples/sha256.bool").read_text("utf-8")
_SKIP, _DEPTH = {"layout": "skip"}, {"goal": "depth"}
_TARGETS = [
    ("majority of 9", {}, "1 neuron"),
    ("full adder", _SKIP, "2 neurons"),
    ("parity of 16", {"goal": "flat"}, "16 hidden, and the output"),
    ("64-bit `a + b`", _DEPTH, "reifier: 2,841 in 5 layers"),
    ("iscas85/c6288.aig", _SKIP, "TLCollapseVerify: 1,102 in 29"),
    ("iscas85/c6288.aig", _SKIP | _DEPTH, ""),
    ("iscas85/c7552.aig", _SKIP, "TLCollapseVerify: 713 in 10"),
    ("iscas85/c7552.aig", _SKIP | _DEPTH, ""),
]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sums", action="store_true", help="only the arithmetic")
    parser.add_argument("--large", action="store_true", help="only the large circuits")
    parser.add_argument("--gates", action="store_true", help="only the arithmetic in netlists")
    parser.add_argument("--short", action="store_true", help="only the short sources")
    arguments = parser.parse_args()
    _compile(SUITE[1], neurons="threshold")  # Loads the machine code, or makes it the first time.
    if arguments.sums:
        _print_pairs(_SUMS, "Layered", {}, "`skip`", _SKIP)
    elif arguments.gates:
        _print_pairs(_GATES, "Layered", {}, "`skip`", _SKIP)
    elif arguments.short:
        _print_pairs(_SHORT, "Threshold", {}, "ReLU", {"neurons": "relu"})
    elif arguments.large:
        _print_large()
    else:
        _print_targets()
        print()
        _print_suite()


def _print_targets() -> None:
    print_header("Circuit", "Options", "To beat", "Neurons", "Layers", "Seconds", "`cec`", texts=3)
    for name, options, target in _TARGETS:
        net, seconds = _compile(name, neurons="threshold", **options)
        flags = " ".join(f"`--{option} {value}`" for option, value in options.items())
        print_row(Path(name).stem, flags, target, *_size(net), seconds, _verdict(name, net))


def _print_suite() -> None:
    print_header("Circuit", "NAND", "Layers", "Threshold", "Layers", "Ratio", "Seconds", "`cec`")
    ratios = []
    for name in SUITE:
        nands, _ = _compile(name)
        net, seconds = _compile(name, neurons="threshold")
        ratios.append(ratio := net.neuron_count / nands.neuron_count)
        sizes = *_size(nands), *_size(net)
        print_row(Path(name).stem, *sizes, f"{ratio:.2f}", seconds, _verdict(name, net))
    print_row("geometric mean", "", "", "", "", f"{geometric_mean(ratios):.2f}", "", "")


def _print_pairs(names: Iterable[str], first: str, one: dict, second: str, other: dict) -> None:
    """Each circuit with two sets of options, which have those headings."""
    print_header("Circuit", first, "Layers", "Seconds", second, "Layers", "Seconds")
    for name in names:
        nets = [_compile(name, **{"neurons": "threshold"} | options) for options in (one, other)]
        if not all(net.check.startswith("proved") for net, _ in nets):
            raise SystemExit(f"{name}: a network was not proved")
        cells = (cell for net, seconds in nets for cell in (*_size(net), seconds))
        print_row(name if name in _TEXTS else Path(name).stem, *cells)


def _print_large() -> None:
    print_header("Circuit", "Gates", "Neurons", "Layers", "Seconds", "Peak MB")
    for name in LARGE:
        print_row(Path(name).stem, *in_fresh_process(_large_row, name))


def _large_row(name: str) -> tuple[object, ...]:
    net, seconds = _compile(name, neurons="threshold")
    return _source(name).gate_count, *_size(net), seconds, round(peak_megabytes())


def _source(name: str) -> nandnet.Netlist:
    return nandnet.parse(_TEXTS[name]) if name in _TEXTS else nandnet.read(circuits_folder() / name)


def _compile(name: str, **options: object) -> tuple[nandnet.Network, str]:
    """The network, and the CPU seconds that it took."""
    start = cpu_seconds()
    if name in _TEXTS:
        net = nandnet.compile(_TEXTS[name], **options)
    else:
        net = nandnet.compile_file(circuits_folder() / name, **options)
    return net, f"{cpu_seconds() - start:.1f}"


def _size(net: nandnet.Network) -> tuple[int, int]:
    return net.neuron_count, len(net.layers)


def _verdict(name: str, net: nandnet.Network) -> str:
    """ABC reads a public circuit from its own file, and a text from its gates as written."""
    if name in _GATES:  # A recovered multiplier shares no inner wire with its source.
        if not net.check.startswith("proved"):
            raise SystemExit(f"{name}: the network was not proved")
        return "—"
    with tempfile.TemporaryDirectory() as folder:
        net.export(ours := Path(folder, "ours.aig"))
        if name in _TEXTS:
            _compile(name, opt=0)[0].export(source := Path(folder, "source.aig"))
        else:
            source = circuits_folder() / name
        if not cec(source, ours, by_order=True):
            raise SystemExit(f"{name}: ABC finds that the network differs from its source")
    return "equal"


if __name__ == "__main__":
    main()
