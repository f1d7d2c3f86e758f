// Says in words what a square of the head-to-head map holds.

import { $ } from "./elements.js";

export function squareOf(cell) {
  const row = cell.parentElement;
  const other = row.parentElement.rows[0].cells[cell.cellIndex].textContent;
  return { entrant: row.cells[0].textContent, other, score: cell.dataset.score };
}

function showSquare({ target }) {
  const cell = target.closest("[data-score]");
  if (!cell) return;
  const { entrant, other, score } = squareOf(cell);
  $("cell").textContent = `${entrant} scores ${score} with ${other} at the table.`;
}

for (const event of ["pointerover", "focusin", "click"]) {
  document.querySelector(".heat").addEventListener(event, showSquare);
}
