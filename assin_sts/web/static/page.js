import { figure, say, term } from "./words.js";

const MAX_UPLOAD = 64 << 20;
const PAGE = 100;
const $ = (selector) => document.querySelector(selector);
let why = null;
let result = null;

// Strings become text nodes, so markup in a user's text is never parsed.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
const line = (cells, tag = "td") => element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
const table = (rows) => element("table", {}, ...rows);

async function post(address, body) {
  const request = body instanceof FormData ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const answer = await fetch(address, { method: "POST", ...request }).catch(() => { throw new Error(say("offline")); });
  if (!answer.ok) throw new Error((await answer.json().catch(() => ({}))).detail ?? answer.statusText);
  return answer;
}

function onSubmit(form, error, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    [button.disabled, button.textContent, error.textContent] = [true, say("working"), ""];
    await work(new FormData(form)).catch((failure) => { error.textContent = failure.message; });
    button.disabled = false;
    draw();
  });
}

function drawExplanation() {
  if (!why) return $("#explanation").replaceChildren();
  const part = (title, items, wrap) => (items.length ? [element("h3", {}, say(title)), wrap(items)] : []);
  const words = (items) => element("div", { className: "words", lang: "pt" }, ...items);
  const alone = (word) => element("div", { className: "word alone" }, word);
  const link = ({ word_a, word_b, similarity }) =>
    element("div", { className: "word", title: figure(similarity) }, element("div", {}, word_a), element("div", {}, word_b));
  const shares = Object.entries(why.shares).map(([name, share]) => line([term(name), figure(share, 2, "exceptZero")]));
  const [min, max] = why.scale;
  $("#explanation").replaceChildren(
    element("div", {}, element("span", { id: "score" }, figure(why.score)), say("scale", min, max)),
    element("meter", { min, max, value: why.score, ariaLabel: say("score") }),
    element("div", { className: "two" },
      element("div", {},
        ...part("aligned", why.aligned.map(link), words),
        ...part("alone", [...why.unaligned.text_a, ...why.unaligned.text_b].map(alone), words),
        ...part("differences", why.differences.map((d) => line([term(d.kind), d.text_a || "–", d.text_b || "–"])), table),
        ...part("unknown", why.unknown_words.map(alone), words)),
      element("div", {}, ...part("shares", [line([say("typical"), figure(why.baseline)]), ...shares], table))),
  );
}

function verdictButtons(place) {
  const buttons = [1, 0].map((verdict) => {
    const onclick = () => {
      if (result.reviewed[place] === verdict) delete result.reviewed[place];
      else result.reviewed[place] = verdict;
      result.saved = false;
      mark();
    };
    return element("button", { type: "button", className: "plain", onclick }, say(verdict ? "yes" : "no"));
  });
  const mark = () => buttons.forEach((button, i) => button.setAttribute("aria-pressed", result.reviewed[place] === 1 - i));
  mark();
  return buttons;
}

function drawResult() {
  $("#result").hidden = !result;
  if (!result) return;
  const outcomes = new Map();
  for (const row of result.rows) if (row.decision !== "none" || !outcomes.has(row.left_row)) outcomes.set(row.left_row, row.decision);
  $("#tally").textContent = say("tally", ...result.tally.map((rows) => figure(rows, 0)));
  $("#notices").replaceChildren(...result.notices.map((message) => element("div", {}, message)));

  const wanted = $("#filter").value;
  const chosen = [...result.rows.entries()].filter(([, row]) => row.decision === wanted && outcomes.get(row.left_row) === wanted);
  const lines = chosen.slice(0, result.shown).map(([place, row]) =>
    line([`${row.left_row}`, row.text_a, ...(row.score === null ? ["–", "", ""] : [row.text_b, figure(row.score), verdictButtons(place)])]));
  const header = line(["row", "text", "candidate", "score", "same"].map((key) => say(key)), "th");
  $("#candidates").replaceChildren(lines.length ? table([header, ...lines]) : say("nothing"));
  $("#more").hidden = chosen.length <= result.shown;
}

function draw() {
  for (const node of document.querySelectorAll("[data-say]:enabled, [data-say]:not(button)")) node.textContent = say(node.dataset.say);
  drawExplanation();
  drawResult();
}

onSubmit($("#pair"), $("#pair-error"), async (form) => {
  why = null;
  why = await (await post("explain", Object.fromEntries(form))).json();
});
onSubmit($("#files"), $("#files-error"), async (form) => {
  if (form.get("left").size + form.get("right").size > MAX_UPLOAD) throw new Error(say("tooLarge"));
  result = { ...(await (await post("page/match", form)).json()), reviewed: {}, saved: true, shown: PAGE };
});
onSubmit($("#save"), $("#files-error"), async (form) => {
  const format = form.get("format");
  const href = URL.createObjectURL(await (await post(`page/download/${result.key}`, { reviewed: result.reviewed, format })).blob());
  element("a", { href, download: `matches.${format}` }).click();
  result.saved = true;
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
for (const zone of document.querySelectorAll(".drop")) {
  zone.ondragover = (event) => { event.preventDefault(); zone.classList.add("over"); };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer.files.length) zone.querySelector("input").files = event.dataTransfer.files;
  };
}
$("#filter").onchange = () => { result.shown = PAGE; drawResult(); };
$("#more").onclick = () => { result.shown += PAGE; drawResult(); };
$("#language").onclick = () => {
  document.documentElement.lang = document.documentElement.lang === "pt" ? "en" : "pt";
  draw();
};
window.addEventListener("beforeunload", (event) => { if (result && !result.saved) event.preventDefault(); });
document.documentElement.lang = navigator.language.startsWith("pt") ? "pt" : "en";
draw();
