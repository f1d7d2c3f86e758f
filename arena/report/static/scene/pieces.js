// The drawings: hands, stones, dice and chips. pieces.css colours and moves them.

import { html, svg, times } from "../elements.js";

const FINGERS = [[27, 22], [45, 10], [63, 16], [81, 33]]; // the left edge and the tip of each
const MOST_ON_A_PALM = 9;
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** A closed hand. `pose` opens it. */
export function hand(machine) {
  const part = (kind, x, y, width, height, rx = 9) => svg("rect", { class: kind, x, y, width, height, rx: machine ? rx * 0.6 : rx });
  const joints = (x, tip) => machine && svg("path", { class: "joint", d: `M${x} ${tip + 16}h18M${x} ${tip + 31}h18` });
  return svg(
    "svg",
    { class: `hand ${machine ? "machine" : "person"}`, viewBox: "-6 4 126 146" },
    part("skin", 43, 112, 42, 30, 4),
    FINGERS.map(([x, tip], n) => svg("g", { class: `finger f${n}` }, part("skin", x, tip, 18, 84 - tip), joints(x, tip))),
    svg("path", { class: "skin", d: machine ? "M27 64h72v44l-16 20h-40l-16-20z" : "M27 70q0-8 9-8h54q9 0 9 8v30q0 29-30 29h-12q-30 0-30-29z" }),
    part("cuff", 38, 135, 52, 14, 4),
    svg("g", { class: "held" }),
    FINGERS.map(([x, tip], n) => svg("g", { class: `folded f${n}` }, part("skin", x, 46 + tip / 4, 18, 48 - tip / 5))),
    svg("g", { class: "thumb" }, part("skin", 24, 66, 20, 52, 10)),
  );
}

/** `shape` is closed, open or scissors. An open hand shows its `stones`. */
export function pose(drawing, shape, stones = 0) {
  drawing.classList.remove("closed", "open", "scissors");
  drawing.classList.add(shape);
  if (shape !== "open") return;
  const few = stones <= MOST_ON_A_PALM;
  const ring = stones > 5 ? stones - 1 : stones;
  const pebbles = times(few ? stones : 1, (n) => {
    const radius = !few || ring === 1 || n === ring ? 0 : 9 + 1.9 * ring;
    const angle = (2 * Math.PI * n) / ring - 2.2;
    const [x, y, size] = [66 + radius * Math.cos(angle), 93 + radius * Math.sin(angle), few ? 10.5 - stones / 4 : 24];
    return svg("g", { transform: `translate(${x} ${y})` },
      svg("ellipse", { class: "pebble", rx: size, ry: 0.86 * size, transform: `rotate(${n * 67})` }),
      few ? svg("ellipse", { class: "gleam", cx: -2.5, cy: -3.2, rx: 3.2, ry: 1.9 }) : svg("text", { y: 7 }, String(stones)));
  });
  drawing.querySelector(".held").replaceChildren(...pebbles);
}

export function posed(machine, shape, stones) {
  const drawing = hand(machine);
  pose(drawing, shape, stones);
  return drawing;
}

export const SIGNS = ["closed", "open", "scissors"];
export const stone = () => html("i", { class: "stone" });
export const chip = () => html("i", { class: "chip" });

export const die = (face, against) =>
  svg("svg", { class: `die ${against ? "against" : ""}`, viewBox: "0 0 40 40" },
    svg("rect", { x: 1, y: 1, width: 38, height: 38, rx: 8 }),
    PIPS[face].map((place) => svg("circle", { cx: 11 + 9 * (place % 3), cy: 11 + 9 * Math.floor(place / 3), r: 3.5 })));

/** Lets `element`, which is already in its place, seem to come from `source`. */
export function flyFrom(source, element, delay) {
  if (calm()) return;
  const [from, to] = [source, element].map((each) => each.getBoundingClientRect());
  const [x, y] = [from.x + from.width / 2 - to.x - to.width / 2, from.y + from.height * 0.6 - to.y - to.height / 2];
  const start = `${x}px ${y}px`; // not as a `transform`, whose direction would turn with a stone's `rotate`
  element.animate(
    [{ translate: start, opacity: 0 }, { translate: start, opacity: 1, offset: 0.1 }, { translate: "0 0" }],
    { duration: 380, delay, easing: "ease-in-out", fill: "backwards" },
  );
}
