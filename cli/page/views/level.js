// The level from above, at one moment: bodies, their paths, what they see and what they say.

import { ask, latestOnly, messageOf } from "../api.js";
import { button, empty, fill, h, legend, link, speech, styled, svg } from "../dom.js";
import { clock } from "../format.js";

/** @import { Mark } from "../api.js" */
/** @import { App, View } from "../app.js" */

/** @typedef {[x: number, y: number, z: number]} Point */
/** @typedef {{areas: Point[][], links: Point[][]}} Ground */
/** @typedef {{x: number, z: number, width: number, depth: number}} Box */

/**
 * @typedef {object} Body
 * @property {string} id
 * @property {string | null} name It has one if it is a speaker.
 * @property {string | null} kind
 * @property {number} team
 * @property {number} radius
 * @property {number} sight
 * @property {number} field_of_view
 * @property {Point} position
 * @property {Point} facing
 * @property {boolean} is_stuck
 * @property {Point[]} path
 * @property {string[]} in_sight
 * @property {Mark | null} saying
 */

/** @typedef {{at: number, clock: number, mesh: number | null, bodies: Body[]}} Picture */

const TONES = ["good", "bad", "warm", "cool"];
const STEP_MS = 250;

/** @param {Point[]} points */
const outline = (points) => points.map(([x, , z]) => `${x},${z}`).join(" ");

/** @param {Point[]} points @returns {Box} */
function boxOf(points) {
  const [xs, zs] = [points.map((it) => it[0]), points.map((it) => it[2])];
  const [x, z] = [xs, zs].map((all) => all.reduce((a, b) => Math.min(a, b), Infinity));
  const [right, bottom] = [xs, zs].map((all) => all.reduce((a, b) => Math.max(a, b), -Infinity));
  if (x === undefined || z === undefined || points.length === 0)
    return { x: 0, z: 0, width: 1, depth: 1 };
  const [width, depth] = [(right ?? x) - x, (bottom ?? z) - z];
  const margin = 0.03 * Math.max(width, depth, 30);
  return { x: x - margin, z: z - margin, width: width + 2 * margin, depth: depth + 2 * margin };
}

/** Higher areas are drawn later, and darker. @param {Ground} ground */
function drawGround({ areas, links }) {
  const heights = areas.map((it) => it.reduce((sum, point) => sum + point[1], 0) / it.length);
  const lowest = heights.reduce((a, b) => Math.min(a, b), Infinity);
  const rise = heights.reduce((most, it) => Math.max(most, it - lowest), 4);
  const shapes = areas.map((corners, nth) => ({
    corners,
    share: ((heights[nth] ?? 0) - lowest) / rise,
  }));
  return [
    shapes
      .sort((a, b) => a.share - b.share)
      .map(({ corners, share }) =>
        svg("polygon", {
          class: "area",
          points: outline(corners),
          "fill-opacity": 0.16 + 0.4 * share,
        }),
      ),
    links.map((ends) => svg("polyline", { class: "way", points: outline(ends) })),
  ];
}

/** @param {Body} body */
function drawCone({ position: [x, , z], facing, sight, field_of_view }) {
  const [middle, whole] = [Math.atan2(facing[2], facing[0]), (field_of_view * Math.PI) / 180];
  const rim = Array.from({ length: 25 }, (_, nth) => {
    const angle = middle + whole * (nth / 24 - 0.5);
    return /** @type {Point} */ ([x + sight * Math.cos(angle), 0, z + sight * Math.sin(angle)]);
  });
  return svg("polygon", { class: "cone", points: outline([[x, 0, z], ...rim]) });
}

/** @param {number} team */
const toneOf = (team) => TONES[team % TONES.length] ?? "plain";

/** Each team goes by the kinds that it has now. @param {Body[]} bodies */
function drawKey(bodies) {
  const teams = [...new Set(bodies.map((it) => it.team))].sort((a, b) => a - b);
  /** @type {[string, string, string][]} */
  const entries = teams.map((team) => {
    const kinds = new Set(bodies.filter((it) => it.team === team).map((it) => it.kind));
    return ["●", toneOf(team), [...kinds].sort().join(", ")];
  });
  return legend([...entries, ["┅", "plain", "Path"], ["─", "cool", "In sight"]]);
}

