// What items, labels and verdicts are called.

import { span } from "./dom.js";
import { counted, metres, sentence } from "./words.js";

const LABELS = { wreck: "Wreck or structure", water_column: "In the water column", mine_like: "Mine-like" };

export const labelName = (label) => LABELS[label] ?? sentence(label);

export function title(item) {
  if (item.kind === "spot") return "Soundings";
  return item.kind === "contact" ? labelName(item.label) : `Least depth ${metres(item.depth)}`;
}

export function summary(item) {
  if (item.kind === "place") {
    if (item.by_hand) return `${counted(item.soundings, "sounding")} picked by a reviewer`;
    const side = item.height < 0 ? "below" : "proud";
    return `${metres(Math.abs(item.height), 1)} ${side} · ${counted(item.soundings, "sounding")}`;
  }
  const least = item.height_is_minimum ? "≥ " : "";
  const height = item.height == null ? "height unknown" : `${least}${metres(item.height, 1)} high`;
  return [item.length != null && `${metres(item.length, 1)} long`, height, item.faint && "faint"]
    .filter(Boolean)
    .join(" · ");
}

export function verdictChip(item) {
  const tone = item.real ? "good" : item.real === false ? "bad" : "";
  return span(`chip ${tone}`, (item.verified_by ? "✓ " : "") + sentence(item.status));
}
