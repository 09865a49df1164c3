"""`python -m benchmarks.speed`: the table, the figures and the plot of docs/speed.md.

It needs gcc, g++, make and Verilator. The plot goes to build/speed/speed.svg.
"""

import argparse
from pathlib import Path

from benchmarks.measuring import circuits_folder, table_header, table_row
from benchmarks.speed import plot, workloads
from benchmarks.speed.peers import BYTES, PACKED, PATIENCE, PEERS, VERILATOR, C
from benchmarks.speed.race import Result, race

CIRCUITS = {"c6288": "iscas85", "multiplier": "epfl", "mem_ctrl": "epfl"}
BUILD = Path(__file__).parents[2] / "build" / "speed"

Results = dict[str, dict[str, Result]]
"""By circuit, then by peer."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=CIRCUITS, help="race on one circuit")
    parser.add_argument("--reuse", action="store_true", help="keep the last C and Verilator builds")
    options = parser.parse_args()
    circuits = circuits_folder()

    results = {
        name: race(circuits / CIRCUITS[name] / f"{name}.aig", BUILD / name, options.reuse)
        for name in ([options.only] if options.only else CIRCUITS)
    }
    print(table := _table(results), end="\n\n", flush=True)
    plot.draw(table, BUILD / "speed.svg")
    for name, by_peer in results.items():
        print(f"- {name}: {_ratios(by_peer)}; {workloads.two_threads(BUILD / name)}")
    figures = workloads.sha256() | workloads.clocked(circuits / "iscas89" / "s38417.bench")
    for name, figure in figures.items():
        print(f"- {name}: {figure}")


def _table(results: Results) -> str:
    columns = "Million vectors a second", "First batch, s", "Peak MB"
    lines = [table_header("Circuit", "Run by", *columns, texts=2)]
    for circuit, by_peer in results.items():
        for peer in PEERS:
            if not (result := by_peer.get(peer.name)):
                lines.append(table_row(circuit, peer.name, "", f"over {PATIENCE}", ""))
                continue
            numbers = _short(result.vectors_a_second / 1e6), _short(result.first_seconds)
            lines.append(table_row(circuit, peer.name, *numbers, f"{result.megabytes:,.0f}"))
    return "\n".join(lines)


def _ratios(by_peer: dict[str, Result]) -> str:
    packed, in_bytes, c, verilator = (by_peer[peer.name] for peer in (PACKED, BYTES, C, VERILATOR))
    return (
        f"packed is {packed.vectors_a_second / c.vectors_a_second:.2f} times the C"
        f" and {packed.vectors_a_second / verilator.vectors_a_second:.0f} times Verilator,"
        f" and bytes {in_bytes.vectors_a_second / verilator.vectors_a_second:.0f} times Verilator;"
        f" the first batch is {c.first_seconds / packed.first_seconds:.0f} times sooner than C's"
    )


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 9.95 else f"{number:#.2g}"


if __name__ == "__main__":
    main()
