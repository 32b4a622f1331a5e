// A job's result: the counts, one row at a time to review, and the list. Each label is sent when it is made.
import { drawCard, drawGroup } from "./card.js";
import { $, button, element, once } from "./dom.js";
import { drawFound, drawList, PAGE } from "./list.js";
import { drawPlot } from "./plot.js";
import { ask, attempt, onSubmit, send, withProgress } from "./service.js";
import { figure, say } from "./words.js";

const GROUPS = ["ask", "review", "match", "none", "labelled", "contradicted", "disbelieved", "audit", "changed", "all"];
const KEYS = { s: "yes", y: "yes", n: "no", p: "skip", k: "skip", ArrowRight: "skip", ArrowLeft: "back", d: "undo", u: "undo", ArrowDown: "down", ArrowUp: "up" };
let job = null;
let summary = null;
let view = { group: "ask", rows: [], place: 0, page: 0, card: null, selected: 0 };
let history = []; // for undo: each action's changes, and where it was made
let pending = Promise.resolve();

// Keys can come faster than answers, so each action waits for the one before it.
const inTurn = (action) => (...values) => (pending = pending.then(() => attempt(action)(...values)));
const isOpen = (candidate) => candidate.label === null && candidate.decision === "review";
const about = (method, address, query = {}, body = undefined) => ask(method, `jobs/${job.id}/${address}`, { query: { version: summary.token, ...query }, body });

async function show(place) {
  const row = view.rows[place];
  const card = row === undefined ? null : await about("GET", `rows/${row}`);
  Object.assign(view, { place, card, selected: Math.max(card?.candidates.findIndex(isOpen) ?? 0, 0) });
  await turn(Math.floor(Math.max(Math.min(place, view.rows.length - 1), 0) / PAGE));
  $("#find").reset();
  $("#found").replaceChildren();
  draw();
}

async function turn(page) {
  view.page = page;
  const lines = await about("POST", "lines", {}, view.rows.slice(page * PAGE, (page + 1) * PAGE));
  // By the time a click has its turn, another group may be open, in which the row has another place.
  const { rows } = view;
  const jump = inTurn((place) => view.rows.includes(rows[place]) && showInView(view.rows.indexOf(rows[place])));
  $("#lines").replaceChildren(...drawList(lines, view, job.kind, { jump, turn: inTurn(turn) }));
}

const selectedCandidate = () => $(".candidate[aria-current=true]");
const scrollToCandidate = () => (selectedCandidate() ?? $("#card")).scrollIntoView({ block: "nearest" });

async function showInView(place) {
  await show(place);
  scrollToCandidate();
}

async function openGroup(group) {
  const { search, order } = $("#filter").elements;
  view = { ...view, group, rows: await about("GET", "rows", { group, search: search.value, order: order.value }) };
  await show(0);
}

export async function openReview(opened, result) {
  if (result?.token !== summary?.token || opened?.id !== job?.id) history = [];
  [job, summary] = [opened, result];
  $("#result").hidden = true;
  $("#filter").reset();
  if (summary) await openGroup(["changed", "ask", "all"].find((group) => summary.tally[group]) ?? "all");
}

// In another language, at the same place.
export const redrawReview = inTurn(async () => {
  if (!summary) return;
  summary = await ask("POST", `jobs/${job.id}/run`);
  await show(view.place);
});

async function act(action, others, movesOn = false) {
  const answer = await ask("POST", `jobs/${job.id}/labels`, { body: { token: summary.token, action, row: view.card.row, others } });
  summary = answer.summary;
  history.push({ changes: answer.changes, view: { ...view } });
  await (movesOn ? showInView(view.place + 1) : show(view.place));
}

async function judge(place, same) {
  const chosen = view.card?.candidates[place];
  if (!chosen) return;
  const isLast = !view.card.candidates.some((other) => other !== chosen && isOpen(other));
  await act(same ? "same" : "different", [chosen.row], isLast || same);
}

