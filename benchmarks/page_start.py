"""page_start.py PAGE...: how soon each page shows its first picture in headless Chromium, beside the desktop's `render`.

Run it with Debian's python3, with `warpglass` on PATH. Each PAGE is an INPUT of `render`.
"""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/pages"))
from browser import Browser  # type: ignore[import]

TRIES = 3
# A launch or a step is in the title from the frame that draws it.
FIRST_PICTURE = """
new MutationObserver(() => { if (/launch \\d|step \\d/.test(document.title)) window.first_picture ??= performance.now(); })
  .observe(document, { subtree: true, childList: true });
"""


def seconds_to_render(source: str, output: Path) -> float:
    start = time.monotonic()
    subprocess.run(["warpglass", "render", source, "-o", str(output)], capture_output=True, check=True)
    return time.monotonic() - start


def seconds_to_first_picture(page: Path) -> float:
    # A new browser each time, so that it has nothing compiled.
    browser = Browser()
    try:
        browser.resize(1366, 768)
        browser.command("Page.addScriptToEvaluateOnNewDocument", source=FIRST_PICTURE)
        browser.open(page)
        browser.wait(lambda: browser.script("return window.first_picture"), "a picture")
        return float(browser.script("return first_picture")) / 1000
    finally:
        browser.driver.quit()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        for source in sys.argv[1:]:
            export = seconds_to_render(source, page)
            desktop = seconds_to_render(source, Path(folder, "picture.png"))
            start = statistics.median(seconds_to_first_picture(page) for _ in range(TRIES))
            print(f"{source}: {page.stat().st_size / 1e6:.1f} MB, exported in {export:.1f} s, "
                  f"first picture after {start:.2f} s, {start / desktop:.1f} times a PNG's {desktop:.2f} s")


if __name__ == "__main__":
    main()
