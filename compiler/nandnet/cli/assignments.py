"""Values on the command line: `a=3 b=0x5`."""

from collections.abc import Sequence

from nandnet.cli.sources import assignments
from nandnet.ir import Interface, Register, find_port
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.numerals import parse_integer, parse_real


def parse_values(
    circuit: Interface, words: Sequence[str], *, complete: bool = True
) -> dict[str, int | float]:
    """A checked value for each input and register named. If `complete`, every input must be."""
    ports = {port.name: port for port in circuit.registers + circuit.inputs}
    values: dict[str, int | float] = {}
    for name, text in assignments(words).items():
        port = ports.get(name) or find_port(circuit.inputs, name, "input")
        if circuit.carries_reals(port) and not isinstance(port, Register):
            values[name] = parse_real(text, name)
        else:
            values[name] = parse_integer(text, name, port.width, port.signed)
    missing = [port.name for port in circuit.inputs if port.name not in values]
    if missing and complete:
        raise NandnetError(
            f"no value was given for {summarise([f'`{name}`' for name in missing])}",
            hint=f"give each input a value, like {missing[0]}=1",
        )
    return values
