{% include "words.js" %}

const GOLDEN_ANGLE = 137.5;
const PAUSE_MS = 250;

const $ = (selector) => document.querySelector(selector);
const labels = JSON.parse($("main").dataset.labels);
const limit = Number($("main").dataset.limit);
const input = $("#text");

let language = navigator.language.startsWith("zh") ? "zh" : "en";
// `message` takes the words of a language. `characters` and `entities` are there after an answer.
let state = {};
let request, timer;

// Strings become text nodes here, so nothing in them is ever read as markup.
function element(name, className, ...children) {
  const node = document.createElement(name);
  node.className = className;
  node.append(...children);
  return node;
}

function coloured(node, label) {
  if (!labels.includes(label)) labels.push(label);
  node.style.setProperty("--hue", (200 + labels.indexOf(label) * GOLDEN_ANGLE) % 360);
  return node;
}

function nameOf(term) {
  const { names } = WORDS[language];
  return Object.hasOwn(names, term.toLowerCase()) ? names[term.toLowerCase()] : term;
}

function note(className, text) {
  const node = element("small", className);
  node.dataset.note = text;
  return node;
}

const percent = (confidence) => (confidence === null ? "" : `${Math.round(100 * confidence)}%`);

function mark({ label, confidence, assertion }, content) {
  const node = element("mark", "", element("span", "", content));
  node.append(note("", `${nameOf(label)} ${percent(confidence)}`.trim()));
  if (assertion && assertion !== "present") {
    node.className = `qualified ${assertion}`;
    node.append(note(`badge ${assertion}`, nameOf(assertion)));
  }
  return coloured(node, label);
}

// Inner entities are drawn inside the outer. One that runs past another's end is drawn in pieces.
function highlighted(characters, entities) {
  const outerFirst = (a, b) => a.start - b.start || b.end - a.end;
  const waiting = [...entities].sort(outerFirst).reverse();

  function draw(from, to) {
    const fragment = document.createDocumentFragment();
    while (waiting.length && waiting.at(-1).start < to) {
      const entity = waiting.pop();
      if (entity.end > to) {
        const rest = { ...entity, start: to };
        waiting.splice(waiting.findLastIndex((other) => outerFirst(rest, other) < 0) + 1, 0, rest);
      }
      const end = Math.min(entity.end, to);
      fragment.append(characters.slice(from, entity.start).join(""));
      fragment.append(mark(entity, draw(entity.start, end)));
      from = end;
    }
    fragment.append(characters.slice(from, to).join(""));
    return fragment;
  }
  return draw(0, characters.length);
}

function row({ text, label, start, end, confidence, assertion, cue, section }, withSection) {
  const cells = [
    text,
    coloured(element("span", "swatch", nameOf(label)), label),
    assertion ? element("span", `badge ${assertion}`, nameOf(assertion)) : "",
    cue ?? "",
    ...(withSection ? [section ?? ""] : []),
    percent(confidence),
    `${start}–${end}`,
  ];
  return element("tr", assertion ?? "", ...cells.map((cell) => element("td", "", cell)));
}

function legend(entities) {
  const counts = new Map();
  for (const { assertion } of entities) {
    if (assertion) counts.set(assertion, (counts.get(assertion) ?? 0) + 1);
  }
  return [...counts].map(([key, count]) => element("span", `badge ${key}`, `${nameOf(key)} ${count}`));
}

function showStatus(message, problem = false) {
  $("#status").textContent = message?.(WORDS[language]) ?? "";
  $("#status").classList.toggle("problem", problem);
}

function show(next) {
  state = next;
  const { message, problem, characters = [], entities = [] } = state;
  showStatus(message, problem);
  $("#result").hidden = !characters.length;
  $("#findings").hidden = !entities.length;
  $("#highlighted").replaceChildren(highlighted(characters, entities));
  $("#legend").replaceChildren(...legend(entities));
  $("tbody").replaceChildren();
  const withSection = entities.some((entity) => entity.section);
  $("th[data-word=section]").hidden = !withSection;
  for (const entity of entities) $("tbody").append(row(entity, withSection));
}

async function tag() {
  clearTimeout(timer);
  request?.abort();
  const { signal } = (request = new AbortController());
  const text = input.value;
  // Offsets count code points, and a string's own indices count an emoji as two.
  const characters = Array.from(text.slice(0, 2 * limit + 1));
  if (!text.trim()) return show({});
  if (characters.length > limit) {
    return show({ message: (words) => words.tooLong(limit.toLocaleString("en")), problem: true });
  }
  showStatus((words) => words.working);
  let answer;
  try {
    const headers = { "Content-Type": "application/json" };
    const body = JSON.stringify({ text });
    answer = await (await fetch("tag", { method: "POST", headers, body, signal })).json();
  } catch {
    answer = {};
  }
  if (signal.aborted) return;
  const { entities, detail } = answer;
  if (entities) show({ message: (words) => words.found(entities.length), characters, entities });
  else show({ message: (words) => detail ?? words.unreachable, problem: true });
}

function tagSoon(event) {
  clearTimeout(timer);
  // While an input method is composing, the box holds pinyin.
  if (!event.isComposing) timer = setTimeout(tag, PAUSE_MS);
}

function setText(text) {
  input.value = text;
  input.focus();
  tag();
}

function setLanguage(next) {
  language = document.documentElement.lang = next;
  for (const node of document.querySelectorAll("[data-word]")) {
    node.textContent = WORDS[language][node.dataset.word];
  }
  show(state);
}

input.addEventListener("input", tagSoon);
input.addEventListener("compositionend", tagSoon);
$("#tag").addEventListener("click", tag);
$("#example").addEventListener("click", () => setText(EXAMPLE));
$("#clear").addEventListener("click", () => setText(""));
$("#language").addEventListener("click", () => setLanguage(language === "zh" ? "en" : "zh"));
setLanguage(language);
