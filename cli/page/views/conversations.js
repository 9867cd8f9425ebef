// A conversation's graph, coloured by how much of it this log heard.

import { loader } from "../api.js";
import { button, empty, fill, h, legend, muted, speech, styled, svg } from "../dom.js";
import { count } from "../format.js";

/** @import { App, View } from "../app.js" */

/** @typedef {{name: string, column: number, row: number}} Placed */
/** @typedef {Placed & {kind: "concept", queries: number, has_rules: boolean}} Concept */
/** @typedef {Placed & {kind: "rule", speakers: string[], text: string | null, lines: number, lines_heard: number, coverage: keyof typeof TONES}} Rule */

/**
 * @typedef {object} Answer
 * @property {{concept: string, queries: number}[]} starts
 * @property {string | null} concept
 * @property {(Concept | Rule)[]} nodes
 * @property {{from: number, to: number, label: string}[]} edges
 * @property {boolean} is_cut
 */

const TONES = { all: "good", some: "warm", never: "bad", "no-lines": "plain" };
const SIZES = { concept: { width: 140, height: 42 }, rule: { width: 230, height: 66 } };
/** Columns come in pairs: a concept's and its rules'. */
const [PAIR, RULE_OFFSET, ROW] = [480, 176, 80];

/** @param {Concept | Rule} node */
function boxOf({ kind, column, row }) {
  const left = PAIR * Math.floor(column / 2) + (kind === "rule" ? RULE_OFFSET : 0);
  return { ...SIZES[kind], left, middle: ROW * (row + 0.5) };
}

/** @param {Concept | Rule} from @param {Concept | Rule} to @param {string} label */
function drawEdge(from, to, label) {
  const [a, b] = [boxOf(from), boxOf(to)];
  const [x, isBack] = [a.left + a.width, to.column < from.column];
  // One that leads back goes under its rule, and ends under the concept.
  const [under, end] = [a.middle + ROW / 2, b.left + b.width / 2];
  const path = isBack
    ? `M${x},${a.middle} h8 V${under} H${end} V${b.middle + b.height / 2} m-4,6 l4,-6 l4,6`
    : `M${x},${a.middle} H${b.left - 18} V${b.middle} H${b.left} m-6,-4 l6,4 l-6,4`;
  const place = isBack
    ? { x: x + 12, y: a.middle + 20 }
    : { x: b.left - 22, "text-anchor": "end", y: b.middle - 6 };
  return [svg("path", { d: path, class: isBack ? "back" : null }), svg("text", place, label)];
}

/** @param {App} app @returns {View} */
export function conversations(app) {
  const body = h("div", { class: "body", tabindex: -1 });
  const refresh = () => {
    load({ concept: start.value });
  };
  const start = h("select", { "aria-label": "Conversation", change: refresh });

  /** @param {Concept | Rule} node */
  function drawNode(node) {
    const { left, middle, width, height } = boxOf(node);
    const place = {
      left: `${left}px`,
      top: `${middle - height / 2}px`,
      width: `${width}px`,
      height: `${height}px`,
    };
    if (node.kind === "concept") {
      const note = node.has_rules ? `asked ${count(node.queries, "time")}` : "no rule answers";
      const attributes = {
        class: "node concept",
        title: node.name,
        "data-tone": node.has_rules ? "plain" : "bad",
      };
      return styled(h("div", attributes, h("b", {}, node.name), muted(note)), place);
    }
    const heard =
      node.lines > 0 ? `${node.lines_heard} of ${count(node.lines, "line")} heard` : "says nothing";
    const parts = [
      h("b", {}, node.name),
      node.text !== null && speech(node.text),
      muted([node.speakers.join(", ") || "anyone", heard].join(" · ")),
    ];
    const attributes = { class: "node", title: node.text, "data-tone": TONES[node.coverage] };
    return styled(button(parts, app.choose.bind(app, { rule: node.name }, []), attributes), place);
  }

  /** @param {Answer} answer */
  function draw({ starts, concept, nodes, edges, is_cut }) {
    const options = starts.map((it) =>
      h("option", { value: it.concept }, `${it.concept} (asked ${count(it.queries, "time")})`),
    );
    // Replacing them would close the list under the user's hand.
    if (document.activeElement !== start) fill(start, options);
    [start.value, start.hidden] = [concept ?? "", starts.length === 0];
    if (nodes.length === 0) {
      return empty(
        "There are no conversations",
        "A line starts one with a followup, such as “then any Relief”.",
      );
    }
    const lines = edges.flatMap(({ from, to, label }) =>
      nodes[from] && nodes[to] ? drawEdge(nodes[from], nodes[to], label) : [],
    );
    const boxes = nodes.map(boxOf);
    const size = {
      width: `${Math.max(...boxes.map((it) => it.left + it.width)) + 80}px`,
      height: `${Math.max(...boxes.map((it) => it.middle)) + ROW}px`,
    };
    const arrows = svg("svg", { "aria-hidden": "true" }, lines);
    return [
      is_cut && h("h3", {}, `Only the first ${nodes.length} boxes are shown`),
      styled(h("div", { class: "graph" }, arrows, nodes.map(drawNode)), size),
    ];
  }

  const load = loader("conversations", body, draw);
  const key = legend([
    ["■", TONES.all, "All lines heard"],
    ["■", TONES.some, "Some"],
    ["■", TONES.never, "None"],
  ]);
  const element = h("div", { class: "view" }, h("div", { class: "toolbar" }, start, key), body);
  return { title: "Conversations", element, refresh, focus: body.focus.bind(body) };
}
