"""The boundary view: a network of two inputs, as regions of the plane."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from nandnet.draw.frame import Firing
from nandnet.draw.style import FIRING, INK, NEGATIVE, PAPER, blend, numeral, shortened
from nandnet.draw.weights import short_names
from nandnet.ir import Network, forward
from nandnet.logic.truth_tables import every_row
from nandnet.support.arrays import Mask, Reals
from nandnet.support.errors import NandnetError, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_OUTPUTS = 4
MAX_NEURONS = 2_000
_MOST_IN_THE_LEGEND = 8
_FEW_POINTS = 20
_SIDE = 500
_COLOURS = ("#d55e00", "#009e73", "#cc79a7", "#e69f00")
_DASHES = ("-", "--", "-.")


@dataclass(frozen=True)
class Plot:
    """Like a Picture, but drawn by matplotlib, which can shade a region."""

    figure: Figure
    notes: list[str] = field(default_factory=list)

    def render(self, kind: str) -> bytes:
        from nandnet.support.figures import rendered

        return rendered(self.figure, kind)


def boundary_picture(network: Network, firing: Firing) -> Plot:
    """A panel for each output."""
    from matplotlib.figure import Figure

    _check(network)
    points = _points(network)
    x, y = np.meshgrid(*np.linspace(*_window(network, points, firing), num=_SIDE).T)
    shades = np.array(
        [forward.outputs(network, np.transpose(row)) for row in zip(x, y, strict=True)]
    )
    count = len(network.sink_names)
    figure = Figure(figsize=(4.4 * count + 3.4, 4.4), layout="constrained")
    for output, axes in enumerate(figure.subplots(1, count, squeeze=False).flat):
        _shade(axes, network, x, y, shades[:, :, output])
        _add_lines(axes, network)
        _add_points(axes, points[:, :2], points[:, 2 + output] > 0.5, bool(network.samples))
        if firing.values:
            axes.plot(*firing.values[:2], "o", color=NEGATIVE, markersize=20, fillstyle="none")
        axes.set_title(shortened(network.sink_names[output], 32), parse_math=False)
    legend = figure.legend(
        *axes.get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    for text in legend.texts:
        text.set_parse_math(False)
    return Plot(figure)


def _check(network: Network) -> None:
    if network.source_count != 2 or network.registers:
        raise NandnetError(
            f"the boundary view needs two input bits or numbers and no register,"
            f" and `{network.name}` has {counted(network.source_count, 'such value')}"
        )
    if len(network.sink_names) > MAX_OUTPUTS or network.neuron_count > MAX_NEURONS:
        raise NandnetError(
            f"the boundary view shows at most {MAX_OUTPUTS} outputs and {MAX_NEURONS:,} neurons",
            hint="--cone OUTPUT keeps one output's part",
        )


def _points(network: Network) -> Reals:
    """Two inputs and then the outputs: of the examples that it learnt, or of the four rows."""
    if network.samples and not network.approximates:
        return np.array(network.samples)
    if network.has_real_ports:
        return np.zeros((0, 2 + len(network.sink_names)))
    corners = every_row(2).astype(np.float64)
    return np.hstack([corners, forward.outputs(network, corners)])


def _window(network: Network, points: Reals, firing: Firing) -> tuple[Reals, Reals]:
    """The lower left corner and the upper right."""
    if network.approximates:
        low, high = np.transpose(network.approximates.ranges)
        return low, high
    shown = points[:, :2] if len(points) else np.array([[-1, -1], [1, 1]])
    shown = np.vstack([shown, firing.values[:2] or shown[0]])
    spans = np.ptp(shown, axis=0)
    margin = np.where(spans, spans, 1) * (0.1 if len(points) > _FEW_POINTS else 0.5)
    return shown.min(axis=0) - margin, shown.max(axis=0) + margin


def _shade(axes: Axes, network: Network, x: Reals, y: Reals, values: Reals) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list("firing", [PAPER, blend(PAPER, FIRING, 0.35)])
    low, high = (values.min(), values.max()) if network.approximates else (0, 1)
    extent = (x.min(), x.max(), y.min(), y.max())
    axes.imshow(values, colours, vmin=low, vmax=high, origin="lower", extent=extent, aspect="auto")
    if not network.has_real_ports:
        axes.set(xticks=[0, 1], yticks=[0, 1])
    axes.autoscale(False)
    axes.set_box_aspect(1)
    axes.set_xlabel(shortened(network.source_names[0], 32), parse_math=False)
    axes.set_ylabel(shortened(network.source_names[1], 32), parse_math=False)


def _add_points(axes: Axes, points: Reals, bits: Mask, are_examples: bool) -> None:
    size = 140 if len(points) <= _FEW_POINTS else 24
    for bit, fill in ((1, FIRING), (0, PAPER)) if len(points) else ():
        label = f"{'should give' if are_examples else 'gives'} {bit}"
        x, y = points[bits == bit].T
        axes.scatter(x, y, size, fill, edgecolors=INK, zorder=3, label=label)


def _add_lines(axes: Axes, network: Network) -> None:
    """Where the sum of each neuron of the first layer is 0."""
    names, count = short_names(network), int(network.layer_sizes[:1].sum())
    rows = network.weights[:count, :2].toarray()
    for row in np.flatnonzero(rows.any(axis=1)).tolist():
        weights, bias = rows[row], network.biases[row]
        foot = -bias * weights / (weights @ weights)
        terms = [f"{numeral(w)} {name}" for w, name in zip(weights, names, strict=False) if w]
        total = " + ".join([*terms, numeral(bias)]).replace("+ −", "− ")
        is_named = count <= _MOST_IN_THE_LEGEND
        axes.axline(
            tuple(foot),
            tuple(foot + weights[::-1] * [-1, 1] / np.hypot(*weights)),
            color=_COLOURS[row % len(_COLOURS)],
            linestyle=_DASHES[row % len(_DASHES)],
            linewidth=2 if is_named else 0.8,
            label=f"{names[2 + row]}: {total} = 0" if is_named else None,
        )
