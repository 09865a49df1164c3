"""How fast the readers are, and whether ABC agrees with what they read.

    python -m benchmarks.formats            both tables
    python -m benchmarks.formats --speed    only the first
    python -m benchmarks.formats -O 2       prove optimised networks, which takes far longer

Every combinational file is compiled and exported as BLIF, and ABC's `cec` compares that with the
original. A file that ABC cannot read is first respelt, by a few lines that share no code with
nandnet.
"""

import argparse
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row
from tests.abc_oracle import NoVerdictError, cec

import nandnet

FORMATS = {
    ".blif": "BLIF",
    ".bench": ".bench",
    ".pla": "PLA",
    ".txt": "Bristol Fashion",
    ".aig": "AIGER, binary",
    ".v": "Verilog",
}
TIMED = [suffix for suffix in FORMATS if suffix != ".v"]
REPEATS = 3
BRISTOL_GATES = {
    "AND": "{y} = AND({0}, {1})",
    "INV": "{y} = NOT({0})",
    "EQW": "{y} = BUFF({0})",
    "XOR": "n{y} = NAND({0}, {1})\na{y} = NAND({0}, n{y})\nb{y} = NAND({1}, n{y})\n"
    "{y} = NAND(a{y}, b{y})",
}


def seconds_to_read(path):
    start = cpu_seconds()
    nandnet.read(path)
    return cpu_seconds() - start


def speed_table(files):
    print_header("Format", "Files", "MB", "NANDs", "MB/s", "Million NANDs/s")
    for suffix in TIMED:
        paths = [path for path in files if path.suffix == suffix]
        if not paths:
            continue
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        gates = sum(nandnet.read(path).gate_count for path in paths)
        seconds = sum(min(seconds_to_read(path) for _ in range(REPEATS)) for path in paths)
        rates = f"{megabytes / seconds:.1f}", f"{gates / seconds / 1e6:.2f}"
        print_row(FORMATS[suffix], len(paths), f"{megabytes:.2f}", gates, *rates)


def plain_pla(text):
    """The same cubes, one to a line, with no names, comments or synonyms."""
    text = re.sub("#.*", "", text)
    inputs, outputs = (int(re.search(rf"\.{word}\s+(\d+)", text)[1]) for word in "io")
    digits = re.sub(r"(?m)^\s*\..*|[\s|]", "", text).replace("2", "-")
    cubes = re.findall(f"(.{{{inputs}}})(.{{{outputs}}})", digits)
    rows = [f"{product} {re.sub('[^1]', '0', sums)}" for product, sums in cubes]
    return "\n".join([f".i {inputs}", f".o {outputs}", *rows, ".e\n"])


def bristol_as_bench(text):
    """XOR is spelt in NANDs. That shows ABC the likeness, and saves it minutes on SHA-256."""
    (_, wires), (_, *inputs), (_, *outputs), *gates = filter(None, map(str.split, text.split("\n")))
    lines = [f"INPUT({wire})" for wire in range(sum(map(int, inputs)))]
    lines += [f"OUTPUT({wire})" for wire in range(int(wires) - sum(map(int, outputs)), int(wires))]
    for _, _, *operands, result, kind in gates:
        lines.append(BRISTOL_GATES[kind].format(*operands, y=result))
    return "\n".join([*lines, ""])


def blif_without_dont_cares(text):
    return text.partition(".exdc")[0] + ".end\n"


SECOND_ROUTES = {
    ".pla": (plain_pla, ".pla", "respelt with one plain cube to a line"),
    ".txt": (bristol_as_bench, ".bench", "respelt as .bench"),
    ".blif": (blif_without_dont_cares, ".blif", "with its `.exdc` section cut off"),
}


def abc_verdict(original, exported):
    """Ports are paired by name, or by order where the names differ. None if ABC cannot say."""
    for by_order in (False, True):
        try:
            return cec(original, exported, by_order=by_order)
        except NoVerdictError:
            continue
    return None


def prove(path, opt, folder):
    """Whether the compiled network was proved equal, and to what."""
    nandnet.compile_file(path, opt=opt, layout="skip").export(exported := folder / "exported.blif")
    verdict, route = abc_verdict(path, exported), "the original"
    if verdict is None and path.suffix in SECOND_ROUTES:
        respell, suffix, how = SECOND_ROUTES[path.suffix]
        (respelt := folder / f"respelt{suffix}").write_text(respell(path.read_text()))
        verdict, route = abc_verdict(respelt, exported), f"the original, {how}"
    return verdict, route


def proof_table(files, opt):
    """Returns whether every file was proved."""
    groups = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for path in files:
            if not nandnet.read(path).registers:
                groups[FORMATS[path.suffix], *prove(path, opt, Path(folder))].append(path.stem)
    print_row("Format", "Files", "`cec` says", "Compared with")
    print_row("---", "---:", "---", "---")
    for (name, verdict, route), stems in sorted(groups.items(), key=str):
        said = {True: "equal", False: "DIFFERENT", None: "NOTHING"}[verdict]
        listing = "" if verdict and route == "the original" else f": {', '.join(stems)}"
        print_row(name, len(stems), said, route + listing)
    return all(verdict for _, verdict, _ in groups)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--speed", action="store_true", help="skip the proofs")
    parser.add_argument("-O", dest="opt", type=int, default=0, help="the optimisation level")
    arguments = parser.parse_args()
    folder = circuits_folder()
    files = sorted(path for path in folder.rglob("*") if path.suffix in FORMATS)
    if not files:
        sys.exit(f"there are no circuits in {folder}")
    speed_table(files)
    if not arguments.speed:
        print()
        sys.exit(0 if proof_table(files, arguments.opt) else "not every file was proved")


if __name__ == "__main__":
    main()
