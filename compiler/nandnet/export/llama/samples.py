"""The check of a model's tensors: its forward pass must write what the source computes."""

from collections.abc import Callable, Sequence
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

_Run = list[tuple[Sequence[str], bool]]
"""The pieces of a text: some tokens, and whether they are the model's to write."""


def sample_runs(text: TextFormat, evaluate: Callable[[Bits], Bits]) -> list[_Run]:
    """On random inputs. Each line is a prompt, an answer and an end. `evaluate` gives the sinks."""
    circuit, random = text.circuit, np.random.default_rng(0)
    cycles = _CYCLES if circuit.registers else 1
    count = min(1 + _TOKENS // (cycles * len(text.columns)), _MOST_RUNS, 1 << circuit.input_bits)
    runs: list[_Run] = [[] for _ in range(count)]
    state = np.tile(np.array(circuit.initial_state, dtype=np.uint8), (count, 1))
    is_until = [port.name == text.until for port in text.results]
    for cycle in range(cycles):
        if not (repeats := bool(cycle and text.runs_on)):
            inputs = random.integers(2, size=(count, circuit.input_bits), dtype=np.uint8)
        sinks = evaluate(np.hstack([inputs, state]))
        state = sinks[:, circuit.output_bits :]
        for run, given, found in zip(runs, inputs, sinks, strict=True):
            if ([END], True) not in run:
                results = _patterns(text.results, found)
                end = NEWLINE if circuit.registers and not any(compress(results, is_until)) else END
                prompt = text.prompt(_patterns(circuit.inputs, given))
                run += [(prompt, repeats), (text.answer(results), True), ([end], True)]
    awaits_inputs = circuit.registers and not text.runs_on
    return [[*run, ([END], True)] for run in runs] if awaits_inputs else runs


def first_mistake(model: Llama, text: TextFormat, runs: list[_Run]) -> str | None:
    """Each token of the runs must be certain, and so must the `?` after a stray comma."""
    ids = {token.text: k for k, token in enumerate(vocabulary(text.radix))}
    runs = [*runs, [(",", False), runs[0][0], ([REFUSAL, END], True)]]
    texts = [[ids[START], *(ids[x] for tokens, _ in run for x in tokens)] for run in runs]
    for dtype in (np.float32, bfloat16):
        results = next_token_probabilities(model, texts, dtype)
        for run, tokens, found in zip(runs, texts, results, strict=True):
            is_due = [is_own for piece, is_own in run for _ in piece]
            if not (found[np.arange(len(is_due)), tokens[1:]][is_due] == 1).all():
                due = "".join(token for piece, _ in run for token in piece)
                return f"in {np.dtype(dtype).name}, the model does not write `{due}`"
    return None


def _patterns(ports: Sequence[Port], bits: Bits) -> list[int]:
    return [int_of_bits(each) for _, each in by_port(ports, bits.tolist())]
