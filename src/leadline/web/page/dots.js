// Many soundings drawn straight into pixels, the nearer over the farther. It needs no graphics card.

/** Rows of across, down, brightness, and whether the pixel takes the rim's colour. */
function shape(reach, pixel) {
  const rows = [];
  for (let down = -Math.ceil(reach); down <= reach; down++) {
    for (let across = -Math.ceil(reach); across <= reach; across++) {
      const found = pixel(across, down, Math.hypot(across, down));
      if (found) rows.push(across, down, ...found);
    }
  }
  return Float32Array.from(rows);
}

export const ball = (radius) =>
  shape(
    radius,
    (across, down, away) =>
      away <= radius && [1 - (0.3 * Math.hypot(across + radius / 3, down + radius / 3)) / radius + 0.1, 0],
  );

export const cross = (reach, thickness) =>
  shape(
    reach,
    (across, down) =>
      Math.max(Math.abs(across), Math.abs(down)) <= reach &&
      Math.abs(Math.abs(across) - Math.abs(down)) < thickness && [1, 0],
  );

export const ringed = (radius, rim) =>
  shape(
    radius,
    (_across, _down, away) => away <= radius && [away > radius - 0.7 ? 0.7 : 1, +(away > radius - rim)],
  );

export class Dots {
  clear(width, height) {
    if (this.image?.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      this.nearest = new Float32Array(width * height);
    }
    this.image.data.fill(0);
    this.nearest.fill(Infinity);
  }

  /** The sounding's colour is at `from` in `colours`. */
  stamp(pixels, x, y, away, colours, from, rim) {
    const { width, height, data } = this.image;
    const nearest = this.nearest;
    for (let at = 0; at < pixels.length; at += 4) {
      const column = x + pixels[at];
      const row = y + pixels[at + 1];
      const place = (row * width + column) | 0;
      if (column < 0 || row < 0 || column >= width || row >= height || nearest[place] < away) continue;
      nearest[place] = away;
      const light = pixels[at + 2];
      const source = pixels[at + 3] ? rim : colours;
      const first = pixels[at + 3] ? 0 : from;
      data[4 * place] = source[first] * light;
      data[4 * place + 1] = source[first + 1] * light;
      data[4 * place + 2] = source[first + 2] * light;
      data[4 * place + 3] = 255;
    }
  }
}
