// The text stays in a plain textarea, so that undo and input methods work. A layer behind it underlines.

import { ask, byId, element, reporting } from "./common.js";

const PAUSE = 400; // ms after the last key
const CONTEXT = 20; // characters before an edit, which make it the same one after a new check

const [area, marks, list, slider] = ["text", "marks", "edits", "threshold"].map(byId);
const rejected = new Set();
let edits = [];
let [checks, timer, composing, threshold, lang] = [0, 0, false, null, ""];

export const openEditor = reporting(async () => {
  if (byId("checkpoint").length) return;
  const models = await ask("v1/models");
  const options = () => models.map((own) =>
    element("option", { value: own.checkpoint }, `${own.language}: ${own.checkpoint} (${own.model})`));
  byId("checkpoint").replaceChildren(element("option", { value: "" }, "By the text's language"), ...options());
  byId("other").replaceChildren(element("option", { value: "" }, "Nothing"), ...options());
  await check();
});

// The server counts code points, and JavaScript UTF-16 units.
function inUnits(text, found) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return found.map((edit) => ({ ...edit, start: offsets[edit.start], end: offsets[edit.end] }));
}

const identity = (edit) =>
  JSON.stringify([area.value.slice(Math.max(edit.start - CONTEXT, 0), edit.end), edit.replacement]);

const check = reporting(async () => {
  const [text, number, other] = [area.value, ++checks, byId("other").value];
  const correct = (checkpoint) => ask("v1/correct", { text, threshold, checkpoint: checkpoint || null });
  byId("status").textContent = "Checking…";
  try {
    const answers = await Promise.all([correct(byId("checkpoint").value), other && correct(other)]);
    if (number !== checks) return;
    slider.value = answers[0].threshold;
    byId("threshold-value").value = answers[0].threshold.toFixed(2);
    area.lang = marks.lang = lang = answers[0].lang;
    edits = inUnits(text, answers[0].edits).filter((edit) => !rejected.has(identity(edit)));
    render();
    compare(text, other ? answers : []);
  } catch (error) {
    if (number !== checks) return;
    byId("status").textContent = "Not checked";
    throw error;
  }
});

function interleaved(text, found, mark) {
  let at = 0;
  const parts = found.flatMap((edit) => {
    const before = text.slice(at, edit.start);
    at = edit.end;
    return [before, mark(edit, text.slice(edit.start, edit.end))].flat();
  });
  return [...parts, text.slice(at)].filter(Boolean);
}

const change = (edit, old) =>
  [old && element("del", {}, old), edit.replacement && element("ins", {}, edit.replacement)];

function render() {
  const underline = (edit, old) => (edit.mark = element("mark", { class: old ? "" : "gap" }, old));
  marks.replaceChildren(...interleaved(area.value, edits, underline), "\n");
  const focused = [...list.querySelectorAll("button")].indexOf(document.activeElement);
  list.replaceChildren(...edits.map(card));
  const buttons = list.querySelectorAll("button");
  if (focused >= 0) (buttons[focused] ?? buttons[focused - 2] ?? area).focus();
  byId("accept-all").hidden = edits.length < 2;
  const count = `${edits.length || "No"} edit${edits.length === 1 ? "" : "s"}`;
  byId("status").textContent = area.value.trim() ? count : "";
}

// A cut word at its start would read as an error.
const fromWord = (text) => [...text].length < CONTEXT ? text : `…${text.replace(/^[!-~]*\s+/, "")}`;

function card(edit) {
  const old = area.value.slice(edit.start, edit.end);
  const before = [...area.value.slice(0, edit.start).split("\n").at(-1)].slice(-CONTEXT).join("");
  const button = (title, action) =>
    element("button", { onclick: action, "aria-label": `${title}: ${edit.explanation}` }, title);
  return (edit.card = element("li", { onfocusin: () => point(edit), onmouseenter: () => point(edit) },
    element("p", { lang, class: "change" }, element("span", { class: "soft" }, fromWord(before)), change(edit, old)),
    element("p", { lang }, edit.explanation),
    element("p", { class: "bar" },
      element("span", { class: "soft" }, `${edit.type} · ${Math.round(100 * edit.confidence)}% sure`),
      button("Accept", () => accept([edit])),
      button("Reject", () => reject(edit)))));
}

function point(chosen) {
  for (const edit of edits) {
    for (const node of [edit.mark, edit.card]) node.classList.toggle("chosen", edit === chosen);
  }
}

function accept(chosen) {
  const [from, to, focused] = [chosen[0].start, chosen.at(-1).end, document.activeElement];
  const whole = interleaved(area.value, chosen, (edit) => edit.replacement).join("");
  const shift = whole.length - area.value.length;
  const rest = edits.filter((edit) => !chosen.includes(edit))
    .map((edit) => edit.start < to ? edit : { ...edit, start: edit.start + shift, end: edit.end + shift });
  composing = true; // so that the input event starts nothing
  area.focus({ preventScroll: true });
  area.setSelectionRange(from, to);
  // Only this way of writing can be undone.
  document.execCommand("insertText", false, whole.slice(from, to + shift));
  if (area.value !== whole) area.value = whole;
  composing = false;
  if (list.contains(focused)) focused.focus();
  [edits, checks] = [rest, checks + 1];
  render();
  if (byId("other").value) check();
}

function reject(chosen) {
  rejected.add(identity(chosen));
  edits = edits.filter((edit) => edit !== chosen);
  render();
}

function compare(text, answers) {
  byId("comparison").hidden = !answers.length;
  byId("comparison").replaceChildren(...answers.map((answer) => element("div", {},
    element("h2", {}, `${answer.checkpoint}, at ${answer.threshold.toFixed(2)}`),
    element("p", { lang: answer.lang, class: "change" }, interleaved(text, inUnits(text, answer.edits), change)))));
}

function typed() {
  clearTimeout(timer);
  [edits, checks] = [[], checks + 1];
  marks.replaceChildren(area.value, "\n");
  if (composing) return;
  render();
  byId("status").textContent = "";
  timer = setTimeout(check, PAUSE);
}

area.addEventListener("input", typed);
area.addEventListener("compositionstart", () => {
  composing = true;
  clearTimeout(timer);
  list.replaceChildren();
  byId("accept-all").hidden = true;
});
area.addEventListener("compositionend", () => { composing = false; typed(); });
area.addEventListener("click", () => {
  const edit = edits.find((own) => own.start <= area.selectionStart && area.selectionStart <= own.end);
  point(edit);
  edit?.card.scrollIntoView({ block: "nearest" });
});
slider.addEventListener("input", () => { byId("threshold-value").value = slider.valueAsNumber.toFixed(2); });
slider.addEventListener("change", () => { threshold = slider.valueAsNumber; check(); });
byId("checkpoint").addEventListener("change", () => { threshold = null; check(); });
byId("other").addEventListener("change", check);
byId("accept-all").addEventListener("click", () => accept(edits));
