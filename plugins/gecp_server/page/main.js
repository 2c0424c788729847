import { byId } from "./common.js";
import { openEditor } from "./editor.js";
import { openRegistry } from "./registry.js";

function show() {
  const view = location.hash === "#registry" ? "registry" : "correct";
  for (const name of ["correct", "registry"]) {
    byId(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  (view === "registry" ? openRegistry : openEditor)();
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.token = byId("token").value.trim();
  show();
});
addEventListener("hashchange", show);
show();
