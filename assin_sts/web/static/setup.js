// A job's tables and options: what was dropped, and which columns are compared.
import { $, button, choice, element, line, table } from "./dom.js";
import { ask, attempt, send, withProgress } from "./service.js";
import { figure, say } from "./words.js";

const MAX_UPLOAD = 64 << 20;
const COLUMN_OPTIONS = ["compare", "left_columns", "right_columns", "columns", "require_equal"];
const READING = {
  no_header: ["firstRow", () => [["false", say("isHeader")], ["true", say("isData")]]],
  encoding: ["encoding", () => [["utf-8", "UTF-8"], ["utf-16", "UTF-16"], ["cp1252", "Windows-1252"], ["mac_roman", "Mac Roman"], ["cp850", "MS-DOS 850"]]],
  separator: ["separator", () => [[";", ";"], [",", ","], ["|", "|"], ["\t", "Tab"]]],
};
const OF_BOTH_TABLES = {
  decimal: ["decimalMark", () => [[",", "1.234,50"], [".", "1,234.50"]]],
  date_order: ["dates", () => [["dmy", say("dayFirst")], ["mdy", say("monthFirst")]]],
};
const form = $("#options").elements;
let job = null;
let shown = { tables: {}, ready: false };
let rules = []; // each has a left column, a right column, a kind and a tolerance
let edited = false;

const sides = () => (job.kind === "match" ? ["left", "right"] : ["left"]);
const header = (side) => shown.tables[job.kind === "match" ? side : "left"].header;

function fillForm(options) {
  form.ignore_words.value = [options.ignore_words ?? []].flat().join(", ");
  form.min_precision.value = options.min_precision ? +(100 * options.min_precision).toFixed(1) : "";
  for (const name of ["one_to_one", "settle", "exact"]) form[name].checked = Boolean(options[name]);
}

function columnOptions() {
  const names = (rule) => [header("left")[rule.left], header("right")[rule.right]];
  const written = (rule) => (job.kind === "match" ? names(rule).join("=") : names(rule)[0]);
  const compared = rules.filter((rule) => rule.kind !== "equal");
  const require_equal = rules.filter((rule) => rule.kind === "equal").map(written);
  if (job.usesMatcher) return { require_equal, compare: compared.map((rule) => `${written(rule)}:${rule.kind}:${rule.tolerance}`) };
  const [left_columns, right_columns] = [0, 1].map((side) => [...new Set(compared.map((rule) => names(rule)[side]))]);
  return { require_equal, left_columns, right_columns };
}

export function chosenOptions() {
  const options = { ...job.options };
  if (edited) {
    for (const name of COLUMN_OPTIONS) delete options[name];
    Object.assign(options, columnOptions());
  }
  if (form.min_precision.value) delete options.match_at;
  return {
    ...options,
    ignore_words: form.ignore_words.value || null,
    min_precision: form.min_precision.value ? form.min_precision.value / 100 : null,
    settle: (job.kind === "match" && form.settle.checked) || null,
    one_to_one: (job.kind === "match" && form.one_to_one.checked) || null,
    exact: form.exact.checked || null,
  };
}

export function showCompared(compared) {
  const equal = [job.options.require_equal ?? []].flat().map((written) => {
    const [left, right = left] = written.split("=");
    return { left: header("left").indexOf(left), right: header("right").indexOf(right), kind: "equal", tolerance: "" };
  });
  rules = [...compared, ...equal.filter((rule) => rule.left >= 0 && rule.right >= 0)];
  edited = false;
  drawColumns();
}

async function refresh() {
  job.options = chosenOptions();
  edited = false;
  shown = { tables: {}, ready: false, compared: [] };
  try {
    if (job.id) job.files = (await ask("GET", `jobs/${job.id}`)).files;
    if (job.id) shown = await withProgress(job.id, (signal) => ask("POST", `jobs/${job.id}/preview`, { body: job.options, signal }));
  } finally {
    rules = [];
    job.options = shown.options ?? job.options;
    if (shown.ready) showCompared(shown.compared);
    drawSetup();
  }
  edited = shown.stale_columns ?? false;
  if (shown.error) throw new Error(shown.error);
}

// In another language, with the same rules.
export async function redrawSetup() {
  if (job.id) ({ tables: shown.tables, kinds: shown.kinds } = await ask("POST", `jobs/${job.id}/preview`, { body: job.options }));
  drawSetup();
}

export async function openSetup(opened) {
  [job, edited] = [opened, false];
  fillForm(job.options);
  await refresh();
}

let uploads = Promise.resolve();

// The file is read at once, so a later change on disk cannot break the request.
async function upload(side, file, add = false) {
  const old = shown.tables[side];
  const oldName = job.id && (await ask("GET", `jobs/${job.id}`)).files[side];
  if (oldName && !old?.error && !add && !confirm(say("confirmReplace", oldName, file.name))) return;
  if (file.size > MAX_UPLOAD) throw new Error(say("tooLarge"));
  const content = await file.arrayBuffer().catch(() => { throw new Error(say("unreadableFile", file.name)); });
  const body = new FormData();
  body.append("file", new File([content], file.name));
  const earlier = uploads;
  const sent = (async () => {
    await earlier;
    await job.beforeUpload();
    await send("PUT", `jobs/${job.id}/tables/${side}`, { body, query: { add } });
    await job.afterUpload();
    await refresh();
  })();
  uploads = sent.catch(() => {});
  await sent;
}

