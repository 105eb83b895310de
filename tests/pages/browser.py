"""A headless Chromium that shows one page at a time."""
import io
import json
import os
import shutil
import time

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

# Counts the frames that are drawn, and those that are due.
FRAME_COUNTER = """
window.frames_drawn = 0;
window.frames_due = 0;
const ask = window.requestAnimationFrame;
window.requestAnimationFrame = (draw) => {
  ++window.frames_due;
  return ask((time) => { draw(time); ++window.frames_drawn; --window.frames_due; });
};
"""


class Browser:
    def __init__(self, *flags):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run",
                     "--disable-background-networking", "--disable-component-update", "--disable-sync",
                     "--disable-quic", *flags):
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.command("Page.addScriptToEvaluateOnNewDocument", source=FRAME_COUNTER)
        self.resize(960, 540)

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def resize(self, width, height, density=1):
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=density,
                     mobile=False)

    def open(self, path, link=""):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + ("#" + link if link else ""))

    def wait(self, holds, what):
        """The limit only ends a test that has already failed."""
        limit = time.monotonic() + 150
        while time.monotonic() < limit:
            if holds():
                return
            time.sleep(0.03)
        raise AssertionError(f"{what} never came: {self.title()!r}, {self.link()!r}, {self.faults()}")

    def title(self):
        return self.script("return document.title")

    def link(self):
        return self.script("return location.hash.slice(1)")

    def wait_title(self, part):
        self.wait(lambda: part in self.title(), part)

    def wait_idle(self):
        self.wait(lambda: self.script("return frames_drawn > 0 && frames_due == 0"), "rest")

    def keys(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def mouse(self, kind, x, y, **more):
        self.command("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def click(self, x, y):
        self.mouse("mouseMoved", x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, x, y, button="left", clickCount=1)

    def touch(self, kind, *points):
        self.command("Input.dispatchTouchEvent", type=kind,
                     touchPoints=[{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)])
        # Frames go on while a finger is down.
        drawn = self.script("return frames_drawn")
        self.wait(lambda: self.script("return frames_due == 0 || frames_drawn > arguments[0] + 2", drawn), "frames")
        if not points:
            self.wait_idle()

    def picture(self):
        return Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")

    def faults(self):
        """Errors in the console, and requests for anything but a page itself, since the last call."""
        found = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        for entry in self.driver.get_log("performance"):
            message = json.loads(entry["message"])["message"]
            if message["method"] == "Network.requestWillBeSent":
                address = message["params"]["request"]["url"]
                is_page = message["params"].get("type") == "Document" and address.startswith(("file:", "about:"))
                if not is_page and not address.startswith("data:"):
                    found.append(address)
        return found
