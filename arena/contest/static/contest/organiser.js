// The organiser's page.

import { $, attempt, counted, html, onChange, poll } from "../page.js";
import { finalRun, look, names, request, score, signIn, tag, when, whenExactly } from "./shared.js";

const API = "/api/organiser";
const dialog = document.querySelector("dialog");
let students = [], chosen;

const refresh = () => look(API, draw);
const act = (path, body = {}) => attempt(() => request(API + path, body)).then(refresh);
const lines = (...texts) => texts.filter(Boolean).map((text) => html("p", {}, text));

function line(student) {
  const { standing, current, versions } = student;
  const notes = [
    student.withdrawn && "withdrawn",
    student.unlisted && "not on the roster",
    student.teammates.length > 0 && `with ${names(student.teammates)}`,
    !versions && "nothing yet",
    student.fault && html("span", { class: "bad" }, student.fault),
    student.deadline && `until ${when(student.deadline)}`,
  ].filter(Boolean);
  return html("tr", { class: student.withdrawn ? "soft" : "" },
    html("td", { class: "name" }, html("button", { class: "link", onclick: () => attempt(() => open(student.number)) }, student.name), html("small", { class: "soft" }, ` ${student.id}`)),
    html("td", { class: "name wide" }, student.alias),
    html("td", { class: "wide" }, versions ? when(student.uploaded) : ""),
    html("td", {}, versions ? `${current && !student.withdrawn ? `v${current}` : "none"} of ${versions}` : ""),
    html("td", {}, standing && String(standing.rank)),
    html("td", { class: "wide" }, standing && score(standing.score)),
    html("td", { class: "name small" }, notes.flatMap((note, place) => (place ? ["; ", note] : [note]))));
}

const drawStudents = onChange((all) => $("students").replaceChildren(...all.map(line)));

const drawRest = onChange((state) => {
  const { last_run: last, playing_since: since, due, closes, deadline } = state;
  $("troubles").replaceChildren(...state.troubles.map((text) => html("p", { class: "warning rules" }, text)));
  $("ladder").replaceChildren(...lines(
    last ? `${last.final ? "The final run" : `Run ${last.number}`} ended ${when(last.finished)}.` : "It has not run yet.",
    last?.final && ["To grade it: ", html("code", {}, `arena grades ${last.folder}`)],
    since ? `A run has been playing since ${when(since)}.` : due && !(closes && due > closes) ? `The next run is due ${when(due)}.` : !last?.final && "It runs after the next change.",
    deadline ? `Deadline: ${whenExactly(deadline)}. ${finalRun(closes, last?.final, deadline)}` : "There is no deadline, and so no final run.",
    `The disk has ${state.free_mb.toLocaleString("en")} MB free.`));
  $("queue").replaceChildren(...state.queue.map(({ name, version, running }) => html("li", {}, `${name}, version ${version}`, running && tag("passed", "being checked"))));
  $("no-queue").hidden = state.queue.length > 0;
  $("report").hidden = !last;
  $("audit").disabled = !last || state.auditing;
  $("audit-state").textContent = state.auditing ? "It is under way, or waits for the ladder." : state.audit || "It looks for rings and copies.";
  $("evidence").hidden = !state.has_audit;
});

function draw(state) {
  students = state.students;
  const handed = students.filter((student) => student.versions).length;
  $("summary").textContent = `${handed} of ${counted(students.length, "student")} handed in. ${students.filter((student) => student.fault).length} with a fault.`;
  drawStudents(students);
  drawRest({ ...state, students: null });
}

async function open(number) {
  chosen = students.find((student) => student.number === number);
  const { link, versions, log } = await request(`${API}/students/${number}`);
  $("student-name").textContent = `${chosen.name} (${[chosen.id, chosen.alias].filter(Boolean).join(", ")})`;
  $("link").value = link;
  $("withdraw").textContent = chosen.withdrawn ? "Bring the entry back" : "Withdraw the entry";
  const own = chosen.deadline && new Date(1000 * chosen.deadline);
  $("extend").elements.deadline.value = own ? new Date(own - 60_000 * own.getTimezoneOffset()).toISOString().slice(0, 16) : "";
  const folded = (title, text) => html("details", { class: "version" }, html("summary", {}, title), html("pre", { tabindex: 0 }, text));
  $("details").replaceChildren(
    ...(log ? [folded("Faults in the last run", log)] : []),
    ...versions.map((each) => folded([`Version ${each.number}: ${each.file}, ${when(each.time)}`, tag(each.status), each.number === chosen.current && tag("current", "in play")], each.verdict)));
  if (!dialog.open) {
    $("dialog-news").textContent = "";
    dialog.showModal();
  }
}

/** The answer is given in the dialog, which covers the rest of the page. */
async function change(what, body, done) {
  try {
    await request(`${API}/students/${chosen.number}/${what}`, body);
    await refresh();
    await open(chosen.number);
    Object.assign($("dialog-news"), { textContent: done, className: "good" });
  } catch (error) {
    Object.assign($("dialog-news"), { textContent: error.message, className: "warning" });
  }
}

$("link").onfocus = () => $("link").select();
$("replace").onclick = () =>
  confirm(`The link that ${chosen.name} has now will stop working.`) && change("link", {}, "The old link no longer works. Send them this one.");
$("withdraw").onclick = () =>
  change("withdrawn", { withdrawn: !chosen.withdrawn }, chosen.withdrawn ? "The entry plays in the next run." : "The entry is left out from the next run on.");
$("extend").onsubmit = (event) => {
  event.preventDefault();
  const { value } = event.target.elements.deadline;
  if (value && !/^\d{4}-/.test(value)) {
    Object.assign($("dialog-news"), { textContent: "The year must have four digits.", className: "warning" });
    return;
  }
  change("deadline", { deadline: value ? new Date(value).toISOString() : null }, "The deadline is set.");
};
$("add").onsubmit = (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  attempt(async () => {
    const { number } = await request(`${API}/students`, fields);
    event.target.reset();
    await refresh();
    await open(number);
  });
};
$("audit").onclick = () => act("/audit");
$("own-link").onclick = () => confirm("Your present link will stop working. This browser stays signed in.") && act("/link");

if (await signIn(API)) {
  addEventListener("focus", refresh);
  poll(refresh, 3);
}
