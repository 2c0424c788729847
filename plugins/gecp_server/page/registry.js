import { ask, byId, element, reporting, shape, table } from "./common.js";

const points = (value) => value == null ? "–" : (100 * value).toFixed(2);
let benchmarks = [];

export const openRegistry = reporting(async () => {
  benchmarks = await ask("v1/registry/benchmarks");
  byId("benchmark").replaceChildren(...benchmarks.map((own) =>
    element("option", {}, `${own.lang}: ${own.data}, ${own.metric}${own.dev ? " (dev)" : ""}, no. ${own.benchmark}`)));
  if (benchmarks.length) await showLeaderboard();
  else byId("leaderboard").replaceChildren("Nothing has been scored yet.");
});

const link = (own) =>
  element("button", { class: "link", onclick: () => showDetails(own, true) }, own.checkpoint);

const showLeaderboard = reporting(async () => {
  const { benchmark, lang } = benchmarks[byId("benchmark").selectedIndex];
  const entries = await ask(`v1/registry/leaderboard?${new URLSearchParams({ benchmark, lang })}`);
  byId("leaderboard").replaceChildren(table(
    ["rank", "checkpoint", "score", "precision", "recall", "model", "method", "run's name", "aliases"],
    entries.map((own) => [own.rank, link(own), ...[own.value, own.precision, own.recall].map(points),
      own.model, own.method ?? "imported", own.name, own.removed ? "(removed)" : own.aliases.join(", ")])));
  await showDetails(entries[0]);
});

const showDetails = reporting(async ({ checkpoint, run, method }, wasChosen) => {
  const [family, made] = await Promise.all([
    ask(`v1/registry/lineage/${encodeURIComponent(checkpoint)}`),
    method && ask(`v1/registry/runs/${encodeURIComponent(run)}`),
  ]);
  const heading = element("h2", { tabindex: -1 }, `Lineage of ${checkpoint}`);
  const relative = (own) => element("li", {},
    "\u2003".repeat(own.generation - family[0].generation),
    own.generation && own.status !== "unknown" ? link(own) : element("b", {}, own.checkpoint),
    element("span", { class: "soft" }, ` ${own.method ?? ""}${own.status === "kept" ? "" : ` (${own.status})`}`));
  byId("details").replaceChildren(heading, element("ul", { class: "family" }, family.map(relative)),
    ...(made ? describe(made) : []));
  if (wasChosen) heading.focus();
});

function describe(run) {
  const series = (value) => run.cycles.filter((own) => value(own) != null).map((own) => [own.cycle, value(own)]);
  return [
    element("h2", {}, `Run ${run.name ?? run.run}`),
    element("p", {}, `${run.method}, ${run.status}, ${run.created.slice(0, 10)}. ${run.remark ?? ""}`),
    element("div", { class: "charts" },
      chart("Dev score", series((own) => 100 * own.value), 2),
      chart("Failures", series((own) => own.failures), 0),
      chart("Pairs trained on", series((own) => own.trained_on), 0)),
  ];
}

// Each point carries its value, so there is no axis to read.
function chart(title, values, digits) {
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

byId("benchmark").addEventListener("change", showLeaderboard);
