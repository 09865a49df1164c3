"""Sizes from truth tables and PLAs, for docs/measurements.md. Every result is proved.

python -m benchmarks.functions         the default level, and one function in three spellings
python -m benchmarks.functions -O 3    the hardest level, on the contest's functions
"""

import argparse
import csv
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row

import nandnet

RESPELLED = ("ex00", "ex02", "ex28", "ex51")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-O", dest="opt", type=int, default=2, help="the optimisation level")
    opt = parser.parse_args().opt
    with (circuits_folder() / "function_baselines.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    _compiled(circuits_folder() / rows[0]["file"], opt=2)  # Loads the optimiser's machine code.
    contest = [row for row in rows if row["contest_nands"]]
    _print_sizes(contest, {"ABC": "abc_nands", "contest": "contest_nands"}, opt)
    if opt < 3:
        _print_sizes([row for row in rows if row not in contest], {"ABC": "abc_nands"}, opt)
        _print_spellings(opt)


def _print_sizes(rows: Sequence[dict[str, str]], peers: dict[str, str], opt: int) -> None:
    print_header("Function", *peers, "nandnet", *(f"ratio to {peer}" for peer in peers), "s")
    ratios = []
    for row in rows:
        theirs = [int(row[column]) for column in peers.values()]
        ours, seconds = _compiled(circuits_folder() / row["file"], opt)
        ratios.append([ours / each for each in theirs])
        print_row(row["name"], *theirs, ours, *(f"{r:.2f}" for r in ratios[-1]), f"{seconds:.1f}")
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
