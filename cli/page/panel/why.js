// Why a query went as it did, and how it would have gone with other facts.

import { button, h, link, muted, section, speech, table, tag } from "../dom.js";
import { clock } from "../format.js";
import { KINDS } from "../timeline/draw.js";

/** @import { Mark } from "../api.js" */
/** @import { App } from "../app.js" */

/**
 * @typedef {object} Fact
 * @property {string} key
 * @property {string | null} value
 * @property {string | null} layer
 * @property {boolean} is_hidden
 * @property {boolean} is_supposed
 * @property {string | null} writer
 * @property {number | null} written_at
 * @property {number | null} expires_at
 */

/**
 * @typedef {object} Rule
 * @property {string} name
 * @property {string} location
 * @property {number} score
 * @property {string} verdict
 * @property {string | null} hindrance
 * @property {{name: string | null, test: string, passed: boolean, blamed: string[], required: boolean, score: number, found: Fact[]}[]} criteria
 */

/**
 * @typedef {object} Query
 * @property {number} number
 * @property {string | null} speaker
 * @property {number} clock
 * @property {string} headline
 * @property {Rule | null} winner
 * @property {{name: string, text: string} | null} line
 * @property {Rule[]} asked_about
 * @property {Rule[]} matches
 * @property {number} more_matches
 * @property {Rule[]} misses
 * @property {boolean} may_have_more_misses
 * @property {Fact[]} facts
 * @property {{differs: boolean, was: string, warnings: string[]} | null} supposition
 * @property {string} text
 */

/** Each of `facts` is `KEY=VALUE`. @typedef {{facts: string[], misses?: number, error?: string}} Question */

