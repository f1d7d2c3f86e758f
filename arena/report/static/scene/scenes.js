// One table for each kind of game. They draw what the server says, and work out no result.
//
// A scene has `ask(question, events)`, `event(events)` and `reveal(round)`. Each draws a whole
// state, so any of them can be skipped for a fast player.
//
// In the viewer nobody has a seat: `layout.seat` is null, and `layout.followed` gets the warm hand.

import { html, isolated, signed, times } from "../elements.js";
import { calm, chip, die, flyFrom, hand, pose, SIGNS, stone } from "./pieces.js";

const MOST_PIECES = 48; // beyond this many, a heap is a number

/** Says what becomes of several casts of one spell on a seat's hand, if they do not add up. */
export function clashes(casts, seat) {
  const aimed = casts.filter((cast) => cast?.single && cast.target === seat);
  return [...new Set(aimed.map((cast) => cast.single))].flatMap((name) => {
    const spells = aimed.filter((cast) => cast.single === name).map((cast) => cast.spell);
    if (spells.length === 1) return [];
    return new Set(spells).size > 1 ? `differing ${name}s cancel` : `${name} counts once`;
  });
}

class PlainScene {
  constructor(root, layout) {
    this.layout = layout;
    this.centre = html("div", { class: "centre" });
    this.seats = layout.names.map((name, number) => {
      const parts = {
        piece: this.piece(number !== (layout.seat ?? layout.followed)),
        tags: html("div", { class: "tags" }),
        gain: html("span", { class: "gain" }),
        standIn: html("span", { class: "stand-in" }),
      };
      const label = html("div", { class: "label" }, number === layout.seat ? "You" : name);
      return { ...parts, root: html("div", { class: "seat", "data-seat": number }, parts.gain, parts.piece, label, parts.standIn, parts.tags) };
    });
    const count = this.seats.length;
    const near = this.seats[layout.seat ?? (count === 2 ? 0 : -1)]?.root;
    const others = this.seats.map((seat) => seat.root).filter((seat) => seat !== near);
    near?.classList.add("own");
    root.className = `${layout.kind} ${count === 2 ? "two" : count > 4 ? "many crowd" : "many"}`;
    root.replaceChildren(html("div", { class: "others" }, others), this.centre, near ?? "");
    this.clearCentre();
  }

  piece() {
    return html("div", { class: "playing-card" }, "?");
  }

  clearCentre() {
    this.centre.replaceChildren(html("span", { class: "versus" }, "against"));
  }

  gains(points = []) {
    this.seats.forEach((seat, number) => {
      seat.gain.textContent = points[number] ? signed(points[number]) : "";
      seat.root.classList.toggle("won", points[number] > 0 && points[number] === Math.max(...points));
    });
  }

  /** Marks the seats in which a stand-in plays, given a flag for each. */
  markStandIns(flags) {
    this.seats.forEach((seat, number) => (seat.standIn.textContent = flags[number] ? "stand-in" : ""));
  }

  ask() {}

  event() {}

  reveal(round) {
    this.seats.forEach((seat, number) => {
      seat.piece.textContent = round.words[number] || "–";
      if (!calm()) seat.piece.animate({ transform: ["rotateY(90deg)", "none"] }, 200);
    });
    this.gains(round.points);
  }
}

class SignsScene extends PlainScene {
  piece(machine) {
    return hand(machine);
  }

  /** All hands close, dip together, and open. */
  open(show) {
    for (const [number, { piece }] of this.seats.entries()) {
      pose(piece, "closed");
      if (calm()) show(piece, number);
      else {
        piece.getAnimations().forEach((animation) => animation.cancel());
        piece.animate({ translate: ["0 0", "0 -9%", "0 3%", "0 0"] }, 200).onfinish = () => show(piece, number);
      }
    }
  }

  ask() {
    for (const { piece } of this.seats) {
      piece.getAnimations().forEach((animation) => animation.cancel());
      pose(piece, "closed");
    }
    this.gains();
  }

  reveal(round) {
    this.open((piece, number) => pose(piece, SIGNS[round.moves[number]]));
    this.gains(round.points);
  }
}

class StonesScene extends SignsScene {
  clearCentre() {
    this.centre.replaceChildren(html("span", { class: "versus" }, "The stones are counted here"));
  }

  ask(question) {
    super.ask();
    const { holding } = question.scene;
    if (holding !== null) pose(this.seats[this.layout.seat].piece, "open", holding);
    this.tag(question.scene);
    this.clearCentre();
  }

