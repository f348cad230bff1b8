// A drawing's scores, findings and measures, as cards.
import { button, h, words } from "./dom.js";
import { chip } from "./lists.js";

const SCALES = { mini_cog: "Mini-Cog clock", rouleau: "Rouleau", shulman: "Shulman" };
const UNSPOKEN_UNITS = ["yes/no", "direction", "ratio", "h:mm", "strokes"];
const FIGURES = new Intl.NumberFormat([], { maximumSignificantDigits: 3 });
const unfolded = new Set();

/** A section that stays open or shut when it is rebuilt. */
export function fold(summary, ...contents) {
  const ontoggle = ({ target }) => (target.open ? unfolded.add(summary) : unfolded.delete(summary));
  return h("details", { open: unfolded.has(summary), ontoggle }, h("summary", {}, summary), contents);
}

const table = (rows) => h("table", {}, rows);
const row = (name, value, properties = {}) => h("tr", properties, h("td", {}, name), h("td", {}, value));

export function assessmentCards(drawing, { highlight, vouch }) {
  const gaps = drawing.recording?.gaps ?? [];
  const causes = [...new Set(gaps.map((gap) => gap.cause))].join(", ");
  return [
    causes && gapNotice(causes, drawing.vouched, vouch),
    scores(drawing),
    findings(drawing, highlight),
    h("section.card", {}, fold("Measures", measures(drawing, highlight))),
  ];
}

function gapNotice(causes, vouched, vouch) {
  if (vouched) return h("p.notice", {}, `The recording has gaps (${causes}), but was checked against the paper.`);
  const text = `Ink may be missing (${causes}). Whatever that could explain is withheld.`;
  return h("div.notice", {}, text, button("I have checked: all the ink is here", vouch));
}

function scores(drawing) {
  const all = Object.entries(drawing.scores);
  const tile = ([name, { value, max }]) =>
    h("div", {}, h("p", {}, h("b", {}, `${value ?? "–"}`), ` / ${max}`), SCALES[name]);
  const reasons = all.flatMap(([name, { items }]) =>
    items.map((item) => {
      const label = items.length > 1 ? `${SCALES[name]} ${item.name}` : SCALES[name];
      return row(`${label} ${item.value ?? "–"}/${item.max}`, words(item.reason));
    }),
  );
  const withheld = all.map(([, score]) => score.reason).find(Boolean);
  return h(
    "section.card",
    { id: "scores" },
    h("div.scores", {}, all.map(tile)),
    withheld && h("p.quiet", {}, `Not scored: ${withheld}.`),
    reasons.length && fold("Reasons", table(reasons)),
  );
}

function findings({ findings, withheld, finished }, highlight) {
  const item = ({ message, doubtful, strokes }) =>
    button([message, doubtful && chip("Check")], () => highlight(strokes), { className: "finding" });
  return h(
    "section.card",
    { id: "findings" },
    h("h3", {}, "Findings"),
    findings.length ? findings.map(item) : h("p.quiet", {}, finished ? "None" : "None so far"),
    finished && withheld.length && fold("Withheld", table(withheld.map((each) => row(words(each.code), each.reason)))),
  );
}

function measures(drawing, highlight) {
  const shown = ({ value, unit, reason }) => {
    if (value === null) return h("span.quiet", {}, reason);
    if (typeof value === "boolean") return value ? "yes" : "no";
    const figure = typeof value === "number" ? FIGURES.format(value) : value;
    return UNSPOKEN_UNITS.includes(unit) ? figure : `${figure} ${unit}`;
  };
  const rows = (ofNumerals) =>
    Object.entries(drawing.measures)
      .filter(([name]) => name.startsWith("numeral_") === ofNumerals)
      .map(([name, measure]) => row(words(name), shown(measure), { onclick: () => highlight(measure.strokes) }));
  return [table(rows(false)), fold("Each numeral", table(rows(true)))];
}
