import json
import random
from contextlib import suppress
from dataclasses import fields

import numpy as np
import pytest

import nandnet
from nandnet.ir import editing


@pytest.fixture
def saved(tmp_path, examples):
    nandnet.compile_file(examples / "full_adder.bool", opt=0).save(tmp_path / "net.npz")
    return tmp_path / "net.npz"


def rewrite(path, metadata=None, **arrays):
    old = dict(np.load(path))
    text = json.dumps(json.loads(old["metadata"].tobytes()) | (metadata or {}))
    changed = {name: change(old[name]) for name, change in arrays.items()}
    np.savez(path, **old | changed | {"metadata": np.frombuffer(text.encode(), np.uint8)})


@pytest.mark.parametrize(
    "options", [{}, {"layout": "skip"}, {"sigmoid": True}, {"neurons": "threshold"}], ids=str
)
def test_a_network_comes_back_whole_and_saves_to_the_same_bytes(tmp_path, examples, options):
    net = nandnet.compile_file(examples / "counter.bool", opt=0, **options)
    net.save(tmp_path / "a.npz")
    again = nandnet.load(tmp_path / "a.npz")
    assert (again.weights != net.weights).nnz == 0
    for name in {field.name for field in fields(net)} - {"weights"}:
        assert np.array_equal(getattr(again, name), getattr(net, name)), name
    again.save(tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metadata": {"version": 3}}, "upgrade nandnet"),
        ({"metadata": {"format": "other"}}, "not a saved nandnet network"),
        ({"metadata": {"names": {"x": 999}}}, "out of range"),
        ({"metadata": {"layout": "round"}}, "unknown"),
        ({"metadata": {"activations": ["tanh"]}}, "no activation `tanh`"),
        ({"metadata": {"activations": ["relu"]}}, "one activation each"),
        ({"metadata": {"inputs": 3}}, "damaged"),
        ({"sources": lambda old: old + 3}, "out of range"),
        ({"sources": lambda old: old - 1}, "out of range"),
        ({"sources": lambda old: old.astype(np.int64) + 2**32}, "out of range"),
        ({"offsets": lambda old: np.r_[0, 999, old[2:]]}, "out of order"),
        ({"output_units": lambda old: old + 1}, "out of range"),
        ({"layer_sizes": lambda old: old[:-1]}, "disagree"),
        ({"biases": lambda old: old * np.inf}, "finite"),
        ({"biases": lambda old: old.astype(object)}, "allow_pickle=False"),
    ],
)
def test_a_file_that_breaks_a_rule_is_refused(saved, change, message):
    rewrite(saved, **change)
    with pytest.raises(nandnet.NandnetError, match=message) as caught:
        nandnet.load(saved)
    assert str(saved) in str(caught.value)


def test_another_programs_npz_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", weights=np.eye(2))
    with pytest.raises(nandnet.NandnetError, match="not a saved nandnet network"):
        nandnet.load(tmp_path / "other.npz")


def test_a_file_that_is_cut_off_is_refused(saved):
    data = saved.read_bytes()
    for size in random.Random(0).sample(range(len(data)), 100):
        saved.write_bytes(data[:size])
        with pytest.raises(nandnet.NandnetError):
            nandnet.load(saved)


def test_a_changed_byte_gives_an_error_or_the_same_network(saved):
    data, rng, checksum = (
        saved.read_bytes(),
        random.Random(0),
        editing.checksum(nandnet.load(saved)),
    )
    for at in rng.sample(range(len(data)), 300):
        saved.write_bytes(data[:at] + rng.randbytes(1) + data[at + 1 :])
        with suppress(nandnet.NandnetError):
            assert editing.checksum(nandnet.load(saved)) == checksum
