"""The check of a model's tensors: its forward pass must write what the source computes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np
from ml_dtypes import bfloat16

from nandnet.export.llama.forward_pass import next_token_probabilities
from nandnet.export.llama.text_format import END, NEWLINE, REFUSAL, START, TextFormat, vocabulary
from nandnet.export.llama.transformer import Llama
from nandnet.ir import Port, by_port
from nandnet.support.arrays import Bits
from nandnet.support.packing import int_of_bits

_CYCLES, _TOKENS, _MOST_RUNS = 3, 1000, 32
"""The runs have about so many tokens in all."""

_Piece = tuple[Sequence[str], bool]
"""Some tokens, and whether they are the model's to write."""


def sample_lines(text: TextFormat, evaluate: Callable[[Bits], Bits]) -> list[list[str]]:
    """The lines of some runs on random inputs. `evaluate` takes sources to sinks."""
    circuit, random = text.circuit, np.random.default_rng(0)
    cycles = _CYCLES if circuit.registers else 1
    count = min(1 + _TOKENS // (cycles * len(text.columns)), _MOST_RUNS, 1 << circuit.input_bits)
    runs: list[list[str]] = [[] for _ in range(count)]
    state = np.tile(np.array(circuit.initial_state, dtype=np.uint8), (count, 1))
    for cycle in range(cycles):
        if not (cycle and text.runs_on):
            inputs = random.integers(2, size=(count, circuit.input_bits), dtype=np.uint8)
        sinks = evaluate(np.hstack([inputs, state]))
        state = sinks[:, circuit.output_bits :]
        for lines, given, found in zip(runs, inputs, sinks, strict=True):
            prompt = text.prompt(_patterns(circuit.inputs, given))
            lines.append(prompt + text.answer(_patterns(text.results, found)))
    return runs


def first_mistake(model: Llama, text: TextFormat, runs: list[list[str]]) -> str | None:
    """Each token of the runs must be certain, and so must the `?` after a stray comma."""
    ids = {token.text: k for k, token in enumerate(vocabulary(text.radix))}
    cases = [[*_pieces(text, lines)] for lines in runs]
    cases.append([("," + runs[0][0][: text.prompt_length], False), ([REFUSAL, END], True)])
    texts = [[ids[START], *(ids[x] for tokens, _ in case for x in tokens)] for case in cases]
    for dtype in (np.float32, bfloat16):
        results = next_token_probabilities(model, texts, dtype)
        for case, tokens, found in zip(cases, texts, results, strict=True):
            is_due = [is_own for piece, is_own in case for _ in piece]
            if not (found[np.arange(len(is_due)), tokens[1:]][is_due] == 1).all():
                due = "".join(token for piece, _ in case for token in piece)
                return f"in {np.dtype(dtype).name}, the model does not write `{due}`"
    return None


def _pieces(text: TextFormat, lines: list[str]) -> Iterator[_Piece]:
    for cycle, line in enumerate(lines):
        answer = line[text.prompt_length :]
        yield line[: text.prompt_length], bool(cycle and text.runs_on)
        yield answer, True
        is_until = [port.name == text.until for port in text.results]
        if not text.circuit.registers or any(
            int(x, 16) for x in compress(answer.split(","), is_until)
        ):
            break
        yield [NEWLINE], True
    else:
        if text.runs_on:
            return
    yield [END], True


def _patterns(ports: Sequence[Port], bits: Bits) -> list[int]:
    return [int_of_bits(each) for _, each in by_port(ports, bits.tolist())]
