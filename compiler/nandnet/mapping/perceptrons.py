"""Every NAND gate is a perceptron.

A perceptron fires when w·x + b > 0. With the weights (-2, -2) and the bias 3:

    a  b    -2a - 2b + 3    fires
    0  0          3           1
    0  1          1           1
    1  0          1           1
    1  1         -1           0

That is NAND. In a NOT, both inputs are one wire, and the two weights add up to -4.
"""

from dataclasses import replace

from nandnet.ir import Netlist, Neurons
from nandnet.logic.forms import Form
from nandnet.mapping.mapper import Mapped, Mapper

NAND_WEIGHT, NAND_BIAS = -2.0, 3.0


def perceptrons(netlist: Netlist) -> Neurons:
    """One neuron for each gate."""
    wiring = Neurons.wired_like(netlist)
    biases = wiring.biases.copy()
    biases[: netlist.gate_count] = NAND_BIAS
    return replace(wiring, weights=NAND_WEIGHT * wiring.weights, biases=biases)


class PerceptronMapper(Mapper):
    def map(self, form: Form) -> Mapped:
        return Mapped(perceptrons(form.gates))
