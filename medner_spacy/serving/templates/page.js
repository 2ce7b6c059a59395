// The views are parts of one document, so that going to another and back loses nothing,
// although the note is stored nowhere.
import "./editor.js";
import "./spreadsheet.js";

const views = $$("[data-view]");

function showView() {
  const wanted =
    views.find((view) => location.hash.startsWith(`#${view.dataset.view}`)) ?? views[0];
  for (const view of views) view.hidden = view !== wanted;
  for (const link of $$("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${wanted.dataset.view}` ? "page" : "false");
  }
}

addEventListener("hashchange", showView);
showView();
