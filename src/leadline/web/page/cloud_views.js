// The soundings in 3-D, and in two profiles that turn with it.

import { CloudPlot } from "./cloud_plot.js";
import { colour } from "./dom.js";
import { compass } from "./furniture.js";
import { label, stroke, zoomOf } from "./surface.js";
import { clamp, number, ticks } from "./words.js";

/** A line behind the soundings. */
function rule(context, points, style = "#ffffff12") {
  context.globalCompositeOperation = "destination-over";
  stroke(context, points, style);
  context.globalCompositeOperation = "source-over";
}

export class SolidView extends CloudPlot {
  constructor(parent, look) {
    super(parent, "Soundings in 3-D", look);
  }

  dotSize(shown) {
    return (0.8 * this.scale * this.look.cloud.reach) / Math.sqrt(shown + 1);
  }

  project({ count, east, north, depth, reach }) {
    const { bearing, tilt, top, bottom, zoom, shift } = this.look;
    this.stretch = clamp(Math.floor((0.7 * reach) / (bottom - top)), 1, 5) * this.look.stretch;
    const [sine, cosine, rise, level] = [
      Math.sin(bearing),
      Math.cos(bearing),
      Math.sin(tilt),
      Math.cos(tilt),
    ];
    // How far up and down the page things reach at any bearing, so that turning does not change the scale.
    const floor = ((top - bottom) / 2) * this.stretch * level;
    let high = -floor;
    for (let index = 0; index < count; index++) {
      const up = ((top + bottom) / 2 - Math.max(depth[index], top)) * this.stretch * level;
      high = Math.max(high, up + Math.sqrt(east[index] ** 2 + north[index] ** 2) * rise);
    }
    const low = floor - 1.2 * reach * rise;
    this.scale = zoom * Math.min((this.width - 110) / (2.83 * reach), (this.height - 24) / (high - low));
    this.place = (toEast, toNorth, down) => {
      const ahead = toEast * sine + toNorth * cosine;
      const up = ((top + bottom) / 2 - down) * this.stretch;
      return {
        x: this.width / 2 + shift.x + (toEast * cosine - toNorth * sine) * this.scale,
        y: this.height / 2 + shift.y - (ahead * rise + up * level - (high + low) / 2) * this.scale,
        away: ahead * level - up * rise,
      };
    };
    for (let index = 0; index < count; index++) {
      const { x, y, away } = this.place(east[index], north[index], depth[index]);
      this.x[index] = x;
      this.y[index] = y;
      this.away[index] = away;
    }
  }

  drawFrame(context) {
    const { top, bottom, bearing, tilt } = this.look;
    const { reach } = this.look.cloud;
    const corners = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map((corner) => corner.map((side) => side * reach));
    const ring = (depth) => [...corners, corners[0]].map((corner) => this.place(...corner, depth));
    const [, [square, squareText]] = ticks(0, 9 * reach, reach / 3);
    for (const [along] of ticks(-reach, reach, square)) {
      rule(context, [this.place(along, -reach, bottom), this.place(along, reach, bottom)]);
      rule(context, [this.place(-reach, along, bottom), this.place(reach, along, bottom)]);
    }
    rule(context, ring(bottom), colour("edge"));

    const nearest = ring(bottom).reduce(
      (best, { away }, index, all) => (away < all[best].away ? index : best),
      0,
    );
    const walls = [1, 2, 3].map((turn) => corners[(nearest + turn) % 4]);
    const left = walls.toSorted((one, other) => this.place(...one, top).x - this.place(...other, top).x)[0];
    for (const corner of walls)
      rule(
        context,
        [top, bottom].map((depth) => this.place(...corner, depth)),
        colour("edge"),
      );
    for (const [depth, text] of ticks(
      top,
      bottom,
      26 / (this.scale * this.stretch * Math.max(Math.cos(tilt), 0.01)),
    )) {
      rule(
        context,
        walls.map((corner) => this.place(...corner, depth)),
      );
      const { x, y } = this.place(...left, depth);
      label(context, `${text} m`, x - 7, y, "right");
    }
    compass(context, { x: this.width - 38, y: 42 }, { x: -Math.sin(bearing), y: -Math.cos(bearing) });
    const stretched = this.stretch === 1 ? "True scale" : `Heights ×${+this.stretch.toFixed(2)}`;
    label(context, `${stretched} · squares of ${squareText} m`, this.width - 12, this.height - 14, "right");
  }

