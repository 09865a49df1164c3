"""Training: where it starts, which rule moves the weights, and what is then said of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import SIGMOID, STEP, Interface, Layer, Network, editing, locate_neuron, stacking
from nandnet.learning.descent import gradient_descent, with_restarts
from nandnet.learning.examples import MAX_WORK, Examples, Learnt
from nandnet.learning.gain import parameters, with_parameters
from nandnet.learning.perceptron_rule import perceptron_rule
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError, counted

RULES = ("restarts", "descent", "perceptron")
MAX_STEPS = 1_000_000
MAX_DISTURBANCE = 100
MAX_RATE = 1_000_000
_OUTPUT_GAIN = 4


def check_request(rule: str, steps: int, rate: float | None) -> None:
    if rule not in RULES:
        raise NandnetError(f"there is no rule `{rule}`", hint=f"use {', '.join(RULES)}")
    if not 0 <= steps <= MAX_STEPS:
        raise NandnetError(f"the number of steps must be from 0 to {MAX_STEPS:,}, not {steps:,}")
    if rate is not None and rule == "restarts":
        raise NandnetError("the rule `restarts` chooses its own rate", hint="use --rule descent")
    if rate is not None and not 0 < rate <= MAX_RATE:
        raise NandnetError(f"the rate must be above 0 and at most {MAX_RATE:,}, not {rate:g}")


def check_trainable(network: Network, rule: str) -> None:
    if network.approximates or any(port.kind == "real" for port in network.outputs):
        raise NandnetError(
            "this network computes a real function, and `train` teaches bits",
            hint="fit it to samples with `nandnet approximate SAMPLES.csv --fit`",
        )
    outputs = network.output_units[network.output_units >= network.source_count]
    if not network.source_count or not len(outputs):
        raise NandnetError("no neuron lies between this network's inputs and outputs")
    if rule == "perceptron":
        if network.layer_activations != (STEP,):
            raise NandnetError(
                "the perceptron rule trains one layer of steps: no example says what a hidden"
                " neuron should give",
                hint=f"start with --layers {network.source_count},{len(network.output_units)}",
            )
    elif network.distinct_activations == (STEP,):
        raise NandnetError(
            "descent cannot train a step network: a small change to a weight changes no output,"
            " so there is no slope to descend",
            hint="add --sigmoid, or use net.to_sigmoid(); one layer can use --rule perceptron",
        )
    elif STEP in (activations := with_sigmoid_outputs(network).layer_activations):
        raise NandnetError("descent cannot pass through this network's hidden steps")
    elif {activations[locate_neuron(network, unit)[0]] for unit in outputs} != {SIGMOID}:
        raise NandnetError("descent needs the outputs to be sigmoids, or to be the last layer")


def with_sigmoid_outputs(network: Network) -> Network:
    """Descent teaches bits through sigmoids. After ReLUs, these pass 1/2 where the outputs did."""
    *hidden, last = network.layers
    is_outputs = {*network.output_units.tolist()} == {*range(*network.layer_starts[-2:])}
    if not is_outputs or last.activation == SIGMOID.name or network.distinct_activations == (STEP,):
        return network
    biases = last.biases - 0.5 * (last.activation != STEP.name)
    soft = Layer(last.weights * _OUTPUT_GAIN, biases * _OUTPUT_GAIN, SIGMOID.name)
    return editing.with_layers(network, [*hidden, soft])


def fresh(
    ports: Interface, sizes: Sequence[int], rule: str, random: np.random.Generator
) -> Network:
    """Full layers of sigmoids with random weights or, for the perceptron rule, steps with zeros."""
    if (sizes[0], sizes[-1]) != (ends := (ports.source_count, len(ports.sink_names))):
        raise NandnetError(
            f"{ports.name} has {counted(ends[0], 'input')} and {counted(ends[1], 'output')},"
            f" so the layers must begin with {ends[0]} and end with {ends[1]}"
        )
    if sum(sources * count for sources, count in pairwise(sizes)) > MAX_WORK:
        raise NandnetError(f"these layers have more than {MAX_WORK:,} weights")
    layers: list[Layer] = []
    for sources, count in pairwise(sizes):
        weights = random.normal(0, sources**-0.5, (count, sources))
        # Each neuron's line passes near the middle of what it reads, where it has a slope.
        middle = 0 if ports.has_real_ports and not layers else 0.5
        biases = random.normal(-middle * weights.sum(axis=1), 0.5)
        layers.append(Layer(csr_array(weights), biases, SIGMOID.name))
    network = stacking.chained(ports, layers)
    if rule == "perceptron":
        return with_parameters(network.with_activation(STEP), np.zeros_like(parameters(network)))
    return network


def disturbed(network: Network, amount: float, random: np.random.Generator) -> Network:
    """Each weight and bias, changed by a normal share of itself with the deviation `amount`."""
    if not 0 <= amount <= MAX_DISTURBANCE:
        raise NandnetError(f"the disturbance must be from 0 to {MAX_DISTURBANCE}, not {amount:g}")
    values = parameters(network)
    return with_parameters(network, values * random.normal(1, amount, len(values)))


def for_raw_inputs(network: Network, examples: Examples) -> Network:
    """From a network for standard inputs, with a mean of 0 and a deviation of 1."""
    mean, deviation = _spread(network, examples)
    return _rescaled(network, 1 / deviation, -mean / deviation)


def train(
    network: Network,
    examples: Examples,
    rule: str,
    steps: int,
    rate: float,
    random: np.random.Generator,
) -> Learnt:
    if rule == "perceptron":
        return perceptron_rule(network, examples, steps, rate)
    # Inputs like 150 to 200 would saturate every sigmoid, so descent sees standard ones.
    mean, deviation = _spread(network, examples)
    standard = replace(examples, sources=(examples.sources - mean) / deviation)
    start = _rescaled(network, deviation, mean)
    if rule == "descent":
        learnt = gradient_descent(start, standard, steps, rate)
    else:
        learnt = with_restarts(start, standard, steps, random)
    return learnt._replace(network=for_raw_inputs(learnt.network, examples))


def _spread(network: Network, examples: Examples) -> tuple[Reals, Reals]:
    """Each source's mean and deviation. Bits stay as they are."""
    if not network.has_real_ports:
        return np.zeros(network.source_count), np.ones(network.source_count)
    deviation = examples.sources.std(axis=0)
    return examples.sources.mean(axis=0), np.where(np.ptp(examples.sources, axis=0), deviation, 1)


def _rescaled(network: Network, scale: Reals, shift: Reals) -> Network:
    """The network that gives on x what this one gives on scale · x + shift."""
    if not network.has_real_ports:
        return network
    weights, rest = network.weights, (0, network.neuron_count)
    scaled = weights.data * np.pad(scale, rest, constant_values=1)[weights.indices]
    return with_parameters(
        network, np.append(scaled, network.biases + weights @ np.pad(shift, rest))
    )
