"""Plays exported pages in Chromium, and holds their pictures against the desktop's."""
import base64
import html
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

try:
    from PIL import Image, ImageChops
    from selenium.webdriver import Keys

    from browser import Browser
    IS_EQUIPPED = bool(shutil.which("chromium") and shutil.which("chromedriver"))
except ImportError:
    IS_EQUIPPED = False

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["WG_PROGRAM"])
RECORDING = ROOT / "assets/recordings/transpose.wgr"
# Two rasterisers differ at edges. A changed digit is some forty pixels.
MOST_DIFFERING_PIXELS = 20


def warpglass(*words, status=0):
    done = subprocess.run([PROGRAM, *words], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
    return done


def differing_pixels(one, other):
    assert one.size == other.size, (one.size, other.size)
    return sum(ImageChops.difference(one, other).convert("L").histogram()[48:])


class PageTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.browser = self.new_browser()

    def new_browser(self, *flags):
        browser = Browser(*flags)
        self.addCleanup(browser.driver.quit)
        return browser

    def tearDown(self):
        self.assertEqual(self.browser.faults(), [])

    def desktop_picture(self, source, link):
        warpglass("render", source, "--link", link, "--size", "960x540", "-o", self.folder / "desktop.png")
        return Image.open(self.folder / "desktop.png").convert("RGB")

    def expect_desktop_picture(self, source, link):
        self.browser.wait_idle()
        self.assertLessEqual(differing_pixels(self.browser.picture(), self.desktop_picture(source, link)),
                             MOST_DIFFERING_PIXELS, link)


class Lessons(PageTest):
    def test_each_plays_to_its_end_from_the_site(self):
        warpglass("site", "-o", self.folder / "site")
        self.browser.open(self.folder / "site/index.html")
        pages = self.browser.script("return [...document.links].map((link) => link.getAttribute('href'))")
        self.assertEqual(pages, [line.split()[0] + ".html" for line in warpglass("lessons").stdout.splitlines()])
        self.browser.resize(640, 360)
        for page in pages:
            with self.subTest(page):
                self.browser.open(self.folder / "site" / page)
                self.browser.wait_title("step 1 of ")
                # With reduced motion no step plays by itself, so the page comes to rest.
                self.browser.keys(Keys.F4)
                count = int(self.browser.title().split("step 1 of ")[1].split()[0])
                while f"step {count} of {count} - " not in (title := self.browser.title()):
                    self.browser.keys(Keys.PAGE_DOWN)
                    self.browser.wait(lambda: self.browser.title() != title, "the next step")
                self.assertEqual(self.browser.script("return document.body.className"), "")
                self.assertEqual(self.browser.faults(), [])
        self.browser.keys(Keys.F10)
        self.browser.wait_title("CUDA lessons")

    def test_without_webgl_it_has_the_words_and_pictures(self):
        warpglass("render", "coalescing", "-o", self.folder / "lesson.html")
        plain = self.new_browser("--disable-3d-apis")
        plain.open(self.folder / "lesson.html")
        plain.wait(lambda: "needs WebGL2" in plain.script("return document.body.innerText"), "the notice")
        self.assertIn("sectors", plain.script("return document.body.innerText"))
        plain.script("for (const one of document.images) one.loading = 'eager'")
        plain.wait(lambda: plain.script("return [...document.images].map((one) => one.naturalWidth)") == [1024] * 6,
                   "a picture for each step")
        self.browser.open(self.folder / "lesson.html", "step=3")
        self.browser.wait_title("step 3 of 6")

    def test_a_site_replaces_only_its_own_pages(self):
        (self.folder / "index.html").write_text("My course")
        self.assertIn("so it stays", warpglass("site", "threads", "-o", self.folder, status=2).stderr)
        self.assertEqual([file.name for file in self.folder.iterdir()], ["index.html"])
        for _ in range(2):
            warpglass("site", "threads", "-o", self.folder / "new")


class Runs(PageTest):
    def example(self, *options):
        page = self.folder / "run.html"
        self.assertIn("source, output and data", warpglass("render", RECORDING, "-o", page, *options).stderr)
        return page

    def test_the_viewer_is_small(self):
        self.assertLessEqual((PROGRAM.parents[1] / "share/warpglass/viewer.html").stat().st_size, 4_000_000)

    def test_each_view_is_drawn_as_on_the_desktop(self):
        self.browser.open(self.example())
        self.browser.wait_title("launch 1: naive | Map view | paused | recording")
        for view in ("map", "block", "gpu", "warps", "arrays", "memory", "code", "sizing", "compare", "occupancy",
                     "speed", "timeline", "matrix", "swizzle", "pipeline", "cluster"):
            link = f"launch={1 if view == 'sizing' else 2}&view={view}"
            with self.subTest(view):
                drawn = self.browser.script("location.hash = arguments[0]; return frames_drawn", link)
                self.browser.wait(lambda: self.browser.script("return frames_drawn") > drawn, "a frame")
                self.expect_desktop_picture(RECORDING, link)
        self.assertGreater(differing_pixels(self.browser.picture(), self.desktop_picture(RECORDING, "view=timeline")),
                           MOST_DIFFERING_PIXELS, "another launch must not pass for it")

    def test_keys_mouse_and_fingers_drive_it_and_it_rests(self):
        browser = self.browser
        browser.open(self.example("--launch", "2", "--view", "gpu"))
        browser.wait_title("launch 2: tiled<0> | GPU view")
        browser.keys("p", "m")
        browser.wait_title("launch 1: naive | Memory view")
        browser.keys("y")
        browser.wait_title("Map view")
        browser.click(836, 518)
        browser.wait_title("launch 2: tiled<0> | Map view")
        browser.mouse("mouseWheel", 480, 250, deltaX=0, deltaY=-300)
        browser.wait(lambda: "settings.zoom=0." in browser.link(), "a zoom by the wheel")
        browser.wait_idle()
        drawn, link = browser.script("return frames_drawn"), browser.link()
        time.sleep(1)
        self.assertEqual(browser.script("return frames_drawn"), drawn)

        browser.touch("touchStart", (450, 250), (510, 250))
        browser.touch("touchMove", (380, 250), (580, 250))
        browser.touch("touchEnd")
        zoom_of = lambda text: float(text.split("settings.zoom=")[1].split("&")[0])
        self.assertGreater(zoom_of(browser.link()), zoom_of(link))
        link = browser.link()
        browser.touch("touchStart", (560, 300))
        browser.touch("touchEnd")
        self.assertNotEqual(browser.link(), link, "a tap selects another thread")
        browser.touch("touchStart", (836, 518))
        self.assertIn("launch 2", browser.title())
        browser.touch("touchEnd")
        browser.wait_title("launch 3")

        browser.resize(700, 400, 2)
        browser.wait(lambda: browser.script("return [...document.querySelectorAll('canvas')].map((c) => [c.width, c.height])")
                     == [[1400, 800]], "a dense canvas")

    def test_other_files_can_be_dropped_on_it(self):
        self.browser.open(self.example())
        self.browser.wait_title("launch 1: naive")
        for name, source, title in (("old.wgr", ROOT / "tests/kept/recording-3.wgr", "launch 1: hasty"),
                                    ("own.wgl", ROOT / "tests/kept/lesson-1.wgl", "Is closer always cheaper? | step 1"),
                                    ("no.wgr", ROOT / "LICENSE", "failed")):
            self.browser.script("""
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[1]), (c) => c.charCodeAt(0))], arguments[0]));
                dispatchEvent(new DragEvent("drop", { dataTransfer }));""", name, base64.b64encode(source.read_bytes()).decode())
            self.browser.wait_title(title)

    def test_a_programs_text_stays_text_also_in_a_sandboxed_frame(self):
        attack = "</script><img src=x onerror=alert(1)><!--content--><!--title-->"
        source = self.folder / "<b onclick=\"x\">&amp;.cu"
        source.write_text(f'#include <cstdio>\n// {attack}\n__global__ void fill(int* d) {{ d[threadIdx.x] = 1; }}\n'
                          f'int main() {{ int* d; cudaMalloc(&d, 256); fill<<<2, 32>>>(d); puts("{attack}"); }}\n')
        page = self.folder / "page.html"
        warpglass("render", source, "--engine", "cpu", "--sweep", "1", "--blocks", "16,32", "--link", "view=sizing&shape=16", "-o", page)
        self.assertNotIn(str(self.folder), page.read_text())
        self.browser.open(page)
        self.browser.wait_title(source.name + " | launch 1: fill | Sizing view")
        self.assertIn(attack, self.browser.script("return document.querySelector('main pre').textContent"))
        self.assertEqual(self.browser.script("return document.querySelectorAll('main pre')[1].textContent"), attack + "\n")
        self.assertEqual(self.browser.script("return document.querySelectorAll('b, img[onerror]').length"), 0)

        frame = self.folder / "frame.html"
        frame.write_text(f'<iframe sandbox="allow-scripts" width="800" height="450" srcdoc="{html.escape(page.read_text())}"></iframe>')
        self.browser.open(frame)
        self.browser.driver.switch_to.frame(0)
        self.browser.wait_title("launch 1: fill | Sizing view")


if __name__ == "__main__":
    if not IS_EQUIPPED:
        print("needs Debian's chromium, chromium-driver, python3-selenium and python3-pil")
        sys.exit(1 if "WG_REQUIRE_TOOLS" in os.environ else 77)
    unittest.main()
