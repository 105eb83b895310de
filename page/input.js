// Passes the browser's keys, mouse and fingers on to the viewer. `changed` is called after each.
"use strict";

/** Dear ImGui's names for the keys that a browser calls otherwise. */
const KEY_NAMES = {
  " ": "Space", ArrowLeft: "LeftArrow", ArrowRight: "RightArrow", ArrowUp: "UpArrow", ArrowDown: "DownArrow",
  BracketLeft: "LeftBracket", BracketRight: "RightBracket",
};
/** A notch of a wheel, in pixels, lines and pages. */
const NOTCH = [100, 3, 1];

/** A letter goes by what the layout prints on it, and by its place only where that is no Latin letter. */
function keyName(event) {
  if (/^[a-z]$/i.test(event.key)) return event.key.toUpperCase();
  if (event.key in KEY_NAMES || /^[A-Z]\w+$/.test(event.key)) return KEY_NAMES[event.key] ?? event.key;
  return KEY_NAMES[event.code] ?? event.code.replace(/^(Key|Digit)/, "");
}

/** The browser keeps its own shortcuts, and Shift+Tab leads out of the page. */
function isForBrowser(event) {
  if (event.getModifierState("AltGraph")) return false;
  if (event.key === "Tab") return event.shiftKey || event.ctrlKey || event.altKey;
  if (event.key.startsWith("Arrow")) return event.altKey;
  return event.ctrlKey || event.metaKey || event.key === "F11";
}

function listenToKeys(screen, viewer, changed) {
  // What a key is called can change while it is held, with Shift.
  const held = new Map();
  const noteModifiers = (event) => {
    const typesSign = event.getModifierState("AltGraph");
    viewer.set_modifiers(!typesSign && (event.ctrlKey || event.metaKey), event.shiftKey, !typesSign && event.altKey);
  };
  const release = (code) => {
    if (held.has(code)) viewer.set_key(held.get(code), false);
    held.delete(code);
  };
  screen.addEventListener("keydown", (event) => {
    noteModifiers(event);
    changed();
    if (isForBrowser(event)) return;
    event.preventDefault();
    if (!held.has(event.code)) held.set(event.code, keyName(event));
    viewer.set_key(held.get(event.code), true);
    if ([...event.key].length === 1) viewer.type(event.key);
  });
  screen.addEventListener("keyup", (event) => {
    // A Mac tells of no key that is let go while Command is down.
    for (const code of event.key === "Meta" ? [...held.keys()] : [event.code]) release(code);
    noteModifiers(event);
    changed();
  });
  screen.addEventListener("blur", () => {
    for (const code of [...held.keys()]) release(code);
    viewer.set_modifiers(false, false, false);
    changed();
  });
}

function listenToPointers(screen, viewer, changed) {
  const fingers = new Map();
  let isPinching = false;
  const gap = () => {
    const [a, b] = fingers.values();
    return Math.hypot(a.x - b.x, a.y - b.y) || 1;
  };
  const follow = (event) => {
    const isTouch = event.pointerType === "touch";
    const points = isTouch ? [...fingers.values()] : [event];
    const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    viewer.point_at(mean("x"), mean("y"), isTouch);
  };
  screen.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    screen.focus();
    screen.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") fingers.set(event.pointerId, event);
    isPinching = fingers.size > 1;
    if (isPinching) viewer.leave();
    follow(event);
    if (!isPinching) viewer.set_button(true);
    changed();
  });
  screen.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") {
      if (!fingers.has(event.pointerId)) return;
      const before = fingers.size > 1 ? gap() : 0;
      fingers.set(event.pointerId, event);
      if (before > 0) viewer.pinch(gap() / before);
    }
    follow(event);
    changed();
  });
  screen.addEventListener("pointerup", (event) => {
    if (!isPinching) viewer.set_button(false);
    fingers.delete(event.pointerId);
    changed();
  });
  for (const kind of ["pointerleave", "pointercancel"]) {
    screen.addEventListener(kind, (event) => {
      fingers.delete(event.pointerId);
      if (fingers.size === 0) viewer.leave();
      changed();
    });
  }
  screen.addEventListener("wheel", (event) => {
    event.preventDefault();
    follow(event);
    const notches = -event.deltaY / NOTCH[event.deltaMode];
    // A touchpad's pinch comes as a wheel with Ctrl.
    if (event.ctrlKey) viewer.pinch(Math.exp(notches));
    else viewer.turn_wheel(notches);
    changed();
  }, { passive: false });
}
