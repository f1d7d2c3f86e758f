// The start page: pick a game, and go to its match.

import { $, attempt, counted, html, request, times } from "../page.js";
import { chip, die, posed, SIGNS, stone } from "../scene/pieces.js";
import { begin } from "./begin.js";

const form = document.querySelector("form");
const play = form.querySelector("button");
const heap = (size, kind = "") => html("span", { class: `heap ${kind}` }, times(size, stone));
const hands = () => [posed(false, "open", 3), posed(true, "open", 2)];
const dice = () => [die(6), die(3, true), die(4), html("span", { class: "heap" }, times(3, chip))];
const signs = () => SIGNS.map((shape) => posed(false, shape));
const PICTURES = {
  "evens-and-odds": hands, stones: hands, "even-minus-odd": dice, dice, "rock-paper-scissors": signs, signs,
  multiples: () => [heap(3), heap(3), heap(3), heap(2, "left")],
  plain: () => [posed(false, "closed"), posed(true, "closed")],
};
for (const place of document.querySelectorAll("[data-picture]")) place.append(...PICTURES[place.dataset.picture]());

const chosenForm = () => form.querySelector(`[name="form-${form.elements.game.value}"]:checked`);

/** Shows the chosen game's forms, and the numbers of players that the chosen form seats. */
function arrange() {
  if (!form.elements.game) return;
  for (const forms of form.querySelectorAll("[data-game]")) forms.hidden = forms.dataset.game !== form.elements.game.value;
  const { fewest, most } = chosenForm().dataset;
  for (const number of form.elements.players) number.parentNode.hidden = +number.value < +fewest || +number.value > +most;
  $("players").hidden = fewest === most;
  if (form.querySelector("[name=players]:checked").parentNode.hidden) form.elements.players.value = fewest;
}

form.onchange = arrange;
form.onsubmit = async (event) => {
  event.preventDefault();
  const { game, players, opponent, nickname } = form.elements;
  // A nickname that was left alone is not sent, since another tab may have changed it.
  const wanted = nickname.value === nickname.defaultValue ? {} : { nickname: nickname.value };
  if (game) Object.assign(wanted, { game: game.value, form: chosenForm().value, players: +players.value, opponent: opponent.value });
  play.disabled = true;
  play.textContent = "Setting the table…";
  let begun = false;
  await attempt(async () => (begun = await begin("/api/matches", wanted)));
  if (begun) nickname.defaultValue = nickname.value;
  else ready();
};

function ready() {
  play.disabled = false;
  play.textContent = "Play";
}

function enter() {
  scrollTo(0, 0);
  arrange();
  ready();
  attempt(async () => {
    const links = (await request("/api/matches")).map(({ key, title, played }) =>
      html("a", { class: "button", href: `/match/${key}` }, `Go on with ${title}, after ${counted(played, "round")} ›`));
    $("unfinished").replaceChildren(...links);
  });
}

history.scrollRestoration = "manual"; // after Back, the unfinished matches at the top are in view
addEventListener("pageshow", enter);
