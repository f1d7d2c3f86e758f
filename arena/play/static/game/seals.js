// Keeps the hashes that came before each decision, and checks the texts that come after it.

import { $, counted, remember, remembered } from "../page.js";
import { sha256 } from "./sha256.js";

export class Seals {
  constructor(match) {
    this.key = `seals of ${match}`;
    this.record = remembered(this.key, { waiting: {}, kept: 0, broken: 0, last: "" });
    this.show();
  }

  /** Checks the seals that are open by this moment, and notes that of its question, which is `turn`. */
  follow({ past, question, end }, turn) {
    for (const round of past) this.check(round.seals, round.revealed);
    if (end) this.check(end.seals);
    if (question?.seal) this.record.waiting[turn] ??= question.seal;
    remember(this.key, this.record);
    this.show();
  }

  /** `revealed` has, by method and seat, the answers that the table showed. */
  check(opened, revealed = {}) {
    const record = this.record;
    for (const { turn, text } of opened) {
      const hash = record.waiting[turn];
      if (!hash) continue; // it has been checked, or that turn was played in another tab
      delete record.waiting[turn];
      const { method, answers } = JSON.parse(text);
      const asShown = answers.every((answer, seat) => answer === null || (revealed[method]?.[seat] ?? answer) === answer);
      record[sha256(text) === hash && asShown ? "kept" : "broken"] += 1;
      record.last = `Before: ${hash}\nAfter: ${text}`;
    }
  }

  show() {
    const { kept, broken, last } = this.record;
    $("proof").hidden = !(kept || broken);
    $("checked").className = broken ? "bad" : "good";
    $("checked").textContent = broken
      ? `✗ ${counted(broken, "seal")} did not match. Do not trust this match.`
      : `✓ ${counted(kept, "seal")} checked: it did not cheat`;
    $("sealed").textContent = last;
  }
}
