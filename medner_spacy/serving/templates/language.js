// Words carry both languages, so that switching draws nothing again.
import { element } from "./dom.js";

export function say(en, zh, tag = "span") {
  const node = element(tag, "", document.documentElement.lang === "zh" ? zh : en);
  Object.assign(node.dataset, { en, zh });
  return node;
}

export const sayShared = (kind, key) =>
  say(sharedWord(kind, key, "en"), sharedWord(kind, key, "zh"));
