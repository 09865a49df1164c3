"""Every reader, on the ways in which files get saved, damaged and mistaken for each other."""

import random
import re

import pytest

import nandnet
from nandnet.support.errors import NandnetError
from netlist_files import read, refusal

SAMPLES = {
    ".aag": b"aag 6 2 1 2 3\n2\n4\n6 13 1\n12\n7\n8 2 4\n10 3 6\n12 9 11\ni0 a\nl0 q\nc\nnote\n",
    ".bench": b"# note\nINPUT(a)\nINPUT(b[0])\nOUTPUT(y)\nq = DFF(y)\nk = vdd\n"
    b"y = NAND(n, q, k)\nn = LUT 0x6 (a, b[0])\n",
    ".blif": b".model m\n.inputs a \\\n b c\n.outputs y\n.latch y q re c 1\n.subckt s i=a o=n\n"
    b".names n b q y\n1-0 1\n011 1\n.exdc\n.names y\n.end\n"
    b".model s\n.inputs i\n.outputs o\n.names i o\n1 0\n.end\n",
    ".pla": b".i 3\n.o 2\n.ilb a b c\n.ob x y\n.type fd\n.p 2\n1-0 1~\n011\n11 # note\n.e\n",
    ".txt": b"4 8\n2 2 1\n1 2\n\n2 1 0 1 3 XOR\n1 1 3 4 INV\n1 1 1 5 EQ\n4 2 4 5 2 0 6 7 MAND\n",
    ".v": b"module m(input a, b,\n output y); // note\n assign y = a ^ b;\nendmodule\n",
    ".aig": b"aig 6 2 1 2 3\n13 1\n12\n7\n\x04\x02\x04\x03\x01\x02i0 a\nl0 q\nc\nnote\n",
}
TEXTS = [suffix for suffix in SAMPLES if suffix != ".aig"]
DEBRIS = [b"", b"\n", b" ", b"\\\n", b"\0", b"\xff", b"-1", b"9" * 12, b"9" * 5000, "²".encode()]


@pytest.mark.parametrize("suffix", TEXTS)
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, suffix):
    clean = SAMPLES[suffix]
    messy = b"\xef\xbb\xbf\r\n" + clean.strip().replace(b"\n", b" \r\n\r\n").replace(b" ", b"\t")
    messy = messy.replace(b"\\\t\r\n", b"\\")  # A blank line would end a continued one.
    path = tmp_path / f"mon café [1]{suffix.upper()}"
    assert str(read(path, messy)) == str(read(tmp_path / f"clean{suffix}", clean))


@pytest.mark.parametrize("suffix", SAMPLES)
def test_an_empty_file_a_missing_file_and_a_folder(tmp_path, suffix):
    assert refusal(tmp_path / f"empty{suffix}", "").message == "this file is empty"
    (tmp_path / f"folder{suffix}").mkdir()
    for name, cause in {"missing": "no such file", "folder": "it is a folder"}.items():
        with pytest.raises(NandnetError, match=f"{name}.*{cause}"):
            nandnet.read([tmp_path / f"{name}{suffix}"])


@pytest.mark.parametrize("suffix", TEXTS)
def test_other_encodings_are_told_to_be_utf8(tmp_path, suffix):
    error = refusal(tmp_path / f"wide{suffix}", SAMPLES[suffix].decode().encode("utf-16"))
    assert error.hint == "save it as UTF-8"


def test_an_unknown_extension_lists_the_known_ones(tmp_path):
    hint = refusal(tmp_path / "circuit.edif", "(edif").hint
    assert all(suffix in hint for suffix in [*SAMPLES, ".bool", ".npz", ".csv"])


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"top": "m"}, "--top"),
        ({"params": {"N": 1}}, "-p"),
        ({"output_columns": ["y"]}, "--output"),
    ],
)
def test_options_of_other_formats_are_refused(tmp_path, options, flag):
    with pytest.raises(NandnetError, match=f"^{flag}.* is for"):
        read(tmp_path / "circuit.pla", SAMPLES[".pla"], **options)


def test_vhdl_is_refused_as_such(tmp_path):
    assert refusal(tmp_path / "circuit.vhd", "entity").message == "VHDL is not read"


def test_only_verilog_comes_in_several_files(tmp_path):
    with pytest.raises(NandnetError, match="several files"):
        nandnet.read([tmp_path / "a.v", tmp_path / "b.blif"])


def damaged(data, rng):
    """A copy with a few words, lines or bytes lost, repeated or replaced."""
    for _ in range(rng.randint(1, 3)):
        pattern = rng.choice([rb"(?s).", rb"\w+|\W", rb"[^\n]*\n?"])
        pieces = re.findall(pattern, data) or [b""]
        at, other = rng.randrange(len(pieces)), rng.choice(pieces)
        pieces[at] = rng.choice([other, other + pieces[at], rng.choice(DEBRIS), b""])
        data = b"".join(pieces)
    return data


@pytest.mark.parametrize("suffix", [suffix for suffix in SAMPLES if suffix != ".v"])
def test_cut_and_changed_files_give_a_circuit_or_a_located_error(tmp_path, suffix):
    data, path, rng = SAMPLES[suffix], tmp_path / f"fuzz{suffix}", random.Random(suffix)
    copies = [data[:end] for end in range(len(data))] + [damaged(data, rng) for _ in range(400)]
    errors = []
    for copy in copies:
        try:
            assert read(path, copy).outputs
        except NandnetError as error:
            errors.append(str(error))
    assert 100 < len(errors) < len(copies)
    assert [error for error in errors if f" --> {path}" not in error] == []
