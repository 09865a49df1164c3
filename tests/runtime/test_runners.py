import subprocess
import sys

import numpy as np
import pytest

from nandnet.ir import Builder, Port
from nandnet.logic.graphs.xag import XOR
from nandnet.runtime import interpreter
from nandnet.runtime.engine import Engine
from nandnet.runtime.interpreter import Interpreter
from nandnet.runtime.native import Kernel, kernel
from nandnet.runtime.native.llvm import Processor
from nandnet.runtime.native.pieces import Spiller
from nandnet.runtime.native.schedule import schedule
from random_netlists import random_netlist, run_cycles, wire_values

CRAMPED = Processor("", lanes=2, registers=2)
RUNNERS = {
    "interpreter": Interpreter,
    "this processor": Kernel,
    "128 bits and two registers": lambda netlist, sinks: Kernel(netlist, sinks, CRAMPED),
}


def random_words(*shape):
    return np.random.default_rng(1).integers(0, 2**64, shape, dtype=np.uint64)


@pytest.mark.parametrize("runner", RUNNERS)
@pytest.mark.parametrize("seed", range(12))
def test_runners_agree_with_the_gates_over_cycles(runner, seed, monkeypatch):
    monkeypatch.setattr(kernel, "_PIECE_LENGTH", 40)
    monkeypatch.setattr(interpreter, "_WORDS_HELD", 20_000)
    netlist = random_netlist(seed, outputs=40, state=5 * (seed % 3), gates=300, reach=2 + seed)
    run = RUNNERS[runner](netlist, netlist.output_wires).run
    for words in 1, 6, 291:
        inputs, state = random_words(3, 7, words), ~random_words(netlist.state_bits, words)
        expected, last_state = run_cycles(netlist, inputs, state)
        outputs = np.zeros_like(expected)
        run(inputs, state, outputs)
        assert np.array_equal(outputs, expected)
        assert np.array_equal(state, last_state)


def test_the_kernel_writes_nothing_beside_its_outputs():
    netlist, inputs = random_netlist(0), random_words(1, 7, 13)
    memory = np.full((1, 11, 23), 7, dtype=np.uint64)
    outputs = memory[:, 1:-1, 5:-5]
    Kernel(netlist, netlist.output_wires).run(inputs, outputs[0, :0], outputs)
    outputs[:] = 7
    assert (memory == 7).all()


@pytest.mark.usefixtures("every_way")
def test_any_wires_of_a_netlist_can_be_read():
    netlist, words = random_netlist(3, state=4), random_words(11, 70)
    expected = wire_values(netlist, words)
    for wires in netlist.output_wires, np.arange(len(expected)), np.arange(0):
        assert np.array_equal(Engine(netlist, wires).evaluate(words, threads=1), expected[wires])


def operations_of(make, inputs):
    builder = Builder("small")
    outputs = make(builder, *builder.input(Port("x", inputs)))
    builder.output(Port("y", len(outputs)), outputs)
    netlist = builder.finish()
    program = schedule(netlist, netlist.output_wires)
    return [program.operations[value][0] for value in program.order]


@pytest.mark.parametrize(
    "xor",
    [
        Builder.xor,
        lambda g, a, b: g.or_(g.and_(a, g.not_(b)), g.and_(g.not_(a), b)),
        lambda g, a, b: g.and_(g.or_(a, b), g.nand(a, b)),
    ],
)
def test_xor_is_one_operation_however_it_is_built(xor):
    assert operations_of(lambda g, a, b: [xor(g, a, b)], 2) == [XOR]


def test_a_full_adder_is_five_operations():
    def full_adder(g, a, b, c):
        half = g.xor(a, b)
        return [g.xor(half, c), g.nand(g.nand(a, b), g.nand(half, c))]

    assert len(operations_of(full_adder, 3)) == 5


def test_scratch_slots_are_used_again():
    builder = Builder("long and narrow")
    row = builder.input(Port("x", 20))
    for _ in range(200):
        row = [builder.xor(row[i], builder.nand(row[i - 1], row[i - 2])) for i in range(20)]
    builder.output(Port("y", 20), row)
    netlist = builder.finish()
    program = schedule(netlist, netlist.output_wires)
    spiller = Spiller(program, Processor("", lanes=2, registers=4))
    stores = sum(piece.assembly("f").count("store") for piece in spiller.pieces(100))
    assert 5 * spiller.slot_count < stores


def test_a_large_job_or_many_small_ones_get_machine_code():
    netlist = random_netlist(0, gates=2000)
    assert isinstance(Engine(netlist, netlist.output_wires).plan(1, 10**6, 1)[0], Kernel)
    engine = Engine(netlist, netlist.output_wires)
    runners = [engine.plan(1, 1, 1)[0] for _ in range(5000)]
    assert isinstance(runners[0], Interpreter)
    assert isinstance(runners[-1], Kernel)


def test_a_small_job_loads_no_compiler():
    script = (
        "import sys, nandnet; net = nandnet.compile('y = a ^ b', opt=0); net(a=[0, 1], b=1);"
        "print({'llvmlite', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
