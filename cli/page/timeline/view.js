// The timeline: a row for each speaker. It holds only a tile of the log, a little larger than the view.

import { ask, latestOnly } from "../api.js";
import { button, empty, fill, h, legend, styled } from "../dom.js";
import { clock } from "../format.js";
import { KINDS, LANE_BORDER, drawOverview, drawTimeline, readTheme } from "./draw.js";
import { listen } from "./input.js";
import { transcript } from "./transcript.js";
import { AXIS, GUTTER, ROW, Viewport } from "./viewport.js";

/** @import { Found, Params } from "../api.js" */
/** @import { App, View } from "../app.js" */
/** @import { Tile } from "./draw.js" */

/** How many rows are fetched above and below those in view. */
const SPARE_ROWS = 16;
/** How far from a mark a click still counts, in pixels. */
const REACH = 7;

/** @param {App} app @returns {View} */
export function timeline(app) {
  const view = new Viewport();
  const fetchLatest = latestOnly();
  /** @type {Tile} */
  let tile = { total: 0, first: 0, rows: [] };
  let fetched = { key: "", from: 0, to: 0, first: 0, last: 0 };
  let [theme, isDrawDue, isFirst] = [readTheme(), false, true];
  /** Steps are taken in turn, each from where the last one led. */
  let steps = Promise.resolve();

  const refilter = () => {
    rows.scrollTop = 0;
    moved();
  };
  const filter = h("input", {
    type: "search",
    placeholder: "Speaker",
    "aria-label": "Show only these speakers",
    size: 14,
    input: refilter,
  });
  const orders = Object.entries({ added: "As added", lines: "Most lines first", name: "By name" });
  const order = h(
    "select",
    { "aria-label": "Order of speakers", change: refilter },
    orders.map(([value, label]) => h("option", { value }, label)),
  );
  const [canvas, spacer, hint] = [h("canvas"), h("div"), h("div")];
  const overview = h("canvas", { class: "overview", "aria-hidden": "true" });
  const spoken = h("div", { class: "unseen", "aria-live": "polite" });
  const label = "Timeline. The arrow keys choose a line, a wait or a silence.";
  const rows = h(
    "div",
    { class: "rows", tabindex: 0, role: "application", "aria-label": label },
    hint,
    canvas,
    spacer,
  );
  const list = transcript(app, ({ id }) => {
    find(() => ({ mark: id }));
    rows.focus();
  });
  const rowParams = () => ({ speaker: filter.value, order: order.value });

  /** Fetches a new tile when the view nears the edge of the old one. */
  function fetchTile() {
    const key = JSON.stringify([rowParams(), app.status?.version, view.span, view.pixels]);
    const [first, last] = [view.position(AXIS), view.position(view.height)];
    const isCovered =
      key === fetched.key &&
      view.from - view.span / 5 >= fetched.from &&
      view.to + view.span / 5 <= fetched.to &&
      first - SPARE_ROWS / 3 >= fetched.first &&
      last + SPARE_ROWS / 3 <= fetched.last;
    if (isCovered) return;
    const [from, to] = [view.from - view.span / 2, view.to + view.span / 2];
    const wanted = (fetched = {
      key,
      from,
      to,
      first: first - SPARE_ROWS,
      last: last + SPARE_ROWS,
    });
    const pixels = Math.round(((to - Math.max(from, 0)) / view.span) * view.pixels);
    const params = { ...rowParams(), from, to, pixels, first: Math.max(wanted.first, 0) };
    rows.ariaBusy = "true";
    fetchLatest(async () => {
      tile = await ask("timeline", { ...params, count: wanted.last + 1 - params.first });
      moved();
      if (wanted === fetched) rows.ariaBusy = "false";
    });
  }

  function showHint() {
    const isEmpty = app.status?.log?.marks === 0;
    const isFilteredOut = tile.total === 0 && filter.value !== "";
    const source = app.status?.is_play
      ? "Add a line such as “say odo Hit” to the play file, and save it."
      : "Each line, wait and silence appears here as the game logs it.";
    for (const part of [canvas, spacer, overview, list.element])
      part.hidden = isEmpty || isFilteredOut;
    if (isEmpty) fill(hint, empty("Nobody has been asked to speak yet", source));
    else
      fill(
        hint,
        isFilteredOut &&
          empty("No speaker has that name", "Type part of a name, or a speaker's id."),
      );
  }

  function draw() {
    const log = app.status?.log;
    isDrawDue = false;
    if (!log || !rows.isConnected) return;
    showHint();
    styled(rows, { "flex-basis": canvas.hidden ? "100%" : `${AXIS + tile.total * ROW}px` });
    [view.width, view.height, view.top] = [rows.clientWidth, rows.clientHeight, rows.scrollTop];
    styled(canvas, { width: `${view.width}px`, height: `${view.height}px` });
    styled(spacer, { height: `${Math.max(AXIS + tile.total * ROW - view.height, 0)}px` });
    fetchTile();
    list.show({ ...rowParams(), from: view.from, to: view.to, mark: app.choice?.mark?.id });
    drawTimeline(canvas, { theme, view, tile, log, chosen: app.choice?.mark });
    drawOverview(overview, theme, view, log);
  }

  function moved() {
    if (!isDrawDue) requestAnimationFrame(draw);
    isDrawDue = true;
  }

  /** @param {() => Params} where @param {(found: NonNullable<Found>) => void} choose */
  function find(
    where,
    choose = ({ mark }) => {
      app.choose({ mark });
    },
  ) {
    const go = async () => {
      /** @type {Found} */
      const found = await ask("find", { ...rowParams(), epoch: app.status?.epoch, ...where() });
      if (!found) return;
      const { mark, position } = found;
      choose(found);
      fill(
        spoken,
        `${mark.speaker}, ${clock(mark.clock)}, ${KINDS[mark.kind]?.label ?? ""}: ${mark.label}`,
      );
      view.bringIntoView(Math.min(Math.max(view.from, mark.at), mark.end));
      if (position === null) return;
      // The rows may not have been counted yet.
      tile.total = Math.max(tile.total, position + 1);
      draw();
      const lowest = AXIS + (position + 1) * ROW - view.height;
      rows.scrollTop = Math.min(Math.max(rows.scrollTop, lowest), position * ROW);
    };
    steps = steps.then(go).catch(console.warn);
  }

  /** @param {number} x @param {number} y */
  function runAt(x, y) {
    const position = view.position(y);
    const row = x >= GUTTER && y >= AXIS ? tile.rows[position - tile.first] : undefined;
    const isUpper = y - view.y(position) < LANE_BORDER;
    const distance = (/** @type {{at: number, end: number}} */ it) =>
      Math.max(view.x(it.at) - x, x - view.x(it.end), 0);
    const inLane = row?.runs.filter((it) => Boolean(KINDS[it.kind]?.isLine) === isUpper) ?? [];
    const near = inLane.filter((it) => distance(it) <= REACH).toReversed();
    // A line's words may run on past its end.
    const labelled = inLane.findLast((it) => it.label && view.x(it.at) <= x);
    const isOnWords = labelled?.label && x < view.x(labelled.at) + 6 * labelled.label.length;
    const run =
      near.sort((a, b) => distance(a) - distance(b))[0] ?? (isOnWords ? labelled : undefined);
    return row && run && { row, run };
  }

  /** @param {number} factor */
  function zoom(factor) {
    const x = view.x(app.choice?.mark?.at ?? -Infinity);
    if (factor === Infinity) view.showAll();
    else view.zoom(factor, x >= GUTTER && x <= view.width ? x : GUTTER + view.pixels / 2);
    moved();
  }

  listen({ rows, canvas, overview }, view, {
    moved,
    zoom,
    step(step) {
      find(() => {
        const mark = app.choice?.mark?.id ?? (step === "first" || step === "last" ? 0 : undefined);
        return mark === undefined ? { at: view.from } : { mark, step };
      });
    },
    click(x, y) {
      const [hit, at] = [runAt(x, y), view.at(x)];
      if (hit)
        find(() => ({ mark: hit.run.id, at, speaker_id: hit.row.speaker_id, kind: hit.run.kind }));
    },
    hover(x, y) {
      const run = runAt(x, y)?.run;
      canvas.style.cursor = run ? "pointer" : "grab";
      canvas.title =
        run && run.count > 1 ? `${run.count} together. Zoom in to part them.` : (run?.label ?? "");
    },
  });
  new ResizeObserver(moved).observe(rows);
  app.addEventListener("choose", moved);
  app.addEventListener("renumber", moved);
  app.addEventListener("theme", () => {
    theme = readTheme();
    moved();
  });

  const toolbar = h(
    "div",
    { class: "toolbar" },
    filter,
    order,
    button("−", zoom.bind(null, 2), { "aria-label": "Zoom out" }),
    button("+", zoom.bind(null, 0.5), { "aria-label": "Zoom in" }),
    button("All", zoom.bind(null, Infinity), { "aria-label": "Show the whole log" }),
    legend(Object.values(KINDS).map(({ symbol, tone, label }) => [symbol, tone, label])),
  );
  return {
    title: "Timeline",
    element: h("div", { class: "view" }, toolbar, rows, overview, list.element, spoken),
    focus: rows.focus.bind(rows),
    refresh() {
      const { sought, status } = app;
      view.setLog(status?.log?.start ?? 0, status?.log?.end ?? 0, isFirst);
      [isFirst, app.sought] = [false, undefined];
      moved();
      if (!sought) return;
      filter.value = "";
      find(
        () => sought.where,
        ({ mark }) => {
          app.follow({ mark, rule: sought.rule });
        },
      );
    },
  };
}
