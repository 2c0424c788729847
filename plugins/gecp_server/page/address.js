// The address holds the view and its choices, as in #registry?benchmark=2&lang=en.

import { byId } from "./dom.js";

export function readAddress() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view: view === "registry" ? view : "correct", choices: Object.fromEntries(new URLSearchParams(query)) };
}

export function addressOf(view, choices) {
  const query = new URLSearchParams(Object.entries(choices).filter(([, value]) => value || value === 0));
  return `#${view}${query.size ? `?${query}` : ""}`;
}

// The view's link in the header then leads back to the same place.
export function keepAddress(view, choices) {
  byId(`to-${view}`).href = addressOf(view, choices);
  if (readAddress().view === view) history.replaceState(null, "", addressOf(view, choices));
}
