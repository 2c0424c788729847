// The Correct view: connects the keys, the pointer and the buttons to the document.

import { Checker } from "./checking.js";
import { Document } from "./document.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { announce } from "./notices.js";
import { loadDocument, saveDocument } from "./storage.js";

const [area, card] = ["text", "card"].map(byId);
const model = new Document(loadDocument());
export const checker = new Checker(model);
const editor = new Editor(model, checker);
let isComposing = false;

model.addEventListener("change", ({ detail: { cause, isNewText } }) => {
  if (cause !== "suggested") saveDocument(model.state);
  if (cause === "typed") editor.current = null;
  editor.draw();
  if (cause === "decided" || cause === "restored") area.setSelectionRange(model.state.caret, model.state.caret);
  if (cause === "restored") editor.revealCaret();
  // An older state may hold the suggestions of another checkpoint or threshold.
  if (isNewText || cause === "restored") checker.schedule(isComposing ? null : undefined);
});
checker.addEventListener("progress", () => editor.drawToolbar());
addEventListener("resize", () => editor.choose(editor.current));
editor.draw();

// Typing

area.addEventListener("input", (event) => {
  const kind = isComposing ? "insertCompositionText" : event.inputType;
  if (area.value !== model.text) model.type(area.value, area.selectionEnd, kind);
});
area.addEventListener("beforeinput", (event) => {
  const move = { historyUndo: () => model.undo(), historyRedo: () => model.redo() }[event.inputType];
  if (!move) return;
  event.preventDefault();
  move();
});
area.addEventListener("compositionstart", () => {
  isComposing = true;
  model.endStep();
  checker.schedule(null);
});
area.addEventListener("compositionend", () => {
  if (area.value !== model.text) model.type(area.value, area.selectionEnd, "insertCompositionText");
  isComposing = false;
  checker.schedule();
});

// The keyboard

const CARD_KEYS = {
  Enter: () => editor.decide(true),
  Delete: () => editor.decide(false),
  Backspace: () => editor.decide(false),
  ArrowDown: () => editor.step(1),
  ArrowUp: () => editor.step(-1),
};

function actionOf({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  const shortcut = (ctrlKey || metaKey) && !altKey ? key.toLowerCase() : "";
  if (shortcut === "y" || (shortcut === "z" && shiftKey)) return () => model.redo();
  if (shortcut === "z") return () => model.undo();
  if (key === "F8") return () => editor.step(shiftKey ? -1 : 1);
  if (key === "Escape" && editor.current) return backToText;
  const isOnButton = key === "Enter" && target !== card;
  return card.contains(target) && !isOnButton && !shortcut ? CARD_KEYS[key] : null;
}

function backToText() {
  if (document.activeElement !== area) area.setSelectionRange(editor.current.start, editor.current.end);
  area.focus({ preventScroll: true });
  editor.choose(null);
}

document.addEventListener("keydown", (event) => {
  const action = !byId("correct-view").hidden && !event.isComposing && event.target.id !== "token" && actionOf(event);
  if (!action) return;
  event.preventDefault();
  const isDecision = ["Enter", "Delete", "Backspace"].includes(event.key);
  if (!(event.repeat && isDecision)) action();
});

// The pointer. A second click of a double-click may land on whatever the first has uncovered.

let wasOnCard = false;
document.addEventListener("mousedown", (event) => {
  if (event.detail < 2) wasOnCard = card.contains(event.target);
  else if (wasOnCard) event.preventDefault();
}, true);
document.addEventListener("click", (event) => {
  if (event.detail > 1 && wasOnCard) event.stopPropagation();
}, true);

area.addEventListener("click", () => {
  const [from, to] = [area.selectionStart, area.selectionEnd];
  editor.choose(model.open.find((edit) => edit.start <= from && to <= edit.end));
});

async function copy() {
  try {
    await navigator.clipboard.writeText(model.text);
    byId("copy").textContent = "Copied";
    setTimeout(() => { byId("copy").textContent = "Copy"; }, 1500);
  } catch {
    area.select();
    announce("copy", "The browser does not let this page copy. The text is selected, so copy it from there.");
  }
}

const BUTTONS = {
  accept: () => editor.decide(true),
  reject: () => editor.decide(false),
  skip: () => editor.step(1),
  next: () => editor.step(1),
  "accept-all": () => model.accept(model.open),
  undo: () => model.undo(),
  clear: () => model.clear(),
  copy,
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || action());
}
