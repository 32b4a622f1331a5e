// The list of a group's rows, and the rows that a search from the card finds.
import { probabilityText } from "./card.js";
import { button, element, line, table } from "./dom.js";
import { figure, say } from "./words.js";

export const PAGE = 20;

export function drawList(lines, view, kind, { jump, turn }) {
  const start = view.page * PAGE;
  const grouped = (cell) => (kind === "dedupe" ? [cell] : []);
  const rows = lines.map((one, offset) => Object.assign(
    line([button(figure(one.row + 1, 0), () => jump(start + offset)), ...grouped(`${one.group}`), one.text, one.other ?? "",
      one.other === undefined ? "" : probabilityText(one), say(`${kind}_${one.decision}`)]),
    { ariaCurrent: `${start + offset === view.place}`, onclick: () => jump(start + offset) }));
  const header = ["row", ...grouped("groupColumn"), "text", "candidate", "probability", "state"].map((key) => say(key));
  const pages = Math.ceil(view.rows.length / PAGE);
  const pager = element("div", { className: "inline" },
    button(say("previous"), () => turn(view.page - 1), { disabled: !view.page }),
    element("span", { className: "quiet" }, say("pageOf", figure(view.page + 1, 0), figure(pages, 0))),
    button(say("next"), () => turn(view.page + 1), { disabled: view.page + 1 >= pages }));
  return lines.length ? [element("div", { className: "scroll" }, table([line(header, "th"), ...rows])), ...(pages > 1 ? [pager] : [])] : [];
}

export function drawFound(found, header, kind, choose) {
  if (!found.length) return element("p", { className: "quiet" }, say("nothingFound"));
  const rows = found.map((one) =>
    line([button(kind === "match" ? say("choose") : say("join", one.group), () => choose(one.row)), figure(one.row + 1, 0), ...one.cells]));
  return element("div", { className: "scroll" }, table([line(["", say("row"), ...header], "th"), ...rows]));
}
