// A job's result: the tally, one row at a time to review, and the download. Each mark is sent when it is made.
import { drawCard } from "./card.js";
import { $, element } from "./dom.js";
import { drawPlot } from "./plot.js";
import { ask, attempt, onSubmit, send, withProgress } from "./service.js";
import { figure, percent, say } from "./words.js";

const GROUPS = ["review", "match", "none", "marked"];
const KEYS = { s: "yes", y: "yes", n: "no", p: "skip", k: "skip", ArrowRight: "skip", ArrowLeft: "back", d: "undo", u: "undo", ArrowDown: "down", ArrowUp: "up" };
let job = null;
let summary = null;
let view = { group: "review", rows: [], place: 0, card: null, selected: 0 };
let history = []; // for undo: the changes that restore each mark, and where it was made
let pending = Promise.resolve();

// Keys can come faster than answers, so each action waits for the one before it.
const inTurn = (action) => (...values) => { pending = pending.then(() => attempt(action)(...values)); };
const isOpen = (candidate) => candidate.mark === null && candidate.decision === "review";

async function show(place) {
  const row = view.rows[place];
  const card = row === undefined ? null : await ask("GET", `jobs/${job.id}/rows/${row}`, { query: { token: summary.token } });
  Object.assign(view, { place, card, selected: Math.max(card?.candidates.findIndex(isOpen) ?? 0, 0) });
  draw();
}

async function openGroup(group) {
  view = { ...view, group, rows: await ask("GET", `jobs/${job.id}/rows`, { query: { token: summary.token, group } }) };
  await show(0);
}

export async function openReview(opened, result) {
  if (result?.token !== summary?.token || opened?.id !== job?.id) history = [];
  [job, summary] = [opened, result];
  $("#result").hidden = true;
  if (summary) await openGroup("review");
}

async function save(changes) {
  summary.tally = await ask("POST", `jobs/${job.id}/marks`, { body: { token: summary.token, changes } });
}

async function judge(place, same) {
  const { card } = view;
  const chosen = card?.candidates[place];
  if (!chosen) return;
  const replaced = same && job.kind === "match" ? card.candidates.filter((other) => other.mark && other !== chosen) : [];
  await save([...replaced.map((other) => [card.row, other.row, null]), [card.row, chosen.row, same]]);
  history.push({ changes: [chosen, ...replaced].map((one) => [card.row, one.row, one.mark]), view: { ...view } });
  chosen.mark = same;
  const isSettled = (same && job.kind === "match") || !card.candidates.some(isOpen);
  await show(view.place + isSettled);
}

const ACTIONS = {
  yes: () => judge(view.selected, true),
  no: () => judge(view.selected, false),
  skip: () => show(Math.min(view.place + 1, view.rows.length)),
  back: () => show(Math.max(view.place - 1, 0)),
  down: () => select(Math.min(view.selected + 1, (view.card?.candidates.length ?? 1) - 1)),
  up: () => select(Math.max(view.selected - 1, 0)),
  undo: async () => {
    if (!history.length) return;
    await save(history.at(-1).changes);
    view = history.pop().view;
    await show(view.place);
  },
};

function select(place) {
  view.selected = place;
  draw();
}

function draw() {
  $("#result").hidden = false;
  $("#tally").replaceChildren(...GROUPS.map((group) => element("button",
    { type: "button", className: `plain ${group}`, ariaPressed: `${group === view.group}`, onclick: inTurn(() => openGroup(group)) },
    `${say(`${job.kind}_${group}`)}: ${figure(summary.tally[group], 0)}`)));
  const position = element("p", { className: "quiet" }, say("position", figure(view.place + 1, 0), figure(view.rows.length, 0)));
  $("#card").replaceChildren(...(view.card
    ? [position, drawCard(view.card, summary, view.selected, { select, judge: inTurn(judge) })]
    : [element("p", {}, say(view.rows.length ? "endOfGroup" : "nothing"))]));
  for (const button of $("#actions").querySelectorAll("button")) button.disabled = button.dataset.action === "undo" ? !history.length : !view.card;
  $("#plot").replaceChildren(...(summary.plot ? [drawPlot(summary.plot)] : []));
  $("#precision").textContent = summary.precision === null ? "" : say("precision", percent(summary.precision, 1));
  $("#notices").replaceChildren(...summary.notices.map((notice) => element("div", {}, notice)));
  $("#merged").hidden = job.kind !== "dedupe";
}

for (const button of $("#actions").querySelectorAll("button")) button.onclick = inTurn(ACTIONS[button.dataset.action]);

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const isTyping = event.target.closest("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isTyping || $("#result").hidden || $("#tables").hidden) return;
  event.preventDefault();
  if (!event.repeat || !["yes", "no"].includes(action)) inTurn(ACTIONS[action])();
});

onSubmit($("#save"), async (form) => {
  await pending;
  const query = { format: form.get("format"), merged: form.has("merged") };
  const file = await withProgress(job.id, async (signal) => (await send("GET", `jobs/${job.id}/download`, { query, signal })).blob());
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${job.kind === "match" ? "matches" : "clusters"}.${query.format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
