"""Exports as their users meet them: through the command, in transformers and in llama.cpp."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace
from http import HTTPStatus
from http.client import HTTPConnection
from itertools import product

import numpy as np
import pytest
from safetensors import safe_open

import nandnet
from nandnet.api import llama as api
from nandnet.export.llama import transformer

TINY = """module tiny(a[2], b) -> (y[3]) {
    both = a[0] & b
    y = concat(a[1] & both, a[1] ^ both, a[0] ^ b)
}"""
SUMS = {f"{a},{b}=": f"{a + b}" for a, b in product(range(4), range(2))}
REFUSED = dict.fromkeys(["", "4,0=", "1,1", " 1,1=", "1,é1=", "1,1=3", "what?", "11,1="], "?")
CLOCK = """module clock() -> (done) {
    reg n[3] = 0
    next n = (n + 1)[2:0]
    done = n == 3
}"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    nandnet.export_llama(TINY, folder, keep=["both", "b", "y"], opt=1)
    return folder


def load(folder, dtype):
    transformers = pytest.importorskip("transformers")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
    assert type(model) is transformers.LlamaForCausalLM
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def write(*prompts):
        given = tokenizer(list(prompts), return_tensors="pt", padding=True)
        tokens = model.generate(**given, do_sample=True)[:, given.input_ids.shape[1] :]
        return tokenizer.batch_decode(tokens, skip_special_tokens=True)

    return model, tokenizer, write


def llama_cpp(path, *prompts):
    """What follows each prompt. `llama-completion` can exit before it has printed all of that."""
    if not shutil.which("llama-server"):
        pytest.skip("llama.cpp is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 -fa off -ctk f32 -ctv f32"
    with subprocess.Popen(["llama-server", "-m", path, *options.split()]) as server:

        def complete(prompt):
            while server.poll() is None:
                with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port)) as link:
                    link.request("POST", "/completion", json.dumps({"prompt": prompt}))
                    if (reply := link.getresponse()).status != HTTPStatus.SERVICE_UNAVAILABLE:
                        return json.load(reply)["content"]
                time.sleep(0.05)
            pytest.fail("llama-server has ended")

        try:
            return [complete(prompt) for prompt in prompts]
        finally:
            server.kill()


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
@pytest.mark.slow
def test_transformers_samples_the_right_answers_and_refuses_other_text(tiny, dtype):
    *_, write = load(tiny, dtype)
    assert write(*SUMS, *REFUSED) == [*SUMS.values(), *REFUSED.values()]


def test_the_readme_has_the_ports_and_an_example_that_runs(tiny, capsys):
    pytest.importorskip("transformers")
    readme = (tiny / "README.md").read_text()
    assert "- input `` a[2] ``, of length 1" in readme
    exec(re.search(r"```python\n(.*)```", readme, re.DOTALL)[1], {})
    line = capsys.readouterr().out.strip()
    assert line[4:] == SUMS[line[:4]]
    assert f"# {line}" in readme


@pytest.mark.parametrize("value", [0, 1])
def test_patching_a_direction_forces_its_wire(tiny, value):
    model, _, write = load(tiny, "float32")
    wires = json.loads((tiny / "wires.json").read_text())["wires"]

    def with_forced(name):
        def patch(module, inputs, stream):
            stream[..., wires[name]["dimension"]] = value

        with model.model.layers[wires[name]["layer"]].register_forward_hook(patch):
            return [int(each) for each in write(*SUMS)]

    pairs = list(product(range(4), range(2)))
    assert with_forced("both") == [(a & 2) + 2 * value + (a & 1 ^ b) for a, b in pairs]
    assert with_forced("b") == [a + value for a, _ in pairs]
    assert with_forced("y[2]") == [(a + b) % 4 + 4 * value for a, b in pairs]


