// Side-scan drawn with the ship heading up the page and port to the left, and a measurement that can be dragged.
// A place on it is a ping and a slant range, which is negative to port.

import { colour } from "./dom.js";
import { get } from "./server.js";
import { Surface, circle, distance, stroke, tag } from "./surface.js";
import { metres } from "./words.js";

/** How all side-scan is shown. */
export const tone = { bronze: true, gamma: 1, marked: true };

/** The picture in the chosen tone, with its first ping at the foot. */
function painted(picture) {
  const name = `${tone.bronze} ${tone.gamma}`;
  if (picture.tone === name) return picture.canvas;
  const { grey, rows, columns } = picture;
  const powers = (tone.bronze ? [0.8, 1.15, 2.1] : [1, 1, 1]).map((power) => power * tone.gamma);
  const table = new Uint8ClampedArray(1024).map((_, at) =>
    at % 4 === 3 ? 255 : 255 * ((at >> 2) / 255) ** powers[at % 4],
  );
  const image = new ImageData(columns, rows);
  const [palette, pixels] = [table, image.data].map(({ buffer }) => new Uint32Array(buffer));
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      pixels[(rows - 1 - row) * columns + column] = palette[grey[row * columns + column]];
  }
  Object.assign(picture, { tone: name, canvas: new OffscreenCanvas(columns, rows) });
  picture.canvas.getContext("2d").putImageData(image, 0, 0);
  return picture.canvas;
}

const ordered = (one, other) => [Math.min(one, other), Math.max(one, other)];

/** An extent is [first ping, last ping, left, right]. */
const extentOf = (one, other) => [...ordered(one.ping, other.ping), ...ordered(one.across, other.across)];

/** A subclass keeps `ping` and `across` at the middle of the page, `scale` in pixels a metre, and `spacing` in metres a ping. */
export class SonarView extends Surface {
  /** `line`, `highlight`, `shadowEnd` and, once the server has worked it out, `size`. */
  measurement = null;
  #asking = false;

  toPage(ping, across) {
    return {
      x: this.width / 2 + (across - this.across) * this.scale,
      y: this.height / 2 - (ping - this.ping) * this.spacing * this.scale,
    };
  }

  toRecord({ x, y }) {
    return {
      ping: this.ping - (y - this.height / 2) / (this.spacing * this.scale),
      across: this.across + (x - this.width / 2) / this.scale,
    };
  }

  /** Left, top, width and height on the page. */
  rectangle([first, last, left, right]) {
    const [top, bottom] = [this.toPage(last, left), this.toPage(first, right)];
    return [top.x, top.y, bottom.x - top.x, bottom.y - top.y];
  }

  pan({ x, y }) {
    this.across -= x / this.scale;
    this.ping += y / (this.spacing * this.scale);
  }

  /** Calls `rescale`, and leaves what is under the point where it is. */
  zoomAbout(point, rescale) {
    const { ping, across } = this.toRecord(point);
    rescale();
    const now = this.toPage(ping, across);
    this.pan({ x: point.x - now.x, y: point.y - now.y });
    this.redraw();
  }

  drawPicture(context, picture) {
    const [left, top, width, height] = this.rectangle(picture.extent);
    // Whole pixels, or a seam would show between one piece and the next.
    context.drawImage(
      painted(picture),
      left,
      Math.round(top),
      width,
      Math.round(top + height) - Math.round(top),
    );
  }

  outline(context, rectangle, style, dashes = []) {
    const [x, y, width, height] = rectangle;
    const corners = [
      { x, y },
      { x: x + width, y },
      { x: x + width, y: y + height },
      { x, y: y + height },
      { x, y },
    ];
    stroke(context, corners, style, 1.25, dashes);
  }

  /** Two corners of the highlight's four move with each handle; the last handle is the shadow's end. */
  #handles() {
    const { highlight, shadowEnd } = this.measurement;
    const [first, last, left, right] = highlight;
    const corners = [
      [first, left, last, right],
      [first, right, last, left],
      [last, left, first, right],
      [last, right, first, left],
    ];
    const outward = Math.sign(left + right) || 1;
    const far = outward > 0 ? right : left;
    const end = this.toPage((first + last) / 2, shadowEnd ?? far + (outward * 28) / this.scale);
    return [
      ...corners.map(([ping, across, ...held]) => ({
        ...this.toPage(ping, across),
        held: { ping: held[0], across: held[1] },
      })),
      { ...end, far, outward },
    ];
  }

  handleAt(point) {
    if (!point || !this.measurement) return undefined;
    const near = this.#handles().filter((handle) => distance(handle, point) < 12);
    return near.sort((one, other) => distance(one, point) - distance(other, point))[0];
  }

  drawMeasurement(context) {
    if (!this.measurement) return;
    const { highlight, shadowEnd, size } = this.measurement;
    const handles = this.#handles();
    const end = handles.at(-1);
    const [x, y, width, height] = this.rectangle(highlight);
    const [bright, dark] = [colour("contact"), colour("shadow")];
    const from = this.toPage(0, end.far).x;
    if (shadowEnd == null) stroke(context, [{ x: from, y: end.y }, end], dark, 1.25, [2, 3]);
    else this.outline(context, [from, y, end.x - from, height], dark, [5, 4]);
    this.outline(context, [x, y, width, height], bright);
    for (const handle of handles) {
      circle(context, handle, handle.held ? 3.5 : 5, {
        fill: handle.held ? bright : dark,
        edge: colour("well"),
        width: 1,
      });
    }
    if (size?.length != null)
      tag(context, `${size.length.toFixed(1)} × ${metres(size.width, 1)}`, x + width / 2, y - 17, bright);
    if (size?.height != null)
      tag(context, `${metres(size.height)} high`, (from + end.x) / 2, y + height + 17, dark);
  }

  /** Drags a handle or, with none, draws a new highlight. `done` is called when it is let go. */
  measuring(start, line, done) {
    const handle = this.handleAt(start) ?? { held: this.toRecord(start), fresh: true };
    if (handle.fresh) this.measurement = { line, shadowEnd: null };
    const { measurement } = this;
    const move = (point) => {
      const place = this.toRecord(point);
      if (handle.held) measurement.highlight = extentOf(handle.held, place);
      else measurement.shadowEnd = place.across;
      const { far, outward } = this.#handles().at(-1);
      // A shadow that is dragged back into its highlight is no shadow.
      if (measurement.shadowEnd != null && (measurement.shadowEnd - far) * outward <= 0)
        measurement.shadowEnd = null;
      this.askSize();
    };
    return { move, end: done };
  }

  /** The measurement as the server takes it. */
  get outlined() {
    const {
      line,
      highlight: [first, last, left, right],
      shadowEnd,
    } = this.measurement;
    return { line, first, last, left, right, ...(shadowEnd == null ? {} : { shadow: shadowEnd }) };
  }

  /** One question at a time, and another after it if the measurement has moved meanwhile. */
  async askSize() {
    if (this.#asking) return;
    this.#asking = true;
    for (let asked; this.measurement && asked !== JSON.stringify(this.outlined); ) {
      const { measurement } = this;
      asked = JSON.stringify(this.outlined);
      measurement.size = await get("api/measure", this.outlined).catch(() => null);
      this.redraw();
    }
    this.#asking = false;
  }
}
