import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import assert_computes

INVERTER = "const ONE = 1\nmodule invert(a) -> (y) { y = a ^ ONE }\n"
EQUATIONS = "# A comment\nt = a &\n    b\n\ny = t | c\n"
MODULE = "module m(a, b, c) -> (y) {\n    t = a &\n        b\n\n    y = t | c  # A comment\n}\n"


def read_error(path):
    with pytest.raises(nandnet.NandnetError) as raised:
        nandnet.read(path)
    return raised.value


@pytest.mark.parametrize("text", [EQUATIONS, MODULE], ids=["equations", "module"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: "\n \n" + text.replace("\n", " \n\n"),
        str.rstrip,
    ],
    ids=["crlf", "cr", "byte-order mark", "tabs", "no-break spaces", "blank lines", "no newline"],
)
def test_text_reads_the_same_however_it_was_saved(text, saved, tmp_path):
    path = tmp_path / "my círcuit.BOOL"
    path.write_bytes(saved(text).encode())
    for netlist in (nandnet.read(path), nandnet.parse(saved(text))):
        assert_computes(netlist, lambda a, b, c: a & b | c)


def test_equations_take_the_name_of_their_file_and_are_not_echoed(tmp_path):
    (tmp_path / "my gate.bool").write_text(EQUATIONS)
    netlist = nandnet.read(tmp_path / "my gate.bool")
    assert (netlist.name, netlist.notes) == ("my gate", ())


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "empty"), ("y = ¬a".encode("utf-16"), "save it as UTF-8"), (b"y = a\n\0", ":2:1")],
)
def test_a_file_that_is_no_source_is_named(content, words, cli, tmp_path):
    (tmp_path / "bad.bool").write_bytes(content)
    (tmp_path / "bad.npz").write_text("kept")
    outcome = cli("compile", "bad.bool", "-o", "bad.npz")
    assert outcome.status == 2
    assert "bad.bool" in outcome.err
    assert words in outcome.err
    assert (tmp_path / "bad.npz").read_text() == "kept"


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    assert "no such file" in read_error(tmp_path / "absent.bool").message
    (tmp_path / "folder.bool").mkdir()
    assert "a folder" in read_error(tmp_path / "folder.bool").message


def test_imports_are_relative_and_read_once(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/invert.bool").write_text(INVERTER)
    (tmp_path / "parts/both.bool").write_text("y = a & b")
    (tmp_path / "parts/twice.bool").write_text(
        'import "invert.bool"\nmodule twice(a) -> (y) { y = invert(invert(a)) }'
    )
    (tmp_path / "top.bool").write_text(
        "module top(a, b) -> (y) { y = invert(both(twice(a), b)) & ONE }\n"
        'import "parts/twice.bool"; import "parts/../parts/invert.bool"; import "parts/both.bool"'
    )
    assert_computes(nandnet.read(tmp_path / "top.bool"), lambda a, b: 1 - (a & b))
    assert nandnet.read(tmp_path / "top.bool", top="twice").name == "twice"


def test_an_error_in_an_imported_file_points_there(tmp_path):
    (tmp_path / "part.bool").write_text("\nmodule part(a) -> (y) { y = b }")
    (tmp_path / "top.bool").write_text('import "part.bool"\nmodule m(a) -> (y) { y = part(a) }')
    location = read_error(tmp_path / "top.bool").location
    assert (location.file, location.line) == (str(tmp_path / "part.bool"), 2)


def test_files_that_import_each_other_are_refused(tmp_path):
    (tmp_path / "a.bool").write_text('import "b.bool"\n' + INVERTER)
    (tmp_path / "b.bool").write_text('import "a.bool"')
    assert read_error(tmp_path / "a.bool").message.endswith("a.bool → b.bool → a.bool")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('import "absent.bool"', "no such file"),
        ('import "adder.v"', "adder.v"),
        ("import adder", 'write `import "other.bool"`'),
    ],
)
def test_a_bad_import_is_marked(line, words):
    error = error_of(f"{INVERTER}{line}")
    assert error.location.line == 3
    assert words in str(error)
