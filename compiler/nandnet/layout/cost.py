"""The one measure by which the optimiser and the pipeline compare equal circuits."""

from dataclasses import dataclass, field
from typing import Self

from nandnet.ir import Netlist, Neurons, Options
from nandnet.layout.cut_points import reconnected
from nandnet.layout.layering import LAYERING_WORK, choose_layers, earliest_layers, layered_size

_ESTIMATE_WORK = 300_000


@dataclass(frozen=True, order=True)
class Cost:
    """Fewer neurons are better, and then fewer layers, unless the goal is depth."""

    first: int = field(repr=False)
    """Whichever of the two the goal is."""
    neurons: int
    """With the relays, if the layout has any."""
    layers: int

    @classmethod
    def of(cls, neurons: int, layers: int, options: Options) -> Self:
        return cls(layers if options.goal == "depth" else neurons, neurons, layers)

    def is_near(self, other: "Cost") -> bool:
        """Whether more work on this circuit may well make it as cheap as the other."""
        return self.first <= 1.1 * other.first + 1


def cost_of(neurons: Neurons, options: Options, work: int = LAYERING_WORK) -> Cost:
    size = len(neurons.biases)
    if options.layout == "layered":
        size = layered_size(neurons, choose_layers(neurons, work))
    return Cost.of(size, int(earliest_layers(neurons).max()), options)


def estimated_cost(gates: Netlist, options: Options) -> Cost:
    """With a neuron for each gate, in layers that are chosen quickly."""
    return cost_of(reconnected(Neurons.wired_like(gates))[0], options, _ESTIMATE_WORK)


def layers_matter(options: Options) -> bool:
    return options.layout == "layered" or options.goal == "depth"
