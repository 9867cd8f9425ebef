// The panel beside every view. It explains whatever has been chosen.

import { ask, latestOnly, messageOf } from "../api.js";
import { button, empty, fill, h, muted, table } from "../dom.js";
import { drawRule } from "./rule.js";
import { drawWhy } from "./why.js";

/** @import { App, Choice } from "../app.js" */
/** @import { Found } from "../api.js" */
/** @import { Question } from "./why.js" */

const KEYS = [
  ["← →", "This speaker's previous or next"],
  ["↑ ↓", "The speaker above or below"],
  ["p n", "Anyone's previous or next"],
  ["Home End", "The first or the last"],
  ["+ - 0", "Zoom in, out, or to the whole log"],
  ["Shift ← →", "Move through time"],
  ["/", "Search"],
  ["1 … 9", "Go to a view"],
  ["w Esc", "Go to this panel, and back"],
  ["?", "Show these keys"],
];

function drawHelp() {
  const keys = (text = "") =>
    text.split(" ").flatMap((key) => [key === "…" ? key : h("kbd", {}, key), " "]);
  return [
    h("h2", {}, "Why did they say that?"),
    h("p", {}, muted("Choose a line, a wait or a silence in the timeline.")),
    h("p", {}, muted("For a line that never played, search for its words.")),
    h("h3", {}, "Keys"),
    ...table(
      ["Key", "Does"],
      KEYS.map(([key, does]) => [keys(key), does]),
      { class: "keys" },
    ),
  ];
}

/**
 * Gives the function to call when marks have got new numbers.
 * @param {App} app
 * @param {HTMLElement} element
 */
export function startPanel(app, element) {
  const run = latestOnly();
  /** @type {Question} */
  let question = { facts: [] };

  /** @param {Choice} choice */
  async function draw({ mark, ...choice }) {
    if (!mark) return drawRule(app, await ask("rule", choice));
    const params = { mark: mark.id, rule: choice.rule, epoch: app.status?.epoch };
    /** @param {Question} changed */
    const askAgain = (changed) => {
      question = changed;
      show();
    };
    try {
      /** @type {Parameters<typeof drawWhy>[1]} */
      const answer = await ask("why", { ...params, fact: question.facts, misses: question.misses });
      return drawWhy(app, answer, question, askAgain);
    } catch (error) {
      // A fact that makes no sense should not take the explanation away.
      if (question.facts.length === 0) throw error;
      question = { ...question, facts: question.facts.slice(0, -1), error: messageOf(error) };
      return draw({ mark, ...choice });
    }
  }

  function show(isNew = false) {
    element.ariaBusy = "true";
    run(async () => {
      const { choice, trail } = app;
      const parts = await (choice ? draw(choice) : Promise.resolve(drawHelp())).catch(
        (/** @type {unknown} */ error) => [empty("This cannot be shown", messageOf(error))],
      );
      const goBack = app.back.bind(app);
      fill(element, trail.length > 0 && button("← Back", goBack, { class: "link back" }), parts);
      if (isNew) element.scrollTop = 0;
      else element.querySelector(":focus")?.scrollIntoView({ block: "nearest" });
      element.ariaBusy = String(choice !== app.choice);
    });
  }

  app.addEventListener("choose", () => {
    question = { facts: [] };
    show(true);
  });

  const findAgain = async () => {
    const { choice } = app;
    app.trail = app.trail.filter((it) => !it.mark);
    if (!app.status?.log) app.choice = undefined;
    else if (choice?.mark) {
      const { at, speaker_id } = choice.mark;
      /** @type {Found} */
      const found = await ask("find", { at, speaker_id });
      const isNear = found && Math.abs(found.mark.at - at) <= 10;
      if (app.choice === choice) app.choice = isNear ? { ...choice, mark: found.mark } : undefined;
      app.dispatchEvent(new Event("renumber"));
    }
    show();
  };
  return () => void findAgain().catch(console.warn);
}
