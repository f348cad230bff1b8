import { h } from "./dom.js";
import { boxOf, distanceTo, holds, isCaught, middleOf, sideOf } from "./geometry.js";

const SMALLEST_VIEW = { mm: 60, px: 400 };
const TAP_PIXELS = 22;
const colours = {};
const colour = (name) => (colours[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`));

/** Draws ink. Labelled strokes lie on a canvas that seldom changes, and the moving pen on one above it. */
export class Paper {
  #settled = h("canvas");
  #moving = h("canvas");
  #empty = h("p.empty");
  element = h("div.paper", { role: "img", ariaLabel: "The drawing" }, this.#settled, this.#moving, this.#empty);
  #scene = { strokes: [], symbols: [], selected: [] };
  #view = null;
  #matrix = new DOMMatrix();
  #painted = [];
  #loop = null;
  #frame = 0;

  constructor({ onTap, onLasso }) {
    new ResizeObserver(() => this.#repaint()).observe(this.element);
    const top = this.#moving;
    top.onpointerdown = (event) => {
      if (!this.element.classList.contains("lasso")) return;
      top.setPointerCapture(event.pointerId);
      this.#loop = [this.#inkAt(event)];
    };
    top.onpointermove = (event) => this.#loop?.push(this.#inkAt(event)) && this.#repaint();
    top.onpointercancel = () => (this.#loop = null);
    top.onpointerup = (event) => {
      const { strokes } = this.#scene;
      const loop = this.#loop ?? [];
      this.#loop = null;
      this.#repaint();
      const drawn = { x: loop.map(({ x }) => x), y: loop.map(({ y }) => y) };
      if (sideOf(boxOf([drawn])) * this.#scale > TAP_PIXELS / 2) {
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

  #repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  #paint() {
    const { strokes, symbols, selected, peeled, until = Infinity, caption = "" } = this.#scene;
    this.#empty.textContent = strokes.length ? "" : caption;
    this.#fit();
    const owners = [];
    for (const symbol of symbols) for (const index of symbol.strokes) owners[index] = symbol;
    const isSettled = (index) => owners[index] && !(strokes[index].t?.at(-1) > until);
    const settled = [...strokes.keys()].filter(isSettled);
    const samples = settled.reduce((sum, index) => sum + strokes[index].x.length, 0);
    const state = [symbols, `${selected}`, peeled, samples, `${this.#matrix}`];
    if (state.some((part, index) => part !== this.#painted[index])) this.#paintSettled(settled, owners);
    this.#painted = state;

    const pen = this.#clear(this.#moving);
    for (const [index, stroke] of strokes.entries()) {
      if (!isSettled(index)) this.#trace(pen, stroke, owners[index]?.kind ?? "text", 2.4, { until });
    }
    if (this.#loop) {
      const loop = { x: this.#loop.map(({ x }) => x), y: this.#loop.map(({ y }) => y) };
      this.#trace(pen, loop, "accent", 1.5, { dashed: true });
    }
  }

  #paintSettled(indices, owners) {
    const { strokes, selected, peeled, printed_face: face } = this.#scene;
    const pen = this.#clear(this.#settled);
    if (face) {
      pen.strokeStyle = colour("noise");
      pen.beginPath();
      pen.arc(...this.#place(face[0], face[1]), face[2] * this.#scale, 0, 2 * Math.PI);
      pen.stroke();
    }
    const lifts = peeled ? this.#peel(pen) : new Map();
    for (const index of indices) {
      const [symbol, lift] = [owners[index], lifts.get(owners[index])];
      pen.globalAlpha = selected.includes(index) ? 0.35 : 0.75;
      if (selected.includes(index)) this.#trace(pen, strokes[index], "other", 18, { lift });
      else if (symbol.doubtful) this.#trace(pen, strokes[index], "doubt", 13, { lift });
    }
    for (const index of indices) {
      const [symbol, lift] = [owners[index], lifts.get(owners[index])];
      const dashed = symbol.replaced && !peeled;
      pen.globalAlpha = dashed ? 0.65 : 1;
      this.#trace(pen, strokes[index], symbol.excluded ? "excluded" : symbol.kind, 2.4, { dashed, lift });
    }
  }

  /** Lift replaced ink outwards, the oldest furthest, with a line back to where it lay. */
  #peel(pen) {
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
      const lift = [(x - cx) * reach, (y - cy) * reach];
      lifts.set(symbol, lift);
      this.#trace(pen, { x: [x, x + lift[0]], y: [y, y + lift[1]] }, "noise", 1, { dashed: true });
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

  #clear(canvas) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = "round";
    return pen;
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
