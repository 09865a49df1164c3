"""The summary of a network too large to read: its layers' widths and a sample of its matrices.

It takes slices of the flat arrays and counts them into a fixed number of bins, so neither the work
for each neuron nor the size of the picture grows with the network.
"""

import math

import numpy as np

from nandnet.draw.picture import Box, Picture, around
from nandnet.draw.style import FAINT, FIRING, NEGATIVE, PAPER, QUIET, blend, shortened
from nandnet.ir import Network, source_ranges
from nandnet.support.arrays import Indices
from nandnet.support.errors import counted

_WIDTH = 840
_CHART = Box(0, 96, _WIDTH, 256)
_BARS = 210
_PANELS, _ACROSS, _SIDE, _BINS = 10, 5, 148, 37
_RELAY = "#c9d1da"


def size_in_words(network: Network) -> str:
    relays = int(np.count_nonzero(network.relays))
    gates = counted(network.neuron_count - relays, "gate" if network.is_logic else "neuron")
    neurons = f"{gates} and {counted(relays, 'relay')}" if relays else gates
    layers = counted(len(network.layer_sizes), "layer")
    return f"{neurons} in {layers}{', with skip connections' * (network.layout == 'skip')}"


def summary_picture(network: Network) -> Picture:
    ports = [counted(network.input_bits, "input bit"), counted(network.output_bits, "output bit")]
    ports += [counted(network.state_bits, "state bit")] * bool(network.registers)
    picture = Picture(network.name)
    picture.text(0, 0, shortened(network.name, 36), 22, align=-1)
    picture.text(0, 28, f"{size_in_words(network)}; {', '.join(ports)}", 14, QUIET, align=-1)
    if network.neuron_count:
        _add_width_chart(picture, network)
        _add_matrices(picture, network)
    return picture


def _widest_layers(network: Network, most: int) -> Indices:
    """Every layer or, if there are too many, the widest of each of so many stretches."""
    sizes = network.layer_sizes
    stretches = np.array_split(np.arange(len(sizes)), min(len(sizes), most))
    return np.array([layers[sizes[layers].argmax()] for layers in stretches])


def _add_width_chart(picture: Picture, network: Network) -> None:
    box, layers, depth = _CHART, _widest_layers(network, _BARS), len(network.layer_sizes)
    sizes, starts = network.layer_sizes[layers], network.layer_starts - network.source_count
    widest, pitch = int(sizes.max()), _WIDTH / len(layers)
    is_spiky = widest > 20 * np.median(sizes)

    def y_of(count: int) -> float:
        share = math.log1p(count) / math.log1p(widest) if is_spiky else count / widest
        return box.bottom - share * (box.bottom - box.top)

    title = "Neurons in each layer" + ", on a log scale" * bool(is_spiky)
    title += f"; a bar is the widest of about {depth / _BARS:.0f}" * (depth >= 1.5 * _BARS)
    _add_heading(picture, box.top - 24, title, {"gates": FIRING, "relays": _RELAY})
    powers = [10**k for k in range(1, len(str(widest // 2)))] if is_spiky else []
    for count in (0, *powers, widest):
        line = box._replace(top=y_of(count) - 2, bottom=y_of(count))
        picture.node(line, shape="underline", style="", color=_RELAY, penwidth=0.6)
        picture.text(-8, y_of(count), f"{count:,}", 12, QUIET, align=1)
    for bar, (layer, size) in enumerate(zip(layers.tolist(), sizes.tolist(), strict=True)):
        gates = int(np.count_nonzero(~network.relays[starts[layer] : starts[layer + 1]]))
        left, right = (bar + 0.08) * pitch, (bar + 0.92) * pitch
        for count, colour in ((size, _RELAY), (gates, FIRING)):
            if count:
                picture.block(Box(left, y_of(count), right, box.bottom), colour)
    for layer in np.linspace(0, depth - 1, min(depth, 7)).round().astype(int).tolist():
        picture.text((layer + 0.5) * _WIDTH / depth, box.bottom + 13, f"{layer + 1:,}", 12, QUIET)


def _add_matrices(picture: Picture, network: Network) -> None:
    count, top = len(network.layer_sizes), _CHART.bottom + 58
    layers = _widest_layers(network, _PANELS).tolist()
    title = "Weight matrices" + f", {len(layers)} of {count:,}" * (len(layers) < count)
    _add_heading(picture, top, title, {"positive": FIRING, "negative": NEGATIVE})
    firsts, stops = source_ranges(network)
    for panel, layer in enumerate(layers):
        row, column = divmod(panel, _ACROSS)
        x, y = column * (_WIDTH - _SIDE) / (_ACROSS - 1), top + 22 + row * (_SIDE + 52)
        size, sources = int(network.layer_sizes[layer]), range(firsts[layer], stops[layer])
        first = stops[layer] - network.source_count
        box = Box(x, y, x + _SIDE, y + _SIDE)
        _add_heat_map(picture, network, range(first, first + size), sources, box)
        picture.node(box, style="", color=FAINT, penwidth=1)
        picture.text(x + _SIDE / 2, box.bottom + 13, f"layer {layer + 1:,}", 12)
        picture.text(x + _SIDE / 2, box.bottom + 29, f"{size:,} × {len(sources):,}", 12, QUIET)


def _add_heat_map(
    picture: Picture, network: Network, neurons: range, sources: range, box: Box
) -> None:
    """Each bin is coloured by the sign of its weights' sum, and darker for more weight."""
    offsets = network.weights.indptr[neurons.start : neurons.stop + 1]
    entries = slice(offsets[0], offsets[-1])
    weights = network.weights.data[entries]
    if not weights.any():
        return
    high, wide = min(len(neurons), _BINS), min(len(sources), _BINS)
    rows = np.repeat(np.arange(len(neurons)) * high // len(neurons), np.diff(offsets))
    columns = (network.weights.indices[entries] - np.int64(sources.start)) * wide // len(sources)
    sums, masses = (np.bincount(rows * wide + columns, w) for w in (weights, np.abs(weights)))
    for spot in np.flatnonzero(masses).tolist():
        row, column = divmod(spot, wide)
        left, top = box.left + column * _SIDE / wide, box.top + row * _SIDE / high
        hue, share = FIRING if sums[spot] > 0 else NEGATIVE, masses[spot] / masses.max()
        shade = blend(PAPER, hue, 0.35 + 0.65 * share**0.5)
        picture.block(Box(left, top, left + _SIDE / wide, top + _SIDE / high), shade)


def _add_heading(picture: Picture, y: float, title: str, keys: dict[str, str]) -> None:
    picture.text(0, y, title, 15, align=-1)
    for position, (meaning, colour) in enumerate(keys.items()):
        x = _WIDTH - 76 * (len(keys) - position)
        picture.block(around(x + 12, y, 10, 10), colour, shape="circle")
        picture.text(x + 22, y, meaning, 12, QUIET, align=-1)
