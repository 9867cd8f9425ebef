// What is heard most, what meets silence, and what is never heard.

import { loader } from "../api.js";
import { bar, empty, h, muted, section, table } from "../dom.js";
import { clock, count } from "../format.js";
import { lineLink } from "../panel/rule.js";

/** @import { Line } from "../api.js" */
/** @import { App, View } from "../app.js" */

/**
 * @typedef {object} Answer
 * @property {number} line_count
 * @property {number} heard_count
 * @property {(Line & {shortest_gap: number | null})[]} heard
 * @property {Line[]} unheard
 * @property {{concept: string, queries: number, silences: number, lines: number}[]} concepts
 */

/** @param {number | string} value */
const number = (value) => h("span", { class: "number" }, value.toLocaleString("en"));

/** @param {App} app @returns {View} */
export function heard(app) {
  const body = h("div", { class: "body", tabindex: -1 });
  const list = h("select", { "aria-label": "List" });
  list.append(...["Heard most", "Concepts", "Never heard"].map((it) => h("option", {}, it)));
  const total = h("span", { class: "muted" });

  /** @param {Answer} answer */
  function draw({ line_count, heard_count, heard, unheard, concepts }) {
    total.textContent = `${heard_count.toLocaleString("en")} of ${count(line_count, "line")} were heard.`;
    const most = heard[0]?.heard ?? 1;
    const heardRows = heard.map((it) => [
      lineLink(app, it),
      muted(it.rule),
      number(it.heard),
      bar(it.heard / most),
      it.shortest_gap !== null && number(clock(it.shortest_gap)),
    ]);
    const conceptRows = concepts.map(({ concept, queries, lines, silences }) => [
      concept,
      ...[queries, lines, silences].map(number),
      bar(silences / queries, "warm"),
    ]);
    const unheardRows = unheard.map((it) => [
      lineLink(app, it),
      muted(it.rule),
      muted(it.location),
    ]);
    /** @param {number} shown @param {number} all */
    const title = (shown, all) =>
      shown < all ? `The first ${shown} of ${all}` : count(all, "line");
    const parts = [
      section(
        title(heard.length, heard_count),
        table(["Line", "Rule", "Times", "", "Soonest repeat"], heardRows),
      ),
      section(
        "Asked most",
        table(["Concept", "Asked", "Lines", "Silences", "Share silent"], conceptRows),
      ),
      section(
        title(unheard.length, line_count - heard_count),
        table(["Line", "Rule", "Written at"], unheardRows),
      ),
    ][list.selectedIndex];
    if (parts?.length) return parts;
    return list.selectedIndex === 2
      ? empty("Every line was heard", "This log reaches all that is written.")
      : empty("Nothing has been heard", "The timeline shows why each request met silence.");
  }

  const load = loader("heard", body, draw);
  const refresh = () => {
    load({ list: list.value });
  };
  list.addEventListener("change", refresh);
  const element = h("div", { class: "view" }, h("div", { class: "toolbar" }, list, total), body);
  return { title: "Heard", element, refresh, focus: body.focus.bind(body) };
}
