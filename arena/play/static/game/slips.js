// Keeps a slip of the finger from playing a move or ending a match.

import { html } from "../page.js";

const SETTLE_MS = 500; // two taps count as a double tap up to this far apart

const timers = new WeakMap();

/** Lets no tap reach `element`, whose buttons have just changed, for a moment. Then calls `done`. */
export function settle(element, done) {
  clearTimeout(timers.get(element));
  element.classList.add("settling");
  timers.set(element, setTimeout(() => {
    element.classList.remove("settling");
    done?.();
  }, SETTLE_MS));
}

/** Asks before something that cannot be undone, and resolves to whether the person agreed. */
export function confirmed(question, yes, no) {
  return new Promise((resolve) => {
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
    const dialog = html("dialog", { class: "card", "aria-label": question, onclose },
      html("p", {}, question),
      html("p", { class: "row" },
        html("button", { autofocus: "", onclick: () => dialog.close() }, no),
        html("button", { class: "primary", onclick: () => dialog.close("yes") }, yes)));
    document.body.append(dialog);
    dialog.showModal();
    settle(dialog);
  });
}
