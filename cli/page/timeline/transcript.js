// What is in view in the timeline, as a list with each line in full.

import { loader } from "../api.js";
import { h, muted, speech } from "../dom.js";
import { clock } from "../format.js";
import { KINDS } from "./draw.js";

/** @import { Mark, Params } from "../api.js" */
/** @import { App } from "../app.js" */

/** It waits for the view to rest this long, so that scrolling stays smooth. */
const REST_MS = 90;

/** @param {App} app @param {(mark: Mark) => void} choose */
export function transcript(app, choose) {
  const element = h("div", {
    class: "transcript",
    role: "list",
    "aria-label": "In view",
    tabindex: -1,
  });

  /** @param {Mark} mark */
  function drawMark(mark) {
    const kind = KINDS[mark.kind];
    const attributes = {
      role: "listitem",
      "data-tone": kind?.tone,
      "aria-current": mark.id === app.choice?.mark?.id ? "true" : null,
      click: choose.bind(null, mark),
    };
    return h(
      "div",
      attributes,
      h("span", { class: "number muted" }, clock(mark.clock)),
      h("b", {}, mark.speaker_id !== null && mark.speaker),
      h(
        "span",
        {},
        kind?.isLine ? speech(mark.label) : muted(mark.label),
        mark.kind !== "line" && h("span", { class: "tag" }, kind?.label),
      ),
      muted(mark.rule),
    );
  }

  const load = loader(
    "transcript",
    element,
    (/** @type {{count: number, marks: Mark[]}} */ { count, marks }) => {
      requestAnimationFrame(() =>
        element.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }),
      );
      const more = `These are ${marks.length} of the ${count.toLocaleString("en")} in view. Zoom in for the others.`;
      const note = count === 0 ? "Nothing begins in this part. Press n for what comes next." : more;
      return [
        ...marks.map(drawMark),
        (count === 0 || count > marks.length) && h("p", {}, muted(note)),
      ];
    },
  );

  let [asked, timer] = ["", 0];
  /** @param {Params} params */
  function show(params) {
    const key = JSON.stringify([params, app.status?.version]);
    if (key === asked) return;
    asked = key;
    clearTimeout(timer);
    timer = window.setTimeout(load, REST_MS, params);
  }
  return { element, show };
}
