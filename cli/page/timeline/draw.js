// Painting the timeline. Only what is in view is drawn.

import { h, styled } from "../dom.js";
import { count, ticks } from "../format.js";
import { AXIS, GUTTER, ROW } from "./viewport.js";

/** @import { Log, Mark } from "../api.js" */
/** @import { Viewport } from "./viewport.js" */

/**
 * One mark, or `count` of one kind that are too close to tell apart.
 * @typedef {{kind: string, at: number, end: number, count: number, id?: number, start?: number, label?: string}} Run
 */
/** @typedef {{name: string, speaker_id: string | null, lines: number, runs: Run[]}} Row */
/** `rows` are those from position `first` on. @typedef {{total: number, first: number, rows: Row[]}} Tile */
/** @typedef {ReturnType<typeof readTheme>} Theme */

/**
 * Shapes differ as well as colours. Lines lie above the rest.
 * @type {Record<string, {label: string, symbol: string, tone: "good" | "bad" | "warm" | "cool" | "plain", isLine?: boolean}>}
 */
export const KINDS = {
  line: { label: "Line", symbol: "▬", tone: "good", isLine: true },
  "cut-off": { label: "Cut off", symbol: "▬|", tone: "bad", isLine: true },
  wait: { label: "Wait", symbol: "┅", tone: "warm" },
  silence: { label: "Silence", symbol: "○", tone: "plain" },
  dropped: { label: "Dropped", symbol: "×", tone: "bad" },
  notice: { label: "Notice", symbol: "◆", tone: "cool" },
};

/** From the top of a row: the middle of its lines' bars, and that of the other marks. */
const [BAR, LOWER] = [31, 46];
export const LANE_BORDER = 38;

