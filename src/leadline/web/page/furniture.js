// What tells scale and direction on a drawing.

import { colour } from "./dom.js";
import { circle, label, stroke } from "./surface.js";
import { number, roundStep } from "./words.js";

/** From its left end. `scale` is in pixels to a metre. */
export function scaleBar(context, x, y, scale) {
  const length = roundStep(44 / scale);
  const end = x + length * scale;
  const bar = [
    { x, y: y - 5 },
    { x, y },
    { x: end, y },
    { x: end, y: y - 5 },
  ];
  stroke(context, bar, colour("well"), 4);
  stroke(context, bar, colour("ink"), 1.5);
  const text = length < 1000 ? `${+length.toPrecision(1)} m` : `${number(length / 1000)} km`;
  label(context, text, (x + end) / 2, y - 10, "center", colour("ink"));
}

/** `north` is a step of at most one along the page. */
export function compass(context, centre, north) {
  const at = (along, aside = 0) => ({
    x: centre.x + north.x * along - north.y * aside,
    y: centre.y + north.y * along + north.x * aside,
  });
  circle(context, centre, 15, { fill: `${colour("well")}b3`, edge: colour("edge"), width: 1 });
  stroke(context, [at(11), at(-8, 6), at(-4), at(-8, -6), at(11)], colour("ink"));
  context.fillStyle = colour("ink");
  context.fill();
  label(context, "N", at(24).x, at(24).y, "center", colour("ink"));
}
