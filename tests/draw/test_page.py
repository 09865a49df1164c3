"""The interactive page, in Chromium. The tests that open it with `in_both` run in Firefox too.

A browser is slow, so only two are quick: that the page computes, and that names stay text.
"""

import math
import random
import shutil
import time
from functools import partial
from itertools import product

import pytest

import nandnet
from chromium import chromium
from draw_cases import AWKWARD_NAMES, FULL_ADDER, bump, signed_copy, with_names
from firefox import firefox
from given_weights import dense

LAPTOP, PHONE = {"width": 1280, "height": 768}, {"width": 320, "height": 640}

# Text in a box that scrolls is within reach, and may pass under that box's fixed headings.
TEXT_FAULTS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const lines = [], faults = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, range = new Range();
    range.selectNode(node);
    if (!node.data.trim() || node.parentElement.closest(".scrolls, #sum")) continue;
    for (const box of range.getClientRects()) {
      if (node.parentElement.checkVisibility()) lines.push({ node, box: box.toJSON() });
    }
  }
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  const leaves = (box, room) => box.left < room.left - 1 || box.right > room.right + 1
    || box.top < room.top - 1 || box.bottom > room.bottom + 1;
  lines.forEach(({ node, box }, k) => {
    const parent = node.parentElement.closest("#stage, #inspector, section, body");
    if (leaves(box, parent.getBoundingClientRect())) faults.push(`cut: ${node.data}`);
    for (const other of lines.slice(0, k)) {
      if (meet(box, other.box)) faults.push(`overlap: ${node.data}, ${other.node.data}`);
    }
  });
  for (const each of document.querySelectorAll(".bit, .scrolls, input, select")) {
    const [box, room] = [each, each.closest("section")].map((e) => e.getBoundingClientRect());
    if (box.width && leaves(box, room)) faults.push(`cut: ${each.outerHTML.slice(0, 80)}`);
  }
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [...faults, "the page scrolls sideways"] : faults;
}"""


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture(scope="module")
def firefox_tab(tmp_path_factory):
    if not (program := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("this test needs `firefox` or `firefox-esr` on PATH")
    with firefox(program, tmp_path_factory.mktemp("profile")) as tab:
        yield tab
    assert tab.errors == []


def opened(tab, circuit, path, size=LAPTOP, **options):
    circuit.draw(path, **options)
    tab.set_viewport_size(size)
    tab.goto(path.as_uri())
    wait_for(tab, "body[aria-busy=false]")
    return tab


@pytest.fixture(params=["chromium", "firefox"])
def in_both(request, tmp_path):
    if request.param == "chromium":
        return request.getfixturevalue("visit")
    return partial(opened, request.getfixturevalue("firefox_tab"), path=tmp_path / "page.html")


@pytest.fixture
def visit(tab, tmp_path):
    """Open a circuit's page. It must raise no error, and ask for nothing but itself."""
    path, requests, errors = tmp_path / "page.html", [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "pageerror": lambda error: errors.append(error.message),
        "console": lambda message: message.type == "error" and errors.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield partial(opened, tab, path=path)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []
    assert set(requests) == {path.as_uri()}


@pytest.fixture(scope="module")
def full_adder():
    return nandnet.compile(FULL_ADDER, opt=0)


@pytest.fixture(scope="module")
def cpu(examples):
    return nandnet.compile_file(examples / "cpu.bool", opt=0)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The square root, from a file."""
    path = tmp_path_factory.mktemp("root") / "root.npz"
    nandnet.approximate(math.sqrt, (100, 200), error=0.01).save(path)
    return nandnet.load(path)


@pytest.fixture(scope="module")
def alu(examples):
    return nandnet.compile_file(examples / "alu.bool", opt=0)


def each(page, selector, script="e.textContent"):
    """The script's value for each element `e`."""
    return page.evaluate(f"s => [...document.querySelectorAll(s)].map((e) => {script})", selector)


def wait_for(page, selector):
    deadline = time.monotonic() + 30
    while not each(page, selector, "true"):
        assert time.monotonic() < deadline, selector
        time.sleep(0.02)


def choose(page, selector, value):
    each(
        page, selector, f"(e.value = {value}, e.dispatchEvent(new Event('input')), e.onchange?.())"
    )


def boxes(page, selector):
    return each(page, selector, "e.getBoundingClientRect().toJSON()")


def click(page, selector):
    (box,) = boxes(page, selector)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def outputs(page):
    return each(page, "#outputs output")


def bit(page, name):
    return page.locator("#inputs").get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def enter(page, name, text, then="Enter"):
    """As a user does it: a click, then key by key."""
    field(page, name).click()
    for key in [*(text or ["Backspace"]), then]:
        page.keyboard.press(key)


def body(page, unit):
    return page.locator(f"#n{unit} > :first-child")


def point_at(page, element):
    box = element.bounding_box()
    page.mouse.move(*(middle := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
    return middle


def test_clicks_light_the_neurons_that_fire_in_python(visit, full_adder):
    page, inputs = visit(full_adder), {"a": 0, "b": 0, "cin": 0}
    for name in ["a", "b", "a", "cin", "a", "b", "a"]:
        bit(page, name).click()
        inputs[name] ^= 1
        assert outputs(page) == [str(sum(inputs.values()) % 2), str(sum(inputs.values()) // 2)]
        layers = full_adder.activations([list(inputs.values())])
        dark = page.locator("#stage .node > ellipse").evaluate_all(
            "all => all.map(e => e.getAttribute('fill').match(/\\d+/g).reduce((a, b) => a + +b, 0))"
        )
        assert [grey < 300 for grey in dark] == [value for layer in layers for value in layer[0]]


def drag(page, element, distance):
    x, y = point_at(page, element)
    page.mouse.down()
    page.mouse.move(x + distance, y)
    page.mouse.up()


def resize(page, size):
    page.set_viewport_size(size)
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


@pytest.mark.slow
def test_an_input_in_the_picture_flips_when_clicked_but_not_when_dragged(visit, full_adder):
    page = visit(full_adder, values={"b": 1})
    for distance in (0, 40):
        drag(page, body(page, 0), distance)
        assert outputs(page) == ["0", "1"]


@pytest.mark.slow
def test_the_zoom_outlasts_a_resize_and_the_picture_stays_in_sight(visit, full_adder):
    page = visit(full_adder)
    fitted = body(page, 0).bounding_box()
    page.get_by_label("Zoom in").click()
    resize(page, PHONE)
    resize(page, LAPTOP)
    assert body(page, 0).bounding_box()["width"] == pytest.approx(1.5 * fitted["width"], abs=1)
    for _ in range(3):
        drag(page, page.locator("#stage"), 400)
    assert body(page, 0).bounding_box()["x"] == pytest.approx(fitted["x"], abs=20)
    page.get_by_role("button", name="Fit").click()
    assert body(page, 0).bounding_box() == pytest.approx(fitted, abs=0.5)


@pytest.mark.slow
def test_the_wheel_over_the_picture_scrolls_the_page(visit, full_adder):
    page = visit(full_adder)
    point_at(page, page.locator("#stage"))
    page.mouse.wheel(0, 100)
    page.wait_for_function("() => scrollY > 0")


@pytest.mark.slow
def test_a_wire_that_carries_a_1_is_thicker(in_both, full_adder):
    page = in_both(full_adder, values={"a": 1})
    width = "parseFloat(getComputedStyle(e).strokeWidth)"
    on, off = (each(page, f".edge.unit{unit} > path", width)[0] for unit in (0, 1))
    assert on > 2 * off


@pytest.mark.slow
def test_a_neuron_shows_its_sum_to_the_pointer_and_to_the_keyboard(visit):
    page = visit(nandnet.compile("y = a nand b", opt=0), values={"a": 1})
    point_at(page, body(page, 2))
    assert [page.inner_text(part) for part in ("#name", "#label")] == ["#2", "y"]
    assert page.inner_text("#sum") == "-2·a + -2·b + 3 = -2·1 + -2·0 + 3"
    assert page.inner_text("#outcome") == "w·x + b = 1 → fires"
    page.focus("#fit")
    for key in ["Tab", "ArrowLeft", "ArrowDown", "Enter", "ArrowRight"]:
        page.keyboard.press(key)
    assert page.inner_text("#outcome") == "w·x + b = -1 → does not fire"


@pytest.mark.slow
def test_a_click_pins_a_neuron_and_marks_its_row_in_the_pictures_order(in_both, full_adder):
    page, (first, stop) = in_both(full_adder), full_adder.layer_starts[2:4].tolist()
    click(page, f"#n{first} > ellipse")
    click(page, "#n0 > path")
    assert outputs(page) == ["1", "0"]
    assert each(page, "#name") == [f"#{first}"]
    assert each(page, "#matrix [aria-current=true] th", "e.firstChild.data") == [f"#{first}"]
    drawn = sorted(range(first, stop), key=lambda k: boxes(page, f"#n{k} > ellipse")[0]["y"])
    rows = each(page, "#matrix tbody th", "e.firstChild.data")
    assert rows == [f"#{unit}" for unit in drawn]
    assert set(rows) < set(each(page, "#stage .short-name"))


@pytest.mark.slow
def test_buses_wider_than_a_float_are_exact(visit, examples):
    net = nandnet.compile_file(examples / "adder.bool", params={"N": 80}, opt=0, layout="skip")
    page, rng = visit(net), random.Random(1)
    for a, b in [(2**80 - 1, 1), (2**53, 1), (rng.getrandbits(80), rng.getrandbits(80))]:
        field(page, "a").fill(str(a))
        enter(page, "b", hex(b))
        assert outputs(page) == [str(a + b)]
        assert int(page.inner_text("#outputs .hex"), 16) == a + b


@pytest.mark.slow
def test_typing_replaces_a_number_and_a_refused_one_changes_nothing(visit):
    page = visit(nandnet.compile("module m(a[8], b) -> (y[9]) { y = a + b }", opt=0))
    for text, key in [("5", "Enter"), ("7", "Enter"), ("12", "Tab")]:
        enter(page, "a", text, then=key)
        assert outputs(page) == [text]
    for wrong in ["-1", "1.5", "0101", "", "300"]:
        enter(page, "a", wrong, then="Tab")
        assert field(page, "a").get_attribute("aria-invalid") == "true"
        assert outputs(page) == ["12"]
    bit(page, "b").click()
    assert outputs(page) == ["13"]
    assert page.get_by_role("alert").inner_text() == "This holds 0 to 255."
    enter(page, "a", "0b10110011", then="End")
    assert field(page, "a").evaluate("field => field.scrollWidth <= field.clientWidth")


@pytest.mark.slow
def test_a_focused_register_follows_the_clock_until_a_key_is_typed(visit, examples):
    counter = nandnet.compile_file(examples / "counter.bool", params={"N": 8}, opt=0)
    page = visit(counter, values={"enable": 1})
    page.get_by_role("button", name="Run").click()
    field(page, "count").focus()
    page.wait_for_function("was => document.activeElement.value > +was", arg=outputs(page)[0])
    page.keyboard.type("200\n")
    assert page.inner_text("#run") == "Run"
    assert outputs(page)[0] == "200"


@pytest.mark.slow
def test_signed_ports_take_and_give_negative_numbers(visit):
    page = visit(signed_copy(), values={"a": -3})
    assert (field(page, "a").input_value(), outputs(page)) == ("-3", ["-3"])
    for text, expected in [("-8", "-8"), ("0xf", "-1"), ("7", "7"), ("8", "7"), ("-9", "7")]:
        enter(page, "a", text)
        assert outputs(page) == [expected]
    assert page.get_by_role("alert").inner_text() == "This holds -8 to 7."


@pytest.mark.slow
def test_each_layer_has_its_own_activation(visit):
    """|x| - 1, from two ReLUs."""
    layers = ([[1], [-1]], [0, 0]), ([[1, 1]], [-1])
    page = visit(dense(*layers, activations=["relu", "linear"], kind="real"))
    for x in (-2.5, 0.25):
        enter(page, "x0", str(x))
        assert float(*outputs(page)) == abs(x) - 1
    point_at(page, body(page, 2))
    assert page.inner_text("#outcome") == "w·x + b = -0.25 → max(0, -0.25) = 0"


@pytest.mark.slow
def test_sums_that_floats_would_round_are_exact(visit):
    """Added in order, these sums come to 0 and 1; they are really 1 and 0."""
    net = dense(([[1e16, 1, -1e16], [1e16, -1, -1e16]], [0, 1]))
    ones = {"x0": 1, "x1": 1, "x2": 1}
    assert net(ones) == {"y0": 1, "y1": 0}
    assert outputs(visit(net, values=ones)) == ["1", "0"]


@pytest.mark.slow
def test_the_truth_table_is_right_and_its_rows_set_the_inputs(visit, full_adder):
    page = visit(full_adder)
    rows = page.locator("#rows tbody tr")
    expected = [[*row, sum(row) % 2, sum(row) // 2] for row in product((0, 1), repeat=3)]
    assert [[*map(int, text.split())] for text in rows.all_inner_texts()] == expected
    rows.nth(1).click()
    rows.nth(6).press("Space")
    pressed = [bit(page, name).get_attribute("aria-pressed") for name in ("a", "b", "cin")]
    assert pressed == ["true", "true", "false"]
    assert outputs(page) == ["0", "1"]


@pytest.mark.slow
def test_a_long_truth_table_turns_its_pages(visit, examples):
    net = nandnet.compile_file(examples / "adder.bool", params={"N": 4}, opt=0)
    page = visit(net, values={"a": 6})
    page.get_by_label("Later rows").click()
    page.locator("#rows tbody tr").nth(9).click()
    assert [field(page, name).input_value() for name in "ab"] + outputs(page) == ["7", "9", "16"]


@pytest.mark.slow
def test_the_matrices_hold_the_weights(visit):
    page = visit(dense(([[7, 0], [-8, 9]], [5, -6]), ([[1.5, -2]], [4])))
    assert page.locator("#matrix td").all_inner_texts() == ["7", "0", "5", "-8", "9", "-6"]
    page.fill("#layer", "2")
    assert page.locator("#matrix td").all_inner_texts() == ["1.5", "-2", "4"]


@pytest.mark.slow
def test_the_slider_goes_from_step_to_sigmoid(visit):
    page = visit(nandnet.compile("y = a nand b", opt=0), values={"a": 1})
    for position, expected in [(70, 1 / (1 + math.exp(-1))), (55, 1 / (1 + math.exp(-2))), (0, 1)]:
        page.fill("#softness", str(position))
        assert float(*outputs(page)) == pytest.approx(expected, abs=5e-4)
        assert ("σ" in page.inner_text("#legend")) == (position > 0)


@pytest.mark.slow
def test_a_smooth_network_takes_real_numbers(visit):
    page = visit(bump())
    for x in (0.4, -3, 0.65):
        enter(page, "x0", str(x))
        assert float(*outputs(page)) == pytest.approx(bump()(x0=x)["y0"], abs=1e-5)


@pytest.mark.slow
def test_the_clock_runs_the_cpu_in_strips(visit, cpu, tmp_path):
    page, stepper = visit(cpu), cpu.stepper()
    assert (tmp_path / "page.html").stat().st_size < 5_000_000
    strips = page.locator("#stage canvas")
    at_first = strips.evaluate("canvas => canvas.toDataURL()")
    seen = page.evaluate("""() => Array.from({ length: 60 }, () => {
      const texts = [...document.querySelectorAll("#outputs output")].map((o) => o.textContent);
      document.getElementById("tick").click();
      return texts.map(Number);
    })""")
    assert seen == [list(stepper.step().values()) for _ in range(60)]
    assert [out for out, valid, _ in seen if valid] == [1, 1, 2, 3, 5, 8, 13]
    assert field(page, "pc").input_value() == str(stepper.registers["pc"])
    assert strips.evaluate("canvas => canvas.toDataURL()") != at_first
    page.get_by_role("button", name="Run").click()
    page.wait_for_selector("#cycle:not(:text-is('60'))")
    page.get_by_role("button", name="Reset").click()
    assert page.inner_text("#cycle") == "0"
    assert strips.evaluate("canvas => canvas.toDataURL()") == at_first


@pytest.mark.slow
def test_a_run_of_the_cpu_ends_and_its_history_holds_the_fibonacci_numbers(in_both, cpu):
    page = in_both(cpu)
    choose(page, "#speed", 1000)
    click(page, "#run")
    wait_for(page, "#rest:not([hidden])")
    assert each(page, "#run") == ["Run"]
    choose(page, "#when", "[...e.options].find((o) => o.text === 'when valid is 1').value")
    printed = each(page, "#cycles tr:not([hidden]) td:nth-child(2)")
    assert list(map(int, printed)) == [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]


@pytest.mark.slow
def test_reset_goes_back_to_the_values_that_were_set(visit, examples):
    counter = nandnet.compile_file(examples / "counter.bool", opt=0)
    page = visit(counter, values={"enable": 1, "count": 5})
    for button, count, rows in [("Clock", "6", 2), ("Reset", "5", 1)]:
        page.get_by_role("button", name=button, exact=True).click()
        assert (outputs(page)[0], page.locator("#cycles tbody tr").count()) == (count, rows)


@pytest.mark.slow
def test_an_approximation_shows_its_curves_and_warns_outside_its_range(in_both, root):
    page = in_both(root)
    assert float(*outputs(page)) == pytest.approx(math.sqrt(150), abs=0.01)
    assert len(each(page, ".chart polyline")) == 2 + root.neuron_count + 1
    choose(page, "#sliders input", 42)
    assert each(page, "#inputs input", "e.value") == ["121"]
    assert "the target is 11," in each(page, "#reading")[0]
    assert each(page, "#outside") == [""]
    choose(page, "#inputs input", 0)
    assert each(page, "#outside")[0].startswith("x is outside 100 to 200")


@pytest.mark.slow
def test_a_surface_is_shown_as_a_slice(visit):
    page = visit(nandnet.approximate("x + 10y", [(0, 1), (0, 2)], hidden=5, neurons="relu").network)
    page.get_by_role("slider", name="y", exact=True).fill("20")
    assert "x = 0.5, y = 2 the network gives 20.5, the target is 20.5" in page.inner_text(
        "#reading"
    )


@pytest.mark.slow
def test_a_page_shows_the_expression_that_it_came_from(visit, cli):
    cli("compile", "-e", "y = a &amp", "-O0", "--no-diagram")
    assert visit(nandnet.load("circuit.npz")).inner_text("#expression") == "y = a &amp"


def test_names_stay_text(visit):
    netlist = with_names(AWKWARD_NAMES)
    page = visit(netlist)
    assert page.locator("#inputs .name").all_inner_texts() == AWKWARD_NAMES
    assert page.inner_text("h1") == netlist.name
    assert page.title().startswith(netlist.name)
    assert page.locator("img, b, i").count() == 0
    bit(page, "</script>").click()
    assert outputs(page) == ["1"]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["y = 1", "y = a"])
def test_a_network_with_no_inputs_or_no_neurons_has_a_page(visit, source):
    net = nandnet.compile(source, opt=0, layout="skip")
    assert outputs(visit(net, values={port.name: 1 for port in net.inputs})) == ["1"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["full_adder", "alu", "cpu", "root"])
def test_nothing_overlaps_or_is_cut_off_on_a_laptop_or_a_phone(in_both, name, request):
    page = in_both(request.getfixturevalue(name))
    for size in (LAPTOP, PHONE):
        resize(page, size)
        assert page.evaluate(TEXT_FAULTS) == []
        assert boxes(page, "#matrix thead th")[-1]["right"] < size["width"]


@pytest.fixture(scope="module")
def counter(examples):
    return nandnet.compile_file(examples / "counter.bool", opt=0)


@pytest.mark.slow
def test_an_edited_weight_flips_a_step_and_moves_a_sigmoid_until_it_is_restored(visit):
    page = visit(nandnet.compile("y = a nand b", opt=0))
    click(page, "#n2 > ellipse")
    weight = page.locator("#fields").get_by_label("from a")
    weight.fill("-2.5")
    assert (each(page, "#rows .flips"), each(page, "#rows .moves")) == ([], [])
    assert page.inner_text("#effect") == "1 edit. Of all 4 rows, none changes."
    assert each(page, "#stage .edited text") == ["−2.5"]
    page.fill("#softness", "70")
    was, now = (f"{1 / (1 + math.exp(-z)):.3f}" for z in (1, 0.5))
    assert each(page, "#rows .moves")[0] == f"10{was}{now}"
    assert page.inner_text("#effect") == "1 edit. Of all 4 rows, 2 only move."
    page.fill("#softness", "0")
    page.locator("#matrix").get_by_label("bias").fill("2.25")
    assert each(page, "#rows .flips") == ["1010"]
    assert each(page, "#n2 text") == ["2.25"]
    page.get_by_role("button", name="Restore").click()
    assert each(page, "#rows tbody tr") == ["001", "011", "101", "110"]
    assert each(page, "input[data-parameter]", "e.value") == ["-2", "-2", "3"] * 2
    assert (each(page, ".edited"), page.is_visible("#edits")) == ([], False)


@pytest.mark.slow
def test_a_refused_number_goes_with_reset_escape_or_a_row(visit, counter, examples):
    page = visit(counter)
    for undo in (lambda: page.click("#reset"), lambda: page.keyboard.press("Escape")):
        enter(page, "count", "99")
        undo()
        assert (field(page, "count").input_value(), each(page, "#registers .problem")) == (
            "0",
            [""],
        )
    page = visit(nandnet.compile_file(examples / "adder.bool", params={"N": 4}, opt=0))
    enter(page, "a", "99")
    page.locator("#rows tbody tr").nth(3).click()
    assert each(page, "#inputs input", "e.value") == ["0", "3"]


@pytest.mark.slow
def test_a_second_click_places_the_caret(visit, alu):
    page = visit(alu, values={"a": 12})
    for _ in range(2):
        field(page, "a").click(position={"x": 5, "y": 10})
    page.keyboard.type("1\n")
    assert outputs(page)[0] == "112"


@pytest.mark.slow
@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_a_run_waits_for_an_input_and_nothing_moves_the_controls(visit, counter, size):
    page = visit(counter, size=size)

    def tops():
        script = "Math.round(e.getBoundingClientRect().top + scrollY)"
        return each(page, "#controls :is(button, input, select):not([hidden])", script)

    before = tops()
    assert "Change an input" in page.inner_text("#rest")
    page.select_option("#speed", "1000")
    page.click("#run")
    assert page.inner_text("#cycle") == "0"
    bit(page, "enable").click()
    page.wait_for_function("() => document.getElementById('cycle').textContent > 30")
    bit(page, "enable").click()
    enter(page, "count", "99")
    page.fill("#softness", "50")
    assert tops() == before


READABLE_NUMBERS = """() => {
  const row = [...document.querySelector("#matrix [aria-current=true]").cells];
  const box = (cell) => cell.getBoundingClientRect();
  const [start, end] = [box(row[0]).right, box(row.at(-1)).left];
  const inSight = row.slice(1, -1).filter((c) => box(c).right > start + 5 && box(c).left < end - 5);
  const shown = inSight.filter((c) => getComputedStyle(c).color !== "rgba(0, 0, 0, 0)");
  return shown.map((c) => ({
    text: c.querySelector("input")?.value ?? c.textContent,
    isWhole: box(c).left > start - 5 && box(c).right < end + 5,
  }));
}"""


@pytest.mark.slow
def test_a_pinned_row_scrolls_to_its_weights_and_no_number_is_clipped(visit):
    page = visit(dense(([[-256] * 20, [0] * 15 + [-256] + [0] * 4], [1, 1])), size=PHONE)
    page.locator("#matrix tbody th", has_text="#21").click()
    page.wait_for_selector(".more-left.more-right")
    assert {"text": "-256", "isWhole": True} in page.evaluate(READABLE_NUMBERS)
    page.locator("#matrix tbody th", has_text="#20").click()
    for distance in (17, 31, 55):
        each(page, "#weights .scrolls", f"e.scrollLeft = {distance}")
        resize(page, PHONE)
        shown = page.evaluate(READABLE_NUMBERS)
        assert shown == [{"text": "-256", "isWhole": True}] * max(1, len(shown))


@pytest.mark.slow
def test_a_surface_speaks_of_the_point_that_was_typed_and_hides_rounding(visit):
    page = visit(nandnet.approximate("x + 10y", [(0, 1), (0, 2)], hidden=5, neurons="relu").network)
    enter(page, "y", "0.78")
    assert page.inner_text("#reading").startswith("At x = 0.5, y = 0.78 the network gives 8.3.")
    assert "e-1" not in page.inner_text("main")


@pytest.mark.slow
def test_a_relu_is_darker_for_2_than_for_1(visit):
    net = dense(([[1], [2]], [0, 0]), ([[1, 1]], [0]), activations=["relu", "linear"], kind="real")
    page = visit(net, values={"x0": 1})
    one, two = each(
        page, "#n1 > ellipse, #n2 > ellipse", "parseInt(e.getAttribute('fill').slice(4))"
    )
    assert 255 - 40 > one > two + 40


@pytest.mark.slow
def test_a_sigmoid_network_marks_its_own_gain(visit):
    page = visit(bump(), values={"x0": 0.4})
    at_first = outputs(page)
    page.fill("#softness", "100")
    assert outputs(page) != at_first
    page.get_by_role("button", name="its own gain").click()
    assert outputs(page) == at_first


@pytest.mark.slow
def test_a_bus_of_nine_bits_keeps_its_low_byte_on_one_row(visit):
    page = visit(nandnet.compile("module m(a[9]) -> (y) { y = any(a) }", opt=0))
    highest, *byte = (box["y"] for box in boxes(page, "#inputs .bit"))
    assert byte == [byte[0]] * 8
    assert highest < byte[0]


@pytest.mark.slow
def test_zooming_keeps_the_pinned_neuron_in_sight(visit, full_adder):
    page, last = visit(full_adder), f"#n{full_adder.unit_count - 1} > ellipse"
    click(page, last)
    for _ in range(5):
        page.get_by_label("Zoom in").click()
    (neuron,), (stage,) = boxes(page, last), boxes(page, "#stage")
    assert stage["left"] < neuron["left"] < neuron["right"] < stage["right"]
    assert stage["top"] < neuron["top"] < neuron["bottom"] < stage["bottom"]


@pytest.mark.slow
def test_on_a_phone_a_picture_opens_large_enough_to_tap(visit, full_adder):
    page = visit(full_adder, size=PHONE)
    assert boxes(page, "#stage .neuron > ellipse")[0]["width"] >= 24
    click(page, "#n0 > path")
    assert outputs(page) == ["1", "0"]


@pytest.mark.slow
def test_a_tap_on_the_strip_of_inputs_names_a_bit_before_it_flips_it(tab, examples, tmp_path):
    net = nandnet.compile_file(examples / "adder.bool", params={"N": 32}, opt=0)
    with tab.context.browser.new_context(has_touch=True) as phone:
        page = opened(phone.new_page(), net, tmp_path / "page.html", PHONE)
        for expected in ("0", "1"):
            page.tap("#stage canvas", position={"x": 24, "y": 22})
            assert (page.inner_text("#name"), outputs(page)) == ("a[0]", [expected])


@pytest.mark.slow
def test_the_page_runs_in_a_notebooks_frame(tab, full_adder):
    tab.set_viewport_size(LAPTOP)
    tab.set_content(full_adder.draw(values={"a": 1})._repr_html_())
    frame = tab.frame_locator("iframe")
    frame.get_by_role("button", name="b", exact=True).click()
    assert frame.locator("#outputs output").all_text_contents() == ["0", "1"]
