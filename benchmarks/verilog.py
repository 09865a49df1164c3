"""Real Verilog designs as perceptrons, step for step beside Icarus Verilog.

picorv32 runs a program from a memory that Python serves. The OpenCores designs get random inputs,
with rare resets. Every output bit that Icarus knows must agree.
"""

import sys

from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row
from tests import icarus

import nandnet

STEPS = 1000
OPENCORES = {
    "ac97_ctrl": ("ac97_top", ["clk_i", "bit_clk_pad_i"], {"rst_i": 0.99}),
    "ethernet": ("eth_top", ["wb_clk_i", "mtx_clk_pad_i", "mrx_clk_pad_i"], {"wb_rst_i": 0.01}),
    "fpu": ("fpu", ["clk"], {}),
    "wb_dma": ("wb_dma_top", ["clk_i"], {"rst_i": 0.99}),
}
"""The top module, the clocks, and the odds that a reset input is 1."""

LIMIT, FLAGS, CONSOLE = 100, 0x100, 0x400
ZERO, PRIME, MULTIPLE, END = range(4)
"""Registers."""


def sieve():
    """A RISC-V program that writes the primes below LIMIT to the console."""
    return [
        _addi(END, ZERO, LIMIT),
        _addi(PRIME, ZERO, 1),
        _addi(PRIME, PRIME, 1),  # The next candidate:
        _branch("ge", PRIME, END, 9),
        _immediate(0x03, MULTIPLE, 4, PRIME, FLAGS),  # lbu
        _branch("ne", MULTIPLE, ZERO, -3),
        _store("word", PRIME, ZERO, CONSOLE),
        _addi(MULTIPLE, PRIME, 0),
        _store("byte", END, MULTIPLE, FLAGS),  # The next multiple:
        _immediate(0x33, MULTIPLE, 0, MULTIPLE, PRIME),  # add
        _branch("lt", MULTIPLE, END, -2),
        _branch("eq", ZERO, ZERO, -9),
        _immediate(0x73, 0, 0, 0, 1),  # ebreak
    ]


def _immediate(opcode, target, function, source, value):
    return value << 20 | source << 15 | function << 12 | target << 7 | opcode


def _addi(target, source, value):
    return _immediate(0x13, target, 0, source, value)


def _store(size, source, base, offset):
    function = {"byte": 0, "word": 2}[size]
    return _immediate(0x23, offset & 31, function, base, offset >> 5 << 5 | source)


def _branch(condition, a, b, instructions):
    function, offset = {"eq": 0, "ne": 1, "lt": 4, "ge": 5}[condition], 4 * instructions
    low, high = offset & 30 | offset >> 11 & 1, (offset >> 12 & 1) << 6 | offset >> 5 & 63
    return _immediate(0x63, low, function, a, high << 5 | b)


def run_program(net):
    """Returns each cycle's inputs and outputs."""
    memory = bytearray(CONSOLE + 4)
    memory[: 4 * len(sieve())] = b"".join(word.to_bytes(4, "little") for word in sieve())
    bench, inputs = net.stepper(), {port.name: 0 for port in net.inputs}
    steps, results, printed = [], [], []
    while not (results and results[-1]["trap"]):
        steps.append(inputs)
        results.append(bus := bench.step(**inputs))
        serve, at = bus["mem_valid"] and not inputs["mem_ready"], bus["mem_addr"]
        inputs = inputs | {"resetn": int(len(steps) > 3), "mem_ready": int(serve)}
        if serve:
            inputs["mem_rdata"] = int.from_bytes(memory[at : at + 4], "little")
            for lane, byte in enumerate(bus["mem_wdata"].to_bytes(4, "little")):
                if bus["mem_wstrb"] >> lane & 1:
                    memory[at + lane] = byte
            printed += [bus["mem_wdata"]] * (at == CONSOLE)
    if printed != [n for n in range(2, LIMIT) if all(n % d for d in range(2, n))]:
        sys.exit(f"picorv32 printed {printed}")
    return steps, results


def run_at_random(net, odds):
    steps, bench = icarus.random_steps(net, STEPS, odds=odds), net.stepper()
    return steps, [bench.step(**step) for step in steps]


def measure(name, paths, top, clocks, run):
    start = cpu_seconds()
    net = nandnet.compile_file(paths, top=top, opt=0, layout="skip")
    seconds = cpu_seconds() - start
    steps, results = run(net)
    expected = icarus.simulate(paths, net, steps, clocks)
    known, wrong = icarus.differences(net, results, expected)
    if wrong:
        sys.exit(f"{name} differs from Icarus at (step, output) {wrong[:10]}")
    forward_pass = "a step" if clocks[0] in steps[0] else "a tick"
    sizes = net.neuron_count, net.state_bits
    print_row(name, forward_pass, *sizes, f"{seconds:.1f}", len(steps), known, len(wrong))


def main():
    folder = circuits_folder()
    print_header(
        *("Design", "A pass is", "Perceptrons", "State bits", "Compile (s)"),
        *("Passes", "Bits compared", "Wrong"),
        texts=2,
    )
    measure("picorv32", [folder / "picorv32/picorv32.v"], "picorv32", ["clk"], run_program)
    for name, (top, clocks, odds) in OPENCORES.items():
        paths = sorted((folder / "opencores" / name).glob("*.v"))
        measure(name, paths, top, clocks, lambda net, odds=odds: run_at_random(net, odds))


if __name__ == "__main__":
    main()
