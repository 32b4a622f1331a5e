// A row beside all its candidates, with the differences highlighted; and the group that it belongs to.
import { button, element, line, table } from "./dom.js";
import { figure, percent, say } from "./words.js";

export const probabilityText = (pair) => percent(pair.probability);
export const rowName = (row) => say("rowNumber", figure(row + 1, 0));

// Each cell is a list of pieces: a text, and whether it is highlighted.
function cellList(header, cells, compared) {
  return element("dl", {}, ...header.flatMap((name, column) => {
    const pieces = cells[column].map(([text, differs]) => (differs ? element("mark", {}, text) : text));
    const className = compared.has(column) ? "compared" : "other";
    return [element("dt", { className }, name), element("dd", { className }, ...pieces)];
  }));
}

// The bills of a payment, to tick, with their sum beside the payment.
function drawSum(card, settle) {
  const sum = element("output", {});
  const ticked = () => card.candidates.filter((_, place) => boxes[place].checked);
  const add = () => {
    const cents = ticked().reduce((total, bill) => total + bill.cents, 0);
    sum.textContent = say("tickedSum", figure(cents / 100), figure(card.cents / 100));
  };
  const boxes = card.candidates.map((bill) => element("input", { type: "checkbox", checked: bill.decision === "match", onchange: add }));
  add();
  return element("div", { className: "inline bills" },
    ...card.candidates.map((bill, place) => element("label", {}, boxes[place], ` ${rowName(bill.row)}: ${figure(bill.cents / 100)}`)),
    sum, button(say("settleTicked"), () => ticked().length && settle(ticked().map((bill) => bill.row))));
}

export function drawCard(card, summary, selected, { select, judge, settle }) {
  const compared = (side) => new Set(summary.compared.map((rule) => rule[side]));
  const candidates = card.candidates.map((candidate, place) => {
    const verdict = (same) => button(say(same ? "yes" : "no"), () => judge(place, same), { ariaPressed: `${candidate.label === same}` });
    return element("article", { className: "candidate", ariaCurrent: `${place === selected}`, onclick: () => select(place) },
      element("div", { className: "inline top" },
        element("b", {}, probabilityText(candidate)), element("span", { className: "quiet" }, rowName(candidate.row)), verdict(true), verdict(false)),
      cellList(summary.headers[1], candidate.cells, compared("right")),
      element("div", { className: "quiet reason" }, candidate.reason));
  });
  const state = card.hasNoPartner ? say("saidNoPartner") : say(`${card.group ? "dedupe" : "match"}_${card.decision}`);
  return element("div", { className: "pairing" },
    element("article", { className: "own" },
      element("div", { className: "quiet top" }, `${rowName(card.row)} · ${state}`),
      cellList(summary.headers[0], card.candidates[selected]?.own ?? card.cells, compared("left"))),
    element("div", {}, ...(card.cents && candidates.length ? [drawSum(card, settle)] : []), ...(candidates.length ? candidates : [say("noCandidate")])));
}

export function drawGroup({ group }, header, act) {
  const title = element("h3", {}, say("group", group.id, figure(group.size, 0)));
  if (group.size === 1) return [title];
  const boxes = group.members.map((member) => element("input", { type: "checkbox", ariaLabel: rowName(member.row) }));
  const members = group.members.map((member, place) =>
    line([[boxes[place], ` ${member.row + 1}`], ...member.cells, button(say("takeOut"), () => act("take_out", [member.row]))]));
  const merged = Object.assign(line([say("mergedRow"), ...group.merged, ""]), { className: "merged" });
  const ticked = () => group.members.filter((_, place) => boxes[place].checked).map((member) => member.row);
  return [
    title,
    element("div", { className: "scroll" }, table([line([say("row"), ...header, ""], "th"), ...members, merged])),
    element("div", { className: "inline" },
      button(say("splitOff"), () => ticked().length && act("take_out", ticked())), button(say("dissolve"), () => act("dissolve", []))),
  ];
}
