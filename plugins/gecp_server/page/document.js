// The one model of the document: its text, the suggested edits, the rejected ones, and their history.
// An edit is {start, end, replacement}, with offsets in UTF-16 units. A state is never changed in place.

const MAX_UNDO = 500;

export const isSame = (a, b) => a.start === b.start && a.end === b.end && a.replacement === b.replacement;

// Returns the edits at their places after a change, less those whose text the change has touched.
function follow(edits, { start, end, replacement }) {
  const shift = replacement.length - (end - start);
  return edits.flatMap((edit) => {
    if (edit.end <= start) return [edit];
    return edit.start >= end ? [{ ...edit, start: edit.start + shift, end: edit.end + shift }] : [];
  });
}

// Typing ends at the caret, which tells the changed one of two equal passages.
function difference(before, after, caret) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  const matchTail = (most) => { while (tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++; };
  matchTail(Math.min(shorter, after.length - caret));
  while (head < shorter - tail && before[head] === after[head]) head++;
  matchTail(shorter - head);
  return { start: head, end: before.length - tail, replacement: after.slice(head, after.length - tail) };
}

function applied(state, change) {
  return {
    text: state.text.slice(0, change.start) + change.replacement + state.text.slice(change.end),
    suggested: follow(state.suggested, change),
    rejected: follow(state.rejected, change),
    caret: change.start + change.replacement.length,
  };
}

export class Document extends EventTarget {
  #past = [];
  #future = [];
  #typing = null; // the kind of input that the last step of the history may still grow by

  constructor({ text = "", rejected = [] }) {
    super();
    this.state = { text, rejected, suggested: [], caret: 0 };
  }

  get text() { return this.state.text; }
  get canUndo() { return this.#past.length > 0; }

  // The suggestions that await a decision.
  get open() {
    return this.state.suggested.filter((edit) => !this.state.rejected.some((other) => isSame(edit, other)));
  }

  suggest(edits) {
    this.#show({ ...this.state, suggested: edits }, "suggested");
  }

  // `kind` is the input event's type. One step of the history holds a word, or a run of deletions.
  type(text, caret, kind) {
    const change = difference(this.text, text, caret);
    const startsWord = /\s/.test(this.text[change.start - 1] ?? "") && /^\S/.test(change.replacement);
    const isAdjacent = change.start <= this.state.caret && this.state.caret <= change.end;
    const isComposing = kind === "insertCompositionText";
    const continues = kind === this.#typing && (isComposing || (isAdjacent && !startsWord));
    const next = applied(this.state, change);
    // A suggestion for a word that has just grown is out of date.
    next.suggested = next.suggested.filter((edit) => edit.end !== change.start && edit.start !== next.caret);
    if (!continues) this.#remember(change.end);
    this.#typing = isComposing || /^(insertText|deleteContent)/.test(kind) ? kind : null;
    this.#show(next, "typed");
  }

  endStep() { this.#typing = null; }

  accept(edits) {
    this.#remember(edits[0].start);
    let state = this.state;
    for (const edit of edits.toReversed()) {
      const replacement = state.text.slice(edit.start, edit.end);
      state = applied({ ...state, suggested: state.suggested.filter((other) => !isSame(other, edit)) }, edit);
      // The way back is rejected with it, since a model may waver between two forms.
      state.rejected.push({ start: edit.start, end: state.caret, replacement });
    }
    this.#show(state, "decided");
  }

  reject({ start, end, replacement }) {
    this.#remember(start);
    this.#show({ ...this.state, rejected: [...this.state.rejected, { start, end, replacement }], caret: end }, "decided");
  }

  clear() {
    this.#remember(0);
    this.#show({ text: "", suggested: [], rejected: [], caret: 0 }, "decided");
  }

  undo() { this.#move(this.#past, this.#future); }
  redo() { this.#move(this.#future, this.#past); }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.state);
    this.endStep();
    this.#show(from.pop(), "restored");
  }

  #remember(caret) {
    this.#past = [...this.#past.slice(1 - MAX_UNDO), { ...this.state, caret }];
    this.#future = [];
    this.endStep();
  }

  #show(state, cause) {
    const isNewText = state.text !== this.text;
    this.state = state;
    this.dispatchEvent(new CustomEvent("change", { detail: { cause, isNewText } }));
  }
}
