"""A neuron for each comparison of a counted design."""

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Matrix
from nandnet.logic.cells.cell_cuts import CutDesign
from nandnet.logic.cells.sums import Comparison
from nandnet.support.arrays import Indices, Reals, offsets


def comparison_neurons(cut: CutDesign) -> tuple[Indices, Matrix, Reals]:
    """The source that each stands for, its weights on the sources, and its bias.

    As everywhere, weights are doubled and biases odd.
    """
    comparisons = [each.cell for each in cut.cells if isinstance(each.cell, Comparison)]
    assert len(comparisons) == len(cut.cells)
    weights = 2.0 * np.concatenate([each.weights for each in comparisons])
    negated = np.concatenate([each.negated for each in cut.cells])
    columns = np.concatenate([each.inputs for each in cut.cells])
    starts = offsets(np.array([len(each.weights) for each in comparisons]))
    shape = len(comparisons), cut.gates.source_count
    rows = csr_array((np.where(negated, -weights, weights), columns, starts), shape=shape)
    biases = np.array([2.0 * each.constant - 1 for each in comparisons])
    biases += np.add.reduceat(weights * negated, starts[:-1])  # w · ~x = w - w · x
    return np.concatenate([each.outputs for each in cut.cells]), rows, biases
