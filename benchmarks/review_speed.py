"""How fast the review page is, measured in Chromium.

    python benchmarks/review_speed.py SURVEY [--keys N]

It works on a copy beside the survey, of hard links where the disk allows, and leaves the survey as it was.
The browser is already running when the command starts. Two keys in three decide an item, so that their time
includes writing the journal; the third passes over it.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

KEYS = "a", "r", "ArrowDown"
STARTS = 3

#: `painted` gives the time at which the next item is on the screen: a task after the frame that holds it.
WATCH = """
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
window.afterFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
window.painted = () => new Promise((resolve) => {
  const before = document.querySelector("#stage")?.dataset.drawn;
  const observer = new MutationObserver(([{ target }]) => {
    if (target.dataset.drawn === before) return;
    observer.disconnect();
    afterFrame().then(() => resolve(performance.now()));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["data-drawn"] });
});
window.next = painted();
"""
#: Drags and zooms the map at every frame, and gives the times between frames.
ROAM = """async () => {
  const { map } = await import(new URL("map_panel.js", document.querySelector("script").src));
  const times = [];
  for (let frame = 0; frame < 300; frame++) {
    map.zoom(frame < 150 ? 1.025 : 1 / 1.025);
    map.pan({ x: 6 * Math.cos(frame / 15), y: 6 * Math.sin(frame / 15) });
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def link_or_copy(source, target):
    """The journal is written in place. Leadline replaces its other files whole, so they can be shared."""
    if Path(source).name.startswith("decisions.sqlite"):
        return shutil.copy2(source, target)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@contextmanager
def served(survey):
    command = [sys.executable, "-m", "leadline", "review", survey, "--no-browser", "--reviewer", "benchmark"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())
            if not address:
                sys.exit("The review did not start.")
            yield address[0]
        finally:
            server.kill()  # Stopping it gently would update the copy's products, for nothing.


def key_times(page, count, pause):
    times = []
    for number in range(count):
        page.wait_for_timeout(1000 * pause)
        page.evaluate("void (window.next = painted())")
        page.keyboard.press(KEYS[number % len(KEYS)])
        times.append(page.evaluate("next.then((time) => time - pressed)"))
    return times


def show(title, times):
    middle, high = np.percentile(times, [50, 95])
    print(f"{title}: median {middle:.0f} ms, 95% {high:.0f} ms, worst of {len(times)} {max(times):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("survey", type=Path)
    parser.add_argument("--keys", type=int, default=100, help="key presses at each pace")
    arguments = parser.parse_args()
    survey = arguments.survey.resolve()
    with tempfile.TemporaryDirectory(dir=survey.parent) as scratch, sync_playwright() as playwright:
        copy = shutil.copytree(survey, Path(scratch, survey.name), copy_function=link_or_copy)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        starts = []
        for start in range(STARTS):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.add_init_script(WATCH)
            began = time.perf_counter()
            with served(copy) as address:
                page.goto(address)
                page.evaluate("next")
                starts.append(time.perf_counter() - began)
                if start == STARTS - 1:
                    measure(page, starts, arguments.keys)
            page.close()


def measure(page, starts, keys):
    waiting = int(page.inner_text("#left").replace(",", ""))
    print(f"Items waiting: {waiting:,}")
    print(f"Command to first item drawn: {', '.join(f'{seconds:.2f} s' for seconds in starts)}")
    # Each pace passes a quarter of the queue at most, so that there is always a next item.
    if count := min(keys, waiting // 4):
        show("Key press to next item drawn, after a look of 0.4 s", key_times(page, count, 0.4))
        show("The same with no pause between keys", key_times(page, count, 0))
    page.keyboard.press("m")
    show("Frames of the map while it is dragged and zoomed", page.evaluate(ROAM))


if __name__ == "__main__":
    main()
