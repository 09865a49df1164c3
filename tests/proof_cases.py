"""Circuits for the prover's tests."""

from dataclasses import replace

import nandnet
from nandnet.ir import Builder, Port, Register

SECRET = 0x9E3779B97F4A7C15
HARD_PRODUCT = "((a & ~b) * (~a & b) + (a & b) * (a | b))[47:0]"
"""It equals `a * b` on 24 bits, but shares no wire and no normal form with it."""
RIPPLE = """
module ripple[N = 32](a[N], b[N]) -> (sum[N + 1]) {
    wire carry[N + 1]
    carry[0] = 0
    for i in range(N) {
        sum[i] = a[i] ^ b[i] ^ carry[i]
        carry[i + 1] = a[i] & b[i] | (a[i] | b[i]) & carry[i]
    }
    sum[N] = carry[N]
}
"""


def product(expression, width):
    return f"module m(a[{width}], b[{width}]) -> (y[{2 * width}]) {{ y = {expression} }}"


def with_rare_fault(netlist):
    """The first output is wrong just where the 64 input bits spell SECRET."""
    builder = Builder(netlist.name)
    bits = builder.sources_like(netlist)
    first, *rest = builder.sinks_of(netlist, bits)
    spelt = builder.all(builder.xor(bits[k], ~SECRET >> k & 1) for k in range(64))
    builder.sinks_like(netlist, [builder.xor(first, spelt), *rest])
    return nandnet.Netlist.of(builder.finish())


def random_netlist(random, inputs, gates, state=0):
    builder = Builder("random")
    wires = list(builder.input(Port("x", inputs)))
    registers = [Register(f"r{random.random()}", initial=random.randrange(2)) for _ in range(state)]
    wires += [builder.register(register)[0] for register in registers]
    for _ in range(gates):
        gate = random.choice([builder.nand, builder.and_, builder.or_, builder.xor])
        wires.append(gate(random.choice(wires), random.choice(wires[-6:])))
    builder.output(Port("y", 2), wires[-2:])
    for register in registers:
        builder.set_next(register, [random.choice(wires[inputs + state :])])
    return nandnet.Netlist.of(builder.finish())


def disguised(netlist, random):
    """The same function with other gates: NAND(a, b) is NOT a OR (a XOR b), among other things."""
    builder = Builder("disguised")
    wires = [0, 1, *builder.sources_like(netlist)]
    for left, right in netlist.operands.tolist():
        a, b, other = wires[left], wires[right], random.choice(wires)
        if (choice := random.randrange(4)) == 0:
            wires.append(builder.or_(builder.not_(a), builder.xor(a, b)))
        elif choice == 1:
            wires.append(builder.xor(builder.xor(builder.nand(a, b), other), other))
        else:
            wires.append(builder.nand(a, b))
    builder.sinks_like(netlist, (wires[wire] for wire in netlist.output_wires))
    return nandnet.Netlist.of(builder.finish())


def mutated(netlist, random):
    """One gate reads another wire, which may or may not matter."""
    operands = netlist.operands.copy()
    if len(operands):
        gate = random.randrange(len(operands))
        operands[gate, random.randrange(2)] = random.randrange(2, netlist.first_gate + gate)
    return replace(netlist, operands=operands)
