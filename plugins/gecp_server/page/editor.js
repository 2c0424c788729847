// Draws the document. The text is in a plain textarea, so that input methods work, and layers
// behind it underline the edits.

import { fillCard, placeCard, reveal } from "./card.js";
import { isSame } from "./document.js";
import { byId, element } from "./dom.js";

const [area, card] = ["text", "card"].map(byId);
const plural = (count, noun) => `${count ? count.toLocaleString("en") : "No"} ${noun}${count === 1 ? "" : "s"}`;

export class Editor {
  current = null; // the edit whose card is open
  #marks = new Map();

  constructor(model, checker) {
    Object.assign(this, { model, checker });
  }

  // In a comparison, only the differences are stepped through.
  get stops() { return this.model.open.filter((edit) => edit.side !== "both"); }

  draw() {
    const { text, open } = this.model;
    if (area.value !== text) area.value = text;
    this.#marks.clear();
    byId("marks").replaceChildren(...this.#underlined(open.filter((edit) => edit.side !== "B")));
    byId("other-marks").replaceChildren(...this.#underlined(open.filter((edit) => edit.side === "B")));
    this.drawToolbar();
    this.choose(open.find((edit) => this.current && isSame(edit, this.current)));
  }

  drawToolbar() {
    const [{ text, open, canUndo }, { answers, phase }] = [this.model, this.checker];
    const count = (side) => open.filter((edit) => edit.side === side).length;
    const isComparison = answers.length > 1;
    const found = isComparison ? `${plural(this.stops.length, "difference")}, and ${count("both")} shared` : plural(open.length, "edit");
    const waiting = open.length ? `${found}…` : "Checking…";
    byId("status").textContent = text.trim() && { checked: found, waiting, failed: "Not checked" }[phase];
    byId("status").dataset.phase = phase;
    const name = ({ checkpoint, threshold }) => `${checkpoint} at ${threshold.toFixed(2)}`;
    const legend = (side, answer) => element("span", { class: "legend" },
      element("mark", { class: side }, `Only ${side}: ${count(side)}`), ` ${name(answer)} `);
    const names = isComparison ? [legend("A", answers[0]), legend("B", answers[1])] : answers.map((own) => `by ${name(own)}`);
    byId("answered").replaceChildren(...(phase === "failed" ? [] : names));
    byId("editor").lang = answers[0]?.lang ?? "";
    byId("accept-all").hidden = isComparison;
    const enabled = { next: this.stops.length, "accept-all": open.length && phase === "checked", undo: canUndo, copy: text, clear: text };
    // A button that is really disabled would lose the keyboard's focus.
    for (const [id, isEnabled] of Object.entries(enabled)) byId(id).ariaDisabled = String(!isEnabled);
  }

  // Opens the card of an edit, or closes it.
  choose(edit, isTravel = false) {
    this.current = edit ?? null;
    for (const [own, mark] of this.#marks) mark.classList.toggle("chosen", own === edit);
    // The focus must not fall into the text, where the next Enter would type a line break.
    if (!edit && card.contains(document.activeElement)) byId("status").focus({ preventScroll: true });
    card.hidden = !edit;
    if (!edit) return;
    fillCard(edit, this.model);
    if (isTravel) reveal(this.#marks.get(edit));
    placeCard(this.#marks.get(edit));
    if (isTravel) card.focus({ preventScroll: true });
  }

  // Goes to the next or the previous edit, from the open card or else from the caret.
  step(direction) {
    const stops = direction > 0 ? this.stops : this.stops.toReversed();
    const [at, from] = [stops.indexOf(this.current), this.current?.start ?? area.selectionStart];
    const next = at < 0 ? stops.find((edit) => direction * (edit.start - from) >= 0) : stops[at + 1];
    this.choose(next ?? stops[0], true);
  }

  decide(isAccepted) {
    const edit = this.current;
    if (!edit) return;
    if (isAccepted) this.model.accept([edit]);
    else this.model.reject(edit);
    this.choose(this.stops.find((own) => own.start >= edit.start), true);
  }

  // After an undo, shows the place that has changed.
  revealCaret() {
    const { caret } = this.model.state;
    const edit = this.model.open.find((own) => own.start === caret);
    if (edit && document.activeElement !== area) return this.choose(edit, true);
    const [layer, probe] = [byId("other-marks"), element("span")];
    const nodes = [...layer.childNodes];
    layer.replaceChildren(this.model.text.slice(0, caret), probe, this.model.text.slice(caret));
    reveal(probe);
    layer.replaceChildren(...nodes);
    this.choose(edit);
  }

  #underlined(edits) {
    const [{ text }, parts] = [this.model, []];
    let at = 0;
    for (const edit of edits) {
      const mark = element("mark", { class: `${edit.side ?? ""} ${edit.start < edit.end ? "" : "gap"}` }, text.slice(edit.start, edit.end));
      this.#marks.set(edit, mark);
      parts.push(text.slice(at, edit.start), mark);
      at = edit.end;
    }
    return [...parts, text.slice(at), "\n"];
  }
}
