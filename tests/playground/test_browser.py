"""The playground in Chromium. Only the first test is quick."""

from contextlib import contextmanager

import pytest

import nandnet
from chromium import chromium
from playing import playing


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with playing(tmp_path_factory.mktemp("folder")) as address:
        yield address


@contextmanager
def visiting(browser, address):
    """The page must raise no error, and ask nothing of any other server."""
    errors, requests = [], []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield settled(page)
    assert errors == []
    assert all(url.startswith((address, "blob:", "data:")) for url in requests)


@pytest.fixture
def page(browser, address):
    with visiting(browser, address) as page:
        yield page


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def write(page, text):
    page.fill("#text", text)
    settled(page)


def outputs(page):
    return page.locator("#outputs output").all_text_contents()


def last_column(page):
    return "".join(page.locator("#rows td:last-child").all_text_contents())


def flip(page, name):
    page.locator("#inputs").get_by_role("button", name=name, exact=True).click()


def test_a_circuit_is_typed_broken_and_mended(page):
    write(page, "# 🙂\ny = a")
    page.keyboard.type(" & b")
    assert last_column(settled(page)) == "0001"
    flip(page, "a")

    page.focus("#text")
    page.keyboard.insert_text(" nand c")
    assert settled(page).inner_text("#messages").startswith("Line 2: this needs brackets")
    assert "".join(page.locator("#lines .wrong mark").all_text_contents()) == "a & b nand c"
    assert last_column(page) == "0001"

    page.get_by_role("button", name="a & (b nand c)").click()
    assert settled(page).input_value("#text") == "# 🙂\ny = a & (b nand c)"
    assert (last_column(page), outputs(page)) == ("00001110", ["1"])
    assert page.locator("#lines mark").count() == 0
    assert page.inner_text("#verdict") == "proved equal to its source"


@pytest.mark.slow
def test_one_click_shrinks_the_full_adder_and_work_survives_a_reload(page):
    assert page.inner_text("#neurons") == "18 neurons"
    page.get_by_label("Threshold").check()
    assert settled(page).inner_text("#neurons") == "5 neurons"
    page.click("#n4 > ellipse", force=True)
    page.locator("#fields").get_by_label("bias").fill("7")
    write(page, page.input_value("#text") + "# A comment changes nothing.")
    assert page.is_visible("#edits")
    write(page, "y = a & b & ~c")
    flip(page, "a"), flip(page, "b")
    page.get_by_role("tab", name="Matrices").click()
    page.reload()
    assert settled(page).input_value("#text") == "y = a & b & ~c"
    assert (page.inner_text("#neurons"), outputs(page)) == ("1 neuron", ["1"])
    assert (page.is_visible("#matrix"), page.is_visible("#stage")) == (True, False)


@pytest.mark.slow
def test_nand_is_never_chosen_beside_a_flat_network(page):
    page.get_by_label("Flat").check()
    assert settled(page).get_by_label("Threshold").is_checked()
    page.get_by_label("NAND", exact=True).check()
    assert settled(page).inner_text("#neurons") == "18 neurons"
    assert page.get_by_label("Size").is_checked()


@pytest.mark.slow
def test_the_examples_open_with_their_imports_and_the_tabs_that_apply(page, examples):
    names = page.locator("#examples option").evaluate_all("all => all.map((each) => each.value)")
    assert names[1:] == sorted(path.stem for path in examples.glob("*.bool"))
    page.get_by_label("0", exact=True).check()
    for name, extra in [("alu", ["Truth table"]), ("counter", ["Karnaugh map", "States"])]:
        page.select_option("#examples", name)
        tabs = settled(page).get_by_role("tab").all_inner_texts()
        assert tabs == ["Network", "As written", "NANDs", "Matrices", *extra]
    for name in ("As written", "NANDs", "Karnaugh map", "States"):
        page.get_by_role("tab", name=name).click()
        page.wait_for_function("() => document.querySelector('#figure img')?.naturalWidth > 100")
    page.focus("#text")
    page.keyboard.press("Control+z")
    assert "module alu" in page.input_value("#text")


