// A student's own page.

import { $, attempt, counted, html, onChange, poll } from "../page.js";
import { showReel } from "../viewer/viewer.js";
import { finalRun, inLocalTime, look, names, request, score, signIn, tag, when, whenExactly, whose } from "./shared.js";

const LOOK_S = 10, WHILE_WAITING_S = 1;
const form = $("upload");
const headers = {};
let state, run, awaited, reading = false, looked = 0;

const act = (work) => attempt(work).then(refresh);

function versionCard(version, place) {
  const { number, status, standing, verdict, ahead } = version;
  const waiting = ahead === undefined ? "being checked" : `waiting, behind ${ahead}`;
  const choose = () => act(() => request("/api/me/current", { version: number }, headers));
  return html("div", { class: "version", id: `version-${number}` },
    html("p", { class: "row spread" },
      html("span", {}, html("b", {}, `Version ${number}`), tag(status, status === "waiting" ? waiting : status), version.late && tag("failed", "late"), number === state.current && tag("current", "in play")),
      status === "passed" && number !== state.current && !state.closed && !state.picked && html("button", { onclick: choose }, "Make it current")),
    html("p", { class: "soft small" }, html("a", { href: `/api/me/versions/${number}`, download: "" }, version.file), `, ${when(version.time)}`),
    standing && html("p", {}, `Score ${score(standing.score)} (${score(standing.low)} to ${score(standing.high)}), rank ${standing.rank} of ${standing.of} in run ${standing.run}.`),
    verdict && html("details", { open: !place && status !== "passed" }, html("summary", {}, status === "passed" ? "Its check" : "What went wrong"), html("pre", { tabindex: 0 }, verdict)));
}

const drawVersions = onChange(([versions, current]) => {
  $("versions").replaceChildren(...versions.map(versionCard));
  $("in-play").textContent = current
    ? `Version ${current} plays for you.${state.picked ? " The organiser picked it." : state.closed ? "" : " If a newer one fails, your last good one stays in play."}`
    : versions.length ? "None of them is in play." : "You have not handed in anything yet.";
});

function drawLastRun({ own, ...board }) {
  $("last-run").hidden = !own;
  if (!own) return;
  const { standing, reason, caveat, log, against, matches, version } = own;
  const row = ([other, value]) => html("tr", {}, html("td", { class: "name" }, other, whose(other, board)), html("td", {}, score(value)));
  const parts = [
    standing && html("p", {}, `Version ${version} scored `, html("b", {}, score(standing.score)), ` in ${standing.matches} matches. That is rank ${standing.rank}`,
      standing.rank_low === standing.rank_high ? "." : `, or with other luck anywhere from ${standing.rank_low} to ${standing.rank_high}.`),
    reason && html("p", { class: "warning" }, `Version ${version} could not play: ${reason}`),
    !standing && !reason && html("p", {}, `Version ${version} played, but the organiser does not rank it.`),
    standing?.forfeits > 0 && html("p", { class: "warning" }, `It forfeited ${standing.forfeits} of them, which count as the lowest score.`),
    caveat && html("p", { class: "warning" }, `Your agent ${caveat}.`),
    log && html("details", { open: true }, html("summary", {}, "Your faults"), html("pre", { tabindex: 0 }, log)),
    standing && html("details", {}, html("summary", {}, "Your score by who else was at the table"), html("table", {}, Object.entries(against).sort(([, a], [, b]) => a - b).map(row))),
  ];
  $("result").replaceChildren(...parts.filter(Boolean));
  $("matches").hidden = !matches;
  if (matches) showReel(matches, { entrant: standing.agent });
}

function tell(text, kind = "") {
  if ($("news").textContent !== text) Object.assign($("news"), { textContent: text, className: kind });
}

/** What has become of the version that was just uploaded. It is worked out on every look, so that it stays true. */
function newsOf({ number, status, standing }) {
  if (status === "waiting") return [`Stored as version ${number}. It is being checked.`];
  if (status === "failed") return [`Version ${number} failed. See what went wrong below.`, "bad"];
  if (status === "excluded") return [`Version ${number} was excluded on the ladder. See what went wrong below.`, "bad"];
  if (number !== state.current) return [`Version ${number} passed, but is not in play.`];
  return [`Version ${number} passed, and ${standing ? "is in play" : "plays in the next run"}.`, "good"];
}

