import { h } from "./dom.js";
import { boxOf, distanceTo, holds, isCaught, middleOf, sideOf } from "./geometry.js";
import { cleared, Layer } from "./layer.js";

const SMALLEST_VIEW = { mm: 60, px: 400 };
const TAP_PIXELS = 22;
const colours = {};
const colour = (name) => (colours[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`));

/** Draws ink. Labelled strokes lie on a canvas that seldom changes, and the moving pen on one above it. */
export class Paper {
  #settled = new Layer();
  #moving = h("canvas");
  #empty = h("p.empty");
  element = h("div.paper", { role: "img", ariaLabel: "The drawing" }, this.#settled.canvases, this.#moving, this.#empty);
  #scene = { strokes: [], symbols: [], selected: [] };
  #view = null;
  #matrix = new DOMMatrix();
  #loop = null;
  #frame = 0;

  constructor({ onTap, onLasso }) {
    new ResizeObserver(() => this.#repaint()).observe(this.element);
    const top = this.#moving;
    top.onpointerdown = (event) => {
      if (!this.element.classList.contains("lasso")) return;
      top.setPointerCapture(event.pointerId);
      this.#loop = { x: [], y: [] };
      this.#extendLoop(event);
    };
    top.onpointermove = (event) => this.#loop && this.#extendLoop(event);
    top.onpointercancel = () => (this.#loop = null);
    top.onpointerup = (event) => {
      const { strokes } = this.#scene;
      const loop = this.#loop;
      this.#loop = null;
      this.#repaint();
      if (loop && sideOf(boxOf([loop])) * this.#scale > TAP_PIXELS / 2) {
        return onLasso([...strokes.keys()].filter((index) => isCaught(strokes[index], loop)));
      }
      const distances = strokes.map((stroke) => distanceTo(stroke, this.#inkAt(event)) * this.#scale);
      const least = Math.min(...distances);
      onTap(least < TAP_PIXELS ? distances.indexOf(least) : null);
    };
  }

  /** `scene` has a drawing's fields, with `selected` strokes, `peeled`, `until` (a time) and `caption`. */
  show(scene) {
    if (scene.id !== this.#scene.id || scene.peeled !== this.#scene.peeled) this.#view = null;
    this.#scene = scene;
    this.#repaint();
  }

  /** Where on the screen a point of ink is. */
  locate(x, y) {
    const [frame, point] = [this.element.getBoundingClientRect(), this.#place(x, y)];
    return [frame.left + point[0], frame.top + point[1]];
  }

  get #scale() {
    return Math.hypot(this.#matrix.a, this.#matrix.b);
  }

  /** Done here in double precision, because a pen's origin can be kilometres off. */
  #place(x, y) {
    const { a, b, c, d, e, f } = this.#matrix;
    return [a * x + c * y + e, b * x + d * y + f];
  }

  #inkAt(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return this.#matrix.inverse().transformPoint({ x: event.clientX - left, y: event.clientY - top });
  }

  #extendLoop(event) {
    const point = this.#inkAt(event);
    for (const axis of "xy") this.#loop[axis].push(point[axis]);
    this.#repaint();
  }

  #repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  #paint() {
    const { strokes, symbols, peeled, until = Infinity, caption = "" } = this.#scene;
    this.#empty.textContent = strokes.length ? "" : caption;
    this.#fit();
    const owners = [];
    for (const symbol of symbols) for (const index of symbol.strokes) owners[index] = symbol;
    const isSettled = (index) => owners[index] && !(strokes[index].t?.at(-1) > until);
    const lifts = peeled ? this.#lifts() : new Map();
    const jobs = [...strokes.keys()].filter(isSettled).map((index) => this.#job(index, owners[index], lifts));
    const done = this.#settled.paint([this.#sheetJob(), ...jobs]);
    if (!done) this.#repaint();

    const pen = cleared(this.#moving);
    for (const [index, stroke] of strokes.entries()) {
      const awaited = !done && index === strokes.length - 1;
      if (awaited || !isSettled(index)) this.#trace(pen, stroke, owners[index]?.kind ?? "text", 2.4, { until });
    }
    if (this.#loop) this.#trace(pen, this.#loop, "accent", 1.5, { dashed: true });
  }

  #sheetJob() {
    const { id, printed_face: face } = this.#scene;
    const draw = (pen) => {
      if (!face) return;
      pen.strokeStyle = colour("noise");
      pen.arc(...this.#place(face[0], face[1]), face[2] * this.#scale, 0, 2 * Math.PI);
      pen.stroke();
    };
    return { key: `${[id, face, this.#matrix, devicePixelRatio]}`, draw };
  }

  #job(index, symbol, lifts) {
    const { strokes, selected } = this.#scene;
    const [stroke, lift] = [strokes[index], lifts.get(symbol)];
    const name = symbol.excluded ? "excluded" : symbol.kind;
    const halo = selected.includes(index) ? "chosen" : symbol.doubtful && "doubt";
    const draw = (pen) => {
      pen.globalCompositeOperation = "source-over";
      this.#trace(pen, stroke, name, 2.4, { dashed: symbol.replaced && !lift, lift });
      pen.globalCompositeOperation = "destination-over";
      if (halo) this.#trace(pen, stroke, halo, halo === "chosen" ? 18 : 13, { lift });
      if (!lift || index !== symbol.strokes[0]) return;
      const [x, y] = [stroke.x[0], stroke.y[0]];
      this.#trace(pen, { x: [x, x + lift[0]], y: [y, y + lift[1]] }, "noise", 1, { dashed: true });
    };
    return { key: `${[index, stroke.x.length, stroke.x[0], name, halo, symbol.replaced, lift]}`, draw };
  }

  /** How far to move replaced ink outwards, the oldest furthest, and crossings-out inwards. */
  #lifts() {
    const { strokes, symbols } = this.#scene;
    const [cx, cy] = middleOf(this.#view);
    const depth = (symbol) => {
      const over = symbols.find((other) => other !== symbol && `${other.strokes}` === `${symbol.replaced_by}`);
      return over?.replaced && over.strokes[0] > symbol.strokes[0] ? 1 + depth(over) : 1;
    };
    const lifts = new Map();
    for (const symbol of symbols.filter((each) => each.replaced || each.kind === "crossout")) {
      const [x, y] = middleOf(boxOf(symbol.strokes.map((index) => strokes[index])));
      const steps = symbol.replaced ? depth(symbol) : -1;
      const reach = (0.12 * steps * sideOf(this.#view)) / (Math.hypot(x - cx, y - cy) || 1);
      lifts.set(symbol, [(x - cx) * reach, (y - cy) * reach]);
    }
    return lifts;
  }

  /** The view grows in steps, so that the ink doesn't swim while it is being drawn. */
  #fit() {
    const { strokes, units, peeled, printed_face: face, quarter_turns: turns = 0 } = this.#scene;
    const rim = face ? [{ x: [face[0] - face[2], face[0] + face[2]], y: [face[1] - face[2], face[1] + face[2]] }] : [];
    const ink = boxOf([...strokes, ...rim]);
    if (ink[0] > ink[2]) return;
    if (!this.#view || !holds(this.#view, ink)) {
      const [x, y] = middleOf(ink);
      const half = Math.max(sideOf(ink) * (peeled ? 0.7 : 0.55), (SMALLEST_VIEW[units] ?? 1) / 2);
      this.#view = [x - half, y - half, x + half, y + half];
    }
    const { clientWidth: width, clientHeight: height } = this.element;
    const [x, y] = middleOf(this.#view);
    const scale = Math.min(width, height) / sideOf(this.#view);
    this.#matrix = new DOMMatrix().translate(width / 2, height / 2).scale(scale).rotate(-90 * turns).translate(-x, -y);
  }

  #trace(pen, { x, y, t }, name, width, { until = Infinity, dashed = false, lift = [0, 0] }) {
    pen.strokeStyle = colour(name);
    pen.lineWidth = width;
    pen.setLineDash(dashed ? [3, 5] : []);
    pen.beginPath();
    let last = [Infinity, Infinity];
    for (let i = 0; i < x.length && !(t?.[i] > until); i++) {
      const point = this.#place(x[i] + lift[0], y[i] + lift[1]);
      if (i === 0) pen.moveTo(point[0] - 0.01, point[1]);
      // Samples within a pixel of each other cost time and show nothing.
      if (Math.hypot(point[0] - last[0], point[1] - last[1]) > 1 || i === x.length - 1) pen.lineTo(...(last = point));
    }
    pen.stroke();
  }
}
