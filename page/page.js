// Starts the viewer on the page's own file, and draws a frame whenever one is due.
"use strict";

/** Leaves the words and pictures that the page has for browsers which cannot play it. */
function showPlainly(problem) {
  const note = document.getElementById("problem");
  note.textContent = `${problem} Here are its words and pictures.`;
  note.hidden = !problem;
  document.body.classList.add("plain");
}

function bytesOf(element) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(element.textContent);
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes;
}

async function loadModule() {
  const packed = new Blob([bytesOf(document.getElementById("module"))]).stream();
  const wasmBinary = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return createViewer({ wasmBinary });
}

class Page {
  #module;
  #viewer;
  #screen = document.getElementById("screen");
  #chooser = document.getElementById("chooser");
  #content = document.getElementById("content").dataset;
  #isFrameDue = false;
  #lastFrame = performance.now();
  #isFullScreen = false;

  constructor(module) {
    this.#module = module;
    this.#viewer = new module.Viewer();
    for (const part of document.querySelectorAll("script.profile")) this.#viewer.add_profile(bytesOf(part));
    this.#viewer.start(this.#content.file, bytesOf(document.querySelector("script.file")));
    this.#follow(location.hash.slice(1) || this.#content.link);

    const wake = () => this.#wake();
    listenToKeys(this.#screen, this.#viewer, wake);
    listenToPointers(this.#screen, this.#viewer, wake);
    // Zooming the browser, or moving it to a denser screen, is told as a new size too.
    addEventListener("resize", wake);
    addEventListener("hashchange", () => this.#follow(location.hash.slice(1)));
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      this.#open(event.dataTransfer.files[0]);
    });
    this.#chooser.addEventListener("change", () => this.#open(this.#chooser.files[0]));
    this.#screen.addEventListener("webglcontextlost", () => showPlainly("The browser took its graphics away. Reload the page to play it."));
    // In a frame, the keys stay with the notebook or the site until the page is clicked.
    if (parent === window) this.#screen.focus();
    this.#wake();
  }

  #follow(link) {
    if (link === "text") return showPlainly("");
    document.body.classList.remove("plain");
    this.#viewer.go_to(link);
    this.#wake();
  }

  async #open(file) {
    if (!file) return;
    try {
      this.#viewer.open(file.name, new Uint8Array(await file.arrayBuffer()));
    } catch (error) {
      this.#viewer.announce(`Cannot read ${file.name}: ${messageOf(this.#module, error)}`);
    }
    this.#chooser.value = "";
    this.#wake();
  }

  #wake() {
    this.#viewer.wake();
    this.#askForFrame();
  }

  #askForFrame() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame(() => {
      try {
        this.#draw();
      } catch (error) {
        showPlainly(`The viewer stopped: ${messageOf(this.#module, error)}.`);
      }
    });
  }

  #draw() {
    const screen = this.#screen;
    const density = devicePixelRatio;
    const [width, height] = [screen.clientWidth, screen.clientHeight].map((side) => Math.round(side * density));
    // A hidden page has no size, and gets a new one when it is shown.
    if (width === 0 || height === 0) return void (this.#isFrameDue = false);
    if (screen.width !== width || screen.height !== height) Object.assign(screen, { width, height });
    const now = performance.now();
    const state = this.#viewer.draw(width, height, density, (now - this.#lastFrame) / 1000);
    this.#lastFrame = now;
    this.#isFrameDue = false;
    if (state.wants_frame) this.#askForFrame();
    else this.#noteLink();

    document.title = `${state.title} - Warpglass`;
    if (state.wants_file) this.#chooser.click();
    if (state.wants_lessons && this.#content.home) location.href = this.#content.home;
    if (state.is_full_screen !== this.#isFullScreen) this.#toggleFullScreen();
    this.#isFullScreen = state.is_full_screen;
  }

  /** The address always names what is on screen, so that copying it shares the moment. */
  #noteLink() {
    const link = this.#viewer.link();
    if (location.protocol === "about:" || location.hash.slice(1) === link) return;
    try {
      history.replaceState(null, "", `#${link}`);
    } catch {
      // A sandboxed frame may not change its address.
    }
  }

  #toggleFullScreen() {
    const change = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.();
    change?.catch(() => {
      this.#viewer.announce("The browser does not allow full screen here");
      this.#wake();
    });
  }
}

function messageOf(module, error) {
  return error instanceof WebAssembly.Exception ? module.getExceptionMessage(error).at(-1) : error.message;
}

async function startPage() {
  let module;
  try {
    const options = { alpha: false, antialias: false, depth: false };
    if (!document.getElementById("screen").getContext("webgl2", options))
      return showPlainly("This page needs WebGL2 to play, which this browser lacks or has turned off.");
    module = await loadModule();
    new Page(module);
  } catch (error) {
    showPlainly(`This browser cannot play the page: ${module ? messageOf(module, error) : error.message}.`);
  }
}

startPage();
