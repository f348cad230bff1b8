export const SIDE = 1000;
const PALM_PIXELS = 45;
const MOVED = 6;
const TICK = 1e-5;

/** Pointer events as strokes, in paper coordinates that stay the same however the screen is turned. */
export class Pad {
  #stroke = null;
  #stylusSeen = false;
  #lastTime = 0;

  /** `inked(samples, continues)` and `lifted()` report; a sample is [x, y, t, pressure or undefined]. */
  constructor(canvas, { inked, lifted }) {
    Object.assign(this, { canvas, inked, lifted, pen: canvas.getContext("2d") });
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (event.pointerId !== this.#stroke?.pointer) return;
      if (event.type === "pointerup") this.#release();
      this.lift();
    };
  }

  get isDown() {
    return !!this.#stroke;
  }

  clear() {
    this.lift();
    this.#stylusSeen = false;
    this.wipe();
  }

  wipe() {
    this.pen.reset();
    this.pen.scale(this.canvas.width / SIDE, this.canvas.width / SIDE);
    Object.assign(this.pen, { lineWidth: 3.5, lineCap: "round", lineJoin: "round", strokeStyle: "#16212b" });
  }

  lift() {
    if (this.#stroke?.last) this.lifted();
    this.#stroke = null;
  }

  #isPalm(event) {
    this.#stylusSeen ||= event.pointerType === "pen";
    return event.pointerType === "touch" && (this.#stylusSeen || Math.max(event.width, event.height) > PALM_PIXELS);
  }

  #down(event) {
    if (this.#isPalm(event) || event.button !== 0) return;
    // A stylus outranks a touch, and any contact outranks one that is only resting.
    if (this.#stroke?.last && event.pointerType !== "pen") return;
    this.lift();
    this.canvas.setPointerCapture(event.pointerId);
    this.#stroke = { pointer: event.pointerId, held: [], last: null };
    this.#add([event]);
  }

  #move(event) {
    const palm = this.#isPalm(event);
    if (event.pointerId !== this.#stroke?.pointer) return;
    if (palm && !this.#stroke.last) return this.lift();
    const events = event.getCoalescedEvents?.() ?? [];
    this.#add(events.length ? events : [event]);
  }

  #add(events) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const { held, last } = this.#stroke;
    for (const { clientX, clientY, timeStamp, pressure, pointerType } of events) {
      // Browsers round their times, and the daemon tells resent samples by theirs.
      this.#lastTime = Math.max(timeStamp / 1000, this.#lastTime + TICK);
      const [x, y] = [clientX - left, clientY - top].map((offset) => (offset * SIDE) / width);
      held.push([x, y, this.#lastTime, pointerType === "pen" ? pressure : undefined]);
    }
    // A touch may yet spread into a palm, so it is not ink until it moves or lifts.
    const moved = Math.hypot(held.at(-1)[0] - held[0][0], held.at(-1)[1] - held[0][1]) > MOVED;
    if (last || moved || events[0].pointerType !== "touch") this.#release();
  }

  #release() {
    const { held, last } = this.#stroke;
    if (!held.length) return;
    this.pen.beginPath();
    this.pen.moveTo((last ?? held[0])[0] - 0.01, (last ?? held[0])[1]);
    for (const [x, y] of held) this.pen.lineTo(x, y);
    this.pen.stroke();
    Object.assign(this.#stroke, { held: [], last: held.at(-1) });
    this.inked(held, !!last);
  }
}
