"""The benchmark's table as a plot: speed against the wait for the first answers."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

_OURS, _THEIRS = "#1f6feb", "#8b949e"
_MEASURES = ["Million vectors a second (more is better)", "Seconds to first batch (less is better)"]


def draw(markdown: str, path: Path) -> None:
    circuits: dict[str, dict[str, list[float]]] = {}
    rows = [line[2:-2].split(" | ") for line in markdown.splitlines()]
    for circuit, peer, *numbers in rows[2:]:
        if all(numbers):
            circuits.setdefault(circuit, {})[peer] = [float(n.replace(",", "")) for n in numbers]

    figure = Figure(figsize=(9, 2.1 * len(circuits) + 0.5), layout="constrained")
    grid = figure.subplots(len(circuits), 2, sharex="col", sharey="row", squeeze=False)
    for row, (circuit, peers) in zip(grid, circuits.items(), strict=True):
        row[0].set_ylabel(circuit, fontweight="bold")
        for measure, axes in enumerate(row):
            _dots(axes, {peer: numbers[measure] for peer, numbers in peers.items()})
    for axes, title in zip(grid[0], _MEASURES, strict=True):
        axes.set_title(title, fontsize=11)
    with mpl.rc_context({"svg.hashsalt": "speed"}):
        figure.savefig(path, metadata={"Date": None})


def _dots(axes, values: dict[str, float]) -> None:
    colours = [_OURS if peer.startswith("nandnet") else _THEIRS for peer in values]
    axes.scatter(list(values.values()), list(values), c=colours, zorder=3)
    for peer, value in values.items():
        axes.annotate(
            f"{value:g}", (value, peer), (10, 0), textcoords="offset points", va="center", size=9
        ).set_backgroundcolor("white")
    axes.set(xscale="log", xmargin=0.16, ylim=(len(values) - 0.4, -0.6))
    axes.xaxis.set(
        major_formatter=FuncFormatter(lambda x, _: f"{x:g}"), minor_locator=NullLocator()
    )
    axes.grid(axis="y", color="#e6e8eb")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
