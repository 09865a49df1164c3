"""Sizes from truth tables and PLAs, for docs/measurements.md. Every result is proved.

python -m benchmarks.functions         the default level, and one function in three spellings
python -m benchmarks.functions -O 3    the hardest level, on the contest's functions
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.abc_mapping import COLLAPSED, FACTORED, map_to_nands
from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row

import nandnet

# The smallest entries of the IWLS 2022 contest, in NANDs, as mapped by the best of ABC's `map -a`,
# `amap -m` and `dch; amap -m`. The entries are not in the circuits' folder, so these are quoted.
CONTEST = {
    "ex00": 33, "ex02": 126, "ex03": 40, "ex08": 689, "ex12": 51,
    "ex15": 148, "ex20": 103, "ex22": 155, "ex28": 61, "ex33": 121,
    "ex34": 70, "ex37": 258, "ex44": 90, "ex51": 45, "ex55": 218,
    "ex58": 139, "ex60": 99, "ex68": 384, "ex84": 188, "ex95": 101,
}  # fmt: skip
PLAS = (
    "5xp1", "9sym", "alu4", "amd", "bw", "con1", "dk27",
    "inc", "misex1", "newtag", "rd53", "tms", "wim", "xor5",
)  # fmt: skip
RESPELLED = ("ex00", "ex02", "ex28", "ex51")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-O", dest="opt", type=int, default=2, help="the optimisation level")
    opt = parser.parse_args().opt
    tables = [circuits_folder() / f"iwls2022/{name}.truth" for name in CONTEST]
    _compiled(tables[0], opt=2)  # Loads the optimiser's machine code.
    _print_sizes(tables, {"ABC": _by_abc, "contest": lambda path: CONTEST[path.stem]}, opt)
    if opt < 3:
        plas = [circuits_folder() / f"mcnc/{name}.pla" for name in PLAS]
        _print_sizes(plas, {"ABC": _by_abc}, opt)
        _print_spellings(opt)


def _by_abc(path: Path) -> int:
    """A PLA's own cubes can be a better start than those that ABC makes from its function."""
    scripts = [COLLAPSED, FACTORED] if path.suffix == ".pla" else [COLLAPSED]
    with tempfile.TemporaryDirectory() as folder:
        return min(map_to_nands(path, script, Path(folder, "mapped.blif")) for script in scripts)


def _print_sizes(paths: Sequence[Path], peers: dict[str, Callable[[Path], int]], opt: int) -> None:
    print_header("Function", *peers, "nandnet", *(f"ratio to {peer}" for peer in peers), "s")
    ratios = []
    for path in paths:
        theirs = [gates_of(path) for gates_of in peers.values()]
        ours, seconds = _compiled(path, opt)
        ratios.append([ours / each for each in theirs])
        print_row(path.stem, *theirs, ours, *(f"{r:.2f}" for r in ratios[-1]), f"{seconds:.1f}")
    means = (f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    print_row("geometric mean", *[""] * len(peers), "", *means, "")
    print()


def _print_spellings(opt: int) -> None:
    print_header("Function", "minterms", "PLA", "ROM")
    for name in RESPELLED:
        lines = (circuits_folder() / f"iwls2022/{name}.truth").read_text(encoding="utf-8").split()
        with tempfile.TemporaryDirectory() as folder:
            sizes = []
            for file, text in _spellings([line[::-1] for line in lines]):
                (path := Path(folder, file)).write_text(text, encoding="utf-8")
                sizes.append(_compiled(path, opt)[0])
        print_row(name, *sizes)


def _spellings(outputs: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each output is its value in each row, as text."""
    count, words = (
        len(outputs[0]).bit_length() - 1,
        ["".join(w) for w in zip(*outputs, strict=True)],
    )
    names = ", ".join("ABCDEFGHIJKLMNOP"[:count])
    ones = (", ".join(str(row) for row, bit in enumerate(each) if bit == "1") for each in outputs)
    yield "terms.bool", "\n".join(f"y{k}({names}) = Σm({rows})" for k, rows in enumerate(ones))
    cubes = "".join(f"{row:0{count}b} {word}\n" for row, word in enumerate(words))
    yield "cubes.pla", f".i {count}\n.o {len(outputs)}\n{cubes}"
    module = f"module rom(x[{count}]) -> (y[{len(outputs)}]) {{ y = ROM[x] }}"
    yield "rom.bool", f"const ROM = {[int(word[::-1], 2) for word in words]}\n{module}"


def _compiled(path: Path, opt: int) -> tuple[int, float]:
    """The gates, and the seconds to compile."""
    start = cpu_seconds()
    net = nandnet.compile_file(path, opt=opt, layout="skip")
    seconds = cpu_seconds() - start
    if not nandnet.verify(net, path):
        raise SystemExit(f"{path.name}: not proved equal to its source")
    return net.neuron_count, seconds


if __name__ == "__main__":
    main()
