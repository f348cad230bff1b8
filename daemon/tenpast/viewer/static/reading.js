// What the colours mean, and the latest symbols of a drawing that is not a clock.
import { colour, inkOf } from "./colours.js";
import { nameOf, percent } from "./corrector.js";
import { button, h } from "./dom.js";

const CLOCK_KINDS = ["face", "numeral", "hand", "centre", "tick", "crossout", "other"];
const LATEST = 5;

function swatch(ink, text) {
  const element = h(ink === "doubt" ? "span.doubt" : "span", {}, text);
  element.style.setProperty("--ink", colour(ink));
  return element;
}

export function legend({ kinds, symbols = [], connections } = {}) {
  const shown = kinds?.filter((kind) => symbols.some((symbol) => symbol.kind === kind)) ?? CLOCK_KINDS;
  return [
    shown.map((kind) => swatch(inkOf({ kind }, kinds), kind.replaceAll("_", " "))),
    swatch("doubt", "doubtful"),
    connections && h("span.joint", {}, "joined"),
  ];
}

export function latestSymbols({ symbols }, choose) {
  const item = (symbol) =>
    button([nameOf(symbol), h("span.quiet", {}, symbol.corrected ? "Corrected" : percent(symbol.confidence))], () => choose(symbol), {
      className: "finding",
    });
  const latest = symbols.toSorted((a, b) => b.strokes.at(-1) - a.strokes.at(-1)).slice(0, LATEST);
  return latest.length && h("section.card", { id: "latest" }, h("h3", {}, "Latest"), latest.map(item));
}
