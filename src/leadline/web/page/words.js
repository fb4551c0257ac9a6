// Numbers and times as a surveyor writes them.

const formats = [0, 1, 2, 3, 4].map(
  (digits) =>
    new Intl.NumberFormat("en-GB", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

export const number = (value, digits = 0) => formats[digits].format(value).replace("-", "−");
export const metres = (value, digits = 2) => (value == null ? "unknown" : `${number(value, digits)} m`);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
export const gridPosition = (east, north) => `${number(east, 1)} E  ${number(north, 1)} N`;

/** A model's estimate is never shown as a certainty. */
export const percent = (share) =>
  share > 0.99 ? "> 99%" : share < 0.01 ? "< 1%" : `${number(100 * share)}%`;

function degreesAndMinutes(angle, hemispheres) {
  const steps = Math.round(Math.abs(angle) * 600000);
  const minutes = ((steps % 600000) / 10000).toFixed(4).padStart(7, "0");
  return `${Math.floor(steps / 600000)}° ${minutes}′ ${hemispheres[+(angle < 0)]}`;
}

export const globePosition = ([longitude, latitude]) =>
  `${degreesAndMinutes(latitude, "NS")}  ${degreesAndMinutes(longitude, "EW")}`;

export const moment = (time) => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** The first of 1, 2, 5, 10 and so on that is no smaller. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10, 20].find((digit) => power * digit >= least);
}

/** Round values from `low` to `high`, at least `apart` apart, each with its label. */
export function ticks(low, high, apart) {
  const step = roundStep(apart);
  const digits = clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 4);
  const found = [];
  for (let count = Math.ceil(low / step); count * step <= high; count++) {
    found.push([count * step, number(count * step || 0, digits)]);
  }
  return found;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
