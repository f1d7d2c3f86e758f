// Reads a reel, as report/viewer.py packs it, into the rounds that a scene draws.

import { isolated, times } from "../elements.js";

const FIELD = "field ";

/** The number at `place` in a string of codes, each wide enough for so many `kinds`. */
function codeAt(digits, codes, place, kinds) {
  let width = 0;
  while (digits.length ** width < kinds) width++;
  return [...codes.substr(place * width, width)].reduce((number, digit) => number * digits.length + digits.indexOf(digit), 0);
}

function entryAt(digits, { values, seats, codes }, row) {
  const cell = (place) => values[codeAt(digits, codes, place, values.length)];
  return seats ? times(seats, (seat) => cell(row * seats + seat)) : cell(row);
}

const rowAt = (digits, columns, row) =>
  Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, entryAt(digits, column, row)]));

export class WatchedMatch {
  constructor(reel, place) {
    const entry = reel.matches[place];
    const { digits, columns, opening } = reel;
    Object.assign(this, { forfeits: [], notes: [], ...entry, reel, opening });
    // Under self-play an entrant has several seats, and a spell's target must still be clear.
    const earlier = (seat) => entry.seating.slice(0, seat).filter((name) => name === entry.seating[seat]).length;
    this.names = entry.seating.map((name, seat) => isolated(reel.names[name]) + (earlier(seat) ? ` (${earlier(seat) + 1})` : ""));
    this.kinds = times(entry.rounds, (round) => codeAt(digits, entry.codes, round, reel.kinds));
    // Both have an entry for the start, and then one after each round.
    this.totals = [this.names.map(() => 0)];
    this.thrown = [reel.matches.slice(0, place).reduce((sum, each) => sum + (each.throws ?? 0), 0)];
    this.kinds.forEach((kind, round) => {
      const points = entryAt(digits, columns.points, kind);
      this.totals.push(this.totals[round].map((total, seat) => total + (round < opening ? 0 : points[seat])));
      this.thrown.push(this.thrown[round] + (columns.throws ? entryAt(digits, columns.throws, kind) : 0));
    });
  }

  /** The round in which the seat forfeited, or null if it did not, or the store does not say. */
  forfeitRound(seat) {
    return typeof this.forfeits[seat] === "number" ? this.forfeits[seat] : null;
  }

  hasForfeited(seat) {
    return this.forfeits[seat] === true || this.forfeitRound(seat) !== null;
  }

  round(number) {
    const row = rowAt(this.reel.digits, this.reel.columns, this.kinds[number]);
    const { moves, points, playing, casts, held = [] } = row;
    const notes = this.notes[number] ?? { mixes: [], lines: [] };
    const spells = casts?.map((cast) => cast && `${cast.spell} on ${this.names[cast.target]}`);
    const chosen = this.names.map((_, seat) => held[seat] ?? -1);
    return {
      ...notes, number, moves, points, chosen,
      sentence: notes.sentence || (row.dealt ?? row).sentence,
      words: row.words?.map((word, seat) => (playing?.[seat] === false ? "" : word)),
      fields: Object.entries(row).filter(([name]) => name.startsWith(FIELD)).map(([name, value]) => [name.slice(FIELD.length), value]),
      veiled: chosen.map((hand, seat) => hand < 0 && Boolean(casts?.some((cast) => cast?.target === seat))),
      standIns: this.names.map((_, seat) => number >= (this.forfeitRound(seat) ?? Infinity)),
      scene: { ...row, ...row.dealt, spells },
      events: times(this.thrown[number + 1] - this.thrown[number], (step) => this.throwAt(this.thrown[number] + step)),
    };
  }

  throwAt(row) {
    const { dice, ...rest } = rowAt(this.reel.digits, this.reel.throws, row);
    return { scene: { ...rest, faces: dice.map(Math.abs), against: dice.map((face) => face < 0) } };
  }
}
