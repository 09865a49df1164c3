"""The answers to the browser, without a server or a worker."""

import base64

import onnx
import pytest

import nandnet
from nandnet.playground.jobs import Job, Setup, Version, answer


def ask(text, setup=None, **job):
    return answer(setup or Setup(), Job(Version(text, "", "nand", "layered", "size", 0), **job))


@pytest.mark.parametrize(
    ("text", "fixes"),
    [
        ("y = majorty(a, b, c)", ["majority"]),
        ("t = c\ny = a & b nand t", ["(a & b) nand t", "a & (b nand t)"]),
        ("module m(a[4], b[4]) -> (y[4]) { y = a + b }", ["(a + b)[3:0]"]),
        ("module m(a) -> (y) { reg r = 0; r = a; y = r }", ["next r"]),
        ("module m(a[4]) -> (y[4]) { y = a & 0101 }", ["0b0101", "101"]),
        ("y = a <> b", []),  # The hint's `a != b` is an example.
        ("module m(a[4], b) -> (y[4]) { y = a & b }", ["repeat(b, 4)"]),  # `a[0]` is not for `b`.
    ],
)
def test_a_hint_is_offered_only_if_it_can_stand_in_the_marked_place(text, fixes):
    assert ask(text)["error"]["fixes"] == fixes


@pytest.mark.parametrize(
    ("text", "views"),
    [
        ("y = a & b", ["source", "netlist", "kmap"]),
        ("module m(a[7]) -> (y) { y = all(a) }", ["source", "netlist"]),
        (
            "module m(t) -> (q) { reg s = 0; next s = t; q = s }",
            ["source", "netlist", "kmap", "states"],
        ),
        ("y = sigmoid(a - b)", []),
    ],
)
def test_the_views_that_are_offered_can_be_drawn(text, views):
    assert ask(text)["views"] == views
    for view in views:
        assert b"<svg" in base64.b64decode(ask(text, view=view, suffix=".svg")["file"])


def test_a_download_has_the_edited_weights_and_no_claim_of_a_proof(tmp_path):
    reply = ask("y = a nand b", suffix=".npz", edits=[(2, 1)])
    (path := tmp_path / "nor.npz").write_bytes(base64.b64decode(reply["file"]))
    net = nandnet.load(path)
    assert [net(a=a, b=b)["y"] for a in (0, 1) for b in (0, 1)] == [1, 0, 0, 0]
    assert net.check is None


@pytest.mark.parametrize(
    "name", ["../secret.bool", "{outside}/secret.bool", "link.bool", "../secret.x", "../none.csv"]
)
def test_nothing_is_imported_from_outside_the_folder(name, tmp_path, monkeypatch):
    (folder := tmp_path / "folder").mkdir()
    for path in (tmp_path / "secret.bool", tmp_path / "secret.x", folder / "own.bool"):
        path.write_text("y = a & b")
    (folder / "link.bool").symlink_to(tmp_path / "secret.bool")
    monkeypatch.chdir(folder)
    text = 'import "{}" as part\nmodule m(a, b) -> (y) {{ y = part(a, b) }}'
    assert "live" in ask(text.format("own.bool"))
    error = ask(text.format(name.format(outside=tmp_path)))["error"]
    assert error["message"].endswith("is outside the folder")


ROM = "reg r[0:1]; assign y = r[a];"


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        '`include "FOLDER/body.vh"',
        '`define BODY "FOLDER/body.vh"\n`include `BODY',
        f'{ROM} initial $readmemb("FOLDER/rom", r);',
        f'{ROM} localparam F = {{"FOLDER/rom", ".", "txt"}}; initial $readmemb(F, r);',
        f'{ROM} localparam string F = "FOLDER/rom"; initial $readmemb(F, r);',
    ],
)
def test_verilog_reads_nothing_from_outside_the_folder(body, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    for place, key in [(folder, "live"), (tmp_path, "error")]:
        for name, text in [("body.vh", "assign y = ~a;"), ("rom", "1 0"), ("rom.txt", "1 0")]:
            (place / name).write_text(text)
        text = f"module m(input a, output y);\n{body}\nendmodule".replace("FOLDER", str(place))
        (path := folder / "m.v").write_text(text)
        assert key in (reply := ask("", Setup(files=[path])))
    assert reply["error"]["message"].endswith("is outside the folder")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('`line 1 "OUTSIDE" 0\nassign y = ;', "syntax error"),
        (f'{ROM} reg [1600:1] f = "OUTSIDE"; initial $readmemb(f, r);', "must be a constant"),
        ('`define BODY "m.v"\n`include `BODY', "a name from a macro"),
    ],
)
def test_an_error_in_verilog_quotes_nothing_from_outside_the_folder(body, said, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    (outside := tmp_path / "diary").write_text("private words")
    text = f"module m(input a, output y);\n{body}\nendmodule".replace("OUTSIDE", str(outside))
    (path := folder / "m.v").write_text(text)
    error = str(ask("", Setup(files=[path]))["error"])
    assert (said in error, "private words" in error) == (True, False)


def test_a_chip_has_no_part_from_outside_the_folder(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    chip = "CHIP {} {{ IN a; OUT out; PARTS: {}(a=a, {}out=out); }}"
    (tmp_path / "Part.hdl").write_text(chip.format("Part", "Nand", "b=a, "))
    (path := folder / "Top.hdl").write_text(chip.format("Top", "Part", ""))
    (folder / "Part.hdl").symlink_to(tmp_path / "Part.hdl")
    assert ask("", Setup(files=[path]))["error"]["message"].endswith("is outside the folder")


def test_the_weights_beside_a_model_are_followed_too(tmp_path):
    nandnet.compile("y = a & b", opt=0).export(path := tmp_path / "net.onnx")
    options = {"save_as_external_data": True, "location": "weights", "size_threshold": 0}
    onnx.save(onnx.load(path), path, **options)
    assert "live" in ask("", setup := Setup(files=[path]))
    assert {file.name for file in setup.files_read} == {"net.onnx", "weights"}


def test_a_missing_file_or_a_bad_option_is_refused_before_the_server_starts(cli):
    for arguments, cause in [(["none.bool"], "cannot read none.bool"), (["-O7"], "opt cannot be")]:
        done = cli("play", "--no-browser", *arguments)
        assert (done.status, done.out, cause in done.err) == (2, "", True)
