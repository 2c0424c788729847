// Keeps the document in the browser. A tab has its own copy, so that two tabs never overwrite each
// other's text, and a new tab starts from the one that was changed last.

import { notify } from "./notices.js";

const KEY = "gecp.document";

export function loadDocument() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? {};
  } catch {
    return {}; // The first attempt to save says that storage does not work.
  }
}

export function saveDocument({ text, rejected }) {
  try {
    const stored = JSON.stringify(text ? { text, rejected } : {});
    sessionStorage.setItem(KEY, stored);
    if (text) localStorage.setItem(KEY, stored);
    else localStorage.removeItem(KEY);
    notify("storage", "");
  } catch {
    notify("storage", "This browser does not store the text. Copy it before you leave the page.");
  }
}
