// Messages, which stay in view until their cause is gone or they are dismissed.

import { byId, element } from "./dom.js";

const shown = new Map();

// A topic has at most one message. An empty text removes it, and `action` is [label, function].
export function notify(topic, text, action) {
  const old = shown.get(topic);
  if (text && old?.text === text && !action) return;
  old?.node.remove();
  shown.delete(topic);
  if (!text) return;
  const parts = text.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));
  const button = action && element("button", { onclick: action[1] }, action[0]);
  const node = element("p", { class: "notice" }, element("span", {}, parts), button);
  shown.set(topic, { text, node });
  byId("notices").append(node);
}

export const announce = (topic, text) => notify(topic, text, ["OK", () => notify(topic, "")]);
