// Two sentences: their score, and why.
import { $, element, line, table } from "./dom.js";
import { ask, onSubmit, withProgress } from "./service.js";
import { figure, say, term } from "./words.js";

let why = null;

export function drawExplanation() {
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
        ...part("aloneInFirst", why.unaligned.text_a.map(alone), words),
        ...part("aloneInSecond", why.unaligned.text_b.map(alone), words),
        ...part("differences", why.differences.map((d) => line([term(d.kind), d.text_a || "–", d.text_b || "–"])), table),
        ...part("unknown", why.unknown_words.map(alone), words)),
      element("div", {}, ...part("shares", [line([say("typical"), figure(why.baseline)]), ...shares], table))),
  );
}

onSubmit($("#pair"), async (form) => {
  why = null;
  drawExplanation();
  why = await withProgress(null, (signal) => ask("POST", "explain", { body: Object.fromEntries(form), signal }));
  drawExplanation();
});
