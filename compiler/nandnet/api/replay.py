"""Answers that come from running what the user gave: a model itself, or real sigmoids.

A proof works on logic. What it finds in a model's logic is run again in the model's own framework.
A sigmoid network that has no logic is only run, which can find an input but prove nothing, unless
every input is tried.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from nandnet.api.circuits import PublicNetwork
from nandnet.api.designs import no_logic, originals
from nandnet.frontend.models.originals import mismatch, network_outputs
from nandnet.frontend.models.samples import can_run_every_input, every_input, telling_inputs
from nandnet.ir import TRUE, Cell, Design, Netlist, Network, Port
from nandnet.logic.cells.dont_cares import masked
from nandnet.proof import Counterexample, Impossible, Solution, Unknown
from nandnet.proof.clocked import run_cycles
from nandnet.proof.equivalence import behaviour
from nandnet.proof.pairing import pair_by_name, pair_by_position
from nandnet.proof.reference import wire_values
from nandnet.proof.verdicts import Values
from nandnet.recovery import NetworkCell
from nandnet.runtime import IntRows
from nandnet.support.arrays import Bits, Mask
from nandnet.support.packing import pack_bits, unpack_bits

_MOST_CYCLES = 256
_Finding = TypeVar("_Finding", Counterexample, Solution)


def confirmed(
    finding: _Finding, *runs: tuple[Design | Netlist | Network, Sequence[Values]]
) -> _Finding | Unknown:
    """The finding, if each model in each circuit does on its trace what its network does."""
    for network, row in (call for run in runs for call in _calls(*run)):
        original = PublicNetwork.of(network).original
        if original and original.inputs.are_specified(row).all():
            ours, theirs = network_outputs(network, row)[0], original.outputs(row)[0]
            if ((ours > 0.5) != (theirs > 0.5)).any():
                words = mismatch(network, original, row[0], ours, theirs)
                reason = f"what was found does not hold in `{network.name}`: {words}"
                return Unknown(reason=reason, notes=finding.notes)
    return finding


def sampled_difference(
    a: Netlist | Network, b: Netlist | Network, *, by_position: bool, cycles: int
) -> Counterexample | Unknown:
    """One of the two is a sigmoid network that has no logic."""
    pairing = (pair_by_position if by_position else pair_by_name)(a, b)
    soft = a if isinstance(a, Network) and a.is_smooth else b
    assert isinstance(soft, Network)
    own = _traces(soft, cycles if a.registers or b.registers else 1)
    shared = np.random.default_rng(0).integers(
        0, 2, (*own.shape[:2], pairing.input_count), np.uint8
    )
    columns = [list(range(a.input_bits)), list(pairing.inputs)]
    shared[:, :, columns[soft is not a]] = own
    inputs_a, inputs_b = (shared[:, :, each] for each in columns)
    outputs_a, outputs_b, order = _run(a, inputs_a), _run(b, inputs_b), list(pairing.outputs)
    matters = _matters(a, inputs_a) & _matters(b, inputs_b)[:, :, order]
    if not (differ := matters & (outputs_a != outputs_b[:, :, order])).any():
        reason = f"{no_logic(soft)}; {own.shape[1]:,} samples showed no difference"
        return Unknown(reason=reason, notes=pairing.notes)
    cycle, k, _ = np.unravel_index(differ.argmax(), differ.shape)
    bits = np.flatnonzero(differ[cycle, k]).tolist()
    return Counterexample(
        a=behaviour(a, inputs_a[: cycle + 1, k], outputs_a[cycle, k], set(bits)),
        b=behaviour(b, inputs_b[: cycle + 1, k], outputs_b[cycle, k], {order[x] for x in bits}),
        notes=pairing.notes,
    )


def sampled_solution(
    soft: Network, fixed: Values, wanted: Values, *, cycles: int
) -> Solution | Impossible | Unknown:
    """For a sigmoid network that has no logic."""
    is_fixed, is_wanted = _are_named(soft.inputs, fixed), _are_named(soft.outputs, wanted)
    free, goal = int((~is_fixed).sum()), _bits(soft.outputs, wanted)
    is_every = not soft.registers and can_run_every_input(soft, free)
    if is_every:
        traces = np.zeros((1, 1 << free, soft.input_bits), dtype=np.uint8)
        traces[0][:, ~is_fixed] = every_input(free)
    else:
        traces = _traces(soft, cycles if soft.registers else 1)
    traces[:, :, is_fixed] = np.compress(is_fixed, _bits(soft.inputs, fixed))
    if (hits := (_run(soft, traces) == goal)[:, :, is_wanted].all(axis=2)).any():
        cycle, k = np.unravel_index(hits.argmax(), hits.shape)
        return Solution(tuple(map(IntRows(soft.inputs).values, traces[: cycle + 1, k])))
    if is_every:
        return Impossible("enumeration")
    return Unknown(reason=f"{no_logic(soft)}; {traces.shape[1]:,} samples gave no solution")


def _calls(
    circuit: Design | Netlist | Network, trace: Sequence[Values]
) -> list[tuple[Network, Bits]]:
    """Each network in the circuit, with the (1, sources) that it gets in each cycle."""
    if not originals(circuit):
        return []
    design, state = getattr(circuit, "design", circuit), list(circuit.initial_state)
    calls: list[tuple[Network, Bits]] = []

    def run(part: Cell | Network, inputs: Sequence[int]) -> list[int]:
        row = np.array([inputs], dtype=np.uint8)
        part = part.network if isinstance(part, NetworkCell) else part
        if isinstance(part, Cell):
            return list(part.evaluate(row)[0].tolist())
        calls.append((part, row))
        return [int(value > 0.5) for value in network_outputs(part, row)[0]]

    for values in trace:
        sources = _bits(circuit.inputs, values) + state
        if isinstance(circuit, Network):
            state = run(circuit, sources)[circuit.output_bits :]
        elif isinstance(design, Design):
            wires = wire_values(design, [0, 1, *sources], lambda a, b: 1 - a * b, run)
            state = [wires[wire] for wire in design.output_wires[design.output_bits :]]
    return calls


def _traces(network: Network, cycles: int) -> Bits:
    """(cycles, samples, input bits)."""
    rows, random = telling_inputs(network)[:, : network.input_bits], np.random.default_rng(0)
    return np.stack([random.permutation(rows) for _ in range(min(cycles, _MOST_CYCLES))])


def _run(circuit: Netlist | Network, traces: Bits) -> Bits:
    if isinstance(circuit, Network):
        return (PublicNetwork.of(circuit).simulate(traces) > 0.5).view(np.uint8)
    words = next(run_cycles(circuit, iter([pack_bits(traces)])))
    return unpack_bits(words, traces.shape[1])


def _matters(circuit: Netlist | Network, traces: Bits) -> Mask:
    if isinstance(circuit, Network) or not circuit.care:
        return np.ones((*traces.shape[:2], circuit.output_bits), dtype=np.bool_)
    ones = np.append(
        np.full(circuit.output_bits, TRUE), circuit.output_wires[circuit.output_bits :]
    )
    return _run(masked(replace(circuit, output_wires=ones), circuit.care), traces) > 0


def _bits(ports: Sequence[Port], values: Values) -> list[int]:
    return [values.get(port.name, 0) >> k & 1 for port in ports for k in range(port.width)]


def _are_named(ports: Sequence[Port], values: Values) -> Mask:
    return np.array(_bits(ports, dict.fromkeys(values, -1)), dtype=np.bool_)