def test_a_wire_is_at_its_positions_until_its_dimension_is_reused(tiny):
    model, tokenizer, _ = load(tiny, "bfloat16")
    truth = json.loads((tiny / "wires.json").read_text())
    given = tokenizer([prompt + answer for prompt, answer in SUMS.items()], return_tensors="pt")
    _, *streams = model(**given, output_hidden_states=True).hidden_states
    place = truth["wires"]["both"]
    found = streams[place["layer"]][:, truth["positions"], place["dimension"]]
    assert found.tolist() == [[a & b] * 2 for a, b in product(range(4), range(2))]
    downs = [block.mlp.down_proj.weight[place["dimension"]] for block in model.model.layers]
    assert sum(bool((weights > 0).any()) for weights in downs) > 1


def test_llama_cpp_runs_a_gguf_file(cli, tmp_path):
    report = cli("export", "-e", TINY, "-O1", "-o", "tiny.gguf").out
    assert "checked    proved equal to its source" in report
    assert (tmp_path / "tiny.wires.json").exists()
    assert llama_cpp("tiny.gguf", *SUMS, *REFUSED) == [*SUMS.values(), *REFUSED.values()]


def test_each_head_finds_its_token_or_else_the_start_anywhere_in_the_context(tiny):
    """Rounding to bfloat16 moves a score by under 3%, and e^-104 is 0 in float32."""
    config = json.loads((tiny / "config.json").read_text())
    with safe_open(tiny / "model.safetensors", "numpy") as file:
        names = "embed_tokens", "layers.0.input_layernorm"
        names += "layers.0.self_attn.q_proj", "layers.0.self_attn.k_proj"
        tokens, norm, q, k = (file.get_tensor(f"model.{x}.weight").astype(float) for x in names)
    start, other = (tokens * norm / np.sqrt((tokens**2).mean(axis=1, keepdims=True)))[[1, -1]]
    distances = np.arange(config["max_position_embeddings"])
    turns = np.exp(1j * np.outer(distances, config["rope_theta"] ** -(np.arange(8) / 8)))
    query, *keys = ([1, 1j] @ x.reshape(2, 8) for x in (q[:16] @ other, k @ start, k @ other))
    of_start, of_others = ((turns @ (query * key.conj())).real / 4 for key in keys)
    assert of_others[0] - max(of_start.max(), of_others[1:].max()) > 104 + 0.04 * of_others[0]
    # A head whose token is d places before the start sees others at d + 1 and beyond.
    rivals = np.maximum.accumulate(of_others[:4096][::-1])[::-1]
    assert (of_start[:4095] - rivals[1:] > 104 + 0.04 * of_others[0]).all()


@pytest.mark.parametrize("tensor", ["layers.0.self_attn.q_proj", "layers.1.mlp.up_proj", "norm"])
def test_wrong_tensors_are_not_written(cli, tmp_path, monkeypatch, tensor):
    def damaged(network, tokens):
        model, name = transformer.as_llama(network, tokens), f"model.{tensor}.weight"
        return replace(model, tensors=model.tensors | {name: model.tensors[name] / 1024})

    monkeypatch.setattr(api, "as_llama", damaged)
    outcome = cli("export", "-e", "y = a ^ b", "-O0", "--llama", "-o", "xor")
    assert (outcome.status, "the model does not write" in outcome.err) == (2, True)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("until", [None, "y"])
def test_a_clocked_circuit_with_inputs_passes_the_check_of_its_tensors(tmp_path, until):
    source = "module m(a) -> (y) { reg n = 0; next n = n ^ a; y = n }"
    model = nandnet.export_llama(source, tmp_path / "m", until=until, opt=1)
    assert model.example in ("0=0,0", "1=0,1")


def test_a_radix_is_a_whole_number(tmp_path):
    with pytest.raises(nandnet.NandnetError, match=r"the radix cannot be 10\.0"):
        nandnet.export_llama("a", tmp_path / "m", radix=10.0)


