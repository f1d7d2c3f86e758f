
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

function openLinked() {
  const section = byId(location.hash.slice(1));
  if (section instanceof HTMLDetailsElement) section.open = true;
}

const seated = [...new Set(matches.flatMap((match) => match.seating))];
for (const name of seated.sort((a, b) => a.localeCompare(b))) byId("entrant").add(new Option(name, name));
byId("entrant").onchange = listMatches;
byId("match").onchange = chooseMatch;
addEventListener("hashchange", openLinked);
openLinked();
listMatches();
