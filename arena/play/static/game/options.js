// The buttons for one decision, each with a key of its own.

import { $, html } from "../page.js";
import { posed, SIGNS, stone } from "../scene/pieces.js";

const KEYS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const MOST_BUTTONS = 120; // in a group; more become a list to pick from

let byKey = new Map();
let typed = ""; // the start of a number of several digits

addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault(); // or it would press one button after another
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select, dialog")) return;
  if (!typed && event.key === "Enter" && event.target.matches("a, button, summary")) return;
  let key = event.key;
  if (typed && key === "Enter") {
    event.preventDefault();
    key = typed;
  } else if (/^\d$/.test(key) && byKey.has(typed + key)) {
    key = typed + key;
    if (byKey.has(`${key}0`)) return showTyped(key);
  } else if (typed) return showTyped("");
  showTyped("");
  (byKey.get(key) ?? byKey.get(key.toLowerCase()))?.();
});

function showTyped(digits) {
  $("typed").textContent = (typed = digits) && `${digits}: type the next digit, or press Enter.`;
}

/** A number is typed. Otherwise a label's first character, if that tells all options apart. */
function keysFor(options) {
  if (options.some((option) => option.on)) return [..."0", ...KEYS.slice(10)]; // a digit would be read as an amount
  if (options.every((option) => /^\d+$/.test(option.label))) return options.map((option) => option.label);
  const initials = options.map((option) => option.label[0].toLowerCase());
  return new Set(initials).size === options.length && initials.every((key) => KEYS.includes(key)) ? initials : [...KEYS];
}

function picture(kind, method, option) {
  if (method !== "act") return null;
  if (kind === "signs") return posed(false, SIGNS[option.number]);
  if (kind === "stones" && option.number <= 6) return html("span", { class: "few" }, Array.from({ length: option.number }, stone));
  return null;
}

/** Offers one button, which Enter presses too. */
export function offerOnly(label, press) {
  byKey = new Map([["Enter", press]]);
  const button = html("button", { "data-option": "next", "aria-keyshortcuts": "Enter", onclick: press }, html("span", {}, label), html("kbd", {}, "Enter"));
  lay([html("div", { class: "buttons" }, button)]);
}

/** `choose` gets the option's number, and whether its key was typed. */
export function offer(question, kind, choose) {
  const all = question ? question.groups.flatMap((group) => group.options) : [];
  const keys = keysFor(all);
  const keyOf = new Map(all.map((option, place) => [option, keys[place]]));
  byKey = new Map(all.map((option) => [keyOf.get(option), () => option.reason || choose(option.number, true)]));
  if (all.length === 1) byKey.set("Enter", () => choose(all[0].number));

  const button = (option) =>
    html("button", {
      "data-option": option.number,
      "aria-disabled": Boolean(option.reason),
      "aria-label": `${option.said ?? option.label}${option.reason && `. ${option.reason}`}`,
      "aria-keyshortcuts": keyOf.get(option),
      title: option.reason || null,
      onclick: () => option.reason || choose(option.number),
    },
    picture(kind, question.method, option),
    html("span", {}, option.label),
    keyOf.get(option) && (option.on || keyOf.get(option) !== option.label) && html("kbd", {}, keyOf.get(option)));

  function list(options) {
    const select = html("select", { "aria-label": question.prompt },
      options.map((option) => html("option", { value: option.number, disabled: Boolean(option.reason) }, option.said ?? option.label)));
    return html("div", { class: "row" }, select, html("button", { "data-option": "list", onclick: () => choose(Number(select.value)) }, "Play it"));
  }

  function group({ title, effect, cost, options }) {
    const targets = [...new Set(options.map((option) => option.on))];
    const reasons = [...new Set(options.map((option) => option.reason).filter(Boolean))];
    const row = (target) => {
      const own = options.filter((option) => option.on === target).map(button);
      // After a long name, a target's buttons go to the next line together.
      return title ? html("div", { class: "aim" }, html("span", { class: "soft" }, `on ${target}`), html("div", {}, own)) : html("div", { class: "buttons" }, own);
    };
    const buttons = options.length > MOST_BUTTONS ? list(options) : targets.map(row);
    return html("div", { class: title ? "spell-card" : "plain-group", role: "group", "aria-label": title ?? question.prompt },
      title && html("p", {}, html("b", {}, title), html("span", { class: "cost" }, ` ${cost} mana `), html("span", { class: "soft" }, effect)),
      buttons,
      reasons.length > 0 && html("p", { class: "reason" }, reasons.join(" ")));
  }

  lay((question?.groups ?? []).map(group));
}

/** Replaces the buttons, and keeps the focus among them if it was there. */
function lay(groups) {
  const focused = $("options").contains(document.activeElement) && document.activeElement.dataset.option;
  $("options").replaceChildren(...groups);
  if (focused) {
    const usable = [...$("options").querySelectorAll("button:not([aria-disabled])")];
    (usable.find((each) => each.dataset.option === focused) ?? usable[0])?.focus({ preventScroll: true });
  }
}
