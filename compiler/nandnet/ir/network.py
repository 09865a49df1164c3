"""The weights of a network, with its ports and names.

Units are numbered: input bits, state bits, then each layer's neurons. All layers share one sparse
matrix, a row for each neuron and a column for each unit, so that a pass over a million neurons is
a few array operations. `layers` cuts it into the matrices of the textbook.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, SupportsFloat, TypeAlias, get_args

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir.activations import LINEAR, SIGMOID, STEP, Activation
from nandnet.ir.netlist import Netlist
from nandnet.ir.ports import Interface, Port
from nandnet.support.arrays import Indices, Mask, Reals, follow, frozen
from nandnet.support.errors import NandnetError

Layout = Literal["layered", "skip"]
if TYPE_CHECKING:
    Matrix: TypeAlias = csr_array[np.float64, tuple[int, int]]
else:
    Matrix = csr_array

MAX_NEURONS = 60_000_000
_BLOCK = 1 << 18
"""Neurons worked on at a time, to keep temporary arrays small."""


def matrix_of(rows: Iterable[Iterable[tuple[int, SupportsFloat]]], width: int) -> Matrix:
    """Each row is its pairs of a column and a weight."""
    columns, weights, starts = [], [], [0]
    for row in rows:
        for column, weight in row:
            columns.append(column)
            weights.append(float(weight))
        starts.append(len(columns))
    arrays = np.array(weights), np.array(columns, dtype=np.int32), np.array(starts, dtype=np.int32)
    return csr_array(arrays, shape=(len(starts) - 1, width))


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Matrix
    """Neurons × sources: the layer before if `layered`, and every earlier unit if `skip`."""
    biases: Reals
    activation: str | None = None
    """The activation's name. In `with_layers`, None keeps the one that the layer has."""


