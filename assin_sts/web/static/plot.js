// A histogram of each row's best probability, with the two cut-offs.
import { shape } from "./dom.js";
import { figure, percent, say } from "./words.js";

const [WIDTH, HEIGHT, SIDE, TOP, BASE] = [420, 190, 20, 36, 146];

export function drawPlot({ counts, match, review }) {
  const x = (share) => SIDE + share * (WIDTH - 2 * SIDE);
  const label = (left, y, text, kind = "") => shape("text", { x: left, y, class: kind }, text);
  // Most rows are at the two ends, so the heights are square roots, and each bar has its count.
  const bars = counts.flatMap((count, bin) => {
    const [start, middle] = [bin / counts.length, (bin + 0.5) / counts.length];
    const height = Math.sqrt(count / Math.max(...counts, 1)) * (BASE - TOP);
    const kind = middle >= match ? "match" : middle >= review ? "review" : "none";
    const bar = shape("rect", { x: x(start) + 1, y: BASE - height, width: x(1 / counts.length) - SIDE - 2, height, class: kind });
    return count ? [bar, label(x(middle), BASE - height - 3, figure(count, 0), "count")] : [];
  });
  const cutoffs = [[review, "cutReview"], [match, "cutMatch"]].flatMap(([share, name]) =>
    [shape("line", { x1: x(share), x2: x(share), y1: 18, y2: BASE }), label(Math.min(Math.max(x(share), 60), WIDTH - 60), 12, say(name, percent(share)))]);
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => label(x(share), BASE + 16, percent(share)));
  const axis = shape("line", { x1: x(0), x2: x(1), y1: BASE, y2: BASE, class: "axis" });
  return shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": say("plot") },
    ...bars, ...cutoffs, axis, ...ticks, label(WIDTH / 2, HEIGHT - 8, say("plot")));
}
