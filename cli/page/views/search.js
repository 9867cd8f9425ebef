// Finding a line by the words that someone quotes.

import { loader } from "../api.js";
import { empty, h, link, muted, section, table } from "../dom.js";
import { count } from "../format.js";
import { heardTag, lineLink } from "../panel/rule.js";

/** @import { Line } from "../api.js" */
/** @import { App, View } from "../app.js" */

/**
 * @typedef {object} Answer
 * @property {number} line_count
 * @property {(Line & {is_exact: boolean})[]} lines
 * @property {number} rule_count
 * @property {{rule: string, location: string | null, heard: number}[]} rules
 * @property {boolean} has_text
 */

/** @param {App} app @returns {View} */
export function search(app) {
  const body = h("div", { class: "body" });
  const refresh = () => {
    load({ words: words.value });
  };
  const words = h("input", {
    type: "search",
    class: "quote",
    placeholder: "Words of a line, as well as anyone remembers them",
    "aria-label": "Search",
    input: refresh,
  });

  /** @param {Answer} answer */
  function draw({ lines, line_count, rules, rule_count, has_text }) {
    const noText = "These databases hold no text. Search by id, or give their sources instead.";
    if (lines.length + rules.length === 0) {
      return words.value.trim()
        ? empty(
            "No line has those words",
            has_text ? "Try fewer of them, a line's id or a rule's name." : noText,
          )
        : empty(
            "Why didn't she say it?",
            "Type some of the line. Every line is searched, whether it played or not.",
          );
    }
    /** @param {Line[]} found */
    const listed = (found) =>
      table(
        ["Line", "Speaker", "Rule", "In this log"],
        found.map((it) => [
          lineLink(app, it),
          it.speakers.join(", "),
          muted(it.rule),
          heardTag(it.heard),
        ]),
      );
    const ruleRows = rules.map(({ rule, location, heard }) => [
      link(rule, app.choose.bind(app, { rule }, [])),
      muted(location),
      heardTag(heard),
    ]);
    const more = line_count + rule_count - lines.length - rules.length;
    return [
      ...section("Lines", listed(lines.filter((it) => it.is_exact))),
      ...section("Rules", table(["Rule", "Written at", "In this log"], ruleRows)),
      ...section("Lines with most of those words", listed(lines.filter((it) => !it.is_exact))),
      more > 0 && h("h3", {}, `Add a word to narrow down ${count(more, "other")}`),
    ];
  }

  const load = loader("search", body, draw);
  const element = h("div", { class: "view" }, h("div", { class: "toolbar" }, words), body);
  element.addEventListener("keydown", (event) => {
    const stops = [words, ...body.querySelectorAll("button")];
    const at = stops.findIndex((it) => it === event.target);
    if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else return;
    event.preventDefault();
  });
  return { title: "Search", element, refresh, focus: words.focus.bind(words) };
}
