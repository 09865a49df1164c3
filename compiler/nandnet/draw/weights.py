"""The weights view: each layer's matrix and biases, written out for a small network."""

from collections.abc import Sequence

import numpy as np

from nandnet.draw.frame import SMALL, Firing, add_legend, bus_values
from nandnet.draw.picture import Box, Picture, around
from nandnet.draw.style import (
    FAINT,
    FIRING,
    INK,
    NEGATIVE,
    PAPER,
    QUIET,
    blend,
    numeral,
    shortened,
    text_width,
)
from nandnet.ir import Network, dense_size, source_ranges, unit_labels
from nandnet.support.errors import printable

MAX_ENTRIES = 6_000
MAX_SIDE = 40

_ROW, _SIZE = 24, 13
_PAGE_WIDTH = 1_000
_LONGEST_NAME = 8


def can_be_written_out(network: Network) -> bool:
    if not 0 < network.neuron_count <= MAX_ENTRIES:
        return False
    firsts, stops = source_ranges(network)
    longest_side = max(network.layer_sizes.max(), np.subtract(stops, firsts).max())
    return bool(longest_side <= MAX_SIDE) and dense_size(network) <= MAX_ENTRIES


def short_names(network: Network) -> list[str]:
    """What matrices and sums call a unit: its number, or an input's own name if that is short."""
    own = {k: name for k, name in enumerate(network.source_names) if len(name) <= _LONGEST_NAME}
    return [
        printable(own[unit]) if unit in own else f"#{unit}" for unit in range(network.unit_count)
    ]


def weights_picture(network: Network, firing: Firing) -> Picture:
    """Rows and columns carry their units' names, so that a row is found as a later column."""
    picture, prefix = Picture(network.name), f"{network.name}."
    labels = [shortened(label.replace(prefix, "", 1), 28) for label in unit_labels(network)]
    picture.text(0, 0, "inputs", 15, align=-1)
    for unit, name in enumerate(short_names(network)[: network.source_count]):
        _add_unit(picture, unit, name if name == f"#{unit}" else "", 0, _ROW * (unit + 2), firing)
        picture.text(_ROW + 10, _ROW * (unit + 2), labels[unit], SMALL, align=-1)
    x, y = picture.bounds.right + 44, 0.0
    for layer in range(len(network.layers)):
        x, y = _add_layer(picture, network, layer, labels, firing, x, y)
    add_legend(picture, bus_values(network, firing))
    return picture


def _add_layer(
    picture: Picture,
    network: Network,
    layer: int,
    labels: Sequence[str],
    firing: Firing,
    x: float,
    y: float,
) -> tuple[float, float]:
    """At (x, y), or below all else if there is no room there. Returns the next layer's place."""
    first_column, first_row = (ends[layer] for ends in source_ranges(network))
    weights, biases = network.layers[layer].weights, network.layers[layer].biases
    numbers = np.column_stack([weights.toarray(), biases])
    units, columns = range(first_row, first_row + len(numbers)), numbers.shape[1] - 1
    headings = [*short_names(network)[first_column:first_row], "bias"]
    texts = [*map(numeral, set(numbers.flat)), *headings[:-1]]
    pitch = max(_ROW + 6, *(text_width(text, _SIZE) + 10 for text in texts))
    width = _ROW + 26 + (columns + 1) * pitch + max(text_width(labels[u], SMALL) for u in units)
    if x + width > _PAGE_WIDTH:
        x, y = 0, picture.bounds.bottom + 40
    left, top, largest = x + _ROW + 8, y + 1.5 * _ROW, float(np.abs(numbers).max()) or 1
    matrix = Box(left, top, left + columns * pitch, top + len(units) * _ROW)
    vector = matrix._replace(left=matrix.right + 10, right=matrix.right + 10 + pitch)
    middles = [*(left + (k + 0.5) * pitch for k in range(columns)), vector.left + pitch / 2]
    picture.text(x, y, f"layer {layer + 1}", 15, align=-1)
    for middle, heading in zip(middles, headings, strict=True):
        picture.text(middle, y + _ROW, heading, 11, QUIET)
    for row, unit in enumerate(units):
        level = top + (row + 0.5) * _ROW
        _add_unit(picture, unit, f"#{unit}", x, level, firing)
        for middle, value in zip(middles, numbers[row].tolist(), strict=True):
            _add_entry(picture, around(middle, level, pitch, _ROW), value, largest)
        picture.text(vector.right + 8, level, labels[unit], SMALL, align=-1)
    for box in (matrix, vector):
        picture.node(box, style="", color=QUIET, penwidth=1)
    return x + width + 44, y


def _add_unit(picture: Picture, unit: int, label: str, x: float, y: float, firing: Firing) -> None:
    outline = FAINT if firing.values or not label else PAPER
    look = {"fontcolor": QUIET, "color": outline} | firing.body(unit)
    box = around(x + _ROW / 2, y, _ROW - 1, _ROW - 1)
    picture.node(box, shape="circle", label=label, fontsize=10, penwidth=1, **look)


def _add_entry(picture: Picture, box: Box, value: float, largest: float) -> None:
    share = 0.1 + 0.25 * abs(value) / largest if value else 0
    shade, colour = blend(PAPER, FIRING if value > 0 else NEGATIVE, share), INK if value else FAINT
    picture.block(box, shade, label=numeral(value), fontsize=_SIZE, fontcolor=colour)