  drag(start, event) {
    if (event.button === 0 && (event.shiftKey || event.ctrlKey || event.metaKey))
      return this.lasso(start, event);
    this.hover(null);
    const { look } = this;
    const slide = (_, step) => (look.shift = { x: look.shift.x + step.x, y: look.shift.y + step.y });
    return { move: event.button ? slide : (_, step) => look.turn(step.x / 160, step.y / 200) };
  }

  wheel(point, event) {
    const { look } = this;
    const factor = clamp(look.zoom * zoomOf(event), 0.5, 40) / look.zoom;
    const [x, y] = [point.x - this.width / 2, point.y - this.height / 2];
    look.zoom *= factor;
    look.shift = { x: x - (x - look.shift.x) * factor, y: y - (y - look.shift.y) * factor };
    this.redraw();
  }
}

const MARGIN = { left: 46, right: 12, top: 30, bottom: 22 };

export class ProfileView extends CloudPlot {
  /** It looks `turn` to the right of the 3-D view. */
  constructor(parent, look, turn) {
    super(parent, "Soundings in profile", look);
    this.turn = turn;
  }

  dotSize(shown) {
    return 55 / Math.sqrt(shown + 1);
  }

  #x(aside) {
    return MARGIN.left + (this.width - MARGIN.left - MARGIN.right) * (0.5 + aside / (2 * this.reach));
  }

  #y(depth) {
    const { top, bottom } = this.look;
    return MARGIN.top + ((this.height - MARGIN.top - MARGIN.bottom) * (depth - top)) / (bottom - top);
  }

  /** Metres each way. A slice that holds the square's corners has room for them. */
  get reach() {
    return Math.max(this.look.cloud.reach, this.look.slice);
  }

  project({ count, east, north, depth }) {
    const { reach } = this;
    const bearing = this.look.bearing + this.turn;
    const [sine, cosine] = [Math.sin(bearing), Math.cos(bearing)];
    for (let index = 0; index < count; index++) {
      const ahead = east[index] * sine + north[index] * cosine;
      const aside = east[index] * cosine - north[index] * sine;
      this.x[index] = Math.abs(ahead) <= this.look.slice && Math.abs(aside) <= reach ? this.#x(aside) : NaN;
      this.y[index] = this.#y(depth[index]);
      this.away[index] = ahead;
    }
  }

  drawFrame(context) {
    const { top, bottom, slice } = this.look;
    const [right, floor] = [this.width - MARGIN.right, this.height - MARGIN.bottom];
    for (const [depth, text] of ticks(top, bottom, (28 * (bottom - top)) / Math.max(floor - MARGIN.top, 1))) {
      const y = this.#y(depth);
      rule(context, [
        { x: MARGIN.left, y },
        { x: right, y },
      ]);
      label(context, text, MARGIN.left - 7, y, "right");
    }
    for (const [aside, text] of ticks(
      -0.96 * this.reach,
      0.96 * this.reach,
      (100 * this.reach) / Math.max(right - MARGIN.left, 1),
    )) {
      const x = this.#x(aside);
      rule(context, [
        { x, y: MARGIN.top },
        { x, y: floor },
      ]);
      label(context, aside ? text : "0 m", x, floor + 11);
    }
    const degrees = Math.round(((this.look.bearing + this.turn) * 180) / Math.PI);
    const toward = String(((degrees % 360) + 360) % 360).padStart(3, "0");
    label(context, `Looking ${toward}° through ${number(2 * slice, +(slice < 50))} m`, 12, 15, "left");
  }

  drag(start, event) {
    return this.lasso(start, event);
  }

  wheel(_, event) {
    this.look.thicken(zoomOf(event));
  }
}
