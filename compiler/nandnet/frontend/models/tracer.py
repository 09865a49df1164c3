"""Following a model from its inputs: each activation adds a layer of neurons.

The network computes what the model means in exact arithmetic. A step is made to agree with the
model where its sum is exactly 0. One whose sum float32 might round across 0 is a close call.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nandnet.frontend.models import thresholds
from nandnet.frontend.models.samples import every_input
from nandnet.frontend.models.signals import FLOAT32_EPSILON, Extreme, Signal
from nandnet.ir import (
    LINEAR,
    RELU,
    SIGMOID,
    STEP,
    Activation,
    Interface,
    Layer,
    Matrix,
    Network,
    Port,
    bit_ranges,
    stacked,
    total_width,
    widened,
)
from nandnet.support.arrays import Indices, Mask, Reals
from nandnet.support.errors import GuaranteeWarning, NandnetError, counted

MAX_WEIGHTS = 20_000_000
MAX_CLASSES = 256
_MOST_SAMPLED_INPUTS, _MOST_SAMPLES = 16, 1 << 24
_ROUNDING = 1e-12
"""More than folding in float64 can move a sum by, as a share of its reach."""

Levels = Sequence[float]
"""What the input bits 0 and 1 stand for."""


class Unreadable(NandnetError):
    """The model's structure gives no network, or a wrong one. It may still be run."""


def check_size(weights: int) -> None:
    if weights > MAX_WEIGHTS:
        raise Unreadable(f"this model has {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")


