
// The report's own parts. It follows viewer.js.
function listMatches() {
  const entrant = byId("entrant");
  const list = byId("match");
  list.replaceChildren();
  matches.forEach((match, index) => {
    if (!entrant.selectedIndex || match.seating.includes(entrant.value)) {
      list.add(new Option(match.seating.join(" v "), index));
    }
  });
  chooseMatch();
}

function chooseMatch() {
  showMatch(matches[byId("match").value]);
  if (!shown) return;
  const scores = shown.seating.map((name, seat) => {
    const why = shown.forfeits[seat] ? " (the lowest score, for a forfeit)" : "";
    return `${name} ${shown.scores[seat].toFixed(4)}${why}`;
  });
  byId("counted").textContent = `Match ${shown.id} counted as: ${scores.join(", ")}.`;
}

function showSquare({ target }) {
  if (!target.dataset.score) return;
  const row = target.parentElement;
  const other = row.parentElement.rows[0].cells[target.cellIndex].textContent;
  byId("cell").textContent =
    `${row.cells[0].textContent} scores ${target.dataset.score} with ${other} at the table.`;
}

function openLinked() {
  const section = byId(location.hash.slice(1));
  if (section instanceof HTMLDetailsElement) section.open = true;
}

const seated = [...new Set(matches.flatMap((match) => match.seating))];
for (const name of seated.sort((a, b) => a.localeCompare(b))) byId("entrant").add(new Option(name, name));
byId("entrant").onchange = listMatches;
byId("match").onchange = chooseMatch;
for (const event of ["pointerover", "click"]) {
  document.querySelector(".heat").addEventListener(event, showSquare);
}
addEventListener("hashchange", openLinked);
openLinked();
listMatches();