def test_a_model_that_is_too_large_is_refused_with_its_size(cli, tmp_path, monkeypatch):
    wide = "module m(a[4000]) -> (y[4000]) { y = ~a }"
    refusal = cli("export", "-e", wide, "--llama", "-o", "m").err
    assert re.search(r"low estimate, the model would have \d+ layers of width .* GB, and", refusal)
    monkeypatch.setattr(transformer, "MAX_BYTES", 100_000)
    assert "error: the model would have" in cli("export", "-e", "a ^ b", "-O0", "-o", "m.gguf").err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--llama --radix 8 -o m", "the radix cannot be 8"),
        ("--llama --until y -o m", "has no registers"),
        ("--llama --keep z -o m", "there is no wire `z`"),
        ("--llama --sigmoid -o m", "--sigmoid cannot apply to a language model"),
        ("--llama -o m.onnx", "cannot be a .onnx file"),
        ("--llama -o a/b", "there is no folder a"),
        ("--radix 10 -o m.onnx", "need --llama"),
        ("-o m", "--llama"),
    ],
)
def test_a_bad_option_is_named(cli, tmp_path, options, cause):
    outcome = cli("export", "-e", "y = a ^ b", *options.split())
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert not any(tmp_path.iterdir())


def test_only_an_earlier_export_is_replaced(cli, tmp_path):
    (readme := tmp_path / "README.md").write_text("mine")
    assert "nandnet did not write it" in cli("export", "-e", "a", "--llama", "-o", ".").err
    assert "a file has that name" in cli("export", "-e", "a", "--llama", "-o", readme).err
    assert readme.read_text() == "mine"
    for name in ("first", "second"):
        assert cli("export", "-e", f"{name} = ~a", "-O0", "--llama", "-o", "m").status == 0
    assert "`` second ``" in (tmp_path / "m" / "README.md").read_text()
    for file in (tmp_path / "m" / name for name in ("README.md", "model.safetensors")):
        file.write_bytes(changed := file.read_bytes() + b"mine")
        assert f"{file.name}, and nandnet did" in cli("export", "-e", "a", "--llama", "-o", "m").err
        assert file.read_bytes() == changed
        file.unlink()


@pytest.mark.slow
def test_a_saved_network_with_a_long_window_in_both_runtimes(tmp_path):
    net = nandnet.compile("module m(a[120]) -> (y[3]) { y = concat(a[119], a[60], a[0]) }")
    net.save(saved := tmp_path / "m.npz")
    for name in ("m", "m.gguf"):
        nandnet.export_llama(saved, tmp_path / name, radix=2, opt=1)
    rows = ["".join(row) for row in np.random.default_rng(0).choice(["0", "1"], (8, 120))]
    due = {f"{row}=": row[0] + row[59] + row[119] for row in rows} | {f"{rows[0][1:]}=": "?"}
    for dtype in ("bfloat16", "float32"):
        assert load(tmp_path / "m", dtype)[-1](*due) == list(due.values())
    assert llama_cpp(tmp_path / "m.gguf", *due) == list(due.values())


@pytest.mark.slow
def test_a_clocked_circuit_reads_the_same_window_to_the_end_of_the_context(tmp_path):
    """Only the first block attends, so the others need not be run that far."""
    nandnet.export_llama(CLOCK, tmp_path / "clock", opt=1)
    period = "".join(f"{int(n == 3)},{(n + 1) % 8}\n" for n in range(8))
    for dtype in ("bfloat16", "float32"):
        model, tokenizer, _ = load(tmp_path / "clock", dtype)
        [start] = model.generate(**tokenizer("", return_tensors="pt"), max_new_tokens=64)
        assert tokenizer.decode(start[1:]) == 2 * period
        del model.requires_grad_(False).model.layers[1:]
        given = tokenizer((period * 512)[:-1], return_tensors="pt")
        assert given.input_ids.shape == (1, model.config.max_position_embeddings)
        periods = model.model(**given).last_hidden_state.view(512, 32, -1)
        assert (periods[1:] == periods[1]).all()


@pytest.mark.slow
def test_the_cpu_finds_a_divisor_in_llama_cpp(examples, tmp_path):
    params = {"PROGRAM": 1, "X": 12, "Y": 8}
    nandnet.export_llama(
        examples / "cpu.bool", tmp_path / "cpu.gguf", until="halted", params=params, opt=1
    )
    [text] = llama_cpp(tmp_path / "cpu.gguf", "")
    lines = [line.split(",") for line in text.splitlines()]
    assert [out for out, valid, *_ in lines if valid == "1"] == ["04"]
    assert [halted for _, _, halted, *_ in lines] == ["0"] * (len(lines) - 1) + ["1"]
