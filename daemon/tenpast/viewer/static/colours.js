const SERIES = 8;
const known = {};

export const colour = (name) => (known[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`));

/** The name of a symbol's colour. A clock's kinds each have their own; other modes' take turns at the series. */
export function inkOf({ kind, excluded }, kinds) {
  if (excluded) return "excluded";
  if (!kinds) return kind;
  const place = kinds.indexOf(kind);
  if (kind === "other" || place < 0) return "noise";
  // The first kinds are the commonest, so theirs are the last colours to be shared.
  return `series-${place < SERIES ? place : SERIES - 1 - (place % SERIES)}`;
}
