"""One run of a clocked network, driven by name, as a test bench would."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from nandnet.ir import Network, Register, Values, bit_ranges, no_such_port
from nandnet.runtime.arguments import (
    bus_bits,
    by_name,
    checked_count,
    input_columns,
    output_values,
    patterns,
    rows_of_columns,
)
from nandnet.runtime.evaluator import Evaluator
from nandnet.support.errors import NandnetError, counted
from nandnet.support.packing import bits_of_integers, int_of_bits

MAX_RUN_BITS = 1_000_000_000


class Stepper:
    """A cycle's outputs come from its inputs and the state before the clock edge."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._state = evaluator.initial_state.copy()
        self._registers = Registers(evaluator.network, self._state)
        self.cycle = 0
        """The cycles run since the start or the last `reset`."""

    @property
    def registers(self) -> "Registers":
        """The state that the next cycle starts from: `registers["pc"] = 0` sets one."""
        return self._registers

    def step(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> dict[str, Any]:
        """Run one cycle, and return its outputs."""
        named = by_name(values, named)
        if (outputs := self._evaluator.advance_ints(named, self._state)) is not None:
            self.cycle += 1
            return outputs
        return {name: column.tolist()[0] for name, column in self.run(named, cycles=1).items()}

    def run(self, values: Mapping[str, Any], cycles: int) -> dict[str, NDArray[Any]]:
        """Run many cycles. An input is one number throughout, or has one for each cycle."""
        network, cycles = self._evaluator.network, checked_count(cycles, "cycles", least=0)
        if cycles * (network.input_bits + network.output_bits) > MAX_RUN_BITS:
            raise NandnetError(
                f"the inputs and outputs of {cycles:,} cycles are too many to hold:"
                f" the limit is {MAX_RUN_BITS:,} bits",
                hint="call `run` several times; the state carries on",
            )
        columns, shape = input_columns(network, values)
        if shape not in ((), (1,), (cycles,)):
            raise NandnetError(
                f"the inputs have the shape {shape}, for a run of {counted(cycles, 'cycle')}",
                hint="give each input one number, or one for each cycle",
            )
        outputs = self._evaluator.advance(rows_of_columns(network, columns, cycles), self._state)
        self.cycle += cycles
        return output_values(network, outputs)

    def reset(self) -> None:
        """Go back to the initial state and cycle 0."""
        self._state[:] = self._evaluator.initial_state
        self.cycle = 0

    def __repr__(self) -> str:
        return f"<Stepper {self._evaluator.network.name}: cycle {self.cycle:,}>"


class Registers(Mapping[str, int]):
    """A live view of the state, by name."""

    def __init__(self, network: Network, state: Values) -> None:
        self._network, registers = network, network.registers
        self._registers = {register.name: register for register in registers}
        self._ranges, self._state = bit_ranges(registers), state

    def __getitem__(self, name: str) -> int:
        register = self._register(name)
        return register.value_of(int_of_bits(bus_bits(self._network, register, self._bits(name))))

    def __setitem__(self, name: str, value: int) -> None:
        register = self._register(name)
        checked = patterns(value, register)
        if checked.ndim:
            raise NandnetError(f"the register `{name}` takes one number, not an array")
        self._bits(name)[:] = bits_of_integers(checked.ravel(), register.width)

    def __contains__(self, name: object) -> bool:
        return name in self._ranges

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._ranges else default

    def __iter__(self) -> Iterator[str]:
        return iter(self._ranges)

    def __len__(self) -> int:
        return len(self._ranges)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _register(self, name: str) -> Register:
        if name not in self._registers:
            raise no_such_port(list(self._registers.values()), str(name), "register")
        return self._registers[name]

    def _bits(self, name: str) -> Values:
        bits = self._ranges[name]
        return self._state[:, bits.start : bits.stop]
