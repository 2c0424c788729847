// Shows the view that the address names, and follows the server's status.

import { readAddress } from "./address.js";
import { checker } from "./correct.js";
import { byId } from "./dom.js";
import { notify } from "./notices.js";
import { openRegistry } from "./registry.js";
import { ask, latestOnly, useToken } from "./requests.js";

const STATUS_INTERVAL = 3000; // ms

// A failure shows nothing here, since the next check or table reports it.
const watch = latestOnly("status", async (signal) => {
  const status = await ask("v1/status", signal).catch(() => null);
  if (!status) return;
  notify("unloadable", status.problems.join(" "));
  byId("to-registry").hidden = !status.registry;
  checker.follow(status);
});

function show() {
  const { view, choices } = readAddress();
  for (const name of ["correct", "registry"]) {
    byId(`${name}-view`).hidden = name !== view;
    byId(`to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  byId("settings").hidden = byId("toolbar").hidden = view !== "correct";
  for (const topic of ["check", "language", "registry"]) notify(topic, "");
  if (view === "registry") openRegistry(choices);
  else checker.open(choices);
  watch();
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  useToken(byId("token").value.trim());
  show();
});
addEventListener("hashchange", show);
setInterval(() => document.hidden || watch(), STATUS_INTERVAL);
show();
