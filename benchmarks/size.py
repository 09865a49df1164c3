"""Network sizes beside ABC's, for docs/measurements.md. Every result is proved.

python -m benchmarks.size              the default level, in both layouts
python -m benchmarks.size -O 3         the hardest level, beside ABC's `&deepsyn`
"""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.abc_mapping import DEEP, QUICK, SHALLOW, THOROUGH, map_to_nands
from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row
from tests.abc_oracle import cec

import nandnet

SUITE = [
    *(f"iscas85/c{number}.aig" for number in (432, 880, 1908, 3540, 6288, 7552)),
    *(f"epfl/{name}.aig" for name in ("adder", "bar", "cavlc", "ctrl", "i2c", "int2float")),
    *(f"epfl/{name}.aig" for name in ("max", "priority", "router", "sin")),
]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-O", dest="opt", type=int, default=2, help="the optimisation level")
    opt = parser.parse_args().opt
    layouts = ["skip"] if opt == 3 else ["skip", "layered"]
    paths = [circuits_folder() / name for name in SUITE]
    nandnet.compile_file(paths[0], opt=1)  # Loads the optimiser's machine code.

    columns = ("ABC", "nandnet", "ratio", "compile, s", "verify, s")
    print_header("Circuit", *(f"`{each}`: {name}" for each in layouts for name in columns))
    ratios: dict[str, list[float]] = {layout: [] for layout in layouts}
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            theirs, cells = _by_abc(path, Path(folder), deep=opt == 3), []
            for layout in layouts:
                ours, *seconds = _by_nandnet(path, Path(folder), opt, layout)
                ratios[layout].append(ratio := ours / theirs[layout])
                cells += [theirs[layout], ours, f"{ratio:.2f}", *(f"{s:.1f}" for s in seconds)]
        print_row(path.stem, *cells)
    means = (["", "", f"{geometric_mean(each):.2f}", "", ""] for each in ratios.values())
    print_row("geometric mean", *(cell for cells in means for cell in cells))


def _by_abc(path: Path, folder: Path, deep: bool) -> dict[str, int]:
    """The best of the scripts: in gates, and in neurons once nandnet has chosen their layers."""
    gates, neurons = [], []
    for script in [QUICK, THOROUGH, SHALLOW] + [DEEP] * deep:
        gates.append(map_to_nands(path, script, mapped_file := folder / "mapped.blif"))
        neurons.append(nandnet.compile_file(mapped_file, opt=0).neuron_count)
    return {"skip": min(gates), "layered": min(neurons)}


def _by_nandnet(path: Path, folder: Path, opt: int, layout: str) -> tuple[int, float, float]:
    """The neurons, and the seconds to compile and to verify."""
    start = cpu_seconds()
    net = nandnet.compile_file(path, opt=opt, layout=layout)
    compiled = cpu_seconds()
    verdict = nandnet.verify(net, path)
    verified = cpu_seconds()
    net.export(folder / "ours.aig")
    if not (verdict and cec(path, folder / "ours.aig", by_order=True)):
        raise SystemExit(f"{path.stem}, {layout}: not proved equal to its source")
    return net.neuron_count, compiled - start, verified - compiled


if __name__ == "__main__":
    main()