  reveal(round) {
    const { playing, each, left, count } = round.scene;
    this.open((piece, number) => pose(piece, playing[number] ? "open" : "closed", round.moves[number]));
    this.tag(round.scene, round);
    this.gains(round.points);

    const total = each * this.layout.heaps + left;
    const drawn = total <= MOST_PIECES && this.layout.heaps <= 12;
    const heap = (size) => html("div", { class: "heap" }, drawn ? times(size, stone) : [stone(), `×${size}`]);
    const heaps = drawn ? times(this.layout.heaps, () => heap(each)) : [heap(each), `${this.layout.heaps} times`];
    const leftOver = html("div", { class: "left" }, heap(left));
    this.centre.replaceChildren(html("div", { class: "heaps", style: { "--deep": Math.min(each, 4) || 1 } }, heaps, leftOver), html("p", {}, count));
    if (!drawn) return;
    // They are dealt as by hand: one to each heap in turn, and the rest aside.
    const dealt = [...times(each, (row) => heaps.map((one) => one.children[row])).flat(), ...leftOver.querySelectorAll(".stone")];
    const sources = round.moves.flatMap((stones, number) => times(stones, () => this.seats[number].piece));
    dealt.forEach((piece, n) => flyFrom(sources[n], piece, 420 + n * Math.min(70, 600 / total)));
  }

  tag({ calls, playing, mana, right, spells, casts = [] }, round) {
    this.seats.forEach((seat, n) => {
      const veiled = Boolean(round?.veiled?.[n]); // a spell is on the hand, and the reader may not know what it held
      const changed = veiled || (round?.chosen[n] >= 0 && round.chosen[n] !== round.moves[n]);
      const tags = [
        !playing[n] && html("span", {}, "sits out"),
        calls[n] && html("span", { class: right?.[n] ? "call right" : "call" }, /\d/.test(calls[n]) ? `No. ${calls[n]}` : calls[n]),
        mana && html("span", { class: "mana" }, `${mana[n]} mana`),
        spells?.[n] && html("span", { class: "spell" }, spells[n]),
        changed && html("span", {}, `held ${veiled ? "?" : round.chosen[n]}`),
        ...clashes(casts, n).map((clash) => html("span", {}, clash)),
      ];
      seat.tags.replaceChildren(...tags.filter(Boolean));
      seat.root.classList.toggle("out", !playing[n]);
      seat.root.classList.toggle("bewitched", changed);
    });
  }
}

class DiceScene extends PlainScene {
  piece() {
    return html("div", { class: "chips" });
  }

  clearCentre() {
    this.pot = html("div", { class: "chips pot" });
    this.tray = html("div", { class: "tray" });
    this.caption = html("p");
    this.centre.replaceChildren(this.pot, this.tray, this.caption);
  }

  /** Lays out the chips as the throws so far have left them. */
  count(events) {
    const chips = this.seats.map(() => 0);
    for (const { scene } of events) if (scene?.taken) chips[scene.seat] += scene.taken;
    this.lay(chips);
  }

  lay(chips) {
    const stack = (where, size) =>
      where.replaceChildren(html("div", {}, times(Math.min(size, MOST_PIECES), chip)), html("span", {}, `${size} ${where === this.pot ? "in the centre" : size === 1 ? "chip" : "chips"}`));
    this.seats.forEach((seat, number) => stack(seat.piece, chips[number]));
    stack(this.pot, this.layout.centre - chips.reduce((sum, size) => sum + size));
    this.gains();
  }

  throw({ seat, faces, against, value }, words) {
    const dice = faces.map((face, n) => die(face, against[n]));
    const kept = this.lying === String([seat, faces]);
    this.lying = String([seat, faces]);
    this.tray.replaceChildren(...dice);
    this.caption.textContent = `${seat === this.layout.seat ? "You" : isolated(this.layout.names[seat])}: ${signed(value)}${words}`;
    this.seats.forEach((each, number) => each.root.classList.toggle("turn", number === seat));
    if (!calm() && !kept) dice.forEach((one, n) => one.animate({ transform: [`translateY(-1.4rem) rotate(${n % 2 ? 200 : -160}deg)`, "none"] }, 240 + 25 * n));
  }

  event(events, animated = true) {
    this.count(events);
    const { text, scene } = (this.last = events.at(-1));
    if (!scene) {
      this.tray.replaceChildren();
      this.caption.textContent = text;
      return;
    }
    const { seat, taken } = scene;
    this.throw(scene, taken === null ? ", thrown again" : taken > 0 ? `, ${taken} taken` : taken < 0 ? `, ${-taken} paid` : "");
    const [from, to] = taken > 0 ? [this.pot, this.seats[seat].piece] : [this.seats[seat].piece, this.pot];
    if (taken && animated) [...to.querySelectorAll(".chip")].slice(-Math.abs(taken)).forEach((piece, n) => flyFrom(from, piece, 300 + 20 * n));
  }

  ask(question, events) {
    if (question.scene.faces) {
      this.count(events);
      this.throw(question.scene, "");
    } else if (this.last !== events.at(-1)) this.event(events, false);
  }

  reveal(round) {
    if (!round.events.length) {
      // Its throws were not kept.
      this.clearCentre();
      this.last = null;
      this.lay(round.scene.chips);
    } else if (this.last !== round.events.at(-1)) this.event(round.events, false);
    this.gains(round.points);
  }
}

const SCENES = { plain: PlainScene, signs: SignsScene, stones: StonesScene, dice: DiceScene };

export const sceneFor = (root, layout) => new SCENES[layout.kind](root, layout);
