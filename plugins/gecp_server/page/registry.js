// The Registry view: a benchmark's leaderboard, and one checkpoint's lineage and run.

import { addressOf, keepAddress } from "./address.js";
import { chart } from "./chart.js";
import { byId, element, table } from "./dom.js";
import { ask, latestOnly } from "./requests.js";

const NOTHING = ["Nothing has been scored yet. ", element("code", {}, "gecp train"), " and ",
  element("code", {}, "gecp evaluate"), " fill this table."];
const [select, leaderboard, details] = ["benchmark", "leaderboard", "details"].map(byId);
const points = (value) => value == null ? "–" : (100 * value).toFixed(2);
const placeOf = ({ benchmark, lang }) => ({ benchmark, lang });
const isAt = (own, { benchmark, lang }) => String(own.benchmark) === benchmark && own.lang === lang;
let [wanted, shown] = [{}, {}];

// What is shown goes at once, so that it never stands under another benchmark's name.
export function openRegistry(choices) {
  wanted = choices;
  if (!isAt(shown, wanted)) {
    shown = {};
    leaderboard.replaceChildren(element("p", {}, "Loading…"));
  }
  details.replaceChildren();
  load();
}

const load = latestOnly("registry", async (signal) => {
  const benchmarks = await ask("v1/registry/benchmarks", signal);
  const chosen = benchmarks.find((own) => isAt(own, wanted)) ?? benchmarks[0];
  select.replaceChildren(...benchmarks.map((own) => element("option", { value: addressOf("registry", placeOf(own)) },
    `${own.lang}: ${own.data}, ${own.metric}${own.dev ? " (dev)" : ""}, no. ${own.benchmark}`)));
  if (!chosen) return leaderboard.replaceChildren(element("p", {}, NOTHING));
  const place = placeOf(chosen);
  select.value = addressOf("registry", place);
  keepAddress("registry", { ...place, checkpoint: wanted.checkpoint });
  const entries = await ask(`v1/registry/leaderboard?${new URLSearchParams(place)}`, signal);
  shown = place;
  leaderboard.replaceChildren(table(
    ["rank", "checkpoint", "score", "precision", "recall", "model", "method", "run's name", "aliases", ""],
    entries.map((own) => [own.rank, link(own), ...[own.value, own.precision, own.recall].map(points),
      own.model, own.method ?? "imported", own.name, aliases(own), own.removed ? "(removed)" : tryLink(own)])));
  await showDetails(wanted.checkpoint ?? entries[0].checkpoint, signal);
}, () => {
  if (!shown.benchmark) leaderboard.replaceChildren(element("p", {}, "Not loaded."));
});

const link = ({ checkpoint }) => element("a", { href: addressOf("registry", { ...shown, checkpoint }) }, checkpoint);

const tryLink = ({ checkpoint }) =>
  element("a", { href: addressOf("correct", { checkpoint }), "aria-label": `Correct with ${checkpoint}` }, "Correct");

function aliases({ aliases: names, served }) {
  const marked = names.map((name) => (name === "production" && !served ? "production (not served)" : name));
  return [marked.join(", "), served && element("b", {}, " serving")];
}

async function showDetails(checkpoint, signal) {
  const family = await ask(`v1/registry/lineage/${encodeURIComponent(checkpoint)}`, signal);
  const { run, method, status } = family.find((own) => !own.generation);
  const made = method && await ask(`v1/registry/runs/${encodeURIComponent(run)}`, signal);
  const heading = element("h2", { tabindex: -1 }, `Lineage of ${checkpoint}`);
  const relative = (own) => element("li", {},
    "\u2003".repeat(own.generation - family[0].generation),
    own.generation && own.status !== "unknown" ? link(own) : element("b", {}, own.checkpoint),
    element("span", { class: "soft" }, ` ${own.method ?? ""}${own.status === "kept" ? "" : ` (${own.status})`} `),
    !own.generation && status === "kept" && tryLink(own));
  details.replaceChildren(heading, element("ul", { class: "family" }, family.map(relative)), ...(made ? describe(made) : []));
  if (wanted.checkpoint) heading.focus();
}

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

select.addEventListener("change", () => { location.hash = select.value; });
