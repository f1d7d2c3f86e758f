// The report's own parts: the links from scores to matches, and the choice of an entrant's matches.

import { $, html } from "./elements.js";
import { squareOf } from "./heat.js";
import { scoreText } from "./viewer/story.js";
import { showReel } from "./viewer/viewer.js";

const played = JSON.parse($("reel").textContent);

function whyShown(entrant, { other, score }, own) {
  const fair = Number($("why").dataset.fair);
  const untypical = (score - fair) * (own - fair) < 0 ? " That is not typical, but the moves of no closer match were kept." : "";
  return `With ${other} at the table, ${entrant} scores ${scoreText(Number(score))} on average. In this match it scores ${scoreText(own)}.${untypical}`;
}

/** Lists the entrant's matches, worst first. `example` is the link that led to one of them. */
function listMatches(entrant, example) {
  const own = played.names.indexOf(entrant);
  const score = (place) => played.matches[place].scores[played.matches[place].seating.indexOf(own)];
  const places = [...played.matches.keys()].filter((place) => played.matches[place].seating.includes(own));
  places.sort((a, b) => score(a) - score(b));
  const onShow = ({ id }) => {
    const chosen = Number($("match").value);
    $("why").textContent = example?.other && chosen === example.place ? whyShown(entrant, example, score(chosen)) : "";
    $("replay-id").textContent = id;
  };
  $("entrant").value = entrant;
  showReel(played, { places, chosen: example?.place, entrant, onShow });
}

function followLink(event) {
  const link = event.target.closest("[data-match]");
  if (!link) return;
  event.preventDefault();
  const square = link.closest("td");
  const { entrant, other, score } = square ? squareOf(square) : { ...link.closest("details").dataset, ...link.dataset };
  listMatches(entrant, { place: Number(link.dataset.match), other, score });
  location.assign("#matches");
  $("viewer").focus({ preventScroll: true });
}

function openLinked() {
  const section = $(location.hash.slice(1));
  if (section instanceof HTMLDetailsElement) section.open = true;
}

$("entrant").append(...played.names.toSorted((a, b) => a.localeCompare(b)).map((name) => html("option", { value: name }, name)));
$("entrant").onchange = () => listMatches($("entrant").value);
document.addEventListener("click", followLink);
addEventListener("hashchange", openLinked);
openLinked();
// The page opens on the best match of the best entrant that has one.
const opener = document.querySelector("[data-kind=best]");
listMatches(opener.closest("details").dataset.entrant, { place: Number(opener.dataset.match) });
