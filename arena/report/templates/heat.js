// Says in words what a square of the head-to-head map holds.
function showSquare({ target }) {
  if (!target.dataset.score) return;
  const row = target.parentElement;
  const other = row.parentElement.rows[0].cells[target.cellIndex].textContent;
  document.getElementById("cell").textContent =
    `${row.cells[0].textContent} scores ${target.dataset.score} with ${other} at the table.`;
}

for (const event of ["pointerover", "click"]) {
  document.querySelector(".heat").addEventListener(event, showSquare);
}
