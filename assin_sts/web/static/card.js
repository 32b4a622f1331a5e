// A row beside all its candidates, with the differences marked.
import { element } from "./dom.js";
import { figure, percent, say } from "./words.js";

const TEXT_KINDS = ["text", "name", "address"];
const WORD = /(\p{L}+|\p{N}+)/u;
const folded = (word) => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (cells) => cells.flatMap((cell) => cell.split(WORD).filter((_, place) => place % 2)).map(folded);

// A word is marked unless the other row has it, or a longer or shorter form of it.
function withMarks(cell, others) {
  const related = (a, b) => a === b || (!/\d/.test(a) && Math.min(a.length, b.length) > 2 && (a.startsWith(b) || b.startsWith(a)));
  return cell.split(WORD).map((piece, place) =>
    place % 2 && !others.some((other) => related(folded(piece), other)) ? element("mark", {}, piece) : piece);
}

function cellList(header, cells, textColumns, others, differing, compared) {
  return element("dl", {}, ...header.flatMap((name, column) => {
    const cell = cells[column];
    const shown = textColumns.has(column) ? withMarks(cell, others) : differing.includes(column) ? [element("mark", {}, cell)] : [cell];
    return [element("dt", {}, name), element("dd", { className: compared.has(column) ? "compared" : "" }, ...shown)];
  }));
}

export function drawCard(card, summary, selected, { select, judge }) {
  const columns = (side, rules) => new Set(rules.map((rule) => rule[side]));
  const textRules = summary.compared.filter((rule) => TEXT_KINDS.includes(rule.kind));
  const [leftTexts, rightTexts] = [columns("left", textRules), columns("right", textRules)];
  const words = (row, chosen) => wordsOf([...chosen].map((column) => row.cells[column]));
  const current = card.candidates[selected];

  const candidates = card.candidates.map((candidate, place) => {
    const verdict = (same) => element("button", {
      type: "button",
      className: "plain",
      ariaPressed: `${candidate.mark === same}`,
      onclick: (event) => { event.stopPropagation(); judge(place, same); },
    }, say(same ? "yes" : "no"));
    const chance = candidate.probability === null ? say("scoreOf", figure(candidate.score)) : percent(candidate.probability);
    return element("article", { className: "candidate", ariaCurrent: `${place === selected}`, onclick: () => select(place) },
      element("div", { className: "inline top" },
        element("b", {}, chance), element("span", { className: "quiet" }, say("rowNumber", candidate.line)), verdict(true), verdict(false)),
      cellList(summary.headers[1], candidate.cells, rightTexts, words(card, leftTexts), candidate.differing, columns("right", summary.compared)),
      element("div", { className: "quiet reason" }, candidate.reason));
  });
  const others = current ? words(current, rightTexts) : words(card, leftTexts);
  return element("div", { className: "pairing" },
    element("article", { className: "own" },
      element("div", { className: "quiet top" }, say("rowNumber", card.line)),
      cellList(summary.headers[0], card.cells, leftTexts, others, [], columns("left", summary.compared))),
    element("div", {}, ...(candidates.length ? candidates : [say("noCandidate")])));
}
