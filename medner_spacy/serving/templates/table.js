// The table of findings, a page at a time.
import { cellOf, columnsFor } from "./cells.js";
import { element, thousands } from "./dom.js";
import { say } from "./language.js";

const PAGE_ROWS = 50;

const body = $("#rows tbody");
let entities = [];
let columns = [];
let first = 0;

function showPage(start) {
  first = start;
  const page = entities.slice(first, first + PAGE_ROWS);
  const rows = page.map((entity) =>
    element("tr", entity.assertion, ...columns.map((column) => cellOf(column, entity))),
  );
  body.replaceChildren(...rows);
  const range = `${thousands(first + 1)}–${thousands(first + page.length)}`;
  const total = thousands(entities.length);
  $("#shown").replaceChildren(
    page.length
      ? say(`${range} of ${total}`, `第 ${range} 条，共 ${total} 条`)
      : say("None match", "没有符合条件的实体"),
  );
  $("#previous").disabled = first === 0;
  $("#next").disabled = first + PAGE_ROWS >= entities.length;
  $("#previous").hidden = $("#next").hidden = entities.length <= PAGE_ROWS;
}

function turnPage(step) {
  showPage(first + step * PAGE_ROWS);
  $("#rows").scrollTop = 0;
}

// The columns follow `all`, so that they stay put while the filters change.
export function drawTable(shown, all) {
  entities = shown;
  columns = columnsFor(all);
  const headings = columns.map(({ name, heading }) => element("th", name, heading()));
  $("#rows thead").replaceChildren(element("tr", "", ...headings));
  showPage(0);
}

export function selectRow(entity) {
  const index = entities.indexOf(entity);
  const start = index - (index % PAGE_ROWS);
  if (start !== first) showPage(start);
  for (const row of body.rows)
    row.classList.toggle("selected", first + row.sectionRowIndex === index);
}

export function onRowClick(listener) {
  body.addEventListener("click", ({ target }) => {
    const row = target.closest("tr");
    const isSelectingText = !target.closest("button") && !getSelection().isCollapsed;
    if (row && !isSelectingText) listener(entities[first + row.sectionRowIndex]);
  });
}

$("#previous").addEventListener("click", () => turnPage(-1));
$("#next").addEventListener("click", () => turnPage(1));
