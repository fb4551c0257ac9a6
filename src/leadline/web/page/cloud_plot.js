// What the 3-D view and the profiles share: drawing the soundings, pointing at one, and the lasso.

import { BY_PERSON, DESIGNATED, DOUBTFUL, IN_GROUP, REJECTED, rgb } from "./cloud.js";
import { colour, element, fill } from "./dom.js";
import { Dots, ball, cross, ringed } from "./dots.js";
import { Surface, circle, stroke, tag } from "./surface.js";
import { clamp, metres } from "./words.js";

function encloses(outline, x, y) {
  let inside = false;
  for (let one = 0, other = outline.length - 1; one < outline.length; other = one++) {
    const [a, b] = [outline[one], outline[other]];
    if (a.y > y !== b.y > y && x < a.x + ((y - a.y) / (b.y - a.y)) * (b.x - a.x)) inside = !inside;
  }
  return inside;
}

/** A subclass gives `project(cloud)`, which fills `x`, `y` and `away`, and `drawFrame(context)`. NaN hides a sounding. */
export class CloudPlot extends Surface {
  #dots = new Dots();
  #lasso = null;
  #tip = element("div", { className: "tip", hidden: true });

  /** `look` is what the views of one cloud share. */
  constructor(parent, title, look) {
    super(parent, title);
    this.look = look;
    parent.append(this.#tip);
  }

  draw(context) {
    const { cloud } = this.look;
    if (!cloud?.count) return;
    if (this.x?.length !== cloud.count)
      [this.x, this.y, this.away] = [0, 1, 2].map(() => new Float32Array(cloud.count));
    this.project(cloud);
    let shown = 0;
    for (let index = 0; index < cloud.count; index++) {
      const hidden = !this.look.rejected && (cloud.flags[index] & (REJECTED | IN_GROUP)) === REJECTED;
      const depth = cloud.depth[index];
      if (hidden || depth < this.look.top || depth > this.look.bottom) this.x[index] = NaN;
      shown += !Number.isNaN(this.x[index]);
    }
    this.#drawSoundings(context, cloud, shown);
    this.drawFrame(context);
    this.#drawDepths(context, cloud);
    if (this.#lasso) {
      stroke(context, [...this.#lasso, this.#lasso[0]], "#fff", 1, [4, 3]);
      context.fillStyle = "#ffffff14";
      context.fill();
    }
  }

  #drawSoundings(context, { count, flags, selected, group }, shown) {
    const { ratio, x, y, away } = this;
    const size = clamp(this.dotSize(shown), 1.1, 3) * ratio;
    const [kept, other] = [ball(size), ball(Math.max(size, 2.2 * ratio))];
    const large = ringed((group.length > 150 ? 3.3 : 4.6) * ratio, (group.length > 150 ? 1.5 : 2) * ratio);
    const [rejected, struck] = [cross(2 * ratio, 0.8 * ratio), cross(3.5 * ratio, 1.2 * ratio)];
    const [white, amber, green] = ["#ffffff", colour("place"), colour("good")].map(rgb);
    this.#dots.clear(this.canvas.width, this.canvas.height);
    for (let index = 0; index < count; index++) {
      if (Number.isNaN(x[index])) continue;
      const flag = flags[index];
      let pixels = flag & REJECTED ? (flag & IN_GROUP ? struck : rejected) : flag & DOUBTFUL ? other : kept;
      let rim = null;
      if (selected[index]) rim = white;
      else if (!(flag & REJECTED) && flag & (IN_GROUP | BY_PERSON)) rim = flag & BY_PERSON ? green : amber;
      if (rim) pixels = large;
      // The seabed never hides what is being judged.
      const lift = selected[index] || flag & IN_GROUP ? 4 * this.look.cloud.reach : 0;
      this.#dots.stamp(
        pixels,
        Math.round(x[index] * ratio),
        Math.round(y[index] * ratio),
        away[index] - lift,
        this.look.colours,
        3 * index,
        rim,
      );
    }
    context.putImageData(this.#dots.image, 0, 0);
  }

  /** Labels the designated soundings, and the one that would be designated next. */
  #drawDepths(context, cloud) {
    for (const index of new Set([...cloud.designated, this.look.least])) {
      if (index === undefined || Number.isNaN(this.x[index])) continue;
      const point = { x: this.x[index], y: this.y[index] };
      const designated = cloud.flags[index] & DESIGNATED;
      const tone = colour(designated ? "good" : "ink");
      const text = (designated ? "Designated " : "") + metres(cloud.depth[index]);
      const aside = (context.measureText(text).width / 2 + 26) * (point.x > this.width - 150 ? -1 : 1);
      circle(context, point, 8, { edge: tone, width: 1.25 });
      stroke(
        context,
        [8, 22].map((step) => ({ x: point.x + Math.sign(aside) * step, y: point.y })),
        tone,
      );
      tag(context, text, point.x + aside, point.y, tone);
    }
  }

  #nearest({ x, y }) {
    let [best, least] = [undefined, 9];
    for (let index = 0; index < (this.look.cloud?.count ?? 0); index++) {
      const apart = Math.hypot(this.x[index] - x, this.y[index] - y);
      if (apart < least) [best, least] = [index, apart];
    }
    return best;
  }

  hover(point) {
    const index = point ? this.#nearest(point) : undefined;
    this.#tip.hidden = index === undefined;
    if (this.#tip.hidden) return;
    fill(
      this.#tip,
      this.look.cloud.describe(index).map((text) => element("div", {}, text)),
    );
    const left =
      point.x + 14 + this.#tip.offsetWidth < this.width ? point.x + 14 : point.x - 14 - this.#tip.offsetWidth;
    Object.assign(this.#tip.style, {
      left: `${Math.max(left, 0)}px`,
      top: `${Math.min(point.y + 14, this.height - 66)}px`,
    });
  }

  click(point, event) {
    const nearest = this.#nearest(point);
    this.look.select((index) => index === nearest, event);
  }

  lasso(start, event) {
    this.hover(null);
    const outline = (this.#lasso = [start]);
    const end = () => {
      this.#lasso = null;
      this.look.select((index) => encloses(outline, this.x[index], this.y[index]), event);
    };
    return { move: (point) => outline.push(point), end };
  }
}
