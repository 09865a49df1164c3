"""Any circuit as a design. For a network, that is the logic that its weights compute.

The logic of a sigmoid network is what its outputs round to, where that is known. Its step form is
the first choice, since that keeps the network's structure. But a sigmoid that is far from its bit
can mislead the neurons that read it. So the step form serves only where a bound, or a run on every
input, ties the two together.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from nandnet.api.circuits import PublicNetwork
from nandnet.ir import SIGMOID, Design, Interface, Netlist, Network, activations
from nandnet.logic.cells.tables import RowTable
from nandnet.logic.functions.margins import margins
from nandnet.recovery import NetworkCell, recover_logic
from nandnet.runtime import is_small
from nandnet.support.errors import NandnetError

if TYPE_CHECKING:
    from nandnet.frontend.models.originals import Original

ROUNDED_OUTPUTS = "its outputs, rounded to bits"
_STEP_FORM = "its step form"
_ROUNDS, _SLACK = 200, 1.001
_NEAR_A_HALF = 1e-3
"""Closer than this, a model's own arithmetic says how its output rounds."""


def as_design(circuit: Design | Netlist | Network) -> Design:
    if design := known_logic(circuit):
        return design
    hint = "`net.to_step()`, or `nandnet train --harden`, gives that form, which may differ"
    raise NandnetError(f"{no_logic(circuit)}, so it has no logic", hint=hint)


def known_logic(circuit: Design | Netlist | Network) -> Design | None:
    """A large network stays whole, as one cell, and so does a model, so that what a proof finds
    can be run in its original. Only a sigmoid network can give None."""
    if isinstance(circuit, Design):
        return circuit
    if isinstance(circuit, Netlist):
        return getattr(circuit, "design", None) or Design.of(circuit)
    check_has_logic(circuit)
    if circuit.is_smooth:
        if not (found := as_bits(circuit)):
            return None
        logic, subject = found
        note = f"`{circuit.name}` is sigmoid: this is about {subject}"
        return replace(as_design(logic), notes=(*circuit.notes, note))
    if (original := getattr(circuit, "original", None)) and not circuit.names:
        from nandnet.frontend.models.originals import cell_design

        return cell_design(circuit, NetworkCell(circuit), original)
    if is_small(circuit):
        return Design.of(recover_logic(circuit).netlist)
    return NetworkCell(circuit).as_design()


def originals(circuit: Design | Netlist | Network) -> list[Original]:
    """The models in a circuit."""
    cells = [each.cell for each in getattr(getattr(circuit, "design", circuit), "cells", ())]
    networks = [circuit, *(cell.network for cell in cells if isinstance(cell, NetworkCell))]
    return [found for each in networks if (found := getattr(each, "original", None))]


def may_round(circuit: Design | Netlist | Network) -> bool:
    """Whether a model in it may, by rounding, give other bits than its weights do."""
    return not all(each.is_exact for each in originals(circuit))


def check_has_logic(network: Network) -> None:
    if network.approximates or any(port.kind == "real" for port in network.inputs):
        raise NandnetError(
            f"`{network.name}` is a real function, and has no logic",
            hint="`nandnet info` shows its measured error or accuracy",
        )
    if network.has_real_ports:
        raise NandnetError(
            f"`{network.name}` gives real numbers, and so has no logic",
            hint="read a model with --argmax for its class, or with --threshold T for y > T",
        )


def as_bits(network: Network) -> tuple[Network | Design, str] | None:
    """The logic of a sigmoid network, and words for what it is."""
    from nandnet.frontend.models.originals import cell_design, network_outputs
    from nandnet.frontend.models.samples import can_run_every_input, every_input

    soft = PublicNetwork.of(network)
    hard = soft.to_step()
    can_run = not soft.registers and can_run_every_input(soft)
    if not (can_run and soft.original) and _rounds_to(soft, hard):
        hard.original = soft.original
        return hard, _STEP_FORM
    if not can_run:
        return None
    outputs = network_outputs(soft, rows := every_input(soft.input_bits))
    if original := soft.original:
        is_close = (abs(outputs - 0.5) < _NEAR_A_HALF).any(axis=1)
        if (close := is_close & original.inputs.are_specified(rows)).any():
            outputs[close] = original.outputs(rows[close])
    is_whole = not (original and original.inputs.has_dont_cares)
    if is_whole and hard.has_only_steps and np.array_equal(outputs > 0.5, hard.evaluate(rows)):
        return hard, _STEP_FORM
    table = RowTable(rows, (outputs > 0.5).view(np.uint8))
    return cell_design(replace(soft, notes=()), table, original), ROUNDED_OUTPUTS


def no_logic(network: Interface) -> str:
    size = "has registers" if network.registers else "is too large to run on every input"
    return f"`{network.name}` is sigmoid, {size}, and no bound ties it to its step form"


def _rounds_to(soft: Network, hard: Network) -> bool:
    """Whether the weights show that each output is within 1/2 of the step form's, in any cycle.

    If a neuron's sum stays m from 0 on bits, and its sources' errors can move it by d < m, then a
    step is right, and a sigmoid is within σ(d - m) of its bit. Errors are raised until they hold.
    """
    if SIGMOID not in soft.layer_activations[:-1] and not soft.registers:
        return True
    if not hard.has_only_steps:
        return False
    magnitudes = abs(soft.weights)
    # The step form's weights are these divided by a gain, and its margins are easier to find.
    gain = magnitudes.max() / abs(hard.weights).max() if magnitudes.count_nonzero() else 1
    clearance = margins(hard.weights, hard.biases) * gain
    is_soft = np.repeat([each == SIGMOID for each in soft.layer_activations], soft.layer_sizes)
    errors, state = np.zeros(soft.unit_count), soft.output_units[soft.output_bits :]
    for _ in range(_ROUNDS):
        drift = np.asarray(magnitudes @ errors)
        if ((drift >= clearance) & (is_soft | (drift > 0))).any():
            return False
        of_neurons = np.where(is_soft, activations.sigmoid(drift - clearance).clip(min=1e-200), 0)
        of_state = np.full(soft.state_bits, errors[state].max(initial=0))
        needed = np.concatenate([np.zeros(soft.input_bits), of_state, of_neurons])
        if (needed <= errors).all():
            return True
        errors = np.where(needed > errors, needed * _SLACK, errors)
    return False