function fileInput(take) {
  const input = element("input", { type: "file", className: "unseen" });
  input.onchange = async () => {
    await take(input.files[0]);
    input.value = ""; // so that the same file can be chosen again
  };
  return input;
}

function dropZone(side) {
  const take = attempt((file) => file && upload(side, file));
  const title = say(job.kind === "match" ? side : "only");
  const zone = element("label", { className: "drop" }, element("span", {}, title), element("b", {}, shown.tables[side]?.name ?? job.files?.[side] ?? say("drop")), fileInput(take));
  zone.ondragover = (event) => { event.preventDefault(); zone.classList.add("over"); };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => { event.preventDefault(); take(event.dataTransfer.files[0]); };
  return zone;
}

const fileButton = (key, side, add) => element("label", { className: "link" }, say(key), fileInput(attempt((file) => file && upload(side, file, add))));

function readingOption(side, name, label, choices, value) {
  const key = side === "left" ? name : `right_${name}`;
  const choose = attempt((chosen) => {
    job.options[key] = chosen === "" ? null : name === "no_header" ? chosen === "true" : chosen;
    return refresh();
  });
  return element("label", {}, element("span", {}, say(label)), choice(null, choices, value ?? job.options[key] ?? "", choose));
}

function tablePreview(side) {
  const about = shown.tables[side];
  if (!about) return job.files?.[side] ? [button(say("showTable"), attempt(refresh))] : [];
  const options = about.sheets.length > 1 ? [readingOption(side, "sheet", "sheet", [["", say("detected")], ...about.sheets.map((name) => [name, name])], about.sheet)] : [];
  for (const [name, [label, choices]] of Object.entries(READING)) {
    if (name === "no_header" || !about.sheets.length) options.push(readingOption(side, name, label, [["", say("detected")], ...choices()]));
  }
  for (const [name, [label, choices]] of side === "left" ? Object.entries(OF_BOTH_TABLES) : []) {
    options.push(readingOption(side, name, label, [["", say("detected")], ...choices()]));
  }
  const reading = element("div", { className: "reading" }, ...options);
  if (about.error) return [element("p", { className: "error", role: "alert" }, about.error), reading];
  const rows = [line([say("row"), ...about.header], "th"), ...about.rows.map((cells, row) => line([`${row + 1}`, ...cells]))];
  const count = element("div", { className: "inline quiet" }, say("rowCount", figure(about.count, 0)), fileButton("addRows", side, true));
  const notes = about.notices.map((note) => element("div", { className: "quiet" }, note));
  return [element("div", { className: "scroll preview" }, table(rows)), count, ...notes, reading];
}

function drawExamples() {
  const forget = (name) => attempt(async () => {
    if (!confirm(say("confirmForget"))) return;
    await ask("DELETE", `jobs/${job.id}/tables/examples`, { query: { name } });
    await job.afterUpload();
    await refresh();
  });
  const chosen = shown.examples.flatMap(({ name, answers }) =>
    [element("b", {}, answers === null ? name : `${name} (${figure(answers, 0)})`), button(say("remove"), forget(name))]);
  $("#examples").hidden = !shown.ready;
  $("#examples").replaceChildren(fileButton("examples", "examples", false), ...chosen, element("span", { className: "quiet" }, say(`${job.kind}_examples`)));
}

function ruleEditor(rule) {
  const change = (name) => (value) => {
    rule[name] = name === "left" || name === "right" ? Number(value) : value;
    if (job.kind === "dedupe") rule.right = rule.left;
    if (name === "kind") rule.tolerance = "";
    edited = true;
    if (name === "kind") drawColumns();
  };
  const kinds = [...shown.kinds.map((one) => [one.kind, one.label]), ["equal", say("kind_equal")]];
  const example = shown.kinds.find((one) => one.kind === rule.kind)?.tolerance;
  const columns = sides().map((side) => choice(say(`${side}Column`), [...header(side).entries()], rule[side], change(side)));
  const oninput = (event) => change("tolerance")(event.target.value);
  const tolerance = example
    ? element("input", { ariaLabel: say("tolerance"), placeholder: say("toleranceHint", example), value: rule.tolerance, oninput })
    : element("span", {});
  const onclick = () => {
    [rules, edited] = [rules.filter((other) => other !== rule), true];
    drawColumns();
  };
  const remove = button(say("remove"), onclick);
  return element("div", { className: `rule ${job.kind}` }, ...columns, choice(say("kind"), kinds, rule.kind, change("kind")), tolerance, remove);
}

function drawColumns() {
  if (!shown.ready) return $("#columns").replaceChildren();
  const add = () => {
    [rules, edited] = [[...rules, { left: 0, right: 0, kind: "text", tolerance: "" }], true];
    drawColumns();
  };
  const reset = attempt(() => {
    for (const name of COLUMN_OPTIONS) delete job.options[name];
    edited = false;
    return refresh();
  });
  $("#columns").replaceChildren(
    element("h3", {}, say("comparedColumns")),
    ...rules.map(ruleEditor),
    element("div", { className: "inline" }, button(say("addColumn"), add), button(say("chooseAgain"), reset)),
  );
}

function drawSetup() {
  $("#files").replaceChildren(...sides().map((side) => element("div", { className: "file" }, dropZone(side), ...tablePreview(side))));
  $("#one-to-one").hidden = job.kind !== "match";
  $("#settle").hidden = job.kind !== "match" || !job.usesMatcher;
  drawExamples();
  Object.assign($("#run"), { textContent: say(job.kind), disabled: !shown.ready });
  drawColumns();
}
