// The soundings of one place: what each is, how it is coloured, and which are selected.

import { colour } from "./dom.js";
import { clamp, metres, sentence } from "./words.js";

/** Bits of a sounding's flags, as the server sets them. */
export const [REJECTED, DOUBTFUL, IN_GROUP, BY_PERSON, DESIGNATED] = [1, 2, 4, 8, 16];

/** None is near the amber of doubt or the red of rejection. */
const LINE_COLOURS = ["#4aa8ff", "#58d68d", "#b790ff", "#5fe3e0", "#d5dde5", "#b5cc4e", "#7f8cff", "#e8a6e0"];
const DEPTH_COLOURS = ["#fdf0bd", "#bfe5a6", "#74cbab", "#45aab9", "#3f85bb", "#4560a8"];

export const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

function quantiles(values, ...shares) {
  const sorted = values.toSorted();
  return shares.map((share) => sorted[Math.floor(share * (sorted.length - 1))]);
}

export class Cloud {
  /** `east` and `north` are metres from `centre`; the square reaches `reach` each way. */
  constructor(soundings) {
    Object.assign(this, soundings);
    this.count = this.depth.length;
    this.selected = new Uint8Array(this.count);
    this.group = this.indices((index) => this.flags[index] & IN_GROUP);
    const kept = this.depth.filter((_, index) => !(this.flags[index] & REJECTED));
    this.leastKept = kept.length ? kept.reduce((least, depth) => Math.min(least, depth)) : null;
    const usual = kept.length ? kept : this.depth;
    const every = Math.ceil(usual.length / 4000);
    this.usual = quantiles(
      usual.filter((_, index) => index % every === 0),
      0.02,
      0.98,
    );
    this.designated = this.indices((index) => this.flags[index] & DESIGNATED);
    /** Every combination of flags that occurs. */
    this.kinds = [...new Set(this.flags)];
    // Worked out now, while the reviewer is still on the item before.
    this.ranges = { usual: this.#depthRange(false), all: this.#depthRange(true) };
    this.colours = { line: this.#colours("line"), depth: this.#colours("depth") };
  }

  lineColour = (line) => LINE_COLOURS[line % LINE_COLOURS.length];
  depthRamp = `linear-gradient(90deg, ${DEPTH_COLOURS})`;

  indices(test) {
    const found = [];
    for (let index = 0; index < this.count; index++) if (test(index)) found.push(index);
    return found;
  }

  get selection() {
    return this.indices((index) => this.selected[index]);
  }

  shoalest(indices) {
    return indices.reduce((best, index) => (this.depth[index] < this.depth[best] ? index : best), indices[0]);
  }

  /** The shoalest and deepest to show. Unless `all`, distant rejected echoes may not flatten the rest. */
  #depthRange(all) {
    const [low, high] = this.usual;
    const margin = Math.max(high - low, this.reach / 4);
    let [top, bottom] = [low, high];
    for (let index = 0; index < this.count; index++) {
      const depth = this.depth[index];
      const near = depth > low - margin && depth < high + margin / 2;
      // What stands over the place itself could be its mast, whatever its verdict.
      const over =
        depth < low && Math.max(Math.abs(this.east[index]), Math.abs(this.north[index])) <= this.core;
      if (all || near || over || (this.flags[index] & (REJECTED | IN_GROUP)) !== REJECTED) {
        top = Math.min(top, depth);
        bottom = Math.max(bottom, depth);
      }
    }
    const pad = Math.max(0.06 * (bottom - top), 0.1);
    return [top - pad, bottom + pad];
  }

  /** Red, green and blue of each sounding, by "line" or by "depth". Deeper is darker, which shows the relief. */
  #colours(by) {
    const colours = new Uint8Array(3 * this.count);
    const [lines, ramp] = [LINE_COLOURS.map(rgb), DEPTH_COLOURS.map(rgb)];
    const [rejected, doubted] = [colour("bad"), colour("other")].map(rgb);
    const [low, high] = this.usual;
    for (let index = 0; index < this.count; index++) {
      const share = clamp((this.depth[index] - low) / (high - low || 1), 0, 0.999);
      const step = share * (ramp.length - 1);
      const [under, part] = [Math.floor(step), step % 1];
      const flag = this.flags[index];
      for (let channel = 0; channel < 3; channel++) {
        let level;
        if (flag & REJECTED) level = rejected[channel] * (flag & (IN_GROUP | BY_PERSON) ? 1 : 0.72);
        else if ((flag & (DOUBTFUL | IN_GROUP)) === DOUBTFUL) level = doubted[channel];
        else if (by === "line") level = lines[this.line[index] % lines.length][channel] * (1 - 0.5 * share);
        else level = ramp[under][channel] * (1 - part) + ramp[under + 1][channel] * part;
        colours[3 * index + channel] = level;
      }
    }
    return colours;
  }

  describe(index) {
    const flags = this.flags[index];
    const verdict =
      flags & DESIGNATED
        ? "Designated"
        : flags & REJECTED
          ? "Rejected"
          : flags & DOUBTFUL
            ? "Doubtful"
            : "Accepted";
    const reason = flags & BY_PERSON ? "in review" : this.reasons[this.reason[index]];
    const place = this.ping[index] < 0 ? "" : `, ping ${this.ping[index]}, beam ${this.beam[index]}`;
    return [
      metres(this.depth[index]),
      reason ? `${verdict}: ${sentence(reason).toLowerCase()}` : verdict,
      this.lines[this.line[index]] + place,
    ];
  }
}
