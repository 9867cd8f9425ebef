// Quests' progress and the director's pacing, over the whole log.

import { loader } from "../api.js";
import { button, empty, h, muted, section, styled, svg } from "../dom.js";
import { count, ticks } from "../format.js";

/** @import { App, View } from "../app.js" */
/** @import { Child } from "../dom.js" */

/** @typedef {{at: number, end: number, status: string, label: string}} Span */
/** @typedef {{at: number, value: number | null}[]} Curve */

/**
 * @typedef {object} Answer
 * @property {number} quest_count
 * @property {{name: string, title: string, spans: Span[], points: {name: string, spans: Span[]}[]}[]} quests
 * @property {number} more_quests
 * @property {{phases: Span[], intensity: Curve, progress: Curve} | null} director
 */

/** Any other status is grey. @type {Record<string, string>} */
const TONES = {
  active: "cool",
  enabled: "cool",
  early: "warm",
  succeeded: "good",
  failed: "bad",
  BuildUp: "warm",
  SustainPeak: "bad",
  PeakFade: "cool",
  Relax: "good",
};

/** @param {string} kind @param {Child} label @param {Child} lane */
const track = (kind, label, lane) =>
  h("div", { class: `track ${kind}` }, h("div", {}, label), lane);

/** @param {App} app @returns {View} */
export function story(app) {
  const body = h("div", { class: "body", tabindex: -1 });
  const refresh = () => {
    load({ quest: filter.value, end: app.status?.log?.end });
  };
  const filter = h("input", {
    type: "search",
    placeholder: "Quest",
    "aria-label": "Show only these quests",
    input: refresh,
  });

  /** @param {Answer} answer */
  function draw({ quest_count, quests, more_quests, director }) {
    const { start = 0, end = 0, loads = [] } = app.status?.log ?? {};
    // What begins at the very end gets room for its label.
    const length = 1.12 * Math.max(end - start, 1);
    const percent = (/** @type {number} */ at) => (100 * (at - start)) / length;
    if (!director && quests.length === 0) {
      const help = "No quest of that name has begun in this log.";
      return quest_count > 0
        ? empty(
            "No quest has begun",
            filter.value ? help : "The game must keep a story while it records.",
          )
        : empty(
            "There is no story",
            "Quests and the director appear here when the rules have them and the game runs them.",
          );
    }

    /** @param {string} name @param {Span[]} spans */
    const lane = (name, spans) => {
      const parts = spans.map(({ at, status, label, ...span }, nth) => {
        const right = span.end >= end && nth === spans.length - 1 ? 100 : percent(span.end);
        const attributes = {
          "data-tone": TONES[status] ?? "plain",
          title: label,
          "aria-label": `${name}: ${label}`,
        };
        const place = { left: `${percent(at)}%`, width: `${right - percent(at)}%` };
        return styled(button(label, app.reveal.bind(app, { at }, undefined), attributes), place);
      });
      return h("div", { class: "lane" }, parts);
    };
    /** @param {string} name @param {Curve} points @param {string} tone */
    const curve = (name, points, tone) => {
      const most = Math.max(...points.map((it) => it.value ?? 0), 0);
      const steps = points.map(
        (it) => `H${percent(it.at)} V${100 - (92 * (it.value ?? 0)) / (most || 1)}`,
      );
      const label = `${name}, up to ${most}`;
      const attributes = {
        class: "curve",
        viewBox: "0 0 100 100",
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": label,
        "data-tone": tone,
      };
      const path = svg("path", { d: `M0,100 ${steps.join(" ")} H${percent(end)} V100` });
      return track("", [name, h("p", {}, muted(`up to ${most}`))], svg("svg", attributes, path));
    };
    const axis = () => {
      const times = ticks(loads, start, end, 8);
      const labels = times.map(({ at, label }) =>
        styled(h("span", {}, label), { left: `${percent(at)}%` }),
      );
      return track("", null, h("div", { class: "lane axis" }, labels));
    };

    const pacing = director && [
      axis(),
      track("", "Phase", lane("Phase", director.phases)),
      curve("Intensity", director.intensity, "bad"),
      curve("Progress", director.progress, "cool"),
    ];
    const progress = quests.flatMap(({ name, title, spans, points }) => [
      track("quest", title || name, lane(name, spans)),
      ...points.map((it) => track("point", it.name, lane(`${name}.${it.name}`, it.spans))),
    ]);
    return [
      ...section("The director", pacing ?? []),
      ...section("Quests", progress.length > 0 ? [axis(), ...progress] : []),
      more_quests > 0 && h("h3", {}, `Type a name to find one of ${count(more_quests, "other")}`),
    ];
  }

  const load = loader("story", body, draw);
  const toolbar = h(
    "div",
    { class: "toolbar" },
    filter,
    muted("Choose a bar to see what was said as it began."),
  );
  return {
    title: "Story",
    element: h("div", { class: "view" }, toolbar, body),
    refresh,
    focus: body.focus.bind(body),
  };
}
