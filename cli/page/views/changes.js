// The lines that would differ, now that a source has been edited.

import { loader } from "../api.js";
import { empty, h, link, muted, section, speech } from "../dom.js";
import { clock, count } from "../format.js";
import { lineLink } from "../panel/rule.js";

/** @import { Line } from "../api.js" */
/** @import { App, View } from "../app.js" */

/** @typedef {{at: number, clock: number, speaker: string, speaker_id: string, rule: string, text: string, mark: number | null}} Said */

/**
 * @typedef {object} Answer
 * @property {boolean} is_edited
 * @property {number} count
 * @property {{was: Said | null, now: Said | null}[]} differences
 * @property {(Line & {was: string})[]} reworded
 */

/** @param {"was" | "now"} side @param {import("../dom.js").Child[]} cells */
const row = (side, ...cells) =>
  h(
    "div",
    { class: "change", "data-tone": side === "was" ? "bad" : "good" },
    h("span", {}, side),
    ...cells,
  );

/** @param {App} app @returns {View} */
export function changes(app) {
  const body = h("div", { class: "body", tabindex: -1 });

  /** @param {"was" | "now"} side @param {Said | null} said */
  function drawSaid(side, said) {
    if (!said) return row(side, h("span"), h("span"), muted("nothing"));
    const { mark, at, speaker_id, rule } = said;
    const reveal = app.reveal.bind(
      app,
      { mark, at, speaker_id },
      side === "was" ? rule : undefined,
    );
    return row(
      side,
      muted(clock(said.clock)),
      h("span", {}, said.speaker),
      link(speech(said.text), reveal),
      muted(rule),
    );
  }

  /** @param {Answer} answer */
  function draw({ is_edited, differences, reworded, ...answer }) {
    if (differences.length + reworded.length === 0) {
      return is_edited
        ? empty("No line would differ", "The edited rules say the same lines, at the same times.")
        : empty(
            "Nothing has been edited",
            "Change a script or a sheet in your own editor, and save it. The lines that would now differ appear here.",
          );
    }
    const shown =
      differences.length < answer.count ? `; these are the first ${differences.length}` : "";
    return [
      ...section(
        `${count(answer.count, "line")} would differ${shown}`,
        differences.map(({ was, now }) =>
          h("div", { class: "card" }, drawSaid("was", was), drawSaid("now", now)),
        ),
      ),
      ...section(
        "Reworded",
        reworded.map((it) =>
          h(
            "div",
            { class: "card" },
            row("was", h("span"), h("span"), speech(it.was)),
            row(
              "now",
              muted(`${it.heard}×`),
              h("span", {}, it.speakers.join(", ")),
              lineLink(app, it),
              muted(it.rule),
            ),
          ),
        ),
      ),
    ];
  }

  const element = h("div", { class: "view" }, body);
  return {
    title: "Changes",
    element,
    refresh: loader("changes", body, draw),
    focus: body.focus.bind(body),
  };
}
