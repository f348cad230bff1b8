const SERIES = 8;
const known = {};

export const colour = (name) => (known[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`));

/** The name of a symbol's colour. A clock's kinds each have their own; other modes' take turns at the series. */
export function inkOf({ kind, excluded }, kinds) {
  if (excluded) return "excluded";
  if (!kinds) return kind;
  return kind === "other" || !kinds.includes(kind) ? "noise" : `series-${kinds.indexOf(kind) % SERIES}`;
}
