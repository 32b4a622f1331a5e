// The page's tabs and jobs. The address names both, as in #match/ID, so a reload or a second tab opens the same job.
import { $, element, once } from "./dom.js";
import { openReview, redrawReview } from "./review.js";
import { drawExplanation } from "./sentences.js";
import { ask, attempt, onSubmit, withProgress } from "./service.js";
import { chosenOptions, openSetup, redrawSetup, showCompared } from "./setup.js";
import { language, say, switchLanguage } from "./words.js";

let job = null;
let isRunning = false;

async function listJobs() {
  const jobs = (await ask("GET", "jobs")).filter((one) => one.kind === job.kind);
  const day = (one) => new Date(1000 * one.changed).toLocaleDateString(language());
  const options = [["new", say("newJob")], ...jobs.map((one) => [one.id, `${one.name} (${day(one)})`])];
  if (job.id && !jobs.some((one) => one.id === job.id)) options.push([job.id, say("thisJob")]);
  $("#job").replaceChildren(...options.map(([value, label]) => element("option", { value, selected: value === job.id }, label)));
  if (job.id) job.name = (await ask("GET", `jobs/${job.id}`)).name;
  $("#rename").hidden = !job.id;
  $("#delete").hidden = !job.id || job.id === "shared";
}

async function beforeUpload() {
  job.id ??= await ask("POST", "jobs", { query: { kind: job.kind } });
  job.usesMatcher = (await ask("GET", `jobs/${job.id}`)).usesMatcher;
  history.replaceState(null, "", `#${job.kind}/${job.id}`);
}

async function afterUpload() {
  await openReview(job, null);
  await listJobs();
}

// With no options, the service gives the job's last result.
async function run(options) {
  if (isRunning) return;
  const spoken = language();
  let summary;
  try {
    isRunning = true;
    summary = await withProgress(job.id, (signal) => ask("POST", `jobs/${job.id}/run`, { body: options, signal }));
  } finally {
    isRunning = false;
  }
  if (spoken !== language()) summary = await ask("POST", `jobs/${job.id}/run`);
  job.options = options ?? job.options;
  showCompared(summary.compared);
  $("#setup").open = false;
  document.activeElement.blur();
  await openReview(job, summary);
}

function sayAll() {
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
}

// While the job of `serve --job` is empty, nothing is resumed: the first table must go there, and not into an older job.
async function jobToResume(kind) {
  const first = (await ask("GET", "jobs")).find((one) => (one.kind ?? kind) === kind);
  return first?.kind ? first.id : null;
}

async function open() {
  const [tab, wanted] = (location.hash.slice(1) || "match").split("/");
  sayAll();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = `${link.hash === `#${tab}`}`;
  [$("#sentences").hidden, $("#tables").hidden] = [tab !== "sentences", tab === "sentences"];
  if (tab === "sentences") return drawExplanation();

  const kind = tab === "dedupe" ? "dedupe" : "match";
  const id = wanted === "new" ? null : wanted ?? await jobToResume(kind);
  let failure = null;
  const kept = id && await ask("GET", `jobs/${id}`).catch((error) => { failure = error; });
  job = { id: kept ? id : null, kind, options: {}, usesMatcher: true, ...kept, beforeUpload, afterUpload };
  history.replaceState(null, "", `#${job.kind}/${job.id ?? "new"}`);
  $("#setup").open = true;
  await openReview(job, null);
  await listJobs();
  await openSetup(job);
  if (failure) throw failure;
  if (job.ran) await run();
}

onSubmit($("#options"), () => run(chosenOptions()));
$("#run").onclick = (event) => event.detail < 2;
$("#learn").onclick = once(attempt(() => run(job.options)));
$("#rename").onclick = attempt(async () => {
  const name = prompt(say("askName"), job.name);
  if (name !== null) await ask("PUT", `jobs/${job.id}/name`, { body: { name: name.slice(0, 100) } });
  await listJobs();
});
$("#job").onchange = () => { location.hash = `${job.kind}/${$("#job").value}`; };
$("#delete").onclick = attempt(async () => {
  if (!confirm(say("confirmDelete"))) return;
  await ask("DELETE", `jobs/${job.id}`);
  location.hash = `${job.kind}/new`;
});
$("#language").onclick = attempt(async () => {
  switchLanguage();
  sayAll();
  drawExplanation();
  if (job) await Promise.all([listJobs(), redrawSetup(), isRunning || redrawReview()]);
});
// A cookie now holds the token, so it leaves the address and the browser's history.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);
window.addEventListener("hashchange", attempt(open));
attempt(open)();
