"""The weights view: each layer's matrix and biases, written out for a small network."""

from collections.abc import Iterator, Sequence

import numpy as np

from nandnet.draw.frame import Firing
from nandnet.draw.shapes import (
    FAINT,
    FIRING,
    INK,
    NEGATIVE,
    PAPER,
    QUIET,
    Box,
    Disc,
    Path,
    Picture,
    Shape,
    Text,
    around,
    blend,
    block,
    bounds,
    numeral,
    shortened,
    text_width,
)
from nandnet.ir import Network, dense_size, source_ranges, unit_labels

MAX_ENTRIES = 6_000
MAX_SIDE = 40

_ROW, _SIZE, _LABEL_SIZE = 24, 13, 12
_PAGE_WIDTH = 1_000


def can_be_written_out(network: Network) -> bool:
    if not 0 < network.neuron_count <= MAX_ENTRIES:
        return False
    firsts, stops = source_ranges(network)
    longest_side = max(network.layer_sizes.max(), np.subtract(stops, firsts).max())
    return bool(longest_side <= MAX_SIDE) and dense_size(network) <= MAX_ENTRIES


def matrices_picture(network: Network, firing: Firing) -> Picture:
    """Rows and columns carry their units' numbers, so that a row is found as a later column."""
    prefix = f"{network.name}."
    labels = [shortened(label.replace(prefix, "", 1), 28) for label in unit_labels(network)]
    shapes = list(_inputs(network, labels, firing))
    x, y = bounds(shapes).right + 44, 0.0
    for layer in range(len(network.layers)):
        panel = list(_panel(network, layer, labels, firing, x, y))
        if bounds(panel).right > _PAGE_WIDTH:
            y = bounds(shapes).bottom + 40
            panel = list(_panel(network, layer, labels, firing, 0, y))
        shapes += panel
        x = bounds(panel).right + 44
    return Picture(shapes)


def _inputs(network: Network, labels: Sequence[str], firing: Firing) -> Iterator[Shape]:
    yield Text(0, 0, "inputs", 15, INK, "start")
    for unit in range(network.source_count):
        yield from _unit(unit, 0, _ROW * (unit + 2), firing)
        yield Text(_ROW + 10, _ROW * (unit + 2), labels[unit], _LABEL_SIZE, INK, "start")


def _panel(
    network: Network, layer: int, labels: Sequence[str], firing: Firing, x: float, y: float
) -> Iterator[Shape]:
    first_column, first_row = (ends[layer] for ends in source_ranges(network))
    weights, biases = network.layers[layer].weights.toarray(), network.layers[layer].biases
    numbers = np.concatenate([weights.ravel(), biases])
    width = max(_ROW + 6, *(text_width(numeral(value), _SIZE) + 10 for value in set(numbers)))
    largest = float(np.abs(numbers).max()) or 1
    rows, columns = weights.shape
    left, top = x + _ROW + 8, y + 1.5 * _ROW
    matrix = Box(left, top, left + columns * width, top + rows * _ROW)
    vector = Box(matrix.right + 10, top, matrix.right + 10 + width, matrix.bottom)
    yield Text(x, y, f"layer {layer + 1}", 15, INK, "start")
    yield Text(vector.left + width / 2, y + _ROW, "bias", 11, QUIET)
    for column in range(columns):
        yield Text(left + (column + 0.5) * width, y + _ROW, f"x{first_column + column}", 11, QUIET)
    for row, unit in enumerate(range(first_row, first_row + rows)):
        middle = top + (row + 0.5) * _ROW
        yield from _unit(unit, x, middle, firing)
        for column, weight in enumerate(weights[row].tolist()):
            yield from _entry(weight, largest, left + (column + 0.5) * width, middle, width)
        yield from _entry(biases[row], largest, vector.left + width / 2, middle, width)
        yield Text(vector.right + 8, middle, labels[unit], _LABEL_SIZE, INK, "start")
    for box in (matrix, vector):
        yield Path([*box.corners, box.corners[0]], stroke=QUIET, width=1)


def _unit(unit: int, x: float, y: float, firing: Firing) -> Iterator[Shape]:
    if firing.values is None:
        yield Text(x + _ROW / 2, y, f"x{unit}", 11, QUIET)
    else:
        yield firing.body(Disc(x + _ROW / 2, y, _ROW / 2 - 0.5, stroke=FAINT, width=1), unit)
        yield firing.inside(Text(x + _ROW / 2, y, f"x{unit}", 10), unit)


def _entry(value: float, largest: float, x: float, y: float, width: float) -> Iterator[Shape]:
    if value:
        shade = blend(PAPER, FIRING if value > 0 else NEGATIVE, 0.1 + 0.25 * abs(value) / largest)
        yield block(around(x, y, width, _ROW), shade)
    yield Text(x, y, numeral(value), _SIZE, INK if value else FAINT)
