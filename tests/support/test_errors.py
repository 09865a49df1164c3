import pickle

from nandnet.support.errors import Location, NandnetError, did_you_mean


def test_an_error_shows_its_line_with_a_caret_and_a_hint():
    place = Location("adder.bool", 12, 5, "y = cary & b", length=4)
    error = NandnetError("unknown name", place, did_you_mean("cary", ["sum", "carry"]))
    assert str(error).splitlines() == [
        "unknown name",
        " --> adder.bool:12:5",
        "   |",
        "12 | y = cary & b",
        "   |     ^^^^",
        "help: did you mean `carry`?",
    ]
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_caret_allows_for_tabs_and_wide_characters():
    assert Location("f", 1, 5, "\t和=\t?").excerpt()[1:] == ["1 |  和= ?", "  |      ^"]


def test_a_long_line_is_cut_around_the_caret():
    _, line, carets = Location("f", 1, 5001, "a" * 5000 + "?" + "b" * 5000).excerpt()
    assert len(line) < 120
    assert line[carets.index("^")] == "?"


def test_control_characters_never_reach_the_terminal():
    assert str(NandnetError("no input `\x1b[2J`")) == r"no input `\x1b[2J`"
