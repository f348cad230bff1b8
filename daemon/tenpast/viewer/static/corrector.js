// What the selected strokes were read as, and what else they could be.
import { ask, button, choice, field, h, words } from "./dom.js";

const HOURS = Array.from({ length: 12 }, (_, index) => index + 1);
const KINDS = [
  ["Hour hand", { kind: "hand", hand: "hour" }],
  ["Minute hand", { kind: "hand", hand: "minute" }],
  ["Both hands", { kind: "hand", hand: "both" }],
  ["Face", { kind: "face" }],
  ["Centre", { kind: "centre" }],
  ["Tick", { kind: "tick" }],
  ["Cross-out", { kind: "crossout" }],
  ["Noise", { kind: "noise" }],
];

function nameOf({ kind, value, hand, points_at: target, excluded }) {
  if (excluded) return "Not part of the clock";
  if (kind === "numeral") return `Numeral ${value}`;
  return words([hand, kind, target && `at ${target}`].filter(Boolean).join(" "));
}

const percent = (share) => (share < 0.01 ? "under 1%" : share > 0.99 ? "Over 99%" : `${Math.round(100 * share)}%`);

export function corrector(drawing, strokes, { correct, split, close }) {
  const symbol = drawing.symbols.find((each) => `${each.strokes}` === `${strokes}`);
  const offer = (text, reading) => button(text, () => correct(reading));
  const same = symbol && !symbol.excluded && { kind: symbol.kind, value: symbol.value, hand: symbol.hand };
  const sureness = symbol?.corrected ? "Set by the examiner" : symbol && `${percent(symbol.confidence)} sure`;
  return h(
    "section.card.corrector",
    {},
    h(
      "div.row",
      {},
      h(
        "div.grow",
        {},
        h("h2", {}, symbol ? nameOf(symbol) : `${strokes.length} stroke${strokes.length > 1 ? "s" : ""}`),
        h("p.quiet", {}, [sureness, symbol?.doubtful && "doubtful", symbol?.replaced && "replaced"].filter(Boolean).join(" · ")),
      ),
      button("Close", close),
    ),
    same &&
      h(
        "div.row",
        {},
        !symbol.corrected && offer("That's right", { ...same, replaced: symbol.replaced }),
        symbol.alternatives.map(({ kind, value, confidence }) =>
          offer(`${nameOf({ kind, value })} (${percent(confidence)})`, { kind, value }),
        ),
      ),
    h("div.keypad", {}, HOURS.map((value) => offer(`${value}`, { kind: "numeral", value }))),
    h(
      "div.keypad.kinds",
      {},
      KINDS.map(([text, reading]) => offer(text, reading)),
      button("More…", () => askForMore(symbol, correct)),
    ),
    h("div.row", {}, offer("Not part of the clock", { kind: "excluded" }), strokes[0] > 0 && button("Split here", split)),
  );
}

function askForMore(symbol, correct) {
  const kinds = ["numeral", "hand", "other"].map((kind) => [kind, words(kind)]);
  const hands = ["hour", "minute", "second"].map((hand) => [hand, words(hand)]);
  const fields = [
    choice("Kind", "kind", kinds, symbol?.kind),
    field("Numeral written, or pointed at", "value", { type: "number", min: 0, max: 24, value: symbol?.value ?? "" }),
    choice("Which hand, if it is one", "hand", hands, symbol?.hand),
    choice("Overwritten or crossed out", "replaced", [["", "No"], ["yes", "Yes"]], symbol?.replaced ? "yes" : ""),
  ];
  ask("Relabel", fields, "Relabel", ({ kind, value, hand, replaced }) => {
    const number = value === "" ? null : Number(value);
    return correct({ kind, replaced: !!replaced, ...(kind === "hand" ? { hand, points_at: number } : { value: number }) });
  });
}
