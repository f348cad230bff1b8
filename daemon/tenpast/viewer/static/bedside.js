import { assessmentCards } from "./assessment.js";
import { controls } from "./controls.js";
import { corrector } from "./corrector.js";
import { split } from "./dialogs.js";
import { button, complain, h, update, words } from "./dom.js";
import { Feed } from "./feed.js";
import { newId } from "./link.js";
import { Paper } from "./paper.js";
import { Replay } from "./replay.js";

const LEGEND = ["face", "numeral", "hand", "centre", "tick", "crossout", "other", "doubt"];
const NO_SYMBOLS = [];

/** One test or drawing: live if `subject` is empty, else the `test` or `drawing` that it names. */
export class Bedside {
  #tab = null;
  #following = "";
  #selected = [];
  #correcting = false;
  #lasso = false;
  #peeled = false;
  #faults = [];
  #parts = Object.fromEntries(["corrector", "notices", "controls", "assessment"].map((name) => [name, h("div")]));
  #tools = h("div.row");
  #replay = new Replay(() => this.#paint());
  paper = new Paper({ onTap: (stroke) => this.#tap(stroke), onLasso: (strokes) => this.#select(strokes, true) });

  constructor(link, pen, subject) {
    Object.assign(this, { link, pen });
    this.feed = new Feed(link, subject, { inked: () => this.#paint(), changed: () => this.#render() });
    const legend = h("p.legend", {}, LEGEND.map((kind) => h(`span.${kind}`, {}, kind === "doubt" ? "doubtful" : kind)));
    const stage = h("section.card.stage", {}, this.#tools, this.paper.element, this.#replay.element, legend);
    this.element = h("div.bedside", { page: this }, stage, h("aside", {}, Object.values(this.#parts)));
  }

  get view() {
    return this.feed.view;
  }

  get drawing() {
    return this.#tab === "unassigned" ? this.view?.drawing : this.view?.test?.drawings[this.#tab];
  }

  hear(kind, message) {
    this.feed.hear(kind, message);
    if (kind !== "status") return;
    this.#faults = message.faults.filter((fault) => fault.pen === this.pen).map((fault) => fault.message);
    if (!message.warm) this.#faults.push("the recognizer is warming up; ink is being recorded");
    if (!(this.pen in message.pens)) this.#faults.push("there is no such pen");
    this.#renderNotices();
  }

  close() {
    this.#replay.stop();
    this.feed.close();
  }

  go(path) {
    location.hash = `#/${this.pen}${path}`;
  }

  async command(name, fields) {
    await this.link.request(name, fields);
    this.#selected = [];
    await this.feed.refresh(true);
  }

  act(name, fields) {
    return this.command(name, { change: newId(), ...fields }).catch(complain);
  }

  #tap(stroke) {
    const symbol = this.drawing?.symbols.find((each) => each.strokes.includes(stroke));
    if (!this.#lasso || !symbol) return this.#select(symbol?.strokes ?? [], true);
    const others = this.#selected.filter((each) => each !== stroke);
    this.#select(others.length < this.#selected.length ? others : [...others, stroke], true);
  }

  #select(strokes, correcting) {
    this.#selected = strokes.toSorted((a, b) => a - b);
    this.#correcting = correcting;
    this.#render();
  }

  #choose(tab) {
    this.#tab = tab;
    this.#selected = [];
    this.#replay.stop();
  }

  /** Go where the pen is, unless the examiner has looked elsewhere since it last moved on. */
  #follow() {
    const { test, drawing, condition } = this.view;
    const current = drawing || !test ? "unassigned" : (condition ?? (test.outcome ? "command" : test.condition));
    const key = `${test?.test} ${drawing?.id} ${current}`;
    if (key !== this.#following) this.#choose(current);
    this.#following = key;
  }

  #paint() {
    const drawing = this.drawing ?? { symbols: NO_SYMBOLS };
    this.paper.show({
      ...drawing,
      strokes: this.feed.strokesOf(drawing),
      selected: this.#selected,
      peeled: this.#peeled,
      until: this.#replay.until,
      caption: this.view?.test?.outcome ? "No ink was recorded" : "Waiting for ink",
    });
  }

  #renderNotices() {
    const notices = [...this.#faults, this.feed.problem].filter(Boolean);
    update(this.#parts.notices, notices, () => notices.map((text) => h("p.notice", {}, words(text))));
  }

  #render() {
    this.#renderNotices();
    if (!this.view) return;
    this.#follow();
    const [drawing, { test, drawing: loose }, strokes] = [this.drawing, this.view, this.#selected];
    this.#replay.cover(this.feed.strokesOf(drawing ?? {}));
    this.#paint();
    this.#renderTools();
    const filed = test && { ...test, drawings: null, digest: test.outcome && test.digest };
    const attempts = drawing?.symbols.at(-1)?.attempt;
    update(this.#parts.controls, [filed, loose?.id, drawing?.id, drawing?.attempt, attempts], () => controls(this, drawing));
    const open = this.#correcting && strokes.length > 0 && drawing;
    const owners = open && drawing.symbols.filter((symbol) => symbol.strokes.includes(strokes[0]));
    const actions = {
      correct: (reading) => this.act("correct", { drawing: drawing.id, strokes, ...reading }),
      split: () => split(this, drawing, strokes[0]),
      close: () => this.#select([], false),
      highlight: (own) => this.#select(own, false),
      vouch: () => this.act("vouch", { drawing: drawing.id }),
    };
    const assessed = drawing && { ...drawing, strokes: null, symbols: null };
    update(this.#parts.assessment, assessed ?? null, () => drawing && assessmentCards(drawing, actions));
    update(this.#parts.corrector, open && [drawing.id, strokes, owners], () => open && corrector(drawing, strokes, actions));
  }

  #renderTools() {
    const { test, drawing: loose, undo } = this.view;
    const tabs = test ? ["command", "copy", ...(loose ? ["unassigned"] : [])] : [];
    const layered = !!this.drawing?.symbols.some((symbol) => symbol.replaced);
    this.#peeled &&= layered;
    const toggle = (text, on, change, properties) =>
      button(text, () => this.#render(change()), { ariaPressed: on, ...properties });
    this.paper.element.classList.toggle("lasso", this.#lasso);
    update(this.#tools, [tabs, this.#tab, this.#lasso, this.#peeled, layered, undo], () => [
      tabs.map((tab) => toggle(words(tab), tab === this.#tab, () => this.#choose(tab))),
      h("span.grow"),
      toggle("Lasso", this.#lasso, () => (this.#lasso = !this.#lasso)),
      toggle("Layers", this.#peeled, () => (this.#peeled = !this.#peeled), { disabled: !layered }),
      button("Undo", () => this.act("undo", { undoes: undo.change }), { disabled: !undo, title: undo ? words(undo.command) : "" }),
    ]);
  }
}
