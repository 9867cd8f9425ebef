// The frame: tabs, problems, the theme, and asking the program what has changed.

import { ask } from "./api.js";
import { App } from "./app.js";
import { byId, empty, fill, h, tag } from "./dom.js";
import { clock, count } from "./format.js";
import { startPanel } from "./panel/panel.js";
import { timeline } from "./timeline/view.js";
import { actions } from "./views/actions.js";
import { changes } from "./views/changes.js";
import { conversations } from "./views/conversations.js";
import { heard } from "./views/heard.js";
import { level } from "./views/level.js";
import { search } from "./views/search.js";
import { story } from "./views/story.js";
import { tracks } from "./views/tracks.js";

/** @import { Status } from "./api.js" */

const POLL_MS = 400;

const app = new App();
const views = [timeline, search, conversations, heard, story, actions, tracks, level, changes].map(
  (create) => create(app),
);
const refreshPanel = startPanel(app, byId("panel"));
const follow = /** @type {HTMLInputElement} */ (byId("follow"));
const nothing = empty("Nothing to show yet", "The note above says what is missing.");

/** @param {{title: string}} view */
const hashOf = (view) => `#${view.title.toLowerCase()}`;
const current = () => views.find((view) => hashOf(view) === location.hash) ?? views[0];
const tabs = views.map((view, nth) =>
  h("a", { href: hashOf(view), "aria-keyshortcuts": nth + 1 }, view.title),
);
const badge = h("span");
tabs.at(-1)?.append(badge);
byId("tabs").append(...tabs);

function showView() {
  const [view, log] = [current(), app.status?.log];
  tabs.forEach((tab, nth) => (tab.ariaCurrent = views[nth] === view ? "page" : null));
  const element = view && log ? view.element : nothing;
  if (app.status && !element.isConnected) byId("view").replaceChildren(element);
  if (log) view?.refresh();
}

/** @param {number} nth */
function goTo(nth) {
  const view = views[nth];
  if (!view) return;
  if (view !== current()) history.pushState(null, "", hashOf(view));
  showView();
  view.focus?.();
}

/** @param {Status["problems"]} problems */
function showProblems(problems) {
  const notes = problems.map(({ is_error, message, help }) =>
    h(
      "div",
      { "data-tone": is_error ? "bad" : "warm" },
      h(message.trim().includes("\n") ? "pre" : "b", {}, message.trim()),
      h("p", {}, help),
    ),
  );
  const element = byId("problems");
  // A screen reader would read the same ones out again.
  if (notes.map((it) => it.textContent).join("") !== element.textContent) fill(element, notes);
}

/** @param {Status} status */
function showStatus(status) {
  const [{ file, log }, before] = [status, app.status];
  app.status = status;
  document.title = `${file} – sayso inspect`;
  fill(byId("file"), file.split(/[\\/]/).at(-1));
  byId("file").title = file;
  const parts = log
    ? [clock(log.end - log.start, 0), count(log.speakers, "speaker"), count(log.lines, "line")]
    : [];
  fill(byId("size"), [...parts, ...(log?.is_cut_short ? ["ends in mid-call"] : [])].join(" · "));
  fill(badge, log?.differences ? tag(log.differences.toLocaleString("en"), "warm") : null);
  byId("follow-label").hidden = status.is_play;
  showView();
  if (!before) current()?.focus?.();
  if (status.epoch !== before?.epoch) refreshPanel();
}

async function poll() {
  try {
    /** @type {Status} */
    const status = await ask("status", { paused: follow.checked ? null : 1 });
    showProblems(status.problems);
    if (JSON.stringify(status) !== JSON.stringify(app.status)) showStatus(status);
  } catch {
    const help = "Run it again, and open the address that it prints.";
    showProblems([{ is_error: true, message: "sayso inspect has stopped.", help }]);
  }
  setTimeout(() => void poll(), POLL_MS);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string | null} chosen */
function setTheme(chosen) {
  const theme = chosen ?? (prefersDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  fill(byId("theme"), theme === "dark" ? "Light" : "Dark");
  app.dispatchEvent(new Event("theme"));
}

byId("theme").addEventListener("click", () => {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
});
prefersDark.addEventListener("change", () => {
  setTheme(null);
});
addEventListener("hashchange", showView);
app.addEventListener("reveal", () => {
  goTo(0);
});
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping =
    target instanceof Element && target.matches("select, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") current()?.focus?.();
  else if (isTyping) return;
  else if (key === "/") goTo(1);
  else if (/^[1-9]$/.test(key)) goTo(Number(key) - 1);
  else if (key === "w") byId("panel").focus();
  else if (key === "Backspace") app.back();
  else if (key === "?") app.choose(undefined);
  else return;
  event.preventDefault();
});

setTheme(null);
void poll();
