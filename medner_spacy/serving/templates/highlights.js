// The note with its entities marked. It is cut into blocks, and only those near the screen get marks.
import { coloured, element } from "./dom.js";

const BLOCK_CHARACTERS = 500;

const pane = $("#highlighted");
const entityOf = new WeakMap();
const nearScreen = new IntersectionObserver(markThoseInView, { root: pane, rootMargin: "300px" });
let characters = [];
let blocks = [];

const outerFirst = (a, b) => a.start - b.start || b.end - a.end;
const slice = (start, end) => characters.slice(start, end).join("");

function note(className, wordIn) {
  const node = element("small", className);
  Object.assign(node.dataset, { note: wordIn("en"), noteZh: wordIn("zh") });
  return node;
}

function mark(entity, content) {
  const { label, assertion } = entity;
  const node = element("mark", `entity ${assertion ?? ""}`, element("span", "", content));
  node.append(note("", (language) => labelName(label, language)));
  if (assertion && assertion !== "present") {
    node.append(
      note(`badge ${assertion}`, (language) => sharedWord("assertions", assertion, language)),
    );
  }
  entityOf.set(node, entity);
  return coloured(node, label);
}

// Inner entities are drawn inside the outer. One that runs past another's end is drawn in pieces.
function marked(block) {
  const waiting = block.entities.map((entity) => ({ ...entity, entity })).reverse();

  function draw(from, to) {
    const fragment = document.createDocumentFragment();
    while (waiting.length && waiting.at(-1).start < to) {
      const piece = waiting.pop();
      if (piece.end > to) {
        const rest = { ...piece, start: to };
        waiting.splice(waiting.findLastIndex((other) => outerFirst(rest, other) < 0) + 1, 0, rest);
      }
      const end = Math.min(piece.end, to);
      fragment.append(slice(from, piece.start), mark(piece.entity, draw(piece.start, end)));
      from = end;
    }
    fragment.append(slice(from, to));
    return fragment;
  }
  return draw(block.start, block.end);
}

// After a line break if one is near, or else after a sentence.
function cutAfter(start) {
  const least = start + BLOCK_CHARACTERS;
  const most = least + BLOCK_CHARACTERS;
  if (most >= characters.length) return characters.length;
  const ahead = characters.slice(least, most);
  return least + (ahead.indexOf("\n") + 1 || ahead.indexOf("。") + 1);
}

function blocksOf(entities) {
  const waiting = [...entities].sort(outerFirst).reverse();
  const found = [];
  for (let start = 0; start < characters.length; start = found.at(-1).end) {
    const block = { start, end: cutAfter(start), entities: [] };
    while (waiting.length && waiting.at(-1).start < block.end) {
      block.end = Math.max(block.end, waiting.at(-1).end);
      block.entities.push(waiting.pop());
    }
    found.push({ ...block, node: element("div", "", slice(start, block.end)) });
  }
  return found;
}

function addMarks(block) {
  if (!block.hasMarks) block.node.replaceChildren(marked(block));
  block.hasMarks = true;
}

function markThoseInView(changes) {
  const inView = changes.filter((change) => change.isIntersecting).map((change) => change.target);
  blocks.filter((block) => inView.includes(block.node)).forEach(addMarks);
}

export function drawHighlights(noteCharacters, entities) {
  characters = noteCharacters;
  blocks = blocksOf(entities);
  nearScreen.disconnect();
  pane.replaceChildren(...blocks.map((block) => block.node));
  blocks.slice(0, 1).forEach(addMarks);
  for (const block of blocks) nearScreen.observe(block.node);
}

export function selectMark(entity) {
  const index = blocks.findIndex((block) => entity.start < block.end);
  // Its neighbours too, or they would grow later and push it out of view.
  blocks.slice(Math.max(index - 1, 0), index + 2).forEach(addMarks);
  for (const node of $$("mark", pane)) {
    node.classList.toggle("selected", entityOf.get(node) === entity);
  }
}

export function onMarkClick(listener) {
  pane.addEventListener("click", ({ target }) => {
    const node = target.closest("mark");
    // A drag that selects text ends in a click too.
    if (node && getSelection().isCollapsed) listener(entityOf.get(node));
  });
}
