// Each actor's stacks and last transitions, at one moment.

import { loader } from "../api.js";
import { button, empty, h, muted, section, styled, table, tag } from "../dom.js";
import { clock, count } from "../format.js";

/** @import { App, View } from "../app.js" */

/**
 * @typedef {object} Actor
 * @property {string} name
 * @property {string} id
 * @property {{name: string, frames: {action: string, level: number, status: string, since: number}[]}[]} behaviours
 * @property {{clock: number, text: string}[]} history
 */

/**
 * @typedef {object} Answer
 * @property {boolean} has_actions
 * @property {number} at
 * @property {number} clock
 * @property {number | null} before
 * @property {number | null} after
 * @property {Actor[]} actors
 * @property {number} more_actors
 */

/** @param {Actor} actor */
function drawActor({ name, id, behaviours, history }) {
  const rows = behaviours.flatMap(({ name, frames }) =>
    frames.length === 0
      ? [[name, muted("It is done."), "", ""]]
      : frames.map(({ action, level, status, since }, nth) => [
          nth === 0 && name,
          styled(h("span", {}, action), { "margin-left": `${level * 20}px` }),
          status === "running" ? tag(status, "good") : muted(status),
          clock(since),
        ]),
  );
  const transitions = history.map((it) => [clock(it.clock), it.text]);
  return section(`${name} (${id})`, [
    ...table(["Behaviour", "Action", "Status", "Since"], rows),
    ...table(["When", "Last transitions"], transitions),
  ]);
}

/** @param {App} app @returns {View} */
export function actions(app) {
  /** The moment that is shown. With none, it is the log's end. @type {number | undefined} */
  let at;
  /** @type {Answer | undefined} */
  let shown;
  const refresh = () => {
    slider.min = String(app.status?.log?.start ?? 0);
    slider.max = String(app.status?.log?.end ?? 0);
    slider.value = String(at ?? slider.max);
    load({ at, actor: actor.value });
  };
  /** @param {number | null | undefined} time */
  const goTo = (time) => {
    at = time ?? at;
    refresh();
  };
  const body = h("div", { class: "body", tabindex: -1 });
  const time = h("span", { class: "number" });
  const slider = h("input", { type: "range", step: "any", "aria-label": "Moment" });
  const actor = h("input", { type: "search", placeholder: "Name or id", "aria-label": "Actor" });
  const earlier = button("Previous change", () => {
    goTo(shown?.before);
  });
  const later = button("Next change", () => {
    goTo(shown?.after);
  });

  /** @param {Answer} answer */
  function draw(answer) {
    shown = answer;
    time.textContent = clock(answer.clock);
    if (!answer.has_actions) {
      return empty("This log has no actions", "They show here if the game uses the action stack.");
    }
    if (answer.actors.length === 0) {
      return empty("No actor at this moment", "Go to another moment, or search for another name.");
    }
    const more = `Search to narrow down ${count(answer.more_actors, "other")}`;
    return [...answer.actors.flatMap(drawActor), answer.more_actors > 0 && h("h3", {}, more)];
  }

  const load = loader("actions", body, draw);
  actor.addEventListener("input", refresh);
  slider.addEventListener("input", () => {
    at = slider.value === slider.max ? undefined : slider.valueAsNumber;
    refresh();
  });
  app.addEventListener("choose", () => {
    at = app.choice?.mark?.at ?? at;
  });
  const toolbar = h("div", { class: "toolbar" }, earlier, later, slider, time, actor);
  styled(slider, { flex: "1" });
  const element = h("div", { class: "view" }, toolbar, body);
  return { title: "Actions", element, refresh, focus: body.focus.bind(body) };
}
