// Requests to the service, with their progress and their errors.
import { $ } from "./dom.js";
import { language, say, stepName } from "./words.js";

const TAB = `${Math.random()}`;
let running = null;

export async function send(method, address, { query = {}, body, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const request = { method, signal, body: isJson ? JSON.stringify(body) : body, headers: isJson ? { "Content-Type": "application/json" } : {} };
  const search = new URLSearchParams({ ...query, language: language(), tab: TAB });
  const answer = await fetch(`page/${address}?${search}`, request).catch((failure) => {
    throw failure.name === "AbortError" ? failure : new Error(say("offline"));
  });
  if (answer.status === 413) throw new Error(say("tooLarge"));
  if (answer.status === 503) throw new Error(say("offline"));
  if (!answer.ok) throw new Error((await answer.json().catch(() => ({}))).detail ?? say("failed"));
  return answer;
}

export const ask = async (...request) => (await send(...request)).json();

// Show progress while `work` runs. Cancelling drops the request, and the service then stops the work.
export async function withProgress(job, work) {
  running?.abort();
  const own = (running = new AbortController());
  const show = ({ step, share }) => {
    $("#step").textContent = stepName(step);
    if (share === null) $("#working progress").removeAttribute("value");
    else $("#working progress").value = share;
  };
  show({ step: "", share: null });
  $("#working").hidden = false;
  const timer = job && setInterval(() => ask("GET", `jobs/${job}/progress`).then(show, () => {}), 400);
  try {
    return await work(own.signal);
  } finally {
    clearInterval(timer);
    if (running === own) $("#working").hidden = true;
  }
}

// An event handler that shows its failure on the page.
export const attempt = (work) => async (...values) => {
  $("#error").textContent = "";
  try {
    await work(...values);
  } catch (failure) {
    if (failure.name !== "AbortError") $("#error").textContent = failure.message;
  }
};

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(work)(new FormData(form));
  });
}

$("#cancel").onclick = () => running?.abort();