// A candidate that is off the screen is brought into view, and the next key labels it.
function judgeSelected(same) {
  const box = selectedCandidate()?.getBoundingClientRect();
  const middle = box && (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  const isSeen = box && selectedCandidate().contains(document.elementFromPoint(box.left + 20, middle));
  return isSeen ? judge(view.selected, same) : scrollToCandidate();
}

const ACTIONS = {
  yes: () => judgeSelected(true),
  no: () => judgeSelected(false),
  noPartner: () => act("no_partner", [], true),
  clear: () => act("clear", []),
  skip: () => showInView(Math.min(view.place + 1, view.rows.length)),
  back: () => showInView(Math.max(view.place - 1, 0)),
  down: () => select(Math.min(view.selected + 1, (view.card?.candidates.length ?? 1) - 1)),
  up: () => select(Math.max(view.selected - 1, 0)),
  undo: async () => {
    if (!history.length) return;
    ({ summary } = await ask("POST", `jobs/${job.id}/labels`, { body: { token: summary.token, action: "undo", changes: history.at(-1).changes } }));
    view = history.pop().view;
    await showInView(view.place);
  },
};

function select(place) {
  view.selected = place;
  draw();
  scrollToCandidate();
}

function drawTally() {
  const isShown = { ask: summary.tally.ask, contradicted: summary.tally.contradicted, disbelieved: summary.tally.disbelieved, audit: summary.tally.audit, changed: summary.wasRunAgain };
  $("#tally").replaceChildren(...GROUPS.filter((group) => group === view.group || (isShown[group] ?? true)).map((group) => {
    const name = say(["review", "match", "none"].includes(group) ? `${job.kind}_${group}` : `group_${group}`);
    return button(`${name}: ${figure(summary.tally[group], 0)}`, inTurn(() => openGroup(group)), { className: `plain ${group}`, ariaPressed: `${group === view.group}` });
  }));
}

function draw() {
  const { card } = view;
  const paragraphs = (texts) => texts.map((text) => element("p", {}, text));
  $("#result").hidden = false;
  drawTally();
  const position = element("p", { className: "quiet" },
    `${say("position", figure(view.place + 1, 0), figure(view.rows.length, 0))} · `, element("mark", {}, say("highlight")), say("legend"));
  $("#card").replaceChildren(...(card
    ? [position, drawCard(card, summary, view.selected, { select, judge: inTurn(judge), settle: inTurn((bills) => act("settle", bills, true)) })]
    : paragraphs([say(view.rows.length ? "endOfGroup" : "nothing")])));
  $("#group").replaceChildren(...(card?.group ? drawGroup(card, summary.headers[0], inTurn(act)) : []));
  const isEnabled = { undo: history.length, clear: card?.isLabelled };
  for (const one of $("#actions").querySelectorAll("button")) one.disabled = !(one.dataset.action in isEnabled ? isEnabled[one.dataset.action] : card);
  $("[data-action=noPartner]").hidden = job.kind !== "match";
  $("#find").hidden = !card;
  $("#find span").textContent = say(`${job.kind}_find`);
  $("#plot").replaceChildren(drawPlot(summary.plot));
  $("#figures").replaceChildren(...paragraphs(summary.figures));
  $("#notices").replaceChildren(...paragraphs(summary.notices));
  $("#merged").hidden = $("#filter [value=group]").hidden = job.kind !== "dedupe";
}

for (const one of $("#actions").querySelectorAll("button")) one.onclick = once(inTurn(ACTIONS[one.dataset.action]));

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const isTyping = event.target.closest("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isTyping || $("#result").hidden || $("#tables").hidden) return;
  event.preventDefault();
  if (!event.repeat || !["yes", "no"].includes(action)) inTurn(ACTIONS[action])();
});

onSubmit($("#filter"), inTurn(() => openGroup($("#filter").elements.search.value.trim() ? "all" : view.group)));
$("#filter").elements.order.onchange = inTurn(() => openGroup(view.group));

onSubmit($("#find"), async (form) => {
  const found = (await about("GET", "find", { search: form.get("search") })).filter((one) => !one.group || one.group !== view.card.group.id);
  $("#found").replaceChildren(drawFound(found, summary.headers[1], job.kind, inTurn((row) => act("same", [row]))));
});

async function download(format, merged = false) {
  await pending;
  const query = { version: summary.token, format, merged };
  const file = await withProgress(job.id, async (signal) => (await send("GET", `jobs/${job.id}/download`, { query, signal })).blob());
  const href = URL.createObjectURL(file);
  const name = job.name.replace(/\.\w{2,7}(?= ×|$)/g, "");
  element("a", { href, download: `${name} - ${say(format === "html" ? "reportFile" : merged ? "mergedFile" : "resultFile")}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

onSubmit($("#save"), (form) => download(form.get("format"), form.has("merged")));
$("#report").onclick = once(attempt(() => download("html")));
