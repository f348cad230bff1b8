const REFRESH_MS = 150;

const drawingsIn = (view) => [...Object.values(view?.test?.drawings ?? {}), view?.drawing].filter(Boolean);

/** Keeps a view in step. Ink and labels come straight off the bus; filing and assessment are asked for. */
export class Feed {
  view = null;
  problem = "";
  #live = { id: null, strokes: [] };
  #timer = 0;
  #wantsInk = true;
  #queue = Promise.resolve();

  constructor(link, subject, { inked, changed }) {
    Object.assign(this, { link, subject, inked, changed });
  }

  hear(kind, message) {
    if (kind === "snapshot") {
      this.#live = { id: message.drawing, strokes: message.strokes ?? [] };
      this.refresh(true);
    } else if (kind === "ink") {
      this.#write(message);
    } else if (kind === "labels" || kind === "test") {
      if (kind === "labels") this.#label(message);
      this.#timer ||= setTimeout(() => this.refresh(), REFRESH_MS);
    } else if (kind === "status" && (this.problem || !this.view)) {
      this.refresh(true);
    }
  }

  /** What was fetched, then whatever has been drawn since. */
  strokesOf({ strokes = [], next }) {
    return next && next[0] === this.#live.id ? [...strokes, ...this.#live.strokes.slice(next[1])] : strokes;
  }

  refresh(withInk = false) {
    this.close();
    this.#wantsInk ||= withInk;
    return (this.#queue = this.#queue.then(() => this.#fetch()));
  }

  close() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  async #fetch() {
    const ink = this.#wantsInk;
    this.#wantsInk = false;
    try {
      const view = await this.link.request("view", { ...this.subject, ink });
      if (!ink && !drawingsIn(view).every((drawing) => this.#reuseInk(drawing))) return void this.refresh(true);
      Object.assign(this, { view, problem: "" });
    } catch (error) {
      this.#wantsInk = true;
      this.problem = error.retry ? "" : error.message;
    }
    this.changed();
  }

  #reuseInk(drawing) {
    const old = drawingsIn(this.view).find((each) => each.id === drawing.id && `${each.parts}` === `${drawing.parts}`);
    const needed = Math.max(-1, ...drawing.symbols.map((symbol) => symbol.strokes.at(-1))) + 1;
    return old && this.strokesOf(old).length >= needed && Object.assign(drawing, { strokes: old.strokes, next: old.next });
  }

  #write(ink) {
    if (ink.recovered) this.#wantsInk = true;
    if (ink.earlier) return;
    if (ink.drawing !== this.#live.id) {
      for (const drawing of drawingsIn(this.view)) Object.assign(drawing, { strokes: this.strokesOf(drawing), next: null });
      this.#live = { id: ink.drawing, strokes: [] };
      this.refresh(true);
    }
    const { strokes } = this.#live;
    while (strokes.length <= ink.stroke) strokes.push({ x: [], y: [], t: [] });
    for (const channel of "xyt") strokes[ink.stroke][channel].splice(ink.offset, Infinity, ...ink[channel]);
    this.inked();
  }

  /** The bus labels journals, so this holds only for a drawing that has not been split or joined. */
  #label({ drawing: id, strokes: count, symbols, quarter_turns }) {
    const drawing = drawingsIn(this.view).find((each) => `${each.parts}` === `${[id, 0, null]}`);
    if (!drawing || this.strokesOf(drawing).length < count) return;
    Object.assign(drawing, { symbols, quarter_turns });
    this.inked();
  }
}
