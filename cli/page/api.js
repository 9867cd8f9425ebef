// Asking the program. Each view has one request, `/api/NAME`, which `tools/src/inspect/views` answers.

import { empty, fill } from "./dom.js";

/** @typedef {Record<string, string | number | string[] | null | undefined>} Params */

/**
 * A line, wait, silence or notice. `at` runs on through loads, and `clock` is the game's.
 * @typedef {object} Mark
 * @property {number} id
 * @property {string} kind
 * @property {string} speaker
 * @property {string | null} speaker_id
 * @property {number} at
 * @property {number} end
 * @property {number} clock
 * @property {string | null} concept
 * @property {string} label
 * @property {string} fate
 * @property {string | null} rule
 * @property {string | null} line
 * @property {boolean} is_later_line
 */

/** @typedef {{mark: Mark, position: number | null} | null} Found */

/**
 * @typedef {object} Line
 * @property {string} line
 * @property {string} text
 * @property {string | null} location
 * @property {string | null} rule
 * @property {string[]} speakers
 * @property {number} heard
 */

/**
 * @typedef {object} Log
 * @property {number} start
 * @property {number} end
 * @property {{at: number, clock: number}[]} loads
 * @property {number} speakers
 * @property {number} lines
 * @property {number} marks
 * @property {number} differences
 * @property {boolean} is_cut_short
 * @property {number[]} activity
 */

/**
 * @typedef {object} Status
 * @property {string} file
 * @property {boolean} is_play
 * @property {number} epoch It changes when marks get new numbers.
 * @property {number} version It changes when anything does.
 * @property {{is_error: boolean, message: string, help: string}[]} problems
 * @property {Log | null} log
 */

/**
 * @template T
 * @param {string} view
 * @param {Params} params
 * @returns {Promise<T>}
 */
export async function ask(view, params = {}) {
  const pairs = Object.entries(params).flatMap(([name, value]) =>
    [value ?? []].flat().map((it) => [name, String(it)]),
  );
  const response = await fetch(`api/${view}?${new URLSearchParams(pairs).toString()}`);
  /** @type {unknown} */
  const answer = await response.json();
  if (!response.ok) throw new Error(/** @type {{error: string}} */ (answer).error);
  return /** @type {T} */ (answer);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Runs jobs one at a time, and of those that wait only the latest. So a slow answer is never
 * overtaken, and holding a key down builds no backlog.
 */
export function latestOnly() {
  /** @type {(() => Promise<void>) | undefined} */
  let waiting;
  let isRunning = false;
  const drain = async () => {
    isRunning = true;
    while (waiting) {
      const job = waiting;
      waiting = undefined;
      // The next status says if the program has gone, and brings the views up to date.
      await job().catch(console.warn);
    }
    isRunning = false;
  };
  return (/** @type {() => Promise<void>} */ job) => {
    waiting = job;
    if (!isRunning) void drain();
  };
}

/**
 * Gives a function that asks for a view, and draws the answer in `element` if it is new.
 * @template T
 * @param {string} view
 * @param {HTMLElement} element
 * @param {(answer: T) => import("./dom.js").Child} draw
 */
export function loader(view, element, draw) {
  const run = latestOnly();
  let drawn = "";
  return (/** @type {Params} */ params = {}) => {
    run(async () => {
      try {
        /** @type {T} */
        const answer = await ask(view, params);
        const text = JSON.stringify([params, answer]);
        if (text !== drawn) fill(element, draw(answer));
        drawn = text;
      } catch (error) {
        drawn = "";
        fill(element, empty("This cannot be shown", messageOf(error)));
      }
    });
  };
}
