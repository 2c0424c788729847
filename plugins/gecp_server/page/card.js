// The card that stands at an underline, where its edit is decided.

import { isSame } from "./document.js";
import { byId, element } from "./dom.js";

const GAP = 6; // px
const [card, editor] = ["card", "editor"].map(byId);

// Spaces alone would be invisible.
const visible = (text) => (text.trim() ? text : text.replaceAll(" ", "␣"));

const change = (text, { start, end, replacement }) => [
  start < end && element("del", {}, visible(text.slice(start, end))),
  replacement && element("ins", {}, visible(replacement)),
];

// In a comparison, says what each checkpoint does at this place.
function sides(edit, { text, open }) {
  if (edit.side === "both") return "A and B both suggest this.";
  const other = edit.side === "A" ? "B" : "A";
  const isNear = (own) => own.side === other && own.start <= edit.end && edit.start <= own.end;
  const instead = open.filter(isNear).map((own) => [" ", change(text, own)]);
  return [`Only ${edit.side} suggests this. ${other} `, instead.length ? ["suggests", instead] : "leaves it."];
}

export function fillCard(edit, model) {
  const number = model.open.findIndex((other) => isSame(edit, other)) + 1;
  const position = edit.side ? "" : ` · ${number} of ${model.open.length}`;
  const content = element("div", {},
    element("p", { class: "soft" }, element("span", { lang: edit.lang }, edit.description),
      ` · ${Math.round(100 * edit.confidence)}% sure${position}`),
    element("p", { lang: edit.lang, class: "change" }, change(model.text, edit)),
    element("p", { lang: edit.lang, class: "spoken" }, edit.explanation),
    edit.side && element("p", {}, sides(edit, model)));
  if (content.textContent !== byId("card-text").textContent) byId("card-text").replaceChildren(content);
}

// The card goes under its mark, or above it where there is no room. The page does not move.
export function placeCard(mark) {
  const [lines, box] = [[...mark.getClientRects()], editor.getBoundingClientRect()];
  if (!lines.length) return;
  const [below, above] = [lines.at(-1).bottom + GAP, lines[0].top - GAP - card.offsetHeight];
  const fitsAbove = above >= byId("top").getBoundingClientRect().bottom && lines[0].top < innerHeight;
  const isAbove = below + card.offsetHeight > visualViewport.offsetTop + visualViewport.height && fitsAbove;
  const left = (isAbove ? lines[0] : lines.at(-1)).left - box.left;
  card.style.top = `${(isAbove ? above : below) - box.top}px`;
  card.style.left = `${Math.max(0, Math.min(left, box.width - card.offsetWidth))}px`;
}

// Scrolls only if the mark is out of view, or leaves its card no room.
export function reveal(mark) {
  const [top, line] = [byId("top").getBoundingClientRect().bottom, mark.getBoundingClientRect()];
  if (line.top >= top && line.bottom + GAP + card.offsetHeight <= innerHeight) return;
  const bar = byId("top").offsetHeight;
  scrollBy(0, line.top - bar - (innerHeight - bar) / 4);
}