/** @param {Fact} fact */
function origin({ layer, writer, written_at, expires_at, is_hidden }) {
  const parts = [
    layer,
    writer !== null && `written by ${writer} at ${clock(written_at ?? 0)}`,
    expires_at !== null && `expires at ${clock(expires_at)}`,
    is_hidden && "hidden by an earlier layer",
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {App} app @param {Rule} rule @param {string} tone @param {(key: string) => void} edit */
function drawRule(app, rule, tone, edit) {
  const hasFailed = rule.criteria.some((it) => it.required && !it.passed);
  const shown = rule.criteria.filter((it) => !hasFailed || !it.passed);
  const passes = rule.criteria.filter((it) => !shown.includes(it)).map((it) => it.name ?? it.test);
  const criteria = shown.map(({ name, test, passed, blamed, required, score, found }) => {
    const facts = found
      .filter((it) => !passed || it.key !== "concept")
      .map((fact) => {
        const text = `${fact.key} is ${fact.value ?? "missing"}${fact.is_supposed ? ", supposed" : ""}`;
        const title = `${fact.is_supposed ? "" : origin(fact)}\nChoose it to change it.`.trim();
        return button(text, edit.bind(null, fact.key), { class: "link", title });
      });
    const blame =
      blamed.length > 0 &&
      h(
        "div",
        { class: "blame" },
        blamed.map((it) => h("div", {}, h("code", {}, it), h("span", { class: "bad" }, " fails"))),
      );
    return h(
      "div",
      { class: "criterion" },
      passed
        ? h("span", { class: "good" }, `${score < 0 ? "" : "+"}${score}`)
        : h("span", { class: required ? "bad" : "muted" }, required ? "fails" : "+0"),
      h("span", {}, name && `${name} `, h("code", {}, test), facts, blame),
    );
  });
  const name = link(
    h("span", { class: "name" }, rule.name),
    app.follow.bind(app, { rule: rule.name }),
  );
  const fate = rule.hindrance === null ? rule.verdict : `would win, but ${rule.hindrance}`;
  return h(
    "div",
    { class: "card", "data-tone": tone },
    h("div", { class: "spread" }, name, muted(rule.location)),
    !hasFailed && h("p", {}, `Scores ${rule.score} and ${fate}.`),
    criteria,
    passes.length > 0 &&
      h("p", { class: "criterion muted" }, h("span", {}, "ok"), h("code", {}, passes.join(" "))),
  );
}

/** @param {Query} query @param {Question} question @param {(fact: string) => void} suppose */
function drawFacts(query, question, suppose) {
  /** @param {string} key */
  const supposedValue = (key) =>
    question.facts
      .findLast((it) => it.toLowerCase().startsWith(`${key.toLowerCase()}=`))
      ?.slice(key.length + 1);
  const rows = query.facts.map((fact) => {
    const { key, value, is_supposed, is_hidden } = fact;
    const input = h("input", {
      value: (is_supposed ? supposedValue(key) : undefined) ?? value,
      class: is_supposed ? "supposed" : null,
      placeholder: "missing",
      spellcheck: "false",
      "aria-label": `Value of ${key}`,
      change: () => {
        suppose(`${key}=${input.value}`);
      },
    });
    const isFixed = is_hidden || key === "concept";
    const shown = isFixed ? h(is_hidden ? "s" : "span", {}, h("code", {}, value)) : input;
    return [h("code", {}, key), shown, muted(origin(fact))];
  });
  return table(["Fact", "Value", "From"], rows, { class: "facts" });
}

/** @param {Query} query @param {Question} question @param {() => void} undo */
function drawSupposition({ supposition, headline, line }, question, undo) {
  if (!supposition) return null;
  return h(
    "div",
    { class: "callout", "data-tone": "cool", role: "status" },
    h("p", {}, h("b", {}, "Supposing "), h("code", {}, question.facts.join(" "))),
    supposition.warnings.map((warning) => h("p", { class: "bad" }, warning)),
    supposition.differs
      ? [
          h("p", {}, headline),
          line && h("p", {}, speech(line.text || line.name)),
          h("p", {}, muted(`In the log: ${supposition.was}`)),
        ]
      : h("p", {}, "The answer would be the same."),
    button("Back to the real facts", undo),
  );
}

/**
 * @param {App} app
 * @param {{mark: Mark, query: Query | null}} answer
 * @param {Question} question
 * @param {(question: Question) => void} askAgain
 */
export function drawWhy(app, { mark, query }, question, askAgain) {
  const kind = KINDS[mark.kind];
  const heading = [
    h(
      "div",
      { class: "spread" },
      h("h2", {}, mark.speaker),
      muted([mark.concept, clock(mark.clock)].filter(Boolean).join(" at ")),
      tag(kind?.label ?? mark.kind, kind?.tone ?? "plain"),
    ),
    mark.line !== null && speech(mark.label),
    mark.kind === "notice" && h("p", { class: "callout", "data-tone": "cool" }, mark.label),
    h("p", {}, muted(mark.line !== null && [h("code", {}, mark.line), " · "], mark.fate)),
  ];
  if (!query) return heading;

  /** @param {string} fact */
  const suppose = (fact) => {
    const keyOf = (text = "") => text.split("=")[0]?.trim().toLowerCase();
    const others = question.facts.filter((it) => keyOf(it) !== keyOf(fact));
    askAgain({ misses: question.misses, facts: [...others, fact] });
  };
  const newFact = h("input", {
    class: "new-fact",
    placeholder: "Suppose another: key=value, then Enter",
    spellcheck: "false",
    "aria-label": "Suppose a fact",
    change: () => {
      if (newFact.value.trim()) suppose(newFact.value.trim());
    },
  });
  /** @param {string} key */
  const edit = (key) => {
    newFact.value = `${key}=`;
    newFact.focus();
  };
  /** @param {Rule[]} all @param {string} tone */
  const rules = (all, tone) => all.map((rule) => drawRule(app, rule, tone, edit));
  const moreMisses = { facts: question.facts, misses: 4 * query.misses.length };
  const began = `A later line of a beat, which was asked of ${query.speaker ?? ""} at ${clock(query.clock)}.`;
  const supposition = drawSupposition(query, question, askAgain.bind(null, { facts: [] }));
  return [
    ...heading,
    mark.is_later_line && h("p", {}, muted(began)),
    supposition,
    !supposition &&
      !query.winner &&
      h("p", { class: "callout", "data-tone": "plain" }, query.headline),
    ...section("The rule you asked about", rules(query.asked_about, "cool")),
    ...section(
      supposition ? "Would win" : "Winner",
      rules(query.winner ? [query.winner] : [], "good"),
    ),
    ...section("Other matches", rules(query.matches, "warm")),
    query.more_matches > 0 && muted(`and ${query.more_matches} more`),
    ...section("Nearest misses", rules(query.misses, "bad")),
    query.may_have_more_misses && button("More misses", askAgain.bind(null, moreMisses)),
    h("h3", {}, "Facts: change one to see who would win"),
    ...drawFacts(query, question, suppose),
    newFact,
    question.error && h("p", { class: "bad", role: "alert" }, question.error),
    h(
      "details",
      {},
      h("summary", {}, muted(`Moment ${query.number} as text, for a bug report`)),
      h("pre", {}, query.text),
    ),
  ];
}