/** @param {App} app @returns {View} */
export function level(app) {
  /** The moment that is shown. With none, it is the log's end. @type {number | undefined} */
  let at;
  /** The id of the body that is kept in the middle. */
  let followed = "";
  /** @type {{name: string, box: Box | undefined}} */
  let ground = { name: "", box: undefined };
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;

  const [floor, cast] = [svg("g", {}), svg("g", {})];
  const map = svg(
    "svg",
    { class: "level", role: "img", "aria-label": "The level from above" },
    floor,
    cast,
  );
  const said = h("div", { class: "said" });
  const body = h("div", { class: "body level-body", tabindex: -1 });
  const time = h("span", { class: "number" });
  const slider = h("input", { type: "range", step: "any", "aria-label": "Moment" });
  const follow = h("select", { "aria-label": "Close up on" });
  const play = button("Play", () => {
    setPlaying(!timer);
  });
  const key = h("div");

  /** @param {Body} it @param {Map<string, Body>} all @param {number} unit A hundredth of the view. */
  function drawBody(it, all, unit) {
    const [[x, , z], radius] = [it.position, Math.max(it.radius, 0.45 * unit)];
    const isWatched = followed === "" ? it.name !== null : it.id === followed;
    const seen = it.in_sight.flatMap((id) => all.get(id) ?? []);
    const title = `${it.name ?? it.kind ?? ""} (${it.id})${it.is_stuck ? ", stuck" : ""}`;
    const dot = svg(
      "circle",
      { class: it.is_stuck ? "dot stuck" : "dot", cx: x, cy: z, r: radius },
      svg("title", {}, title),
    );
    dot.addEventListener("click", () => {
      followed = it.id;
      refresh();
    });
    return svg(
      "g",
      { "data-tone": toneOf(it.team) },
      isWatched && it.sight > 0 && drawCone(it),
      isWatched &&
        seen.map((other) =>
          svg("polyline", { class: "sight", points: outline([it.position, other.position]) }),
        ),
      it.path.length > 0 &&
        svg("polyline", { class: "path", points: outline([it.position, ...it.path]) }),
      dot,
    );
  }

  /** Labels are stacked, since a team stands close together. @param {Body[]} speakers @param {number} unit */
  function drawLabels(speakers, unit) {
    return speakers.map(({ position: [x, , z], name, saying }, nth) =>
      svg(
        "text",
        { x, y: z - unit * (1.5 + 2 * nth), "font-size": 1.5 * unit, "stroke-width": 0.4 * unit },
        `${name ?? ""}: ${saying?.label ?? ""}`,
      ),
    );
  }

  /** @param {Picture} picture */
  function draw({ bodies, clock: now }) {
    const all = new Map(bodies.map((it) => [it.id, it]));
    const [subject, speaking] = [all.get(followed), bodies.filter((it) => it.saying)];
    const reach = subject && (subject.sight || 80 * subject.radius || 30);
    const box =
      subject && reach
        ? {
            x: subject.position[0] - reach,
            z: subject.position[2] - 0.6 * reach,
            width: 2 * reach,
            depth: 1.2 * reach,
          }
        : (ground.box ?? boxOf(bodies.map((it) => it.position)));
    const unit = Math.max(box.width, 1.5 * box.depth) / 100;
    map.setAttribute("viewBox", `${box.x} ${box.z} ${box.width} ${box.depth}`);
    cast.replaceChildren(
      ...bodies.map((it) => drawBody(it, all, unit)),
      ...drawLabels(speaking, unit),
    );
    const lines = speaking.map(
      ({ name, saying: mark }) =>
        mark &&
        link([`${name ?? ""}: `, speech(mark.label)], () => {
          setPlaying(false);
          app.choose({ mark });
        }),
    );
    fill(said, lines);
    const choices = bodies.filter((it) => it.name !== null || it === subject);
    const options = [
      h("option", { value: "" }, "Whole level"),
      ...choices.map((it) => h("option", { value: it.id }, it.name ?? it.kind)),
    ];
    // Replacing them would close the list while it is open.
    if (options.map((it) => it.value).join() !== [...follow.options].map((it) => it.value).join())
      fill(follow, options);
    follow.value = subject?.id ?? "";
    fill(key, drawKey(bodies));
    time.textContent = clock(now);
    if (!map.isConnected) fill(body, key, map, said);
  }

  const run = latestOnly();
  function refresh() {
    slider.min = String(app.status?.log?.start ?? 0);
    slider.max = String(app.status?.log?.end ?? 0);
    slider.value = String(at ?? slider.max);
    run(async () => {
      try {
        /** @type {Picture | null} */
        const picture = await ask("level", { at });
        if (!picture) {
          fill(
            body,
            empty("This log has no bodies", "Try the log of sayso simulate --bots --record."),
          );
          return;
        }
        const name = `${app.status?.epoch} ${picture.mesh}`;
        if (name !== ground.name) {
          /** @type {Ground} */
          const answer = await ask("ground", { mesh: picture.mesh });
          ground = { name, box: answer.areas.length > 0 ? boxOf(answer.areas.flat()) : undefined };
          floor.replaceChildren();
          for (const shape of drawGround(answer).flat()) floor.append(shape);
        }
        draw(picture);
      } catch (error) {
        fill(body, empty("This cannot be shown", messageOf(error)));
      }
    });
  }

  /** @param {boolean} isOn */
  function setPlaying(isOn) {
    clearInterval(timer);
    play.textContent = isOn ? "Pause" : "Play";
    if (isOn && (at ?? Infinity) >= Number(slider.max)) at = Number(slider.min);
    const step = () => {
      at = (at ?? 0) + STEP_MS / 1000;
      if (at >= Number(slider.max) || !element.isConnected) setPlaying(false);
      refresh();
    };
    timer = isOn ? setInterval(step, STEP_MS) : undefined;
  }

  slider.addEventListener("input", () => {
    at = slider.value === slider.max ? undefined : slider.valueAsNumber;
    refresh();
  });
  follow.addEventListener("change", () => {
    followed = follow.value;
    refresh();
  });
  app.addEventListener("choose", () => {
    at = app.choice?.mark?.at ?? at;
  });
  styled(slider, { flex: "1" });
  const element = h(
    "div",
    { class: "view" },
    h("div", { class: "toolbar" }, play, slider, time, follow),
    body,
  );
  return { title: "Level", element, refresh, focus: body.focus.bind(body) };
}
