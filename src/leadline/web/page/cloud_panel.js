// The soundings of a place: how its three views look, their tools and their legend.

import { BY_PERSON, DOUBTFUL, IN_GROUP, REJECTED } from "./cloud.js";
import { ProfileView, SolidView } from "./cloud_views.js";
import { byId, choice, element, fill, span, swatch } from "./dom.js";
import { change } from "./state.js";
import { clamp, number } from "./words.js";

const MOST_LINES_NAMED = 5;

class Look {
  cloud = null;
  bearing = Math.PI / 6;
  tilt = 0.36;
  by = "line";
  /** Whether rejected soundings show, and whether even the most distant do. */
  rejected = true;
  all = false;
  views = [
    new SolidView(byId("solid"), this),
    new ProfileView(byId("profile"), this, 0),
    new ProfileView(byId("cross-profile"), this, Math.PI / 2),
  ];

  /** The same place keeps its zoom when it is shown again after a decision. */
  show(cloud, samePlace) {
    if (!samePlace)
      Object.assign(this, { zoom: 1, shift: { x: 0, y: 0 }, stretch: 1, all: false, slice: cloud.core });
    if (cloud !== this.cloud || !samePlace) cloud.selected.fill(0);
    this.cloud = cloud;
    this.#arrange();
    for (const view of this.views) {
      view.hover(null);
      view.drawNow();
    }
  }

  set(parts) {
    Object.assign(this, parts);
    this.#arrange();
    this.#redraw();
  }

  turn(right, down = 0) {
    this.bearing += right;
    this.tilt = clamp(this.tilt + down, 0, Math.PI / 2);
    this.#redraw();
  }

  thicken(factor) {
    this.slice = clamp(this.slice * factor, this.cloud.reach / 100, this.cloud.reach * 1.42);
    this.#redraw();
  }

  /** Ctrl adds to the selection, and Alt takes from it. */
  select(inside, { ctrlKey, metaKey, altKey } = {}) {
    const { selected, count } = this.cloud;
    if (!ctrlKey && !metaKey && !altKey) selected.fill(0);
    for (let index = 0; index < count; index++) if (inside(index)) selected[index] = !altKey;
    this.set({});
    change({ selection: this.cloud.selection });
  }

  #redraw() {
    for (const view of this.views) view.redraw();
  }

  #arrange() {
    const { cloud } = this;
    [this.top, this.bottom] = cloud.ranges[this.all ? "all" : "usual"];
    this.colours = cloud.colours[this.by];
    const { selection, group, flags } = cloud;
    this.least = cloud.shoalest(
      (selection.length ? selection : group).filter((index) => !(flags[index] & REJECTED)),
    );
    this.#drawTools();
    this.#drawNotes();
    this.#drawLegend();
  }

  #drawTools() {
    const colours = element("div", { className: "choice", title: "Colour (C)" });
    choice(
      colours,
      [
        ["line", "By line"],
        ["depth", "By depth"],
      ],
      this.by,
      (by) => this.set({ by }),
    );
    const toggle = (name, text, title) =>
      element(
        "button",
        { title, ariaPressed: String(this[name]), onclick: () => this.set({ [name]: !this[name] }) },
        text,
      );
    fill(
      byId("cloud-tools"),
      colours,
      toggle("rejected", "Rejected", "Show rejected soundings (X)"),
      toggle("all", "All depths", "Make room for the most distant echoes (F)"),
    );
  }

  #drawNotes() {
    const { depth, count, total } = this.cloud;
    const above = this.cloud.indices((index) => depth[index] < this.top).length;
    fill(
      byId("cloud-notes"),
      !count && span("chip", "No soundings here"),
      above > 0 && span("chip", `${number(above)} rejected above the view (F)`),
      total > count &&
        span(
          "chip warn",
          `${number(count)} of ${number(total)} shown; a lasso takes only those. Narrow with −`,
        ),
    );
  }

  #drawLegend() {
    const { lines, lineColour, usual, depthRamp, kinds } = this.cloud;
    const ring = (tone) => {
      const node = swatch("none", "ring");
      node.style.color = `var(--${tone})`;
      return node;
    };
    const named = lines
      .slice(0, MOST_LINES_NAMED)
      .map((name, line) => span("line", swatch(lineColour(line)), span("clipped", name)));
    fill(
      byId("cloud-legend"),
      kinds.some((flag) => (flag & (IN_GROUP | DOUBTFUL)) === (IN_GROUP | DOUBTFUL)) &&
        span("", ring("place"), "This group"),
      kinds.some((flag) => (flag & (IN_GROUP | DOUBTFUL)) === DOUBTFUL) &&
        span("", swatch("var(--other)", "small"), "Other doubts"),
      kinds.some((flag) => (flag & (BY_PERSON | REJECTED)) === BY_PERSON) &&
        span("", ring("good"), "Accepted in review"),
      span("", span("cross", "×"), "Rejected"),
      this.by === "line"
        ? [named, lines.length > named.length && span("", `+ ${lines.length - named.length} lines`)]
        : usual[0] !== undefined &&
            span("", number(usual[0], 1), swatch(depthRamp, "ramp"), `${number(usual[1], 1)} m`),
      span("hint", "Lasso in a profile, or with Shift in 3-D"),
    );
  }
}

export const look = new Look();
