"""Pictures of an approximation and of a training run."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LightSource, Normalize
from matplotlib.figure import Figure

from nandnet.ir import RELU, Network, forward
from nandnet.learning.approximation import evaluate
from nandnet.learning.attempts import dense_at_edges, grid, subdivide
from nandnet.learning.target import Target
from nandnet.support.arrays import Reals
from nandnet.support.errors import counted, printable
from nandnet.support.figures import ERROR, NETWORK, PARTS, TARGET

_SHADED_POINTS = 60
"""Matplotlib simplifies a line before it writes a vector file, but not a filled shape."""
_SURFACE_SIDE = 121
_PASSES_OF_A_CYCLE = 7
_LIGHT = LightSource(azdeg=0, altdeg=55)


def approximation_figure(network: Network, target: Target, *, fitted: bool) -> Figure:
    figure = (
        _curve(network, target, fitted) if len(target.ranges) == 1 else _surface(network, target)
    )
    name = printable(target.name if len(target.name) <= 60 else f"{target.name[:59]}…")
    neurons = counted(network.neuron_count - 1, f"hidden {network.activation} neuron")
    figure.suptitle(f"{name}, by {neurons.replace('relu', 'ReLU')}", parse_math=False)
    return figure


def losses_figure(losses: Reals, *, are_mistakes: bool, period: int) -> Figure:
    """The perceptron rule stops as soon as it would repeat itself. The plot goes on, to show it."""
    figure, (axes,) = _panels([3.5])
    if period:
        last, rounds = len(losses), max(2, math.ceil(_PASSES_OF_A_CYCLE / period))
        losses = np.append(losses, np.tile(losses[-period:], rounds))
        label = f"the same weights come back every {f'{period} passes' if period > 1 else 'pass'}"
        axes.axvspan(last - period + 0.5, len(losses) + 0.5, color=ERROR, alpha=0.1, label=label)
        axes.legend(loc="lower right")
    marker = "o" if len(losses) < 50 else ""
    axes.plot(np.arange(len(losses)) + 1, losses, color=NETWORK, marker=marker, clip_on=False)
    across, up = ("pass", "mistakes") if are_mistakes else ("step", "loss")
    axes.set(xlabel=across, ylabel=up, xlim=0, ylim=(0, 1.05 * losses.max(initial=0) or 1))
    axes.locator_params(integer=True)
    return figure


def _panels(heights: Sequence[float]) -> tuple[Figure, list[Axes]]:
    """Axes above each other, with a common x."""
    figure = Figure(figsize=(8, sum(heights)), layout="constrained")
    rows = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
    for axes in rows.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, list(rows.flat)


def _curve(network: Network, target: Target, fitted: bool) -> Figure:
    (hidden, output), (activation, _) = network.layers, network.layer_activations
    at_edges = dense_at_edges(hidden, target, max(400, 4 * len(hidden.biases)))
    corners = target.corners[:, :: 1 + target.corners.size // 2_000]
    x = np.union1d(np.linspace(target.low, target.high, 1_200), np.hstack([at_edges, corners]))
    wanted, reached = target(x), evaluate(network, x[None])
    steps, (rises,) = next(forward.activations(network, x[:, None])).T, output.weights.toarray()
    has_bumps = not fitted and activation != RELU
    figure, rows = _panels([4, 1.5] if has_bumps else [3, 2, 1.5])
    if has_bumps:
        heights = output.biases + np.append(0, np.cumsum(rises))
        bumps = -np.diff(steps, axis=0, prepend=1, append=0)
        _plot_parts(rows[0], x, bumps * heights[:, None], "bumps")
    else:
        _plot_parts(rows[1], x, steps * rises[:, None], None)
        rows[1].set_ylabel("each neuron's part")
    rows[0].plot(x, wanted, color=TARGET, linewidth=5, alpha=0.6, label="target")
    rows[0].plot(x, reached, color=NETWORK, linewidth=1.5, label="sum: the network")
    rows[0].set(ylabel="y", xlim=target.ends)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    rows[-1].axhline(0, color=TARGET, linewidth=0.6)
    rows[-1].plot(x, reached - wanted, color=ERROR, linewidth=1)
    rows[-1].set(xlabel="x", ylabel="error")
    return figure


def _surface(network: Network, target: Target) -> Figure:
    points = grid(*(np.linspace(*ends, _SURFACE_SIDE) for ends in target.ranges))
    columns = np.vstack([points, target(*points), evaluate(network, points)])
    x, y, wanted, reached = columns.reshape(4, _SURFACE_SIDE, _SURFACE_SIDE)
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    for place, (title, z) in enumerate({"target": wanted, "network": reached}.items(), 1):
        axes = figure.add_subplot(1, 3, place, projection="3d")
        colours = colormaps["viridis"](0.25 + 0.75 * Normalize(wanted.min(), wanted.max())(z))
        look = {"antialiased": False, "linewidth": 0, "rasterized": True}
        axes.plot_surface(
            x, y, z, facecolors=colours, rstride=1, cstride=1, lightsource=_LIGHT, **look
        )
        axes.set(title=title, xlabel="x", ylabel="y")
        axes.view_init(30, 50)
        axes.set_box_aspect(None, zoom=0.9)
        axes.locator_params(nbins=4)
        axes.auto_scale_xyz(x, y, np.array([wanted, reached]))
    flat = figure.add_subplot(1, 3, 3, title="error", xlabel="x", ylabel="y")
    mesh = flat.pcolormesh(
        x, y, reached - wanted, cmap="RdBu_r", norm=CenteredNorm(), rasterized=True
    )
    figure.colorbar(mesh)
    return figure


def _plot_parts(axes: Axes, x: Reals, parts: Reals, label: str | None) -> None:
    """Each part over the stretch where it can be seen."""
    for number, part in enumerate(parts):
        seen, colour = np.abs(part) >= 1e-3 * np.abs(part).max(), PARTS[number % len(PARTS)]
        axes.plot(x[seen], part[seen], color=colour, linewidth=0.8, label=None if number else label)
        if label:
            few = subdivide(np.flatnonzero(seen).astype(np.float64), _SHADED_POINTS).astype(int)
            axes.fill_between(x[few], part[few], color=colour, alpha=0.15, linewidth=0)
