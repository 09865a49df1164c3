"""What the stages hand to each other: ports, design, NAND netlist and network, as plain data."""

from nandnet.ir.activations import LINEAR, RELU, SIGMOID, STEP, Activation, activation_named
from nandnet.ir.builder import MAX_GATES, NO_WIRE, Builder, Bus, GateLimitError, Wire
from nandnet.ir.design import ASSERTIONS_LEFT_OUT, Assertions, Cell, CellInstance, Check, Design
from nandnet.ir.design_builder import DesignBuilder
from nandnet.ir.editing import as_float64
from nandnet.ir.forward import Values
from nandnet.ir.labels import Place, find_neuron, layer_labels, own_sink_units, unit_labels
from nandnet.ir.netlist import FALSE, FIRST_INPUT, TRUE, Bands, Netlist, cone
from nandnet.ir.network import (
    MAX_NEURONS,
    Approximated,
    Layer,
    Layout,
    Matrix,
    Network,
    dense_size,
    locate_neuron,
    matrix_of,
    source_ranges,
)
from nandnet.ir.neurons import Neurons, Unfolded
from nandnet.ir.number_types import NUMBER_TYPES, NumberType, Precision
from nandnet.ir.options import Goal, NeuronKind, Options
from nandnet.ir.port_columns import column_names, port_bits, port_columns
from nandnet.ir.ports import (
    Edge,
    Interface,
    Port,
    PortKind,
    Register,
    bit_names,
    bit_ranges,
    by_port,
    distinct_names,
    find_port,
    group_buses,
    no_such_port,
    total_width,
)
from nandnet.ir.stacking import stacked, widened
from nandnet.ir.witnesses import (
    GATE,
    SAME,
    WINDOW,
    Division,
    FullAdder,
    Matches,
    Merges,
    NoRemainder,
    RebuiltSums,
    Rewrites,
    TopDigit,
    Witness,
)
from nandnet.ir.written import Symbol, Written
