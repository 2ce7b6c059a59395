// Words carry both languages, so that switching draws nothing again.
import { $, element } from "./dom.js";

const root = document.documentElement;

export function say(en, zh, tag = "span") {
  const node = element(tag, "", root.lang === "zh" ? zh : en);
  Object.assign(node.dataset, { en, zh });
  return node;
}

export const sayShared = (kind, key) => say(sharedWord(kind, key, "en"), sharedWord(kind, key, "zh"));

function setLanguage(language) {
  root.lang = language;
  for (const node of document.querySelectorAll("[data-zh]")) {
    node.dataset.en ??= node.textContent;
    node.textContent = node.dataset[language];
  }
}

$("#language").addEventListener("click", () => setLanguage(root.lang === "zh" ? "en" : "zh"));
setLanguage(browserLanguage());
