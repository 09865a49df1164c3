"""The chips here are invented: the course asks that its own exercises stay unsolved."""

import json
from itertools import product

import pytest

import nandnet

VETO = """/** One unless b objects. */
CHIP Veto { IN a, b; OUT out;
    PARTS:
    Nand(a=m, b=m, out=out);  // The parts are in no order.
    Nand(a=a, b=not-b, out=m);
    Nand (a = b , b = true, out = not-b) ;
}"""
SHUFFLE = """CHIP Shuffle { IN in[8]; OUT out[16], top, open[2]; PARTS:
    Not16(in[0..3]=in[4..7], in[4..7]=in[0..3], in[8..9]=true, out=out, out[7]=top, out[0..1]=low);
    Veto(a=low[0], b=false, out=open[1]);
}"""
BLINK = """CHIP Blink { IN on; OUT out; PARTS:
    Veto(a=on, b=was, out=now); DFF(in=now, out=was, out=out);
}"""
VETO_SCRIPT = """load Veto.hdl, output-file Veto.out, compare-to Veto.cmp,
output-list a%B1.1.1 b out%D1.1.1;
set a 1, set b %B0, eval, output; /* and then */ set b 1, eval, output;"""
VETO_TABLE = "| a | b |out|\n| 1 | 0 | 1 |\n| 1 | * | 0 |\n"


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        return tmp_path

    write(Veto_hdl=VETO, Shuffle_hdl=SHUFFLE, Blink_hdl=BLINK)
    return write


def test_sub_buses_constants_and_several_wires_from_one_pin(folder):
    net = nandnet.compile_file(folder() / "Shuffle.hdl", opt=0)
    for value in (0x00, 0x1E, 0xA7):
        out = 0xFFFF ^ (value >> 4 | (value & 15) << 4 | 0x300)
        assert net({"in": value}) == {"out": out, "top": out >> 7 & 1, "open": 2 * (out & 1)}


def test_what_learners_do_with_constants(folder):
    parts = """DMux(in=a, sel=b, a=False, b=false);
        Not16(in[0]=False, in=true, in[1]=false, out[0..2]=out);"""
    path = folder(T_hdl=f"CHIP T {{ IN a, b; OUT out[3]; PARTS: {parts} }}") / "T.hdl"
    assert nandnet.verify(path, "module m(a, b) -> (out[3]) { out = a & ~b ? 2 : 3 }")


def test_a_chip_beside_the_file_comes_before_the_built_in_one(folder):
    path = folder(T_hdl="CHIP T { IN a, b; OUT out; PARTS: Or(a=a, b=b, out=out); }") / "T.hdl"
    assert nandnet.verify(path, "out = a | b")
    folder(Or_hdl=VETO.replace("Veto", "Or"))
    assert nandnet.verify(path, "out = a & ~b")
    folder(Or_hdl="CHIP Or { IN a, b; OUT out; BUILTIN Xor; CLOCKED a; }")
    assert nandnet.verify(path, "out = a ^ b")
    wide = folder(Or16_hdl="CHIP Or16 { IN a[16], b[16]; OUT out[16]; BUILTIN Or; }") / "Or16.hdl"
    assert nandnet.read(wide).output_bits == 16


def test_as_written_every_nand_counts(folder, cli):
    parts = "Veto(a=a, b=false, out=x); Veto(a=a, b=false, out=y); Veto(a=x, b=b, out=out);"
    folder(T_hdl=f"CHIP T {{ IN a, b; OUT out; PARTS: {parts} }}")
    written, best = (json.loads(cli("info", "T.hdl", "--json", *x).out) for x in (["-O0"], []))
    assert (written["gates"], best["gates"]) == (9, 3)
    assert best["notes"] == ["as written, `T` has 9 NANDs"]


def test_a_comment_may_be_in_any_encoding(folder):
    path = folder() / "Veto.hdl"
    path.write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + VETO.replace("\n", "\r\n").encode())
    assert nandnet.verify(path, "out = a & ~b")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("Vito(a=a, out=out);", "there is no chip `Vito`"),
        ("Veto(c=a, out=out);", "`Veto` has no pin `c`"),
        ("Veto(a=w, out=out);", "connects 1 bit of the part's `a` to 4 bits of `w`"),
        ("Not16(in=false, out=out);", "connects 16 bits"),
        ("Veto(a=w[4], out=out);", "`w` has no bit 4"),
        ("Not16(in[3..0]=w);", "low bit first"),
        ("Veto(a=x, out=out);", "nothing drives the pin `x`"),
        ("Veto(out=out); Veto(out=out);", "`out` is driven twice"),
        ("Veto(a=a, a=w[0], out=out);", "connected twice"),
        ("Veto(out=a);", "cannot drive `a`"),
        ("T(a=a, out=out);", "a part of itself"),
        ("Veto(a=y, out=x); Not(in=x, out=y, out=out);", "combinational loop"),
        ("Veto(a=a out=out);", "expected .* but found `out`"),
    ],
)
def test_a_faulty_chip_is_refused(folder, parts, message):
    path = folder(T_hdl=f"CHIP T {{ IN a, w[4]; OUT out;\nPARTS: {parts} }}") / "T.hdl"
    with pytest.raises(nandnet.NandnetError, match=message) as refusal:
        nandnet.read(path)
    assert refusal.value.location.line