function drawTerms() {
  const { closed, closes, deadline, due, final, uploads_left: left } = state;
  $("terms").textContent = [
    !closed && deadline && `Your deadline is ${whenExactly(deadline)}.`,
    finalRun(closes, final, closed ? null : deadline),
    !closed && due && `A version uploaded after ${whenExactly(due)} is late.`,
    !state.refusal && `You have ${counted(left, "upload")} left for now.`,
  ].filter(Boolean).join(" ");
  const refusal = inLocalTime(state.refusal ?? "");
  $("refusal").textContent = refusal;
  $("refusal").hidden = !(form.hidden = Boolean(refusal));
  // The answer to a refused request has said the same.
  for (const id of ["news", "trouble"]) if ($(id).textContent === refusal) $(id).textContent = "";
}

async function showLastRun() {
  const { run: latest, final } = state;
  drawLastRun(await request("/api/me/last-run", undefined, headers));
  [run, reading] = [latest, false];
  $("last-run").firstElementChild.textContent = final ? "Your final result" : "Your last run";
  $("newer").hidden = true;
}

/** A new run waits while the student is reading the one before. */
function offerLastRun() {
  $("last-run").firstElementChild.textContent = `Your result in run ${run}`;
  $("newer").firstElementChild.textContent = `${state.final ? "The final run" : `Run ${state.run}`} has ended since.`;
  $("newer").hidden = false;
}

async function draw(next) {
  state = next;
  headers["X-Student"] = state.alias;
  const team = state.teammates.length ? ` You share your versions and your uploads a day with ${names(state.teammates)}.` : "";
  $("who").replaceChildren(html("b", {}, state.name), `, on the board you are ${state.board_alias}.${team}`);
  drawTerms();
  drawVersions([state.versions, state.current, state.closed, state.picked]);
  const uploaded = state.versions.find((version) => version.number === awaited);
  if (uploaded) tell(...newsOf(uploaded));
  if (run !== state.run) await (reading ? offerLastRun : showLastRun)();
}

for (const event of ["pointerdown", "keydown", "input"]) $("last-run").addEventListener(event, () => (reading = true));
$("newer").lastElementChild.onclick = () => attempt(showLastRun);

function refresh() {
  looked = Date.now();
  return look("/api/me", draw, headers);
}

// Only a notebook's code is sent. One that cannot be read goes as it is, and the server says why.
function withoutOutputs(bytes) {
  try {
    const { cells, metadata } = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    return JSON.stringify({
      cells: cells.map(({ cell_type, source }) => ({ cell_type, source: cell_type === "code" ? source : "" })),
      metadata: { kernelspec: metadata?.kernelspec, language_info: metadata?.language_info },
    });
  } catch {
    return bytes;
  }
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const [file] = form.elements.file.files;
  const button = form.querySelector("button");
  button.disabled = true;
  awaited = null;
  tell("Uploading…");
  try {
    const isNotebook = /\.ipynb$/i.test(file.name);
    const tooLarge = new Error(`${file.name} is over ${state.most_bytes / 2 ** 20} MB. Leave some out.`);
    if (file.size > state.most_bytes && !isNotebook) throw tooLarge;
    // Read first, since a browser will not send a file that has been saved again since it was chosen.
    const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} has changed, or is a folder. Choose a file again.`)));
    const body = new Blob([isNotebook ? withoutOutputs(bytes) : bytes]);
    if (body.size > state.most_bytes) throw tooLarge;
    awaited = (await request(`/api/me/versions?${new URLSearchParams({ file: file.name })}`, body, headers)).version;
    tell(...newsOf({ number: awaited, status: "waiting" }));
  } catch (error) {
    tell(error.message, "warning");
  }
  form.reset();
  button.disabled = false;
  refresh();
};

const drop = form.querySelector(".drop");
for (const name of ["dragover", "dragleave", "drop"]) {
  drop.addEventListener(name, (event) => {
    event.preventDefault();
    drop.classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    if (event.dataTransfer.files.length === 1) {
      form.elements.file.files = event.dataTransfer.files;
    } else {
      awaited = null;
      tell("Drop one file. If your agent has several, zip them.", "warning");
    }
  });
}

if (await signIn("/api/me")) {
  addEventListener("focus", refresh);
  const waiting = () => state?.versions.some((version) => version.status === "waiting");
  poll(() => (waiting() || Date.now() > looked + 1000 * LOOK_S) && refresh(), WHILE_WAITING_S);
}
