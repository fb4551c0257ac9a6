// A canvas that fills its parent, stays sharp, and turns the pointer into clicks and drags.

import { colour, element } from "./dom.js";

/** Pixels that the pointer may stray in a click. */
const SLACK = 4;

/**
 * A subclass gives `draw(context)` and any of `hover(point)`, `click(point, event)`, `wheel(point, event)`
 * and `drag(point, event)`, which returns `{ move(point, step), end() }`.
 */
export class Surface {
  width = 0;
  height = 0;
  #frame = 0;

  constructor(parent, label) {
    this.canvas = element("canvas", { role: "img", ariaLabel: label });
    this.context = this.canvas.getContext("2d");
    parent.prepend(this.canvas);
    new ResizeObserver(() => this.drawNow()).observe(this.canvas);
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onpointermove = (event) => event.buttons || this.hover?.(this.#point(event));
    this.canvas.onpointerleave = () => this.hover?.(null);
    this.canvas.oncontextmenu = (event) => event.preventDefault();
    const wheel = (event) => {
      event.preventDefault();
      this.wheel?.(this.#point(event), event);
    };
    this.canvas.addEventListener("wheel", wheel, { passive: false });
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.drawNow());
  }

  /** Whether it is in view. */
  measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width && height) Object.assign(this, { width, height });
    return Boolean(width && height);
  }

  drawNow() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.measure()) return;
    const { canvas, context } = this;
    this.ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * this.ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.reset();
    context.scale(this.ratio, this.ratio);
    Object.assign(context, { font: `11px ${colour("font")}`, textBaseline: "middle", lineJoin: "round" });
    this.draw(context);
  }

  #point(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  #press(down) {
    const start = this.#point(down);
    const over = new AbortController();
    const on = (name, act) => this.canvas.addEventListener(name, act, { signal: over.signal });
    let [last, moved, dragging] = [start, false, null];
    this.canvas.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const point = this.#point(event);
      if (!moved && distance(point, start) < SLACK) return;
      if (!moved) dragging = this.drag?.(start, down);
      dragging?.move(point, { x: point.x - last.x, y: point.y - last.y });
      [last, moved] = [point, true];
      this.redraw();
    });
    on("lostpointercapture", () => over.abort());
    on("pointerup", (event) => {
      if (moved) dragging?.end?.();
      else if (event.button === 0) this.click?.(start, event);
      this.redraw();
    });
  }
}

export const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

/** The factor by which a turn of the wheel enlarges. */
export const zoomOf = (event) =>
  Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002));

export function stroke(context, points, style, width = 1, dashes = []) {
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
  Object.assign(context, { strokeStyle: style, lineWidth: width });
  context.setLineDash(dashes);
  context.stroke();
  context.setLineDash([]);
}

export function circle(context, { x, y }, radius, { fill, edge, width = 1.5 }) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: fill, strokeStyle: edge, lineWidth: width });
  if (fill) context.fill();
  if (edge) context.stroke();
}

/** Text with a dark edge, legible on anything. */
export function label(context, text, x, y, align = "center", style = colour("soft")) {
  Object.assign(context, { textAlign: align, fillStyle: style, strokeStyle: colour("well"), lineWidth: 3 });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

/** Text on a dark plate, centred at the point. */
export function tag(context, text, x, y, style) {
  const half = context.measureText(text).width / 2 + 6;
  context.beginPath();
  context.roundRect(x - half, y - 9, 2 * half, 18, 4);
  context.fillStyle = `${colour("well")}d9`;
  context.fill();
  Object.assign(context, { textAlign: "center", fillStyle: style });
  context.fillText(text, x, y + 0.5);
}
