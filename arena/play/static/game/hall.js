// The projector's page. While nicknames are hidden, it does not even ask for them.

import { $, attempt, counted, html, onChange, percent, poll, remember, remembered, request, short } from "../page.js";

const hidden = new Set(remembered("hidden players", []));
$("hide").checked = remembered("hide nicknames", false);

function hideOrShow(number) {
  if (!hidden.delete(number)) hidden.add(number);
  remember("hidden players", [...hidden]);
  refresh();
}

function line({ number, nickname, game, against, rounds, score, guessed }, place, all) {
  const twins = all.filter((each) => each.nickname === nickname).length > 1;
  const onclick = (event) => event.detail > 1 || hideOrShow(number); // a double click must not bring it back
  const button = (title, ...words) => html("button", { class: "nickname", id: `player-${number}`, title, onclick }, words);
  let name = `Player ${number}`;
  if (nickname && !$("hide").checked) {
    name = hidden.has(number)
      ? button("Show this nickname again", name, html("small", { class: "soft" }, " hidden"))
      : button("Hide this nickname", html("bdi", {}, nickname), twins && ` (${number})`);
  }
  return html("tr", {},
    html("td", {}, String(place + 1)),
    html("td", { class: "name" }, name),
    html("td", { class: "name wide soft" }, html("span", { title: `${game}, against ${against}` }, game)),
    html("td", {}, String(rounds)),
    html("td", {}, score.map(short).join(" : ")),
    html("td", {}, guessed === null ? "–" : html("b", {}, percent(guessed))));
}

const drawHardest = onChange(([hardest]) => {
  const focused = document.activeElement.id;
  $("hardest").replaceChildren(...hardest.map(line));
  if (focused) $(focused)?.focus();
});

function draw({ people, machine, rounds, playing, hardest }) {
  $("people").textContent = short(Math.round(people * 10) / 10);
  $("machine").textContent = short(Math.round(machine * 10) / 10);
  const stake = Math.max(Math.abs(people) + Math.abs(machine), rounds / 2, 1); // points may be negative
  $("tug").style.width = percent(0.5 + (people - machine) / stake / 2);
  $("activity").textContent = `${playing} playing now · ${counted(rounds, "round")} so far`;
  $("nobody").hidden = hardest.length > 0;
  drawHardest([hardest, [...hidden], $("hide").checked]);
}

const refresh = () => attempt(async () => draw(await request(`/api/hall?nicknames=${!$("hide").checked}`)));

$("hide").onchange = () => {
  remember("hide nicknames", $("hide").checked);
  refresh();
};
addEventListener("keydown", (event) => event.key.toLowerCase() === "h" && !event.ctrlKey && !event.metaKey && $("hide").click());
poll(refresh, 1);
