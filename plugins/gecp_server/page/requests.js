// Calls the server, and turns each failure into a message that names the next step.

import { byId } from "./dom.js";
import { notify } from "./notices.js";

let token = "";

export function useToken(given) {
  // A header holds bytes, so any other character is sent as its UTF-8.
  token = String.fromCharCode(...new TextEncoder().encode(given));
  try {
    sessionStorage.token = given;
  } catch { /* The token then lasts until the page is reloaded. */ }
}

try {
  useToken(sessionStorage.token ?? "");
} catch { /* The browser refuses storage. */ }

export async function ask(path, signal, body) {
  const offered = token;
  const headers = { "Content-Type": "application/json", ...(offered && { Authorization: `Bearer ${offered}` }) };
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(path, { headers, signal, ...options }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  signal.throwIfAborted();
  if (!response) throw new Error("The server cannot be reached. Check that it is still running.");
  if (offered === token && (response.ok || response.status === 401)) showLogin(!response.ok);
  if (response.ok && answer) return answer;
  if (response.status === 401) throw new Error(""); // The prompt says it all.
  const advice = response.status === 413 ? "Check the text in parts." : "Check that gecp is running behind it.";
  throw new Error(answer?.error ?? `A proxy answered in place of the server, with status ${response.status}. ${advice}`);
}

function showLogin(isNeeded) {
  const message = token ? "Wrong token. Enter the server's GECP_SERVER_TOKEN:" : "This server needs its token:";
  byId("login").hidden = !isNeeded;
  if (byId("login-message").textContent !== message) byId("login-message").textContent = message;
}

// Wraps `work(signal)` so that each call cancels the one before, and a late answer is never used.
// A failure becomes a notice with a retry.
export function latestOnly(topic, work, onFailure = () => {}) {
  let controller = new AbortController();
  async function run() {
    controller.abort();
    const { signal } = (controller = new AbortController());
    try {
      await work(signal);
      if (!signal.aborted) notify(topic, "");
    } catch (error) {
      if (signal.aborted) return;
      notify(topic, error.message, ["Try again", run]);
      onFailure();
    }
  }
  run.cancel = () => controller.abort();
  return run;
}
