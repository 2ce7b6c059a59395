// A note's findings: the filters, and the link between the highlights and the table.
import { matching, offerFilters, onFilter } from "./filters.js";
import { drawHighlights, onMarkClick, selectMark } from "./highlights.js";
import { drawTable, onRowClick, selectRow } from "./table.js";

const result = $("#result");
let characters = [];
let entities = [];

function draw() {
  const shown = matching(entities);
  drawHighlights(characters, shown);
  drawTable(shown, entities);
}

export function showResults(newCharacters, newEntities) {
  [characters, entities] = [newCharacters, newEntities];
  result.hidden = result.inert = false;
  $("#findings").hidden = !entities.length;
  $("#unassessed").hidden = !entities.length || entities.some(({ assertion }) => assertion);
  offerFilters(entities);
  draw();
}

// They belong to a text that is no longer in the box.
export function markStale() {
  result.inert = true;
}

export function hideResults() {
  showResults([], []);
  result.hidden = true;
}

function select(entity) {
  selectMark(entity);
  selectRow(entity);
}

onFilter(draw);
onMarkClick((entity) => {
  select(entity);
  $("tr.selected").scrollIntoView({ block: "nearest" });
});
onRowClick((entity) => {
  select(entity);
  $("mark.selected").scrollIntoView({ block: "nearest" });
});
