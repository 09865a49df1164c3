"""Network sizes beside ABC's, for docs/measurements.md. Every result is proved.

python -m benchmarks.size              the default level, in both layouts
python -m benchmarks.size -O 3         the hardest level, beside ABC's `&deepsyn`
python -m benchmarks.size designs      one suite
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.abc_mapping import DEEP, QUICK, SHALLOW, THOROUGH, map_to_nands
from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row, timed_tasks
from tests.abc_oracle import cec

import nandnet

SUITE = [
    *(f"iscas85/c{number}.aig" for number in (432, 880, 1908, 3540, 6288, 7552)),
    *(f"epfl/{name}.aig" for name in ("adder", "bar", "cavlc", "ctrl", "i2c", "int2float")),
    *(f"epfl/{name}.aig" for name in ("max", "priority", "router", "sin")),
]
DESIGNS = Path(__file__).with_name("designs")
_COLUMNS = ("ABC", "nandnet", "ratio", "compile, s", "of which proof")


def suites() -> dict[str, list[Path]]:
    """The optimiser must never be tuned on the designs that are held out."""
    public = circuits_folder()
    return {
        "public": [public / name for name in SUITE],
        "designs": sorted(DESIGNS.glob("*.*")),
        "held-out": sorted(DESIGNS.glob("held_out/*.*")),
        "floats": [public / f"bristol/FP-{name}.txt" for name in ("eq", "i2f", "add", "mul")],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-O", dest="opt", type=int, default=2, help="the optimisation level")
    parser.add_argument("suite", nargs="?", choices=(paths := suites()))
    arguments = parser.parse_args()
    nandnet.compile_file(paths["public"][3])  # Loads the machine code.
    for suite in [arguments.suite] if arguments.suite else paths:
        only_skip = arguments.opt == 3 or suite == "floats"
        print(f"\n{suite}\n")
        print_table(paths[suite], arguments.opt, ["skip"] if only_skip else ["skip", "layered"])


def print_table(paths: Sequence[Path], opt: int, layouts: Sequence[str]) -> None:
    print_header("Circuit", "ABC, s", *(f"`{x}`: {name}" for x in layouts for name in _COLUMNS))
    ratios: dict[str, list[float]] = {layout: [] for layout in layouts}
    scripts = [THOROUGH, QUICK] + [SHALLOW] * ("layered" in layouts) + [DEEP] * (opt == 3)
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            written = _as_aiger(path, Path(folder))
            theirs, abc_seconds = _by_abc(written, Path(folder), scripts, layouts)
            cells: list[object] = [f"{abc_seconds:.1f}"]
            for layout in layouts:
                ours, *seconds = _by_nandnet(path, written, Path(folder), opt, layout)
                ratios[layout].append(ratio := ours / theirs[layout])
                cells += [theirs[layout], ours, f"{ratio:.2f}", *(f"{s:.1f}" for s in seconds)]
        print_row(path.stem, *cells)
    means = (["", "", f"{geometric_mean(each):.2f}", "", ""] for each in ratios.values())
    print_row("geometric mean", "", *(cell for cells in means for cell in cells))


def _as_aiger(path: Path, folder: Path) -> Path:
    """ABC starts from the same gates as the optimiser."""
    if path.suffix == ".aig":
        return path
    nandnet.compile_file(path, opt=0, layout="skip").export(written := folder / "written.aig")
    return written


def _by_abc(
    path: Path, folder: Path, scripts: Sequence[str], layouts: Sequence[str]
) -> tuple[dict[str, int], float]:
    """The fewest neurons from any script, once nandnet has laid them out, and the first's time."""
    sizes: dict[str, list[int]] = {"skip": [], "layered": []}
    seconds = []
    for script in scripts:
        start = cpu_seconds()
        sizes["skip"].append(map_to_nands(path, script, mapped_file := folder / "mapped.blif"))
        seconds.append(cpu_seconds() - start)
        if "layered" in layouts:
            sizes["layered"].append(nandnet.compile_file(mapped_file, opt=0).neuron_count)
    return {layout: min(sizes[layout]) for layout in layouts}, seconds[0]


def _by_nandnet(
    path: Path, written: Path, folder: Path, opt: int, layout: str
) -> tuple[int, float, float]:
    """The neurons, the seconds to compile, and those of them that the proof took."""
    with timed_tasks() as seconds:
        net = nandnet.compile_file(path, opt=opt, layout=layout)
    net.export(folder / "ours.aig")
    is_equal = net.check.startswith("proved")
    if any("became a tree" in note for note in net.notes):  # `cec` would never finish.
        print(f"{path.stem}, {layout}: only the compile's own proof", file=sys.stderr)
    else:
        is_equal &= cec(written, folder / "ours.aig", by_order=True)
    if not is_equal:
        raise SystemExit(f"{path.stem}, {layout}: not proved equal to its source")
    return net.neuron_count, seconds["all"], seconds["proving the weights"]


if __name__ == "__main__":
    main()
