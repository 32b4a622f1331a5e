// A job's tables and options: what was dropped, and which columns are compared.
import { $, choice, element, line, table } from "./dom.js";
import { ask, attempt, send, withProgress } from "./service.js";
import { figure, say } from "./words.js";

const MAX_UPLOAD = 64 << 20;
const KINDS = ["text", "name", "address", "amount", "date", "id"];
const TOLERANCES = { amount: "3%", date: "5d" };
const COLUMN_OPTIONS = ["compare", "left_columns", "right_columns", "columns", "require_equal"];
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
  for (const name of ["no_header", "encoding", "separator"]) form[name].value = options[name] ?? "";
  for (const name of ["one_to_one", "exact"]) form[name].checked = Boolean(options[name]);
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
    no_header: form.no_header.value ? form.no_header.value === "true" : null,
    encoding: form.encoding.value || null,
    separator: form.separator.value || null,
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
    if (job.id) shown = await withProgress(job.id, (signal) => ask("POST", `jobs/${job.id}/preview`, { body: job.options, signal }));
  } finally {
    rules = [];
    if (shown.ready) showCompared(shown.compared);
    drawSetup();
  }
  edited = shown.stale_columns ?? false;
}

export async function openSetup(opened) {
  [job, edited] = [opened, false];
  fillForm(job.options);
  await refresh();
}

let uploads = Promise.resolve();

// The file is read at once, so a later change on disk cannot break the request.
async function upload(side, file) {
  if (file.size > MAX_UPLOAD) throw new Error(say("tooLarge"));
  const content = await file.arrayBuffer().catch(() => { throw new Error(say("unreadableFile", file.name)); });
  const body = new FormData();
  body.append("file", new File([content], file.name));
  const earlier = uploads;
  const sent = (async () => {
    await earlier;
    await job.beforeUpload();
    await send("PUT", `jobs/${job.id}/tables/${side}`, { body });
    delete job.options[side === "left" ? "sheet" : "right_sheet"];
    await refresh();
    await job.afterUpload();
  })();
  uploads = sent.catch(() => {});
  await sent;
}

function dropZone(side) {
  const take = attempt((file) => file && upload(side, file));
  const input = element("input", { type: "file", className: "unseen", onchange: () => take(input.files[0]) });
  const title = say(job.kind === "match" ? side : "only");
  const zone = element("label", { className: "drop" }, element("span", {}, title), element("b", {}, shown.tables[side]?.name ?? say("drop")), input);
  zone.ondragover = (event) => { event.preventDefault(); zone.classList.add("over"); };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => { event.preventDefault(); take(event.dataTransfer.files[0]); };
  return zone;
}

function tablePreview(side) {
  const about = shown.tables[side];
  if (!about) return [];
  const chooseSheet = attempt((name) => {
    job.options[side === "left" ? "sheet" : "right_sheet"] = name;
    return refresh();
  });
  const sheets = about.sheets.length > 1
    ? [element("label", { className: "inline" }, element("span", {}, say("sheet")), choice(null, about.sheets.map((name) => [name, name]), about.sheet, chooseSheet))]
    : [];
  if (about.error) return [...sheets, element("p", { className: "error", role: "alert" }, about.error)];
  const rows = [line([say("row"), ...about.header], "th"), ...about.rows.map((row) => line([`${row.line}`, ...row.cells]))];
  const notes = [say("rowCount", figure(about.count, 0)), ...about.notices].map((note) => element("div", { className: "quiet" }, note));
  return [...sheets, element("div", { className: "scroll preview" }, table(rows)), ...notes];
}

function ruleEditor(rule) {
  const change = (name) => (value) => {
    rule[name] = name === "left" || name === "right" ? Number(value) : value;
    if (job.kind === "dedupe") rule.right = rule.left;
    if (name === "kind") rule.tolerance = "";
    edited = true;
    if (name === "kind") drawColumns();
  };
  const kinds = [...(job.usesMatcher ? KINDS : ["text"]), "equal"].map((kind) => [kind, say(`kind_${kind}`)]);
  const columns = sides().map((side) => choice(say(`${side}Column`), [...header(side).entries()], rule[side], change(side)));
  const oninput = (event) => change("tolerance")(event.target.value);
  const tolerance = TOLERANCES[rule.kind]
    ? element("input", { ariaLabel: say("tolerance"), placeholder: say("toleranceHint", TOLERANCES[rule.kind]), value: rule.tolerance, oninput })
    : element("span", {});
  const onclick = () => {
    [rules, edited] = [rules.filter((other) => other !== rule), true];
    drawColumns();
  };
  const remove = element("button", { type: "button", className: "plain", onclick }, say("remove"));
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
  const button = (onclick, key) => element("button", { type: "button", className: "plain", onclick }, say(key));
  $("#columns").replaceChildren(
    element("h3", {}, say("comparedColumns")),
    ...rules.map(ruleEditor),
    element("div", { className: "inline" }, button(add, "addColumn"), button(reset, "chooseAgain")),
  );
}

function drawSetup() {
  $("#files").replaceChildren(...sides().map((side) => element("div", { className: "file" }, dropZone(side), ...tablePreview(side))));
  $("#one-to-one").hidden = job.kind !== "match";
  Object.assign($("#run"), { textContent: say(job.kind), disabled: !shown.ready });
  drawColumns();
}

for (const field of document.querySelectorAll("[data-reading]")) field.onchange = attempt(refresh);
