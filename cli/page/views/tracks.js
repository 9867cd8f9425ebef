// One performance's blocks, branches and tracks over time.

import { loader } from "../api.js";
import { button, empty, fill, h, muted, section, styled } from "../dom.js";
import { clock, count, ticks } from "../format.js";

/** @import { App, View } from "../app.js" */

/** @typedef {{at: number, end: number, status: string, label: string}} Span */
/** @typedef {{name: string, is_block: boolean, hidden: number, spans: Span[]}} Lane */

/**
 * @typedef {object} Answer
 * @property {{number: number, strategy: string, at: number}[]} performances
 * @property {number | null} chosen
 * @property {Lane[]} lanes
 */

/** Any other status is red. @type {Record<string, string>} */
const TONES = { running: "cool", complete: "good", halted: "warm", outro: "cool" };

/** @param {App} app @returns {View} */
export function tracks(app) {
  const body = h("div", { class: "body", tabindex: -1 });
  const refresh = () => {
    load({ performance: menu.value, end: app.status?.log?.end });
  };
  const menu = h("select", { "aria-label": "Performance", change: refresh });

  /** @param {Answer} answer */
  function draw({ performances, chosen, lanes }) {
    const options = performances.map(({ number, strategy, at }) =>
      h(
        "option",
        { value: number, selected: number === chosen ? "" : null },
        `${strategy}, at ${clock(at)}`,
      ),
    );
    fill(menu, options);
    if (lanes.length === 0) {
      const help = "Group behaviours appear here when the game performs a strategy as it records.";
      return empty("Nothing was performed", help);
    }
    const all = lanes.flatMap((lane) => lane.spans);
    const from = Math.min(...all.map((span) => span.at));
    const length = Math.max(...all.map((span) => span.end - from), 1) * 1.05;
    const share = (/** @type {number} */ seconds) => `${(100 * seconds) / length}%`;

    /** @param {Lane} lane */
    const row = ({ name, hidden, spans }) => {
      const bars = spans.map(({ at, end, status, label }) => {
        const show = app.reveal.bind(app, { at }, undefined);
        const look = { "data-tone": TONES[status] ?? "bad", title: label };
        const bar = button(label, show, { ...look, "aria-label": `${name}: ${label}` });
        return styled(bar, { left: share(at - from), width: share(end - at) });
      });
      const more = hidden > 0 && h("p", {}, muted(`after ${count(hidden, "other")}`));
      return h(
        "div",
        { class: "track" },
        h("div", {}, name, more),
        h("div", { class: "lane" }, bars),
      );
    };
    const times = ticks(app.status?.log?.loads ?? [], from, from + length, 8).map((tick) =>
      styled(h("span", {}, tick.label), { left: share(tick.at - from) }),
    );
    const roles = lanes.filter((it) => !it.is_block).sort((a, b) => a.name.localeCompare(b.name));
    return [
      h("div", { class: "track" }, h("div"), h("div", { class: "lane axis" }, times)),
      ...section("Blocks and branches", lanes.filter((it) => it.is_block).map(row)),
      ...section("Tracks", roles.map(row)),
    ];
  }

  const load = loader("tracks", body, draw);
  const hint = muted("Choose a bar to see what was said as it began.");
  const element = h("div", { class: "view" }, h("div", { class: "toolbar" }, menu, hint), body);
  return { title: "Tracks", element, refresh, focus: body.focus.bind(body) };
}
