// A small line chart of a value by cycle.

import { element, shape } from "./dom.js";

// Each point carries its value, so there is no axis to read.
export function chart(title, values, digits) {
  if (!values.length) return null;
  const range = (index) => [Math.min, Math.max].map((end) => end(...values.map((own) => own[index])));
  const scale = ([low, high], from, to) => (v) => from + (to - from) * (high > low ? (v - low) / (high - low) : 0.5);
  const [x, y] = [scale(range(0), 30, 270), scale(digits ? range(1) : [0, range(1)[1]], 115, 25)];
  const label = `${title} by cycle: ${values.map(([, value]) => value.toFixed(digits)).join(", ")}`;
  return element("figure", {}, element("figcaption", {}, `${title}, by cycle`),
    shape("svg", { viewBox: "0 0 300 150", role: "img", "aria-label": label },
      shape("polyline", { points: values.map(([cycle, value]) => `${x(cycle)},${y(value)}`).join(" ") }),
      shape("line", { x1: 10, x2: 290, y1: 128, y2: 128 }),
      values.map(([cycle, value]) => [
        shape("circle", { cx: x(cycle), cy: y(value), r: 3.5 }),
        shape("text", { x: x(cycle), y: y(value) - 9 }, value.toFixed(digits)),
        shape("text", { x: x(cycle), y: 143 }, cycle),
      ])));
}