class Tracer:
    def __init__(self, inputs: Sequence[Port], *, knows_levels: bool) -> None:
        self.layers: list[Layer] = []
        self.notes: list[str] = []
        self.output_levels = (0.0, 1.0)
        self._inputs, self._knows_levels = tuple(inputs), knows_levels
        self._input_bits = count = total_width(inputs)
        self._is_bit = np.ones(count, dtype=np.bool_)
        self._optional: set[int] = set()
        """The layers that are none of the model's own. They keep only the neurons that are read."""
        self._samples = every_input(count).T * 1.0 if count <= _MOST_SAMPLED_INPUTS else None
        """Each unit's value on every input, if there are few."""
        self._rescaled = self._three_valued = self.close_calls = 0

    @property
    def unit_count(self) -> int:
        return len(self._is_bit)

    def check_levels(self, signal: Signal) -> None:
        """Of what a layer of weights reads. A model may turn its own inputs into -1 and 1."""
        if self._knows_levels or not self.reads_bits(signal):
            return
        self._knows_levels = np.allclose(signal.range_on_bits(), [[-1], [1]])
        if self._knows_levels and (signal.weights.indices >= self._input_bits).any():
            raise NandnetError(
                "this model's hidden values are -1 and 1, so its input bits may mean those too",
                hint="say which: `--levels -1 1` or `--levels 0 1`; in Python, `levels=(-1, 1)`",
            )

    def dense(self, signal: Signal, weights: Matrix | Reals) -> Signal:
        """`weights` is neurons × sources."""
        self.check_levels(signal)
        matrix = csr_array(weights).astype(np.float64)
        return signal.times(matrix, (*signal.shape[:-1], matrix.shape[0]))

    def activated(self, sums: Signal, activation: Activation, is_optional: bool = False) -> Signal:
        if activation is STEP:
            return self.step(sums)
        values = self.layer(sums, activation, is_optional)
        if activation is SIGMOID:  # Its slope is at most 1/4, and so is that times its argument.
            error = (sums.error + sums.relative_error) / 4 + 2 * FLOAT32_EPSILON
            return replace(values, error=error, is_whole=~values.is_whole)
        return replace(sums, weights=values.weights, offsets=values.offsets, extreme=None)

    def step(self, sums: Signal, *, or_equal: bool = False, matters: Mask | None = None) -> Signal:
        """1 where the sum is above 0, or also where it is 0."""
        if extreme := _across_zero(sums):
            bits = self.step(extreme.terms, or_equal=or_equal)
            return replace(self._any_or_all(bits, extreme.is_highest), shape=sums.shape)
        folding = _ROUNDING * sums.reach * thresholds.has_rounded_weights(sums.weights)
        sums = replace(sums, error=sums.error + folding)
        clearance = self._clearance(sums, matters)
        least = clearance * (1 - sums.relative_error)
        self.close_calls += int(((sums.error > 0) & (least <= sums.error)).sum())
        weights, biases = sums.weights, sums.offsets
        if or_equal and (ties := clearance <= _ROUNDING * sums.reach).any():
            earlier = [] if self.reads_bits(sums) else self.layers
            biases = np.where(ties, thresholds.raised(weights, biases, earlier), biases)
        if self.reads_bits(sums):
            rows, weights, whole = thresholds.in_whole_numbers(weights, sums.offsets, or_equal)
            biases = np.where(rows, whole, biases)
            self._rescaled += int(rows.sum())
        return self.layer(replace(sums, weights=weights, offsets=biases), STEP)

    def sign(self, sums: Signal) -> Signal:
        """Where the sum may be exactly 0, a second neuron tells 0 from -1."""
        extreme = _across_zero(sums)
        terms = extreme.terms if extreme else sums
        may_be_zero = self._clearance(terms) <= _ROUNDING * terms.reach
        ties = np.flatnonzero(may_be_zero.reshape(sums.size, -1).any(axis=1))
        self._three_valued += len(ties)
        places = np.append(np.arange(sums.size), ties)
        bits = self.step(sums.picked(places).scaled(np.repeat([1, -1], [sums.size, len(ties)])))
        is_positive, is_negative = np.arange(sums.size), np.arange(sums.size)
        is_negative[ties] = sums.size + np.arange(len(ties))
        is_tie = is_negative != is_positive
        rest = bits.picked(is_negative).scaled(np.where(is_tie, -1, 1)).shifted(is_tie - 1)
        signs = bits.picked(is_positive).plus(rest)
        return replace(signs, shape=sums.shape, reach=np.ones(sums.size))

    def clipped(self, x: Signal, low: float, high: float) -> Signal:
        """low + relu(x - low) - relu(x - high). Either bound may be infinite."""
        low, reach = min(low, high), x.reach.max()
        # Adding a far bound, and taking it off again, would round x away.
        low, high = -np.inf if low < -reach else low, np.inf if high > reach else high
        bounds = np.array([each for each in (low, high) if np.isfinite(each)])
        if not len(bounds):
            return x
        column = replace(x, shape=(x.size, 1), extreme=None)
        signs = np.array([1, -1][: len(bounds)]) if low > -np.inf else np.array([-1])
        sums = column.shifted(-bounds) if low > -np.inf else column.scaled(-1).shifted(bounds)
        parts = self.activated(sums, RELU, is_optional=True)
        values = parts.sums_at(parts.places, signs).shifted(bounds[0])
        everywhere = np.full(x.size, np.inf)
        inner = x.extreme or Extreme(column, everywhere > 0, -everywhere, everywhere)
        return replace(
            x,
            weights=values.weights,
            offsets=values.offsets,
            reach=np.maximum(abs(x.reach.clip(low, high)), abs((-x.reach).clip(low, high))),
            is_whole=x.is_whole & (bounds % 1 == 0).all(),
            extreme=replace(inner, low=inner.low.clip(low, high), high=inner.high.clip(low, high)),
        )

    def highest(self, x: Signal, places: Indices) -> Signal:
        """The highest of the entries at `places`, along its last axis."""
        shape, places = places.shape[:-1], places.reshape(-1, places.shape[-1])
        terms, everywhere = x.picked(places), np.full(len(places), np.inf)
        if self.reads_bits(x) and x.is_whole.all() and np.abs(x.range_on_bits()).max() <= 1:
            return replace(self._highest_sign(x, places), shape=shape)
        extreme = Extreme(replace(terms, extreme=None), everywhere > 0, -everywhere, everywhere)
        if (inner := terms.extreme) and inner.is_highest.all():
            low, high = inner.low.reshape(places.shape), inner.high.reshape(places.shape)
            if (low == low[:, :1]).all() and (high == high[:, :1]).all():
                flat = replace(inner.terms, shape=(len(places), inner.terms.size // len(places)))
                extreme = Extreme(flat, everywhere > 0, low[:, 0], high[:, 0])
        best = replace(terms, extreme=None)
        while (count := best.shape[1]) > 1:  # max(a, b) = a + relu(b - a)
            check_size(best.weights.nnz)
            a, b = (best.picked(best.places[:, k : k + (count + 1) // 2]) for k in (0, count // 2))
            best = a.plus(self.activated(b.plus(a.scaled(-1)), RELU, is_optional=True))
        return replace(
            best,
            shape=shape,
            reach=x.reach[places].max(axis=1),
            error=x.error[places].max(axis=1),
            relative_error=x.relative_error[places].max(axis=1),
            extreme=extreme,
        )

    def looked_up(self, table: Reals, index: Signal) -> Signal:
        """A row of the table for each entry, which is a whole number that is not negative.

        A neuron tells whether the index reaches each row, and adds that row's difference.
        """
        count = min(len(table), int(index.range_on_bits()[1].max()) + 1)
        check_size(index.size * count * table[0].size)
        rows = table[:count].reshape(count, -1).T.astype(np.float64)
        column = replace(index, shape=(index.size, 1))
        reaches = self.layer(column.shifted(1 - np.arange(1, max(count, 2))), STEP, True)
        steps = np.diff(rows) if count > 1 else 0 * rows
        values = reaches.sums_at(reaches.places[:, None], steps).shifted(rows[:, 0])
        reach = np.tile(abs(rows).max(axis=1), index.size)
        shape = index.shape + table.shape[1:]
        return replace(values, shape=shape, reach=reach, error=0 * reach, relative_error=0 * reach)

    def layer(self, sums: Signal, activation: Activation, is_optional: bool = False) -> Signal:
        """Neurons with exactly these sums."""
        first = self.unit_count
        if not (np.isfinite(sums.weights.data).all() and np.isfinite(sums.offsets).all()):
            raise NandnetError("a weight or a bias is NaN or infinite")
        if is_optional:
            self._optional.add(len(self.layers))
        self.layers.append(Layer(widened(sums.weights, first), sums.offsets, activation.name))
        self._is_bit = np.append(self._is_bit, np.full(sums.size, activation is STEP))
        if self._samples is not None and self.unit_count << self._input_bits <= _MOST_SAMPLES:
            self._samples = np.vstack([self._samples, activation.compute(self._sampled(sums))])
        else:
            self._samples = None
        return Signal.of_units(first, sums.shape)

    def counted(self, totals: Signal) -> Signal:
        """Whole sums of bits as sums of their binary digits, which are found from the top down."""
        low, high = totals.range_on_bits()
        rest = totals.shifted(-low)
        for column in reversed(range(int((high - low).max()).bit_length())):
            digits = self.layer(rest.shifted(1 - 2**column), STEP)
            rest = rest.plus(digits.scaled(-(2**column)))
        digits = totals.plus(rest.scaled(-1))
        return replace(totals, weights=digits.weights, offsets=digits.offsets)

    def class_number(self, scores: Signal) -> Signal:
        """Three layers: which of each two scores wins, which wins all, and its number's bits."""
        if (count := scores.size) == 1:
            self.notes.append(note_on_threshold(0))
            return self.step(scores)
        if count > MAX_CLASSES:
            raise Unreadable(f"--argmax takes up to {MAX_CLASSES} scores, and there are {count}")
        earlier, later = np.triu_indices(count, 1)
        classes = np.arange(count)[:, None]
        sides = (later == classes) * 1.0 - (earlier == classes)
        check_size(count * scores.weights.nnz)
        differences = scores.times(csr_array(sides.T), (len(later),))
        # The model compares the scores, and so rounds no difference.
        errors = abs(sides.T) @ scores.worst_error
        differences = replace(differences, error=errors, relative_error=0 * errors)
        matters = None
        if self._samples is not None:
            matters = sides[self._sampled(scores).argmax(axis=0)].T != 0
        later_wins = self.step(differences, matters=matters)
        wins = later_wins.times(csr_array(sides), (count,)).shifted(1 - np.arange(count))
        digits = (classes >> np.arange((count - 1).bit_length()) & 1).T * 1.0
        self.notes.append(note_on_class(count))
        return self.layer(self.layer(wins, STEP).times(csr_array(digits), (len(digits),)), STEP)

    def network(self, name: str, outputs: Signal, ports: Sequence[Port]) -> Network:
        units = self._output_units(outputs)
        is_real = ~self._is_bit[units] & (self.layers[-1].activation in (LINEAR.name, RELU.name))
        if self._samples is not None:
            is_real &= ~np.isin(self._samples[units], (0, 1)).all(axis=1)
        ports = [
            replace(port, kind="real") if port.width > 1 and is_real[bits].any() else port
            for port, bits in zip(ports, bit_ranges(ports).values(), strict=True)
        ]
        if self._rescaled:
            neurons = counted(self._rescaled, "wide neuron")
            self.notes.append(f"{neurons} got whole weights, which fire on the same inputs")
        if self._three_valued:
            self.notes.append(
                f"Sign gives 0 where a sum is exactly 0. That may happen in"
                f" {counted(self._three_valued, 'place')}, each of which got a second neuron for it"
            )
        notes = tuple(self.notes)
        interface = Interface(name=name, inputs=self._inputs, outputs=tuple(ports), notes=notes)
        return stacked(interface, *self._needed(units))

    def _needed(self, outputs: Indices) -> tuple[list[Layer], Indices]:
        """The layers and the outputs' units, without the optional neurons that nothing reads."""
        if not self._optional:
            return self.layers, outputs
        is_kept, found = np.zeros(self.unit_count, dtype=np.bool_), []
        is_kept[: self._input_bits] = is_kept[outputs] = True
        for k, layer in reversed([*enumerate(self.layers)]):
            own = is_kept[layer.weights.shape[1] :][: len(layer.biases)]
            own |= k not in self._optional
            if own.any():
                found.append(Layer(layer.weights[own], layer.biases[own], layer.activation))
                is_kept[found[-1].weights.indices] = True
        check_size(sum(layer.weights.nnz for layer in found))
        layers = [replace(x, weights=x.weights[:, is_kept[: x.weights.shape[1]]]) for x in found]
        return layers[::-1], np.cumsum(is_kept)[outputs] - 1

    def _any_or_all(self, bits: Signal, is_any: Mask) -> Signal:
        """Of each row of bits."""
        if (count := bits.shape[1]) == 1:
            return bits
        return self.layer(bits.summed([1]).shifted(np.where(is_any, 0, 1 - count)), STEP)

    def _highest_sign(self, x: Signal, places: Indices) -> Signal:
        """`highest` of entries that are -1, 0 or 1: whether any is 1, and any is above -1."""
        low, high = x.range_on_bits()
        is_any = np.ones(len(places), dtype=np.bool_)
        least, most = low.min(), high.max()
        if (x.fan_in <= 1).all() and least < most and np.isin([low, high], (least, most)).all():
            bits = x.shifted(-least).scaled(1 / (most - least)).picked(places)
            return self._any_or_all(bits, is_any).two_valued(least, most)
        ones, above = (
            self._any_or_all(self.layer(x.shifted(k), STEP, True).picked(places), is_any)
            for k in (0, 1)
        )
        return replace(ones.plus(above).shifted(-1), reach=np.ones(len(places)))

    def _output_units(self, outputs: Signal) -> Indices:
        """Outputs of two values become bits. Any others that are no neurons yet get linear ones."""
        weights, low = outputs.weights, outputs.offsets
        if (np.diff(weights.indptr) == 1).all() and (weights.indices >= self._input_bits).all():
            if (weights.data == 1).all() and not low.any():
                return weights.indices
            if self.reads_bits(outputs):
                levels = np.unique(np.sort([low, low + weights.data], axis=0), axis=1)
                if levels.shape[1] == 1:
                    self.output_levels = tuple(levels.ravel())
                    self.notes.append(note_on_levels("output", self.output_levels))
                    if (weights.data > 0).all():
                        return weights.indices
                    return self.layer(outputs.shifted(-levels.mean()), STEP).weights.indices
        return self.layer(outputs, LINEAR).weights.indices

    def _clearance(self, sums: Signal, matters: Mask | None = None) -> Reals:
        """For each sum, a distance that it keeps from 0 on every input."""
        if self._samples is not None:
            where = True if matters is None else matters
            return np.asarray(np.abs(self._sampled(sums)).min(axis=1, where=where, initial=np.inf))
        if not self.reads_bits(sums):
            return np.zeros(sums.size)
        return thresholds.clearances(sums.weights, sums.offsets, 2 * sums.error)

    def _sampled(self, signal: Signal) -> Reals:
        assert self._samples is not None
        products: Reals = signal.weights @ self._samples[: signal.weights.shape[1]]
        return products + signal.offsets[:, None]

    def reads_bits(self, signal: Signal) -> bool:
        return bool(self._is_bit[signal.weights.indices].all())


def _across_zero(sums: Signal) -> Extreme | None:
    """If clipping changes the sign of no entry."""
    if (extreme := sums.extreme) and (
        np.minimum(-extreme.low, extreme.high) > 2 * sums.error
    ).all():
        return extreme
    return None


def with_doubt(network: Network, close_calls: int) -> Network:
    """Warn of close calls, if there are any."""
    if not close_calls:
        return network
    doubt = (
        f"{counted(close_calls, 'neuron')} may have a sum so near 0 that float32 rounds it across;"
        " on such an input nandnet gives the exact answer, and the model's framework may give"
        " another"
    )
    warnings.warn(doubt, GuaranteeWarning, stacklevel=2)
    return replace(network, notes=(*network.notes, doubt))


def note_on_threshold(level: float) -> str:
    return f"an output is 1 where the model gives more than {level:g}"


def note_on_levels(role: str, levels: Iterable[float]) -> str:
    return f"the {role} bits 0 and 1 stand for {' and '.join(f'{each:g}' for each in levels)}"


def note_on_class(count: int) -> str:
    return (
        f"the output is the place of the highest of {count} scores, counted from 0;"
        " the first wins a tie"
    )


def checked_levels(levels: Levels | None) -> tuple[float, float]:
    try:
        low, high = map(float, (0, 1) if levels is None else levels)
    except (TypeError, ValueError):
        low = high = 0
    if low == high or not np.isfinite([low, high]).all():
        raise NandnetError(f"the levels must be two different numbers, like -1 and 1, not {levels}")
    return low, high
