"""The size of the examples' pages, and the time from a click to the next painted frame."""

import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.measuring import EXAMPLES, print_header, print_row
from playwright.sync_api import Page, sync_playwright

import nandnet

CLICKS = 41

_TIMED_CLICK = """async (button) => {
  const start = performance.now();
  button.click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def main() -> None:
    print_header("Page", "Neurons", "Size, kB", "Median click, ms", "Slowest click, ms")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        for name in ("full_adder", "alu", "cpu"):
            net = nandnet.compile_file(EXAMPLES / f"{name}.bool")
            net.draw(path := Path(folder, f"{name}.html"))
            page.goto(path.as_uri())
            page.wait_for_selector("body[aria-busy=false]")
            times = _click(page, net)
            figures = path.stat().st_size / 1000, statistics.median(times), max(times)
            print_row(name, net.neuron_count, *(f"{figure:.0f}" for figure in figures))


def _click(page: Page, net: nandnet.Network) -> list[float]:
    """Press the clock, or flip the first input's lowest bit, and check where that leads."""
    if net.registers:
        button, stepper = page.locator("#tick"), net.stepper()
        expected = [stepper.step() for _ in range(CLICKS + 1)][-1]
    else:
        button = page.get_by_role("button", name=net.source_names[0], exact=True)
        expected = net({port.name: 0 for port in net.inputs} | {net.inputs[0].name: CLICKS % 2})
    times = [button.evaluate(_TIMED_CLICK) for _ in range(CLICKS)]
    shown = page.locator("#outputs output").all_text_contents()
    assert shown == [str(value) for value in expected.values()]
    return times


if __name__ == "__main__":
    main()
