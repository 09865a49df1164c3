"""Verilog for a large network of wide neurons, in which a neuron is one comparison of two sums.

As gates such a network is millions of lines, more than a simulator can take in. Each layer is a
function of the bits that it reads, so that a simulator works it out once for each input.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import floor

from nandnet.export.netlist_files import declared, module_text, verilog_bits
from nandnet.ir import Layer, Network, distinct_names, source_ranges
from nandnet.runtime import suits_counters
from nandnet.support.verilog_names import identifier, spellable

FEWEST_WEIGHTS = 20_000


def suits_sums(network: Network) -> bool:
    is_large = network.weights.nnz >= FEWEST_WEIGHTS
    return is_large and not network.registers and suits_counters(network)


def verilog_of_sums(network: Network) -> bytes:
    ports, count = network.inputs + network.outputs, len(network.layers)
    inner = [f"{kind}{k}" for kind in ("layer", "neurons") for k in range(count)]
    names = distinct_names([*(spellable(port.name) for port in ports), *inner])
    renamed = [replace(port, name=name) for port, name in zip(ports, names, strict=False)]
    inputs, outputs = renamed[: len(network.inputs)], renamed[len(network.inputs) :]
    wires, functions = names[len(ports) : -count], names[-count:]
    body = [f"input {declared(port)};" for port in inputs]
    body += [f"output {declared(port)};" for port in outputs]
    units, tiers = verilog_bits(inputs), [[identifier(port.name) for port in inputs]]
    layers = zip(network.layers, wires, functions, *source_ranges(network), strict=True)
    for layer, wire, function, first, stop in layers:
        top, read = len(layer.biases) - 1, tiers if network.layout == "skip" else tiers[-1:]
        sources = ", ".join([name for tier in read for name in tier][::-1])
        body += [f"function [{top}:0] {function}(input [{stop - first - 1}:0] x);", "  begin"]
        body += [f"    {function}[{k}] = {each};" for k, each in enumerate(_comparisons(layer))]
        body += ["  end", "endfunction", f"wire [{top}:0] {wire} = {function}({{{sources}}});"]
        units += [f"{wire}[{k}]" for k in range(top + 1)]
        tiers.append([wire])
    sinks = zip(verilog_bits(outputs), network.output_units, strict=True)
    body += [f"assign {bit} = {units[unit]};" for bit, unit in sinks]
    return module_text(network.name, renamed, body)


def _comparisons(layer: Layer) -> Iterator[str]:
    """Negative terms go to the right, and the constants' width keeps both sums from wrapping."""
    columns, weights = layer.weights.indices.tolist(), layer.weights.data.astype(int).tolist()
    rows = pairwise(layer.weights.indptr.tolist())
    for (start, stop), bias in zip(rows, layer.biases.tolist(), strict=True):
        threshold = floor(-bias)
        terms = [*zip(weights[start:stop], columns[start:stop], strict=True)]
        width = (abs(threshold) + sum(abs(weight) for weight, _ in terms)).bit_length() + 1
        left, right = [f"{width}'d{max(-threshold, 0)}"], [f"{width}'d{max(threshold, 0)}"]
        for weight, column in terms:
            factor = "" if abs(weight) == 1 else f"{abs(weight)} * "
            (left if weight > 0 else right).append(f"{factor}x[{column}]")
        yield f"{' + '.join(left)} > {' + '.join(right)}"
