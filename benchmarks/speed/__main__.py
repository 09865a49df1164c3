"""`python -m benchmarks.speed`: the tables of evaluation and the plot of docs/measurements.md.

It needs gcc, g++, make and Verilator. The plot goes to build/speed/speed.svg.
"""

import argparse

from benchmarks.measuring import circuits_folder, print_header, print_row, table_header, table_row
from benchmarks.speed import against_c, plot, workloads
from benchmarks.speed.peers import PATIENCE, PEERS
from benchmarks.speed.race import BUILD, CIRCUITS, Result, race

Results = dict[str, dict[str, Result]]
"""By circuit, then by peer."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=CIRCUITS, help="race on one circuit")
    parser.add_argument("--reuse", action="store_true", help="keep the last C and Verilator builds")
    options = parser.parse_args()
    names = [options.only] if options.only else list(CIRCUITS)

    table = _table({name: race(name, options.reuse) for name in names})
    print(table, end="\n\n", flush=True)
    plot.draw(table, BUILD / "speed.svg")
    against_c.print_table(names, reuse=True)
    print()
    print_header("Job", "Speed")
    for name in names:
        print_row(f"{name}, two threads", workloads.two_threads(BUILD / name))
    figures = workloads.sha256() | workloads.clocked(circuits_folder())
    for job, figure in figures.items():
        print_row(job, figure)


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


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 9.95 else f"{number:#.2g}"


if __name__ == "__main__":
    main()
