// Asks the chosen checkpoints for suggestions, and says which of them answered.

import { keepAddress } from "./address.js";
import { isSame } from "./document.js";
import { byId, element } from "./dom.js";
import { announce, notify } from "./notices.js";
import { ask, latestOnly } from "./requests.js";

const PAUSE = 400; // ms after the last key
const [first, second, slider] = ["checkpoint", "other", "threshold"].map(byId);

// The server counts code points, and JavaScript UTF-16 units.
function inUnits(text, edits) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return edits.map((edit) => ({ ...edit, start: offsets[edit.start], end: offsets[edit.end] }));
}

// With two answers, each edit's `side` says who suggests it: A, B or both.
function merged(text, answers) {
  const [a, b] = answers.map(({ edits, lang }) => inUnits(text, edits).map((edit) => ({ ...edit, lang })));
  if (!b) return a;
  const has = (edits, edit) => edits.some((other) => isSame(edit, other));
  return [
    ...a.map((edit) => ({ ...edit, side: has(b, edit) ? "both" : "A" })),
    ...b.filter((edit) => !has(a, edit)).map((edit) => ({ ...edit, side: "B" })),
  ].sort((x, y) => x.start - y.start || x.end - y.end);
}

// Dispatches "progress" when `phase` changes between waiting, checked and failed.
export class Checker extends EventTarget {
  phase = "waiting";
  answers = [];
  #choices = { checkpoint: "", other: "", threshold: null };
  #status = null;
  #timer = 0;

  constructor(model) {
    super();
    this.model = model;
    this.request = latestOnly("check", (signal) => this.#check(signal), () => this.#enter("failed"));
    this.listModels = latestOnly("models", (signal) => this.#listModels(signal));
    first.addEventListener("change", () => this.#choose({ checkpoint: first.value, threshold: null }));
    second.addEventListener("change", () => this.#choose({ other: second.value }));
    slider.addEventListener("input", () => this.#choose({ threshold: slider.valueAsNumber }, PAUSE));
  }

  open({ checkpoint = "", other = "", threshold }) {
    const isShare = threshold >= 0 && threshold <= 1;
    this.#choose({ checkpoint, other, threshold: isShare ? Number(threshold) : null });
    this.listModels();
  }

  // The suggestions are out of date. With a delay of null, wait for another call.
  schedule(delay = PAUSE) {
    this.request.cancel();
    clearTimeout(this.#timer);
    if (delay !== null) this.#timer = setTimeout(this.request, delay);
    this.#enter("waiting");
  }

  // Follows the server's status, and checks again when another checkpoint has become a default.
  follow(status) {
    const before = this.#status;
    this.#status = status;
    if (before && JSON.stringify(before.serving) !== JSON.stringify(status.serving)) {
      this.listModels();
      if (!this.#choices.checkpoint && this.phase !== "waiting") this.schedule(0);
    }
  }

  #choose(changes, delay = 0) {
    keepAddress("correct", Object.assign(this.#choices, changes));
    if (changes.threshold != null) this.#showThreshold(changes.threshold);
    this.schedule(delay);
  }

  async #listModels(signal) {
    // The check fails in the same way, and shows the message.
    const models = await ask("v1/models", signal).catch(() => []);
    signal.throwIfAborted();
    const labels = new Map(models.map((own) => [own.checkpoint, `${own.language}: ${own.checkpoint} (${own.model})`]));
    for (const [select, none, chosen] of [[first, "By language", this.#choices.checkpoint], [second, "Nothing", this.#choices.other]]) {
      const names = new Set(["", ...labels.keys(), chosen]);
      select.replaceChildren(...[...names].map((value) => element("option", { value }, labels.get(value) ?? (value || none))));
      select.value = chosen;
    }
  }

  async #check(signal) {
    const [{ text }, { checkpoint, other, threshold }] = [this.model, this.#choices];
    const [length, limit] = [[...text].length, this.#status?.max_text ?? Infinity];
    this.#enter("waiting");
    if (length > limit) {
      throw new Error(`The text has ${length.toLocaleString("en")} characters, and the limit is ${limit.toLocaleString("en")}. Check it in parts.`);
    }
    const correct = (name) => ask("v1/correct", signal, { text, threshold, checkpoint: name || null });
    const answers = await Promise.all((other ? [checkpoint, other] : [checkpoint]).map(correct));
    const [[before], [now]] = [this.answers, answers];
    if (!checkpoint && before?.isDefault && before.lang === now.lang && before.checkpoint !== now.checkpoint) {
      announce("switched", `${now.checkpoint} now answers in place of ${before.checkpoint}.`);
    }
    now.isDefault = !checkpoint;
    notify("language", answers.filter((own) => own.warning).map((own) => `${own.checkpoint}: ${own.warning}`).join(" "));
    this.#showThreshold(now.threshold);
    [this.answers, this.phase] = [answers, "checked"];
    this.model.suggest(merged(text, answers));
    if (first.length < 2) this.listModels();
  }

  #showThreshold(value) {
    slider.value = value;
    byId("threshold-value").value = value.toFixed(2);
  }

  #enter(phase) {
    this.phase = phase;
    this.dispatchEvent(new Event("progress"));
  }
}
