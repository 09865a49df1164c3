"""The loss of a sigmoid network on examples, and its gradient. Arrays are (units, examples).

The loss is the cross-entropy of the outputs. Left at that, descent learns to pass messages in
activations like 0.3 and 0.4, which hardening destroys. So an activation a is read as a coin that
shows 1 with probability a, and a neuron's sum is shrunk by the variance that the coins give it:

    a = σ((w·x + b) / sqrt(1 + shrinkage · Σ w² x (1 - x)))

On bits this is the plain sigmoid neuron. But no weight can now make a firm answer out of a
wavering source, so the loss is low only where the step form is right too. Hidden layers may also be
ReLU or linear. Hardening leaves those as they are, so they are no coins.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from nandnet.ir import RELU, SIGMOID, Network
from nandnet.logic.cells.tables import DONT_CARE
from nandnet.support.arrays import Bits, Reals


class Loss:
    """A function of one vector: the weights, and then the biases."""

    def __init__(self, network: Network, sources: Reals, targets: Bits) -> None:
        self.first, self.sources = network.source_count, sources.T
        fan_in = np.diff(network.weights.indptr)
        self.reader = np.repeat(np.arange(self.first, network.unit_count), fan_in)
        self.read = network.weights.indices
        # An output that is wired straight to an input has nothing to learn.
        trainable = network.output_units >= self.first
        self.outputs, self.targets = network.output_units[trainable], targets.T[trainable]
        self.matters = self.targets != DONT_CARE
        entries = np.arange(len(self.read)), (self.reader, self.read)
        numbered = csr_array(entries, shape=(network.unit_count, network.unit_count))
        starts = network.layer_starts.tolist()
        layers = list(map(slice, starts, starts[1:]))
        self.activations = dict(zip(starts, network.layer_activations, strict=False))
        self.incoming = _Rows(numbered, layers)
        self.outgoing = _Rows(numbered.T.tocsr(), layers[::-1])

    def __call__(self, parameters: Reals, shrinkage: float) -> tuple[float, Reals]:
        weights, biases = np.split(parameters, [len(self.read)])
        biases = np.pad(biases, (self.first, 0))[:, None]
        values, slopes, variances, shrink, logits = np.zeros(
            (5, len(biases), self.sources.shape[1])
        )
        values[: self.first] = self.sources
        for layer, matrix, squares in self.incoming.filled(weights):
            shrink[layer] = 1 / np.sqrt(1 + shrinkage * (squares @ variances))
            logits[layer] = (matrix @ values + biases[layer]) * shrink[layer]
            if (activation := self.activations[layer.start]) == SIGMOID:
                values[layer] = expit(logits[layer])
                slopes[layer] = variances[layer] = values[layer] * (1 - values[layer])
            else:
                values[layer] = activation.compute(logits[layer])
                slopes[layer] = logits[layer] > 0 if activation == RELU else 1
        answers = logits[self.outputs]
        loss = (self.matters * (np.logaddexp(0, answers) - self.targets * answers)).mean()

        # The derivatives of the loss by each neuron's logit, sum and variance.
        by_logit, by_sum, by_variance = np.zeros((3, *values.shape))
        errors = self.matters * (values[self.outputs] - self.targets)
        np.add.at(by_logit, self.outputs, errors / answers.size)
        for layer, matrix, squares in self.outgoing.filled(weights):
            by_value = matrix @ by_sum
            if self.activations[layer.start] == SIGMOID:
                by_value += (squares @ by_variance) * (1 - 2 * values[layer])
            by_sum[layer] = (by_logit[layer] + by_value * slopes[layer]) * shrink[layer]
            by_variance[layer] = -shrinkage / 2 * by_sum[layer] * logits[layer] * shrink[layer]
        by_weight = np.vecdot(by_sum[self.reader], values[self.read])
        by_weight += np.vecdot(by_variance[self.reader], variances[self.read]) * 2 * weights
        return float(loss), np.concatenate([by_weight, by_sum[self.first :].sum(axis=1)])


class _Rows:
    """Each layer's rows of a matrix of weights' numbers, cut once and refilled at every step."""

    def __init__(self, numbered: csr_array, layers: list[slice]) -> None:
        blocks = [numbered[layer] for layer in layers]
        self.layers = [
            (layer, block.data, block.astype(np.float64), block.astype(np.float64))
            for layer, block in zip(layers, blocks, strict=True)
        ]

    def filled(self, weights: Reals) -> Iterator[tuple[slice, csr_array, csr_array]]:
        """Each layer with its weights and their squares."""
        for layer, numbers, matrix, squares in self.layers:
            matrix.data = weights[numbers]
            squares.data = matrix.data**2
            yield layer, matrix, squares
