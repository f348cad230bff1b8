// Strokes are {x: [], y: [], t: []}, and boxes are [left, top, right, bottom].

export function boxOf(strokes) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of strokes) {
    for (let i = 0; i < x.length; i++) {
      box[0] = Math.min(box[0], x[i]);
      box[1] = Math.min(box[1], y[i]);
      box[2] = Math.max(box[2], x[i]);
      box[3] = Math.max(box[3], y[i]);
    }
  }
  return box;
}

export const middleOf = (box) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
export const sideOf = (box) => Math.max(box[2] - box[0], box[3] - box[1]);
export const holds = (outer, inner) =>
  inner[0] >= outer[0] && inner[1] >= outer[1] && inner[2] <= outer[2] && inner[3] <= outer[3];

export const slice = ({ x, y }, first, end) => ({ x: x.slice(first, end), y: y.slice(first, end) });

/** A symbol's ink as [stroke, first point, end point]. */
export const partsOf = ({ parts, strokes }) => parts ?? strokes.map((stroke) => [stroke, 0, Infinity]);
export const piecesOf = (symbol, strokes) =>
  partsOf(symbol)
    .map(([stroke, first, end]) => strokes[stroke] && slice(strokes[stroke], first, end))
    .filter((piece) => piece?.x.length);

/** The place on a stroke that is closest to a point, its `distance`, and the `index` of the sample by it. */
export function nearest({ x, y }, point) {
  let best = { distance: Infinity };
  for (let i = 0; i < x.length; i++) {
    const before = Math.max(i - 1, 0);
    const [dx, dy, px, py] = [x[before] - x[i], y[before] - y[i], point.x - x[i], point.y - y[i]];
    const along = Math.min(1, Math.max(0, (px * dx + py * dy) / (dx * dx + dy * dy || 1)));
    const distance = Math.hypot(px - along * dx, py - along * dy);
    if (distance < best.distance) best = { distance, index: along > 0.5 ? before : i, x: x[i] + along * dx, y: y[i] + along * dy };
  }
  return best;
}

/** Whether most of a stroke lies within a loop. */
export function isCaught({ x, y }, loop) {
  const inside = (px, py) =>
    loop.x.reduce((odd, ax, i) => {
      const [ay, bx, by] = [loop.y[i], loop.x.at(i - 1), loop.y.at(i - 1)];
      return odd !== (ay > py !== by > py && px < ax + ((py - ay) * (bx - ax)) / (by - ay));
    }, false);
  return x.filter((px, i) => inside(px, y[i])).length > 0.6 * x.length;
}
