"""Following a model from its inputs: each activation adds a layer of neurons.

The network computes what the model means in exact arithmetic. A step is made to agree with the
model where its sum is exactly 0, and the notes say where float32 could give another answer.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from nandnet.frontend.models import thresholds
from nandnet.frontend.models.samples import can_run_every_input, every_input
from nandnet.frontend.models.signals import FLOAT32_EPSILON, Signal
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
from nandnet.logic.functions.margins import margins
from nandnet.support.arrays import Indices, Mask, Reals
from nandnet.support.errors import GuaranteeWarning, NandnetError, counted

MAX_WEIGHTS = 20_000_000
MAX_CLASSES = 256
_MOST_SAMPLED_INPUTS, _MOST_SAMPLES = 16, 1 << 24
_ROUNDING = 1e-12
"""More than folding in float64 can move a sum by, as a share of its reach."""

Levels = Sequence[float]
"""What the input bits 0 and 1 stand for."""


def check_size(weights: int) -> None:
    if weights > MAX_WEIGHTS:
        raise NandnetError(f"this model has {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")


class Tracer:
    def __init__(
        self, inputs: Sequence[Port], levels: Levels | None, *, has_original: bool = False
    ) -> None:
        self.layers: list[Layer] = []
        self.notes: list[str] = []
        self.output_levels = (0.0, 1.0)
        self._inputs, self._levels, self._has_original = tuple(inputs), levels, has_original
        self._input_bits = count = total_width(inputs)
        self._is_bit = np.ones(count, dtype=np.bool_)
        self._samples = every_input(count).T * 1.0 if count <= _MOST_SAMPLED_INPUTS else None
        """Each unit's value on every input, if there are few."""
        self._rescaled = self._three_valued = self.close_calls = 0

    def inputs(self) -> Signal:
        low, high = checked_levels(self._levels)
        self.notes.append(note_on_levels("input", (low, high)))
        return two_valued(Signal.of_units(0, (self._input_bits,)), low, high)

    def dense(self, signal: Signal, weights: Matrix | Reals) -> Signal:
        """`weights` is neurons × sources."""
        matrix = csr_array(weights).astype(np.float64)
        if self._levels is None and self._is_hidden_and_bipolar(signal):
            raise NandnetError(
                "this model's hidden values are -1 and 1, so its input bits may mean those too",
                hint="say which: `--levels -1 1` or `--levels 0 1`; in Python, `levels=(-1, 1)`",
            )
        return signal.times(matrix, (*signal.shape[:-1], matrix.shape[0]))

    def activated(self, sums: Signal, activation: Activation) -> Signal:
        if activation is STEP:
            return self.step(sums)
        values = self.layer(sums, activation)
        if activation is SIGMOID:
            error = sums.error / 4 + 2 * FLOAT32_EPSILON
            return replace(values, error=error, is_whole=~values.is_whole)
        return replace(values, reach=sums.reach, error=sums.error, is_whole=sums.is_whole)

    def step(self, sums: Signal, *, or_equal: bool = False, matters: Mask | None = None) -> Signal:
        """1 where the sum is above 0, or also where it is 0."""
        clearance = self._clearance(sums, matters)
        self.close_calls += int(((sums.error > 0) & (clearance <= sums.error)).sum())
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
        ties = np.flatnonzero(self._clearance(sums) <= _ROUNDING * sums.reach)
        self._three_valued += len(ties)
        bits = self.step(Signal.joined([sums, sums.picked(ties).scaled(-1)]))
        is_positive, is_negative = np.arange(sums.size), np.arange(sums.size)
        is_negative[ties] = sums.size + np.arange(len(ties))
        is_tie = is_negative != is_positive
        rest = bits.picked(is_negative).scaled(np.where(is_tie, -1, 1)).shifted(is_tie - 1)
        signs = bits.picked(is_positive).plus(rest)
        return replace(signs, shape=sums.shape, reach=np.ones(sums.size))

    def layer(self, sums: Signal, activation: Activation) -> Signal:
        """Neurons with exactly these sums."""
        first = len(self._is_bit)
        if not (np.isfinite(sums.weights.data).all() and np.isfinite(sums.offsets).all()):
            raise NandnetError("a weight or a bias is NaN or infinite")
        self.layers.append(Layer(widened(sums.weights, first), sums.offsets, activation.name))
        self._is_bit = np.append(self._is_bit, np.full(sums.size, activation is STEP))
        if self._samples is not None and len(self._is_bit) << self._input_bits <= _MOST_SAMPLES:
            self._samples = np.vstack([self._samples, activation.compute(self._sampled(sums))])
        else:
            self._samples = None
        return Signal.of_units(first, sums.shape)

    def class_number(self, scores: Signal) -> Signal:
        """Three layers: which of each two scores wins, which wins all, and its number's bits."""
        if not 2 <= (count := scores.size) <= MAX_CLASSES:
            raise NandnetError(f"--argmax takes 2 to {MAX_CLASSES} scores, and there are {count}")
        earlier, later = np.triu_indices(count, 1)
        classes = np.arange(count)[:, None]
        sides = (later == classes) * 1.0 - (earlier == classes)
        check_size(count * scores.weights.nnz)
        differences = scores.times(csr_array(sides.T), (len(later),))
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
        network = stacked(interface, self.layers, units)
        if not self.close_calls or (self._has_original and can_run_every_input(network)):
            return network
        doubt = (
            f"{counted(self.close_calls, 'neuron')} may have a sum so near 0 that float32"
            " rounds it across; on such an input nandnet gives the exact answer, and the"
            " model's framework may give another"
        )
        warnings.warn(doubt, GuaranteeWarning, stacklevel=2)
        return replace(network, notes=(*notes, doubt))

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
        scales, weights = thresholds.common_factors(sums.weights)
        return margins(weights, sums.offsets / scales) * scales

    def _sampled(self, signal: Signal) -> Reals:
        assert self._samples is not None
        products: Reals = signal.weights @ self._samples[: signal.weights.shape[1]]
        return products + signal.offsets[:, None]

    def reads_bits(self, signal: Signal) -> bool:
        return bool(self._is_bit[signal.weights.indices].all())

    def _is_hidden_and_bipolar(self, signal: Signal) -> bool:
        is_hidden = (signal.weights.indices >= self._input_bits).any()
        spans_both = np.allclose(signal.range_on_bits(), [[-1], [1]])
        return bool(is_hidden and spans_both and self.reads_bits(signal))


def two_valued(bits: Signal, low: ArrayLike, high: ArrayLike) -> Signal:
    """`high` where a bit is 1, and else `low`."""
    values = bits.scaled(np.subtract(high, low, dtype=np.float64)).shifted(low)
    reach = np.broadcast_to(np.maximum(np.abs(low), np.abs(high)), values.shape)
    return replace(values, reach=reach.ravel() * 1.0)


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