export function readTheme() {
  const probe = document.body.appendChild(h("span"));
  /** @param {string} name */
  const colour = (name) => getComputedStyle(styled(probe, { color: `var(--${name})` })).color;
  /** @param {string} name */
  const font = (name) => getComputedStyle(probe).getPropertyValue(`--${name}`);
  const theme = {
    good: colour("accent"),
    bad: colour("bad"),
    warm: colour("warm"),
    cool: colour("cool"),
    plain: colour("muted"),
    wash: colour("accent-wash"),
    paper: colour("paper"),
    card: colour("card"),
    rule: colour("rule"),
    ink: colour("ink"),
    small: `11px ${font("sans")}`,
    name: `600 13px ${font("sans")}`,
    speech: `14px ${font("serif")}`,
  };
  probe.remove();
  return theme;
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height @param {string} colour */
function clear(canvas, width, height, colour) {
  const [across, down] = [
    Math.round(width * devicePixelRatio),
    Math.round(height * devicePixelRatio),
  ];
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  box(pen, colour, 0, 0, width, height);
  return pen;
}

/** @param {CanvasRenderingContext2D} pen @param {string} colour @param {[number, number, number, number]} place */
function box(pen, colour, ...place) {
  pen.fillStyle = colour;
  pen.fillRect(...place);
}

/** Writes as much of `text` as there is `room` for. @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {number} room */
function write(pen, text, x, y, room) {
  if (room < 24) return;
  let shown = text.slice(0, room / 3);
  const width = pen.measureText(shown).width;
  if (width > room || shown !== text) {
    const kept = Math.floor((shown.length * (room - 12)) / Math.max(width, room));
    shown = `${shown.slice(0, kept).trimEnd().toWellFormed()}…`;
  }
  pen.fillText(shown, x, y, room);
}

/** @param {CanvasRenderingContext2D} pen @param {Run} run @param {number} left @param {number} start @param {number} right @param {number} top */
function drawShape(pen, { kind, count }, left, start, right, top) {
  const y = top + (KINDS[kind]?.isLine ? BAR : LOWER);
  pen.beginPath();
  if (KINDS[kind]?.isLine) {
    // A predelay is a thin lead-in.
    if (start > left) pen.fillRect(left, y - 0.5, start - left, 1);
    if (right - start < 8) pen.fillRect(start, y - 4, Math.max(right - start, 1.5), 8);
    else pen.roundRect(start, y - 4, right - start - 1.5, 8, 3);
    pen.fill();
    if (kind === "cut-off" && count === 1) pen.fillRect(right - 2, y - 7, 2, 14);
  } else if (count > 1) pen.fillRect(left, y - 2, Math.max(right - left, 2), 4);
  else if (kind === "wait") {
    pen.fillRect(left, y - 4, 2, 8);
    for (let x = left + 4; x < right; x += 6) pen.fillRect(x, y - 1, Math.min(4, right - x), 2);
  } else if (kind === "silence") {
    pen.arc(left, y, 3.5, 0, 2 * Math.PI);
    pen.stroke();
  } else if (kind === "dropped") {
    for (const side of [-3.5, 3.5]) {
      pen.moveTo(left - 3.5, y - side);
      pen.lineTo(left + 3.5, y + side);
    }
    pen.stroke();
  } else {
    for (const [dx = 0, dy = 0] of [[-5], [0, -5], [5], [0, 5]]) pen.lineTo(left + dx, y + dy);
    pen.fill();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Theme} theme @param {Viewport} view @param {Row} row @param {number} top */
function drawRuns(pen, theme, view, row, top) {
  /** @param {number} at */
  const x = (at) => Math.max(GUTTER - 12, Math.min(view.x(at), view.width + 12));
  // Words run on until the next mark of their lane, so this goes from right to left.
  const next = { upper: view.width, lower: view.width };
  for (const run of row.runs.toReversed()) {
    const kind = KINDS[run.kind];
    if (!kind || run.at > view.to || view.x(run.end) < GUTTER - 6) continue;
    const [left, right] = [x(run.at), x(run.end)];
    pen.fillStyle = pen.strokeStyle = theme[kind.tone];
    drawShape(pen, run, left, x(run.start ?? run.at), right, top);
    const [from, limit] = kind.isLine
      ? [Math.max(left, GUTTER + 6), next.upper]
      : [right + 9, next.lower];
    if (run.label && limit - from > 32) {
      pen.font = kind.isLine ? theme.speech : theme.small;
      if (kind.isLine) pen.fillStyle = theme.ink;
      write(pen, run.label, from, top + (kind.isLine ? BAR - 12 : LOWER + 4), limit - from - 8);
    }
    next[kind.isLine ? "upper" : "lower"] = left;
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{theme: Theme, view: Viewport, tile: Tile, log: Log, chosen: Mark | undefined}} scene
 */
export function drawTimeline(canvas, { theme, view, tile, log, chosen }) {
  const { width, height } = view;
  const pen = clear(canvas, width, height, theme.paper);
  const times = ticks(log.loads, view.from, view.to, view.pixels / 80);
  const rows = tile.rows
    .map((row, nth) => ({ row, top: view.y(tile.first + nth) }))
    .filter(({ top }) => top + ROW > AXIS && top < height);
  const isChosen = (/** @type {Row} */ row) => row.speaker_id === chosen?.speaker_id;

  pen.globalAlpha = 0.55;
  for (const { at } of times) box(pen, theme.rule, Math.round(view.x(at)), 0, 1, height);
  pen.globalAlpha = 1;
  pen.lineWidth = 1.5;
  for (const { row, top } of rows) {
    if (chosen && isChosen(row)) {
      const left = Math.max(view.x(chosen.at), 0);
      const across = Math.max(Math.min(view.x(chosen.end), width + 20) - left, 0);
      const [y, margin] = KINDS[chosen.kind]?.isLine ? [top + BAR, 4] : [top + LOWER, 8];
      box(pen, theme.wash, 0, top, width, ROW);
      pen.strokeStyle = theme.ink;
      pen.beginPath();
      pen.roundRect(left - margin, y - 7.5, across + 2 * margin - 1, 15, 6);
      pen.stroke();
    }
    drawRuns(pen, theme, view, row, top);
  }

  box(pen, theme.card, 0, 0, GUTTER, height);
  for (const { row, top } of rows) {
    if (isChosen(row)) box(pen, theme.good, 0, top, 3, ROW);
    box(pen, theme.rule, 0, top + ROW - 1, width, 1);
    [pen.font, pen.fillStyle] = [theme.name, theme.ink];
    write(pen, row.name, 16, top + 25, GUTTER - 24);
    [pen.font, pen.fillStyle] = [theme.small, theme.plain];
    if (row.speaker_id) pen.fillText(count(row.lines, "line"), 16, top + 41);
  }

  box(pen, theme.card, 0, 0, width, AXIS);
  box(pen, theme.rule, 0, AXIS - 1, width, 1);
  box(pen, theme.rule, GUTTER - 1, 0, 1, height);
  [pen.font, pen.fillStyle] = [theme.small, theme.plain];
  pen.fillText(count(tile.total, "row"), 16, 17);
  for (const { at, label } of times) pen.fillText(label, view.x(at) + 4, 17);
  for (const { at } of log.loads.slice(1).filter((it) => it.at >= view.from && it.at <= view.to)) {
    box(pen, theme.cool, view.x(at), AXIS, 1.5, height);
    pen.fillText("a save is loaded", view.x(at) + 6, height - 8);
  }
}

/** The whole log, with the part that is in view. @param {HTMLCanvasElement} canvas @param {Theme} theme @param {Viewport} view @param {Log} log */
export function drawOverview(canvas, theme, view, log) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = clear(canvas, width, height, theme.card);
  const x = (/** @type {number} */ at) =>
    ((at - log.start) / Math.max(log.end - log.start, 1e-6)) * width;
  const left = Math.min(Math.max(x(view.from), 0), width - 4);
  const across = Math.max(Math.min(x(view.to), width) - left, 4);
  const [most, step] = [Math.max(...log.activity, 1), width / log.activity.length];
  box(pen, theme.wash, left, 0, across, height);
  pen.globalAlpha = 0.5;
  log.activity.forEach((marks, nth) => {
    const tall = marks > 0 ? 3 + ((height - 12) * marks) / most : 0;
    box(pen, theme.plain, nth * step, height - tall, step - 1, tall);
  });
  pen.globalAlpha = 1;
  [pen.strokeStyle, pen.lineWidth] = [theme.good, 1.5];
  pen.strokeRect(left + 0.75, 0.75, across - 1.5, height - 1.5);
}
