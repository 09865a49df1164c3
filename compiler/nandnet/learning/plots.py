"""Pictures of an approximation and of a training run."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nandnet.ir import Network, forward
from nandnet.learning.approximation import evaluate
from nandnet.learning.bumps import knots_at, subdivide
from nandnet.learning.target import Target
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError, counted, printable
from nandnet.support.files import PathLike, replacing

TARGET, NETWORK, ERROR = "#9aa3ad", "#0072b2", "#d55e00"
_PARTS = ("#e69f00", "#009e73", "#cc79a7")
_SHADED_POINTS = 60
"""Matplotlib simplifies a line before it writes a vector file, but not a filled shape."""
_UNDATED: dict[str, dict[str, None]] = {
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}


def _checked_suffix(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in _UNDATED:
        raise NandnetError(f"cannot plot to {path}: its name must end in .svg, .png or .pdf")
    return suffix


def panels(heights: Sequence[float]) -> tuple[Figure, list[Axes]]:
    """Axes above each other, with a common x."""
    figure = Figure(figsize=(8, sum(heights)), layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, list(grid.flat)


def save(figure: Figure, path: PathLike) -> None:
    """The same figure gives the same bytes."""
    metadata = _UNDATED[_checked_suffix(path)]
    with replacing(path) as scratch, mpl.rc_context({"svg.hashsalt": "nandnet"}):
        figure.savefig(scratch, dpi=150, metadata=metadata)


def plot_approximation(network: Network, target: Target, fitted: bool, path: PathLike) -> None:
    hidden, output = network.layers
    edges = -hidden.biases / hidden.weights.data
    x = np.union1d(
        np.linspace(target.low, target.high, 600),
        subdivide(knots_at(edges, target), max(400, 4 * len(edges))),
    )
    x = np.union1d(x, target.corners[:: 1 + len(target.corners) // 2_000])
    wanted, reached = target(x), evaluate(network, x)
    steps = next(forward.activations(network, x[:, None])).T
    figure, rows = panels([3, 2, 1.5] if fitted else [4, 1.5])
    if fitted:
        _plot_parts(rows[1], x, steps * output.weights.data[:, None], None)
        rows[1].set_ylabel("each neuron's part")
    else:
        heights = output.biases + np.append(0, np.cumsum(output.weights.data))
        bumps = -np.diff(steps, axis=0, prepend=1, append=0)
        _plot_parts(rows[0], x, bumps * heights[:, None], "bumps")
    rows[0].plot(x, wanted, color=TARGET, linewidth=5, alpha=0.6, label="target")
    rows[0].plot(x, reached, color=NETWORK, linewidth=1.5, label="sum: the network")
    rows[0].set(ylabel="y", xlim=target.ends)
    name = printable(target.name if len(target.name) <= 60 else f"{target.name[:59]}…")
    rows[0].set_title(f"{name}, by {counted(len(edges), 'hidden neuron')}", parse_math=False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    rows[-1].axhline(0, color=TARGET, linewidth=0.6)
    rows[-1].plot(x, reached - wanted, color=ERROR, linewidth=1)
    rows[-1].set(xlabel="x", ylabel="error")
    save(figure, path)


def plot_losses(losses: Reals, path: PathLike) -> None:
    figure, (axes,) = panels([3.5])
    axes.plot(np.arange(len(losses)) + 1, losses, color=NETWORK)
    axes.set(xlabel="step", ylabel="loss", ylim=0, xlim=0)
    save(figure, path)


def _plot_parts(axes: Axes, x: Reals, parts: Reals, label: str | None) -> None:
    """Each part over the stretch where it can be seen."""
    for number, part in enumerate(parts):
        seen, colour = np.abs(part) >= 1e-3 * np.abs(part).max(), _PARTS[number % len(_PARTS)]
        axes.plot(x[seen], part[seen], color=colour, linewidth=0.8, label=None if number else label)
        if label:
            few = subdivide(np.flatnonzero(seen).astype(np.float64), _SHADED_POINTS).astype(int)
            axes.fill_between(x[few], part[few], color=colour, alpha=0.15, linewidth=0)
