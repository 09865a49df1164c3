"""The size of the examples' pages, and the time from a click or a key to the painted frame."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from benchmarks.measuring import EXAMPLES, print_header, print_row
from playwright.sync_api import Page, sync_playwright

import nandnet

CLICKS, KEYS = 41, "defghijklmn"
REDRAW_TARGET_MS = 300

_TIMED_CLICK = """async (button) => {
  const start = performance.now();
  button.click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""

# From the next key until the network is replaced, and until the playground has nothing left to do.
_TIME_A_KEY = """() => {
  const painted = (element, changes, isDone) => new Promise((done) => {
    const observer = new MutationObserver(() => {
      if (!isDone()) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    });
    observer.observe(element, changes);
  });
  const { body } = document;
  window.times = Promise.all([
    new Promise((done) => addEventListener("keydown", (e) => done(e.timeStamp), { once: true })),
    painted(document.getElementById("live"), { childList: true }, () => true),
    painted(body, { attributeFilter: ["aria-busy"] }, () => body.ariaBusy === "false"),
  ]).then(([key, ...frames]) => frames.map((frame) => frame - key));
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
        print()
        _playground(page)


def _playground(page: Page) -> None:
    print_header(
        "Full adder", "Redrawn, ms", "Slowest, ms", "Target, ms", "Optimised, ms", "CPU, ms"
    )
    command = [sys.executable, "-m", "nandnet", "play", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline())
            for label, level in (("NAND", "2"), ("Threshold", "2"), ("NAND", "0")):
                page.get_by_label(label, exact=True).check()
                page.get_by_label(level, exact=True).check()
                times = [_key(page, letter) for letter in KEYS]
                redrawn, optimised, cpu = (
                    statistics.median(each) for each in zip(*times, strict=True)
                )
                figures = redrawn, max(times)[0], REDRAW_TARGET_MS, optimised, cpu
                print_row(f"{label}, -O{level}", *(f"{figure:.0f}" for figure in figures))
        finally:
            server.terminate()


def _key(page: Page, letter: str) -> tuple[float, float, float]:
    """One key gives an output a name that it never had, so that nothing can have been kept."""
    page.fill("#text", "sum = a ^ b ^ cin\ncarry = a & b | cin & (a ^ b)")
    page.wait_for_selector("body[aria-busy=false]", timeout=120_000)
    page.keyboard.press("Home")
    page.evaluate(_TIME_A_KEY)
    before = _cpu_ms()
    page.keyboard.press(letter)
    redrawn, optimised = page.evaluate("() => window.times")
    cpu = _cpu_ms() - before
    assert page.locator("#outputs .name").all_text_contents() == ["sum", f"{letter}carry"]
    return redrawn, optimised, cpu


def _cpu_ms() -> float:
    """Of the browser, the server and its workers."""
    return 1000 * sum(
        sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True)
    )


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
