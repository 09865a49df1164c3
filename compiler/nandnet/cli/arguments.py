"""The words of a command line: files, lists such as `x,y`, and values such as `a=3 b=0x5`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from nandnet.ir import Interface, Register, find_port
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.numerals import parse_integer, parse_real


def positional(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


Files = Annotated[list[str] | None, positional("NET", "A saved network or a circuit file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="When to give up. `inf` is never.")]


def comma_separated(*words: str) -> list[str]:
    return [name.strip() for word in words for name in word.split(",")]


def split_arguments(arguments: Sequence[str] | None) -> tuple[list[str], list[str]]:
    """The files, and the `name=value` words."""
    words = [word for word in arguments or [] if "=" in word and not Path(word).parent.name]
    words = [word for word in words if len(word) > 200 or not Path(word).exists()]
    return [word for word in arguments or [] if word not in words], words


def assignments(words: Sequence[str]) -> dict[str, str]:
    """`a=3` as {"a": "3"}. A name may itself hold `=`; a value never does."""
    values: dict[str, str] = {}
    for word in words:
        name, _, value = word.rpartition("=")
        if not name or not value:
            raise NandnetError(f"`{word}` is not of the form name=value")
        if name in values:
            raise NandnetError(f"`{name}` is given twice")
        values[name] = value
    return values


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
        elif isinstance(port, Register) and text in dict(port.states):
            values[name] = dict(port.states)[text]
        else:
            values[name] = parse_integer(text, name, port.width, port.signed)
    missing = [port.name for port in circuit.inputs if port.name not in values]
    if missing and complete:
        raise NandnetError(
            f"no value was given for {summarise([f'`{name}`' for name in missing])}",
            hint=f"give each input a value, like {missing[0]}=1",
        )
    return values
