// Examples that a mode has been taught.
import { ask, button, complain, field, fill, h } from "./dom.js";
import { boxOf, middleOf, sideOf } from "./geometry.js";
import { newId } from "./link.js";

const THUMBNAIL = 88;

export class Examples {
  element = h("div");
  #loadedFor = "";

  constructor(page) {
    this.page = page;
  }

  /** Another page may have taught a new kind. */
  showFor(mode, kinds) {
    const key = `${[mode, kinds]}`;
    this.element.hidden = !kinds;
    if (kinds && key !== this.#loadedFor) this.#load();
    this.#loadedFor = key;
  }

  /** The daemon refuses if the mode can't be taught, or not with this token. Then nothing is shown. */
  async #load() {
    const { examples } = await this.page.link.request("taught").catch(() => ({}));
    const hint = h("p.quiet", {}, "Draw a gesture, select it, and choose Teach.");
    const rows = examples?.toSorted((a, b) => a.name.localeCompare(b.name)).map((each) => this.#row(each));
    fill(this.element, rows && h("section.card", { id: "taught" }, h("h3", {}, "Taught"), rows.length ? rows : hint));
  }

  teach(drawing, strokes) {
    const example = newId();
    const note = h("p.quiet", {}, `Every pen in ${drawing.mode} mode learns this. One example is enough, and three are better.`);
    ask("Teach a gesture", [note, field("Name", "name", { required: true })], "Teach", async ({ name }) => {
      await this.page.command("teach", { example, name, drawing: drawing.id, strokes });
      await this.#load();
    });
  }

  #row({ example, name, strokes }) {
    const forget = () => this.page.command("forget", { example }).then(() => this.#load(), complain);
    return h("div.row", {}, thumbnail(strokes), h("b.grow", {}, name), button("Forget", forget));
  }
}

function thumbnail(strokes) {
  const canvas = h("canvas.thumbnail", { width: THUMBNAIL, height: THUMBNAIL });
  const [pen, box] = [canvas.getContext("2d"), boxOf(strokes)];
  const place = (value, axis) => THUMBNAIL * (0.5 + (0.85 * (value - middleOf(box)[axis])) / (sideOf(box) || 1));
  Object.assign(pen, { lineWidth: 3, lineCap: "round", lineJoin: "round" });
  for (const { x, y } of strokes) {
    pen.beginPath();
    x.forEach((each, i) => pen.lineTo(place(each, 0), place(y[i], 1)));
    pen.stroke();
  }
  return canvas;
}