def test_the_built_in_alu_follows_its_control_bits(folder):
    net = nandnet.compile_file(folder(ALU_hdl="CHIP ALU { BUILTIN ALU; }") / "ALU.hdl", opt=0)
    for zx, nx, zy, ny, f, no in product((0, 1), repeat=6):
        x, y = (0 if zx else 0x1234) ^ -nx, (0 if zy else 0xBEEF) ^ -ny
        out = ((x + y if f else x & y) ^ -no) & 0xFFFF
        found = net(x=0x1234, y=0xBEEF, zx=zx, nx=nx, zy=zy, ny=ny, f=f, no=no)
        assert found == {"out": out, "zr": out == 0, "ng": out >> 15}


def test_a_script_passes_or_names_the_first_cell_that_differs(folder, cli):
    folder(Veto_tst=VETO_SCRIPT, Veto_cmp=VETO_TABLE)
    assert (done := cli("test", "Veto.tst")).status == 0
    assert done.out == "passed: 2 rows\n"
    assert (done := cli("test", "Veto.tst", "-e", "out = a | b")).status == 1
    assert done.out.startswith("failed: row 2, column `out` is 1, and should be 0\n --> Veto.cmp:3")


def test_a_script_with_no_load_is_for_the_chip_of_its_name(folder):
    script = "output-list time%S1.4.1 out; set on 1; repeat 2 { tick, output; tock, output; }"
    table = "|time|out|\n|0+|0|\n|1|1|\n|1+|1|\n|2|0|"
    assert nandnet.test(folder(Blink_tst=script, Blink_cmp=table) / "Blink.tst").rows == 4


def test_a_script_loads_a_program_and_looks_inside_parts(folder):
    """`Store` keeps its two words inverted, and the high one first."""
    store = """CHIP Store { IN in[16], load, address; OUT out[16]; PARTS:
        Not16(in=in, out=n); Veto(a=load, b=address, out=l0); And(a=load, b=address, out=l1);
        Register(in=n, load=l1, out=r1); Register(in=n, load=l0, out=r0);
        Mux16(a=r0, b=r1, sel=address, out=m); Not16(in=m, out=out); }"""
    player = """CHIP Player { IN go; PARTS:
        RAM64(in=sum, load=go, address=at[0..5]); Add16(a=word, b=kept, out=sum);
        Store(address=true, out=kept); ROM32K(address=at[0..14], out=word); PC(inc=go, out=at); }"""
    script = """load Player.hdl, output-list PC[]%D0.4.0 RAM64[1]%D1.6.1 Store[1]%X1.4.1;
        ROM32K load P.hack, set Store[1] -10, set go 1; while PC[] < 2 { tick, tock, output; }"""
    table = "|PC|RAM|Store|\n|1|0|FFF6|\n|2|-3|FFF6|"
    files = {"P_hack": f"{5:016b}\n{7:016b}\n", "P_tst": script, "P_cmp": table}
    assert nandnet.test(folder(Store_hdl=store, Player_hdl=player, **files) / "P.tst").rows == 2


def test_a_script_that_waits_for_a_key_is_given_it(folder):
    script = "output-list out%D1.6.1; while out <> 75 { tick, tock; } output;"
    chip = "CHIP K { OUT out[16]; PARTS: Keyboard(out=out); }"
    path = folder(K_hdl=chip, K_tst=script, K_cmp="|out|\n|75|") / "K.tst"
    assert nandnet.test(path)
    folder(K_hdl=chip.replace("out=out", "out[0]=out[0]"))
    assert nandnet.test(path).found == "1"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Veto.hdl", "And.hdl", "cannot read And.hdl"),
        ("set a 1", "set c 1", "there is no pin `c`"),
        ("set a 1", "set a 2", "2 does not fit in 1 bit"),
        ("set a 1", "set RAM8[0] 1", "has no part `RAM8`"),
        ("set a 1", "jump", "`jump` is no command"),
        ("set a 1,", "repeat { eval; }", "not a loop that ends"),
        ("set b 1, eval, output;", "", "the script ends before this row"),
        ("set b 1, eval, output;", "set b 1, eval, output, output;", "has no row for this"),
    ],
)
def test_a_faulty_script_is_an_error_and_no_failure(folder, cli, old, new, message):
    folder(Veto_tst=VETO_SCRIPT.replace(old, new), Veto_cmp=VETO_TABLE)
    assert (done := cli("test", "Veto.tst")).status == 2
    assert message in done.err


def test_any_circuit_is_checked_against_a_csv(folder, cli, examples):
    adder = [examples / "adder.bool", "-p", "N=4"]
    folder(v_csv="why;SUM;a;b\nplain;8;3;5\nopen;x;1;1\nsome;0b1xx10;15;0xF\n")
    assert cli("test", *adder, "v.csv").out == "passed: 3 rows\n"
    folder(v_csv="a,b,sum[4]\n1,1,0\n8,8,0\n")
    report = json.loads((done := cli("test", "v.csv", *adder, "--json")).out)
    assert (done.status, report["row"], report["column"], report["found"]) == (1, 2, "sum[4]", "1")
    folder(v_csv="a,b,total\n1,1,2\n")
    assert "no column holds an expected output" in cli("test", *adder, "v.csv").err


def test_the_rows_of_a_csv_are_cycles(folder):
    path = folder(v_csv="on,out\n1,0\n1,1\n1,0\n0,1\n0,0\n")
    assert nandnet.test(path / "v.csv", path / "Blink.hdl").rows == 5