@dataclass(frozen=True, kw_only=True)
class Approximated:
    """The real function that a network follows, and how closely."""

    target: str
    """A formula, or the name of a file or a callable."""
    ranges: tuple[tuple[float, float], ...]
    """The lowest and the highest value of each input."""
    error: float
    """The largest that was measured."""
    promised_error: float
    """What an export must keep to: the error that was asked for, or else the measured one + 1%."""
    fitted: bool = False
    """Whether it was made by least squares, and so has no bumps."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Network(Interface):
    layout: Layout
    weights: Matrix
    """Neurons × units."""
    biases: Reals
    layer_sizes: Indices
    output_units: Indices
    """The unit that holds each output bit, then each bit of the next state."""
    layer_activations: tuple[Activation, ...] = ()
    """One for each layer. If none are given, every layer is a step."""
    gain: float | None = None
    """What a step network's weights were multiplied by to give these, if they were."""
    names: Mapping[str, int] = field(default_factory=dict)
    """The unit that is each named wire of the source: forcing one equals forcing the other."""
    probes: Mapping[str, int] = field(default_factory=dict)
    """For other wires, a unit that has the same value but need not have the same role."""
    approximates: Approximated | None = None
    samples: tuple[tuple[float, ...], ...] = ()
    """For pictures: some of the points that it was made to follow, as inputs and then an output."""
    expression: str | None = None
    """The text that it was compiled from, if that was short and no file."""
    check: str | None = None
    """How these weights were checked against their source, if they were."""
    hints: tuple[Netlist, ...] = ()
    """The netlists that the proof went through, from the source on. None need be right."""
    gives_bits: bool = False
    """Whether ReLU and linear layers are known to turn bits into bits. Recovery proves it anew."""
    highest_values: Reals | None = None
    """Then, for each unit, a value that the compile proved it not to pass on bits."""

    def __post_init__(self) -> None:
        if not self.layer_activations:
            object.__setattr__(self, "layer_activations", (STEP,) * len(self.layer_sizes))
        if fault := self._fault():
            raise NandnetError(f"this is not a valid network: {fault}")
        _freeze(self.weights, self.biases, self.layer_sizes, self.output_units)

    @property
    def neuron_count(self) -> int:
        return len(self.biases)

    @property
    def unit_count(self) -> int:
        return self.source_count + self.neuron_count

    @property
    def layer_starts(self) -> Indices:
        """The first unit of each layer, and then the number of units."""
        return np.cumsum([self.source_count, *self.layer_sizes.tolist()])

    @cached_property
    def distinct_activations(self) -> tuple[Activation, ...]:
        """In the order of the layers that first have them."""
        return tuple({each.name: each for each in self.layer_activations}.values()) or (STEP,)

    @property
    def activation(self) -> str:
        """The first layer's, by which a network is called a step, sigmoid or ReLU network."""
        return self.distinct_activations[0].name

    @cached_property
    def has_only_steps(self) -> bool:
        """Whether every unit holds a bit."""
        return self.distinct_activations == (STEP,) and not self.has_real_ports

    @cached_property
    def is_logic(self) -> bool:
        """Whether the network takes bits and gives bits, and so runs as a logic circuit."""
        return self.has_only_steps or self.gives_bits

    @property
    def is_smooth(self) -> bool:
        """Whether it has sigmoids, whose values are never exactly bits."""
        return SIGMOID in self.distinct_activations

    @property
    def value_type(self) -> type:
        return np.uint8 if self.is_logic else np.float64

    def carries_reals(self, port: Port) -> bool:
        """Outside logic a lone bit may be any real number too, while a bus is rounded to bits."""
        return port.kind == "real" or (port.width == 1 and not port.signed and not self.is_logic)

    def with_activation(self, activation: Activation) -> Self:
        return replace(self, layer_activations=(activation,) * len(self.layer_sizes))

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        return tuple(self._cut_into_layers())

    @cached_property
    def relays(self) -> Mask:
        """Which neurons only copy their one input."""
        copies = np.zeros(self.neuron_count, dtype=np.bool_)
        is_relay, *others = {each.is_relay for each in self.distinct_activations}
        # A step copies only bits, and a ReLU only values that are not negative.
        if others or self.has_real_ports or LINEAR in self.layer_activations[:-1]:
            return frozen(copies)
        for start in range(0, self.neuron_count, _BLOCK):
            offsets = self.weights.indptr[start : start + _BLOCK + 1]
            single = np.flatnonzero(np.diff(offsets) == 1)
            weight, bias = self.weights.data[offsets[single]], self.biases[start + single]
            copies[start + single] = is_relay(weight, bias)
        return frozen(copies)

    def origins(self) -> Indices:
        """For each unit, the unit whose value it carries: itself, unless it is a relay."""
        return follow(self.relay_parents())

    def relay_parents(self) -> Indices:
        """For each relay, the unit that it reads, and for any other unit, itself."""
        parents = np.arange(self.unit_count, dtype=np.int32)
        read = self.weights.indices[self.weights.indptr[:-1][self.relays]]
        parents[self.source_count :][self.relays] = read
        return parents

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: what is cached, compiled code included, is made again on demand."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _freeze(self.weights, self.biases, self.layer_sizes, self.output_units)

    def _cut_into_layers(self) -> Iterator[Layer]:
        data, indices, offsets = self.weights.data, self.weights.indices, self.weights.indptr
        starts, sources = self.layer_starts.tolist(), self.source_count
        first_columns, _ = source_ranges(self)
        for k, column in enumerate(first_columns):
            start, stop = starts[k : k + 2]
            rows = offsets[start - sources : stop - sources + 1]
            entries = slice(rows[0], rows[-1])
            arrays = (data[entries], indices[entries] - column, rows - rows[0])
            weights = csr_array(arrays, shape=(stop - start, start - column))
            _freeze(weights)
            biases = self.biases[start - sources : stop - sources]
            yield Layer(weights, biases, self.layer_activations[k].name)

    def _fault(self) -> str | None:
        """The first invariant that does not hold."""
        weights, sizes = self.weights, self.layer_sizes
        outputs, units = self.output_units, self.unit_count
        if self.layout not in get_args(Layout):
            return "its layout is unknown"
        if self.gain is not None and not 0 < self.gain < np.inf:
            return "its gain is not a number above 0"
        if weights.shape != (self.neuron_count, units) or sizes.sum() != self.neuron_count:
            return "the sizes of its weights, biases and layers disagree"
        if len(self.layer_activations) != len(sizes):
            return "its layers do not have one activation each"
        if self.gives_bits and (self.is_smooth or self.has_real_ports):
            return "it cannot give bits, as it claims to"
        if (sizes <= 0).any() or (np.diff(weights.indptr) < 0).any():
            return "a layer is empty, or its rows are out of order"
        if not (np.isfinite(weights.data).all() and np.isfinite(self.biases).all()):
            return "a weight or bias is not a finite number"
        if not self._reads_are_in_range():
            return "a neuron reads a unit that is out of range for its layer"
        if not weights.has_canonical_format:
            return "a neuron's sources are repeated or out of order"
        if outputs.shape != (self.sink_count,):
            return "its outputs do not match its ports"
        named = [*outputs.tolist(), *self.names.values(), *self.probes.values()]
        if not all(0 <= unit < units for unit in named):
            return "an output or a name is out of range"
        if self.layout == "layered" and not (
            len(sizes) and np.array_equal(outputs, np.arange(units - sizes[-1], units))
        ):
            return "its last layer is not its outputs"
        return None

    def _reads_are_in_range(self) -> bool:
        offsets = self.weights.indptr[self.layer_starts - self.source_count]
        has_weights = np.diff(offsets) > 0
        firsts, stops = np.array(source_ranges(self))[:, has_weights]
        lowest = np.minimum.reduceat(self.weights.indices, offsets[:-1][has_weights])
        highest = np.maximum.reduceat(self.weights.indices, offsets[:-1][has_weights])
        return bool((firsts <= lowest).all() and (highest < stops).all())


def source_ranges(network: Network) -> tuple[list[int], list[int]]:
    """The first unit that each layer may read, and the unit after its last."""
    stops = network.layer_starts[:-1].tolist()
    firsts = [0] * len(stops) if network.layout == "skip" else [0, *stops][:-1]
    return firsts, stops


def dense_size(network: Network) -> int:
    """The entries of all the layers' matrices, zeros included."""
    firsts, stops = source_ranges(network)
    return int(np.subtract(stops, firsts) @ network.layer_sizes)


def locate_neuron(network: Network, unit: int) -> tuple[int, int]:
    """The layer of a unit that is a neuron, and its row there."""
    starts = network.layer_starts
    layer = int(np.searchsorted(starts, unit, side="right")) - 1
    return layer, unit - int(starts[layer])


def _freeze(weights: Matrix, *arrays: Reals | Indices) -> None:
    for array in (weights.data, weights.indices, weights.indptr, *arrays):
        frozen(array)
