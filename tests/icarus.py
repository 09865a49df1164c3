"""The oracle for Verilog: Icarus runs the source on the same inputs as its network."""

import random
import shutil
import subprocess
import tempfile
from pathlib import Path

IS_INSTALLED = bool(shutil.which("iverilog"))
SECONDS = 300


def random_steps(circuit, count, seed=1, odds=None):
    """`odds` gives the chance of a 1 for some one-bit inputs. In the first step, those take their
    rarer value, which resets the design."""
    rng, odds = random.Random(seed), odds or {}
    steps = [
        {
            port.name: int(rng.random() < odds[port.name])
            if port.name in odds
            else rng.randint(port.lowest, port.highest)
            for port in circuit.inputs
        }
        for _ in range(count)
    ]
    steps[0] |= {name: int(chance < 0.5) for name, chance in odds.items()}
    return steps


def simulate(paths, circuit, steps, clocks=(), options=()):
    """Each step's outputs in binary, with x where Icarus has no value.

    A clock that is not among the circuit's inputs ticks after each step. One that is changes just
    before the other inputs.
    """
    ticking = [name for name in clocks if name not in steps[0]]
    ports = circuit.inputs + circuit.outputs
    lines = [
        "`timescale 1ns/10ps\nmodule bench;",
        *(f"reg {name} = 0;" for name in ticking),
        *(f"reg [{port.width - 1}:0] {port.name};" for port in circuit.inputs),
        *(f"wire [{port.width - 1}:0] {port.name};" for port in circuit.outputs),
        f"{circuit.name} under_test(",
        ", ".join(f".{name}({name})" for name in [*ticking, *(port.name for port in ports)]),
        "); initial begin",
    ]
    shown = ", ".join(f'" ", {port.name}' for port in circuit.outputs)
    for step in steps:
        lines.append("#50;")
        for port in circuit.inputs:
            value = f"{port.width}'d{step[port.name] % (1 << port.width)}"
            lines.append(f"{port.name} {'=' if port.name in clocks else '<='} {value};")
        lines.append(f'#50 $displayb("step", {shown});')
        lines += [f"{name} = 1; #50 {name} = 0;" for name in ticking]
    with tempfile.TemporaryDirectory() as folder:
        bench, program = Path(folder, "bench.v"), Path(folder, "bench.vvp")
        bench.write_text("\n".join([*lines, "$finish; end endmodule\n"]))
        home = paths[0].parent
        command = ["iverilog", "-s", "bench", "-o", program, "-I", home, *options, bench, *paths]
        built = subprocess.run(command, capture_output=True, text=True)
        assert not built.returncode, built.stderr
        printed = subprocess.check_output(
            ["vvp", "-n", program], cwd=home, text=True, timeout=SECONDS
        )
    return [line.split()[1:] for line in printed.splitlines() if line.startswith("step ")]


def differences(circuit, results, expected):
    """How many bits Icarus knows, and the (step, output) pairs in which one of them differs."""
    known, wrong = 0, []
    for step, (result, words) in enumerate(zip(results, expected, strict=True)):
        for port, word in zip(circuit.outputs, words, strict=True):
            ours = f"{int(result[port.name]) % (1 << port.width):0{port.width}b}"
            pairs = [pair for pair in zip(word, ours, strict=True) if pair[0] in "01"]
            known += len(pairs)
            if any(theirs != bit for theirs, bit in pairs):
                wrong.append((step, port.name))
    return known, wrong
