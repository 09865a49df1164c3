"""From gates to neurons. `mapper` is the interface, and `perceptrons` the default.

perceptrons  a (-2, -2, 3) perceptron for each NAND gate
threshold    step neurons with any whole weights
relu         ReLU neurons
search       what those two share: the search for neurons that each do the work of several gates
"""

from nandnet.ir import Options
from nandnet.mapping.mapper import Mapped, Mapper, OverLimit
from nandnet.mapping.perceptrons import NAND_BIAS, NAND_WEIGHT, PerceptronMapper, perceptrons


def mapper_for(options: Options) -> Mapper:
    """A mapper's code is loaded only when it is asked for."""
    if options.threshold:
        from nandnet.mapping.threshold import ThresholdMapper

        return ThresholdMapper(options)
    if options.neurons == "relu":
        from nandnet.mapping.relu.mapper import ReluMapper

        return ReluMapper(options)
    return PerceptronMapper(options)
