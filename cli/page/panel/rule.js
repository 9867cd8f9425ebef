// A rule, or one line of it: what stood in its way, and when it was heard.

import { bar, h, link, muted, section, speech, table, tag } from "../dom.js";
import { clock, count } from "../format.js";

/** @import { Line, Mark } from "../api.js" */
/** @import { App } from "../app.js" */

/** @typedef {{text: string, times: number}} Counted */

/**
 * @typedef {object} Answer
 * @property {string} rule
 * @property {string | null} location
 * @property {string[]} concepts
 * @property {Line | null} line
 * @property {string[]} other_rules
 * @property {string} summary
 * @property {number} asked
 * @property {number} examined
 * @property {{reason: string, times: number, alone: number, time: number, mark: number | null, found: Counted[]}[]} obstacles
 * @property {Counted[]} unsaid
 * @property {number} heard
 * @property {Mark[]} marks
 * @property {number} line_count
 * @property {{line: string, text: string, heard: number}[]} lines
 */

/** @param {number} heard */
export const heardTag = (heard) =>
  heard > 0 ? tag(`heard ${heard.toLocaleString("en")}×`, "good") : tag("never heard", "bad");

/** A line's words, which lead to its tally. @param {App} app @param {Line} line */
export const lineLink = (app, { rule, line, text }) =>
  rule === null ? speech(text) : link(speech(text), app.choose.bind(app, { rule, line }, []));

/** @param {Counted} counted */
const drawCounted = ({ text, times }) =>
  h(
    "div",
    { class: "spread muted" },
    h("span", {}, text),
    h("span", { class: "number" }, `${times}×`),
  );

/** @param {App} app @param {Answer} answer */
export function drawRule(app, answer) {
  const { rule, line, examined, concepts } = answer;
  const obstacles = answer.obstacles.map(({ reason, times, alone, time, mark, found }) =>
    h(
      "div",
      { class: "card obstacle" },
      h(
        "div",
        { class: "spread" },
        h("span", { class: "name" }, `It ${reason}`),
        h("span", { class: "number" }, `${times} of ${examined}`),
      ),
      bar(times / examined, "bad"),
      found.map(drawCounted),
      alone > 0 && h("p", {}, muted(`Nothing else was in the way ${count(alone, "time")}.`)),
      mark !== null &&
        link(
          h("span", { class: "good" }, `See it at ${clock(time)}`),
          app.reveal.bind(app, { mark }, rule),
        ),
    ),
  );
  const marks = answer.marks.map((mark) => [
    link(
      h("span", { class: "good number" }, clock(mark.clock)),
      app.reveal.bind(app, { mark: mark.id }, undefined),
    ),
    mark.speaker,
    muted(mark.fate),
  ]);
  const lines = answer.lines.map((it) => [
    link(speech(it.text), app.follow.bind(app, { rule, line: it.line })),
    heardTag(it.heard),
  ]);
  const sharers = answer.other_rules.map((other) =>
    h("p", {}, link(other, app.follow.bind(app, { rule: other, line: line?.line }))),
  );
  /** @param {string} title @param {number} shown @param {number} all */
  const titled = (title, shown, all) =>
    shown < all ? `${title}: the first ${shown} of ${all}` : title;
  const advice = `The game or a followup must raise ${concepts.join(" or ") || "a concept"} first.`;
  return [
    h("div", { class: "spread" }, h("h2", {}, rule), heardTag(answer.heard)),
    line && speech(line.text),
    h("p", {}, muted(line && [h("code", {}, line.line), " · "], line?.location ?? answer.location)),
    h(
      "div",
      { class: "callout", "data-tone": answer.heard > 0 ? "good" : "warm" },
      h("p", {}, answer.summary),
      answer.asked === 0 && h("p", {}, advice),
    ),
    ...section("What stood in its way", obstacles),
    ...section("Requests on its concept that were lost", answer.unsaid.map(drawCounted)),
    ...section(titled("Heard", marks.length, answer.heard), table(["When", "Who", "How"], marks)),
    ...section(
      titled("The rule's lines", lines.length, answer.line_count),
      line && answer.line_count === 1 ? [] : table(["Line", "In this log"], lines),
    ),
    ...section("Other rules with this line", sharers),
  ];
}