@pytest.mark.slow
def test_the_downloads_hold_the_network_in_view(page, tmp_path):
    write(page, "y = a ^ b")
    write(page, "y = a ^")
    for button in page.locator("#downloads button").all():
        with page.expect_download() as started:
            button.click()
        started.value.save_as(tmp_path / started.value.suggested_filename)
    for name in ("circuit.npz", "circuit.onnx"):
        assert nandnet.verify(nandnet.load(tmp_path / name), "y = a ^ b")
    assert "<svg" in (tmp_path / "circuit.svg").read_text("utf-8")
    assert (tmp_path / "circuit.bool").read_text() == "y = a ^"
    assert '<pre id="expression">y = a ^ b</pre>' in (tmp_path / "circuit.html").read_text("utf-8")


@pytest.mark.slow
def test_an_edited_weight_marks_rows_and_takes_back_the_verdict(page):
    write(page, "y = a nand b")
    page.click("#n2 > ellipse", force=True)
    page.locator("#fields").get_by_label("bias").fill("1")
    assert (page.locator("#rows .flips").count(), page.is_visible("#verdict")) == (2, False)
    write(page, "y = a nand b  # The same network keeps its edit.")
    assert (page.locator("#rows .flips").count(), page.is_visible("#verdict")) == (2, False)
    page.get_by_role("button", name="Restore").click()
    assert (last_column(page), page.is_visible("#verdict")) == ("1110", True)


@pytest.mark.slow
def test_the_next_edit_cancels_a_long_compile(page):
    page.get_by_label("3", exact=True).check()
    page.fill("#text", "module m(a[40], b[40]) -> (y[80]) { y = a * b }")
    page.wait_for_selector("#verdict:text-is('not optimised yet')")
    page.wait_for_selector("#task:text-matches('optimising')")
    write(page, "y = a nand b")
    assert page.inner_text("#neurons") == "1 neuron"


@pytest.mark.slow
def test_a_network_with_too_many_relays_offers_the_skip_layout(page):
    page.get_by_label("0", exact=True).check()
    write(page, "module m(a[800], b[800]) -> (y[801]) { y = a + b }")
    page.get_by_role("button", name="--layout skip").click()
    assert settled(page).inner_text("#size").endswith("with skip connections")


@pytest.mark.slow
def test_what_is_typed_stays_text(page):
    markup = "<img src=x onerror=document.title=1></textarea></script>"
    write(page, f'# {markup}\nimport "{markup}"\nmodule m(a) -> (y) {{ y = a }}')
    assert markup in page.inner_text("#messages")
    page.reload()
    assert markup in settled(page).inner_text("#lines")
    assert page.locator("img").count() == 0


@pytest.mark.slow
def test_nothing_spills_sideways_on_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for tab in page.get_by_role("tab").all():
        tab.click()
        page.wait_for_selector("#figure img, #controls:visible")
        assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.slow
def test_a_file_and_its_import_are_followed_and_never_written(browser, tmp_path):
    top, part = tmp_path / "top.bool", tmp_path / "part.pla"
    top.write_text(text := 'import "part.pla"\nmodule top(a, b) -> (y) { y = part(a, b) }')
    part.write_text(".i 2\n.o 1\n11 1\n.e\n")
    with playing(tmp_path, "top.bool") as address, visiting(browser, address) as page:
        assert last_column(page) == "0001"
        page.click("#text")
        page.keyboard.type("typed")
        assert page.input_value("#text") == top.read_text() == text
        part.write_text(".i 2\n.o 1\n00 1\n.e\n")
        page.wait_for_selector("#rows tbody tr:first-child td:last-child:text-is('1')")
        top.write_text(text.replace("(a, b) }", "(a, c) }"))
        assert page.inner_text("#lines mark") == "c"
        assert last_column(page) == "1000"


@pytest.mark.slow
def test_a_saved_network_is_followed_with_its_own_weights(browser, tmp_path):
    nandnet.compile("y = step(a + b - 1.5)").save(path := tmp_path / "net.npz")
    with playing(tmp_path, path) as address, visiting(browser, address) as page:
        assert (last_column(page), page.get_by_label("ReLU").is_disabled()) == ("0001", True)
        nandnet.compile("y = step(a + b - 0.5)").save(path)
        page.wait_for_selector("#n2 text:text-is('−0.5')")
        assert last_column(page) == "0111"
