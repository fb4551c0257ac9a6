// Doubtful places (discs) and contacts (diamonds) on the map.

import { colour } from "./dom.js";
import { circle, distance, stroke } from "./surface.js";

/** Square pixels of map for each mark. More marks would hide the seabed, so the less urgent wait for a closer look. */
const ROOM = 1800;

function placed(view) {
  const [west, south, east, north] = view.box;
  const inView = view.scene
    .items()
    .filter(
      ({ easting, northing }) => easting > west && easting < east && northing > south && northing < north,
    );
  const marks = inView.slice(0, Math.ceil((view.width * view.height) / ROOM));
  view.scene.crowded(view, marks.length, inView.length);
  return marks.map((item) => ({ item, ...view.toPage(item.easting, item.northing) }));
}

export function markAt(view, point) {
  const near = (view.marks ?? []).filter((mark) => distance(mark, point) < 9);
  return near.sort((one, other) => distance(one, point) - distance(other, point))[0]?.item;
}

function drawMark(context, { item, x, y }, size) {
  const tone = colour(item.real === false ? "soft" : item.real ? "good" : item.kind);
  context.beginPath();
  if (item.kind === "place") context.arc(x, y, size, 0, 2 * Math.PI);
  else
    for (const [across, down] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      context.lineTo(x + across * (size + 2), y + down * (size + 2));
  context.closePath();
  Object.assign(context, { fillStyle: tone, strokeStyle: colour("well"), lineWidth: 1.25 });
  context.fill();
  context.stroke();
}

export function drawMarks(context, view) {
  view.marks = placed(view);
  const size = view.large && view.marks.length < 200 ? 4 : 3;
  const current = view.scene.current();
  for (const mark of view.marks.toReversed()) {
    // The current item is only ringed, which leaves it in view.
    if (mark.item.id !== current?.id) drawMark(context, mark, mark.item.real === false ? size - 1 : size);
  }
  const corners = view.scene.outline(view).map((corner) => view.toPage(...corner));
  if (corners.length) {
    stroke(context, [...corners, corners[0]], `${colour("well")}99`, 3);
    stroke(context, [...corners, corners[0]], "#fff", 1, [4, 3]);
  }
  if (current?.easting == null) return;
  const centre = view.toPage(current.easting, current.northing);
  circle(context, centre, 11, { edge: colour("well"), width: 4 });
  circle(context, centre, 11, { edge: "#fff", width: 2 });
}
