"""From steps to sigmoids and back, with a gain that keeps every neuron near its bit.

Take a neuron whose sum stays at least m from 0 on bits. If its sources are each off by at most δ,
and its weights' magnitudes add up to W, the sum stays m - δW from 0, on the same side. With the
gain k, its activation is then within δ of its own bit if

    k (m - δW) ≥ ln((1 - δ) / δ).

So errors do not grow, at any depth. A NAND has m = 1 and W = 4. A wide neuron needs its sources
nearer to their bits than the tolerance asks. More gain does that for the sources that are neurons,
but not for the network's inputs, so the two have separate allowances.
"""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import SIGMOID, STEP, Network, editing, locate_neuron
from nandnet.logic.functions.margins import margins
from nandnet.support.arrays import Reals
from nandnet.support.errors import GuaranteeWarning, NandnetError

DEFAULT_TOLERANCE = 0.01
GAINS = (1e-6, 1e15)
"""The least and the greatest gain that a user may set."""

_OF_THE_STEP_FORM = "; its step form was "


def to_sigmoid(network: Network, *, gain: float | None, tolerance: float | None) -> Network:
    """The step form's weights times a gain, with a `check` that says what is guaranteed."""
    tolerance = DEFAULT_TOLERANCE if tolerance is None else tolerance
    if not 0 < tolerance < 0.5:
        raise NandnetError(f"the tolerance must be above 0 and below 0.5, and is {tolerance:g}")
    if gain is not None and not GAINS[0] <= gain <= GAINS[1]:
        raise NandnetError(f"the gain must be from {GAINS[0]:g} to {GAINS[1]:g}, and is {gain:g}")
    if network.has_real_ports:
        raise NandnetError("this network computes a real function, so it has no bits to keep to")
    network = to_step(network) if network.is_smooth else network
    if not network.has_only_steps:
        raise NandnetError(
            "only a network of steps has a sigmoid form",
            hint="a ReLU network can be trained as it is",
        )
    bound = _Bound.of(network, tolerance)
    needed = bound.least_gain(bound.input_error)
    if gain is None and math.isinf(needed):
        raise NandnetError(
            bound.obstacle(network),
            hint="move its bias, or set a gain yourself and do without the guarantee",
        )
    # A whole gain keeps whole weights exact, and rounding up leaves room for float32.
    gain = float(math.floor(needed) + 1 if gain is None else gain)
    if gain < needed:
        warnings.warn(bound.shortfall(network, gain, needed), GuaranteeWarning, stacklevel=3)
    verdict = bound.guarantee() if gain >= needed else "neurons may stray from their bits"
    return replace(
        network.with_activation(SIGMOID),
        **_weights_and_biases(network, parameters(network) * gain),
        gain=gain,
        check=verdict + _of_the_step_form(network.check),
    )


def to_step(network: Network) -> Network:
    """Steps in place of sigmoids. Whole weights that were only scaled come back as they were."""
    if any(port.kind == "real" for port in network.outputs):
        raise NandnetError("this network gives real numbers, so it has no step form")
    if network.distinct_activations == (STEP,):
        return network
    if not network.is_smooth:
        raise NandnetError("only a network of sigmoids has a step form")
    values, check = parameters(network), None
    if network.gain and np.array_equal(
        (whole := np.rint(values / network.gain)) * network.gain, values
    ):
        words = (network.check or "").partition(_OF_THE_STEP_FORM)[2]
        values, check = whole, words.removeprefix("checked ") or None
    steps = tuple(STEP if each == SIGMOID else each for each in network.layer_activations)
    hard = replace(network, layer_activations=steps)
    return replace(hard, **_weights_and_biases(network, values), gain=None, check=check)


def _of_the_step_form(check: str | None) -> str:
    if not check:
        return ""
    return _OF_THE_STEP_FORM + (check if check.startswith("proved") else f"checked {check}")


def parameters(network: Network) -> Reals:
    """The weights, and then the biases."""
    return np.concatenate([network.weights.data, network.biases])


def with_parameters(network: Network, values: Reals) -> Network:
    """The same wiring with other parameters, and with no claim that was made for the old ones."""
    return editing.edited(network, **_weights_and_biases(network, values))


def _weights_and_biases(network: Network, values: Reals) -> dict[str, Any]:
    old = network.weights
    weights = csr_array((values[: old.nnz], old.indices, old.indptr), shape=old.shape)
    return {"weights": weights, "biases": values[old.nnz :]}


@dataclass(frozen=True, eq=False)
class _Bound:
    """For each neuron: its margin, and the magnitude of its weights on each kind of source."""

    tolerance: float
    margins: Reals
    on_inputs: Reals
    on_state: Reals
    on_neurons: Reals

    @classmethod
    def of(cls, network: Network, tolerance: float) -> "_Bound":
        kinds = np.repeat([0, 1, 2], [network.input_bits, network.state_bits, network.neuron_count])
        magnitudes = abs(network.weights)
        on_inputs, on_state, on_neurons = (magnitudes @ (kinds == kind) for kind in range(3))
        bounds = margins(network.weights, network.biases)
        return cls(tolerance, bounds, on_inputs, on_state, on_neurons)

    @property
    def input_error(self) -> float:
        """How far inputs may be off: the tolerance, or else half of what would be fatal."""
        if (self.margins <= 0).any():
            return 0.0
        leverage = float(((self.on_inputs + self.on_state) / self.margins).max(initial=0))
        return self.tolerance if self.tolerance * leverage < 1 else float(f"{0.5 / leverage:.1g}")

    def least_gain(self, input_error: float) -> float:
        """Halve the neurons' allowance for as long as that lowers the gain that it needs."""
        spare = self.margins - input_error * self.on_inputs
        best, error = math.inf, self.tolerance
        possible = (spare > input_error * self.on_state).all()
        while possible and error:
            # A state bit comes from a neuron, or straight from an input.
            drift = error * self.on_neurons + max(error, input_error) * self.on_state
            if (room := float((spare - drift).min(initial=math.inf))) > 0:
                if (gain := (math.log1p(-error) - math.log(error)) / room) >= best:
                    break
                best = gain
            error /= 2
        return best

    def guarantee(self) -> str:
        promise = (
            f"every neuron is proved to stay within {self.tolerance:g} of its bit"
            f" for inputs within {self.input_error:g} of theirs"
        )
        if self.input_error == self.tolerance:
            return promise
        return f"{promise}; the neurons are too wide to allow inputs off by {self.tolerance:g}"

    def shortfall(self, network: Network, gain: float, needed: float) -> str:
        gone = f"at a gain of {gain:.15g} the guarantee is gone"
        if math.isinf(needed):
            return f"{gone}, as {self.obstacle(network)}"
        for_bits = ", except for inputs of exactly 0 and 1" if gain >= self.least_gain(0) else ""
        return (
            f"{gone}{for_bits}; keeping every neuron within {self.tolerance:g}"
            f" of its bit is proved for a gain of {math.ceil(needed * 100) / 100:.15g} or more"
        )

    def obstacle(self, network: Network) -> str:
        layer, row = locate_neuron(network, network.source_count + int(self.margins.argmin()))
        return (
            f"the sum of neuron {row} in layers[{layer}] is not proved"
            " to stay clear of 0, where a sigmoid gives 1/2 at any gain"
        )
