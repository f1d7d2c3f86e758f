// The running score above a fair share, against the band in which pure luck would keep it.

import { signed, svg, times } from "../page.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [320, 130, 30, 12];
const MOST_POINTS = 300;
const Z = 1.96;

export function luckChart(curve, { fair, spread, slack, rounds }) {
  const span = Math.min(rounds, Math.max(50, Math.ceil(curve.length / 25) * 25));
  const band = (round) => Z * spread * Math.sqrt(round) + slack * Math.min(1, round);
  const leads = [0, ...curve.map((total, index) => total - fair * (index + 1))];
  const reach = leads.reduce((most, lead) => Math.max(most, Math.abs(lead)), band(span)) * 1.08 || 1;
  const x = (round) => LEFT + ((WIDTH - LEFT - EDGE) * round) / span;
  const y = (lead) => (HEIGHT - EDGE) / 2 * (1 - lead / reach);
  const edge = (side) => times(41, (step) => span * (step / 40) ** 2).map((round) => [x(round), y(side * band(round))]);
  const stride = Math.ceil(leads.length / MOST_POINTS);
  const line = leads.flatMap((lead, round) => (round % stride && round < curve.length ? [] : [[x(round), y(lead)]]));
  const power = 10 ** Math.floor(Math.log10(0.9 * reach));
  const [lead, tick] = [leads.at(-1), power * Math.floor((0.9 * reach) / power)];
  const where = Math.abs(lead) <= band(curve.length) ? "within" : lead > 0 ? "above" : "below";
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `You are ${signed(lead)} from a fair share, ${where} the band of luck.` },
    svg("polygon", { class: "band", points: [...edge(1), ...edge(-1).reverse()].join(" ") }),
    svg("path", { class: "fair", d: `M${x(0)} ${y(0)}H${x(span)}` }),
    [tick, 0, -tick].map((value) => svg("text", { x: LEFT - 5, y: y(value) + 3 }, signed(value))),
    svg("text", { x: x(span), y: HEIGHT - 1 }, `round ${span}`),
    svg("text", { x: x(span) - 4, y: y(band(span) / 2) }, "luck"),
    svg("polyline", { points: line.join(" ") }),
    svg("circle", { cx: x(curve.length), cy: y(lead), r: 3.5 }));
}
