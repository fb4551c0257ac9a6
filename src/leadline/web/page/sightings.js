// A contact as each line saw it.

import { byId, element, fill, span, swatch } from "./dom.js";
import { scaleBar } from "./furniture.js";
import { reopen, save } from "./session.js";
import { SonarView, tone } from "./sonar_view.js";
import { state } from "./state.js";
import { zoomOf } from "./surface.js";
import { showWaterfall } from "./waterfall_panel.js";
import { clamp, metres, number } from "./words.js";

class Sighting extends SonarView {
  constructor(figure) {
    super(figure.lastChild, "The contact in one line");
    this.figure = figure;
  }

  show(picture, samePlace) {
    const { line, extent, highlight, shadow } = picture;
    const [first, last, left, right] = highlight;
    const port = left + right < 0;
    // After a remeasurement the picture stays where it was under the pointer.
    this.fixed = samePlace && line === this.picture?.line && this.fitted > 0;
    if (!this.fixed) {
      Object.assign(this, {
        zoom: 1,
        fitted: 0,
        ping: (extent[0] + extent[1]) / 2,
        across: (extent[2] + extent[3]) / 2,
      });
    }
    Object.assign(this, { picture, spacing: picture.ping_spacing });
    this.measurement = { line, highlight, shadowEnd: shadow && shadow[port ? 2 : 3] };
    const [ping, across] = [(first + last) / 2, (left + right) / 2];
    fill(
      this.figure.firstChild,
      element("b", { className: "clipped" }, line),
      span(
        "soft clipped spacer",
        `${metres(Math.abs(across), 0)} to ${port ? "port" : "starboard"} · ping ${number(ping)}`,
      ),
      element(
        "button",
        { className: "quiet", onclick: () => showWaterfall({ line, ping, across }) },
        "Waterfall",
      ),
    );
  }

  draw(context) {
    const { extent, highlight, shadow, record } = this.picture;
    const scales = ([first, last, left, right]) => [
      this.width / (right - left),
      this.height / ((last - first) * this.spacing),
    ];
    const both = highlight.map((edge, side) =>
      (side % 2 ? Math.max : Math.min)(edge, (shadow ?? highlight)[side]),
    );
    // The picture fills the frame, unless that would crop the object or its shadow.
    if (!this.fixed) this.fitted = Math.min(Math.max(...scales(extent)), 0.8 * Math.min(...scales(both)));
    this.scale = this.zoom * this.fitted;
    // Black beyond the end of the record would pass for shadow.
    context.save();
    context.rect(...this.rectangle(record));
    context.clip();
    context.imageSmoothingQuality = "high";
    this.drawPicture(context, this.picture);
    context.restore();
    if (tone.marked) this.drawMeasurement(context);
    scaleBar(context, 14, this.height - 14, this.scale);
  }

  hover(point) {
    this.canvas.style.cursor = tone.marked && this.handleAt(point) ? "move" : "grab";
  }

  drag(start, event) {
    if (!tone.marked || !(event.shiftKey || this.handleAt(start)))
      return { move: (_, step) => this.pan(step) };
    const item = state.current.id;
    return this.measuring(start, this.picture.line, () =>
      save("remeasure", { item, ...this.outlined }).then(reopen),
    );
  }

  wheel(point, event) {
    const factor = clamp(this.zoom * zoomOf(event), 0.3, 16) / this.zoom;
    this.zoomAbout(point, () =>
      Object.assign(this, { zoom: this.zoom * factor, scale: this.scale * factor }),
    );
  }
}

const grid = byId("pictures");
const sightings = [];

export function redrawSightings() {
  for (const sighting of sightings) sighting.redraw();
}

export function showSightings(evidence, samePlace) {
  const { pictures } = evidence;
  while (sightings.length < pictures.length) {
    const figure = element("figure", { className: "well" }, element("figcaption"), element("div"));
    grid.append(figure);
    sightings.push(new Sighting(figure));
  }
  grid.classList.toggle("three", pictures.length === 3);
  sightings.forEach((sighting, index) => {
    sighting.figure.hidden = index >= pictures.length;
    if (pictures[index])
      sighting.show(Object.assign(pictures[index], { grey: evidence[`grey${index}`] }), samePlace);
  });
  for (const sighting of sightings) sighting.drawNow();
}

fill(
  byId("picture-legend"),
  span("", swatch("var(--contact)", "square"), "Highlight"),
  span("", swatch("var(--shadow)", "square"), "Shadow"),
  span("hint", "Drag a handle to remeasure, or draw anew with Shift"),
);
