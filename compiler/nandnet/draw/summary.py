"""The summary of a network too large to read: its layers' widths and a sample of its matrices.

It takes slices of the flat arrays and counts them into a fixed number of bins, so neither the work
for each neuron nor the size of the picture grows with the network.
"""

from collections.abc import Iterator

import numpy as np

from nandnet.arrays import Indices
from nandnet.draw.matrices import source_ranges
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
    blend,
    block,
    shortened,
)
from nandnet.errors import counted
from nandnet.network import Model
from nandnet.runtime.values import is_logic

_WIDTH = 840
_CHART = Box(0, 96, _WIDTH, 256)
_BARS = 210
_PANELS, _ACROSS, _SIDE, _BINS = 10, 5, 148, 37
_RELAY = "#c9d1da"


def size_in_words(model: Model) -> str:
    relays = int(np.count_nonzero(model.relays))
    gates = counted(model.neuron_count - relays, "gate" if is_logic(model) else "neuron")
    neurons = f"{gates} and {counted(relays, 'relay')}" if relays else gates
    layers = counted(len(model.layer_sizes), "layer")
    return f"{neurons} in {layers}{', with skip connections' * (model.layout == 'skip')}"


def summary_picture(model: Model) -> Picture:
    ports = [counted(model.input_bits, "input bit"), counted(model.output_bits, "output bit")]
    ports += [counted(model.state_bits, "state bit")] * bool(model.registers)
    shapes: list[Shape] = [
        Text(0, 0, shortened(model.name, 36), 22, INK, "start"),
        Text(0, 28, f"{size_in_words(model)}; {', '.join(ports)}", 14, QUIET, "start"),
    ]
    if model.neuron_count:
        shapes += [*_width_chart(model), *_matrices(model)]
    return Picture(shapes)


def _spread(count: int, most: int) -> Indices:
    """At most so many of range(count), evenly spaced, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _width_chart(model: Model) -> Iterator[Shape]:
    """Where there are more layers than bars, a bar shows the widest of those that it stands for."""
    box, sizes = _CHART, model.layer_sizes
    groups = np.array_split(np.arange(len(sizes)), min(len(sizes), _BARS))
    starts, widest = model.layer_starts - model.source_count, int(sizes.max())
    pitch, scale = _WIDTH / len(groups), (box.bottom - box.top) / widest
    yield Text(0, box.top - 24, "Neurons in each layer", 15, INK, "start")
    yield Path([(box.left, box.top), (box.right, box.top)], stroke=_RELAY, width=0.6)
    for bar, group in enumerate(groups):
        layer = group[sizes[group].argmax()]
        gates = int(np.count_nonzero(~model.relays[starts[layer] : starts[layer + 1]]))
        left, right = (bar + 0.08) * pitch, (bar + 0.92) * pitch
        for count, colour in ((int(sizes[layer]), _RELAY), (gates, FIRING)):
            yield block(Box(left, box.bottom - count * scale, right, box.bottom), colour)
    yield Path([(box.left, box.bottom), (box.right, box.bottom)], stroke=QUIET, width=1)
    for count, y in ((widest, box.top), (0, box.bottom)):
        yield Text(-8, y, f"{count:,}", 12, QUIET, "end")
    for bar in _spread(len(groups), 7).tolist():
        layer = groups[bar][-1 if bar else 0]
        yield Text((bar + 0.5) * pitch, box.bottom + 13, f"{layer + 1:,}", 12, QUIET)
    yield from _keys(box.top - 24, [(FIRING, "gates"), (_RELAY, "relays")])


def _matrices(model: Model) -> Iterator[Shape]:
    count, top = len(model.layer_sizes), _CHART.bottom + 58
    layers = _spread(count, _PANELS).tolist()
    title = "Weight matrices" + f", {len(layers)} of {count:,}" * (len(layers) < count)
    yield Text(0, top, title, 15, INK, "start")
    yield from _keys(top, [(FIRING, "positive"), (NEGATIVE, "negative")])
    firsts, stops = source_ranges(model)
    for panel, layer in enumerate(layers):
        row, column = divmod(panel, _ACROSS)
        x, y = column * (_WIDTH - _SIDE) / (_ACROSS - 1), top + 22 + row * (_SIDE + 52)
        size, sources = int(model.layer_sizes[layer]), range(firsts[layer], stops[layer])
        first = stops[layer] - model.source_count
        box = Box(x, y, x + _SIDE, y + _SIDE)
        yield from _heat_map(model, range(first, first + size), sources, box)
        yield Path([*box.corners, box.corners[0]], stroke=FAINT, width=1)
        yield Text(x + _SIDE / 2, box.bottom + 13, f"layer {layer + 1:,}", 12)
        yield Text(x + _SIDE / 2, box.bottom + 29, f"{size:,} × {len(sources):,}", 12, QUIET)


def _heat_map(model: Model, neurons: range, sources: range, box: Box) -> Iterator[Shape]:
    """Each bin is coloured by the sign of its weights' sum, and darker for more weight."""
    offsets = model.weights.indptr[neurons.start : neurons.stop + 1]
    entries = slice(offsets[0], offsets[-1])
    weights = model.weights.data[entries]
    if not weights.any():
        return
    high, wide = min(len(neurons), _BINS), min(len(sources), _BINS)
    rows = np.repeat(np.arange(len(neurons)) * high // len(neurons), np.diff(offsets))
    columns = (model.weights.indices[entries] - np.int64(sources.start)) * wide // len(sources)
    sums, masses = (np.bincount(rows * wide + columns, w) for w in (weights, np.abs(weights)))
    for spot in np.flatnonzero(masses).tolist():
        row, column = divmod(spot, wide)
        left, top = box.left + column * _SIDE / wide, box.top + row * _SIDE / high
        hue, share = FIRING if sums[spot] > 0 else NEGATIVE, masses[spot] / masses.max()
        shade = blend(PAPER, hue, 0.35 + 0.65 * share**0.5)
        yield block(Box(left, top, left + _SIDE / wide, top + _SIDE / high), shade)


def _keys(y: float, entries: list[tuple[str, str]]) -> Iterator[Shape]:
    for position, (colour, meaning) in enumerate(entries):
        x = _WIDTH - 76 * (len(entries) - position)
        yield Disc(x + 12, y, 5, stroke=None, fill=colour)
        yield Text(x + 22, y, meaning, 12, QUIET, "start")
