// Times the inspector on a ten-hour log, against `sayso replay` in the same run. Linux only.
//
//   cargo build --release --package sayso-cli --bins --examples
//   SAYSO=../../target/release/sayso npm run bench

import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Folder, SAYSO, drawn, launch } from "./harness.js";

/** @import { Page } from "playwright-core" */

const ROUNDS = 3;
const FRAMES = 300;
const INPUTS = ["world.saylog", "world.saydb"];

/** Milliseconds of CPU time, of a process or else of those that this one has waited for. @param {number} [pid] */
function cpu(pid) {
  const fields = readFileSync(`/proc/${pid ?? "self"}/stat`, "utf8")
    .split(") ")[1]
    ?.split(" ");
  const at = pid ? 11 : 13;
  return 10 * (Number(fields?.[at]) + Number(fields?.[at + 1]));
}

/** @param {() => unknown} work */
async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @param {number[]} times */
function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (/** @type {number} */ share) =>
    sorted[Math.floor(share * (sorted.length - 1))]?.toFixed(1);
  return `median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms, most ${at(1)} ms`;
}

/** The time between frames, while each one scrolls by so much. @param {Page} page @param {number} across @param {number} down */
const frames = (page, across, down) =>
  page.locator(".rows").evaluate(
    async (rows, { across, down, count }) => {
      /** @type {number[]} */
      const times = [];
      for (let frame = 0; frame <= count; frame++) {
        rows.scrollTop += down;
        rows.querySelector("canvas")?.dispatchEvent(new WheelEvent("wheel", { deltaX: across }));
        times.push(Number(await new Promise(requestAnimationFrame)));
      }
      return times.slice(1).map((now, nth) => now - (times.at(nth) ?? 0));
    },
    { across, down, count: FRAMES },
  );

const folder = new Folder();
try {
  execFileSync(join(dirname(SAYSO), "examples/long_log"), [folder.path]);
  folder.run("build", "world.say", "-o", "world.saydb");
  let address = "";
  /** @param {string} request */
  const ask = async (request) => {
    const response = await fetch(`${address}api/${request}`);
    if (!response.ok) throw new Error(`${request}: ${await response.text()}`);
    return response.text();
  };

  const best = { replay: Infinity, open: Infinity };
  for (let round = 0; round < ROUNDS; round++) {
    await folder.stop();
    const before = cpu();
    folder.run("replay", ...INPUTS);
    best.replay = Math.min(best.replay, cpu() - before);
    address = await folder.inspect(...INPUTS);
    for (const request of ["status", "timeline?to=30&count=30", "transcript?to=30"])
      await ask(request);
    best.open = Math.min(best.open, cpu(folder.servers[0]?.pid));
  }
  const marks = Number(/"marks":(\d+)/.exec(await ask("status"))?.[1]);
  const megabytes = statSync(folder.file("world.saylog")).size / 2 ** 20;
  const memory = /VmHWM:\s*(\d+)/.exec(
    readFileSync(`/proc/${folder.servers[0]?.pid}/status`, "utf8"),
  );
  console.log(
    `${megabytes.toFixed(0)} MB of log, ${marks} marks, ${(Number(memory?.[1]) / 1024).toFixed(0)} MB of memory`,
  );
  console.log(
    `CPU time: replay ${best.replay} ms, open ${best.open} ms, ratio ${(best.open / best.replay).toFixed(2)}`,
  );

  const late = [];
  for (let nth = 1; nth <= 50; nth++)
    late.push(await time(() => ask(`why?mark=${marks - 397 * nth}`)));
  console.log(`why, late in the log: ${spread(late)}`);
  for (const request of [
    "rule?rule=Rule0_19",
    "search?words=word+about+topic",
    "heard",
    "conversations",
    "timeline?count=45",
  ]) {
    console.log(`${request}: ${(await time(() => ask(request))).toFixed(0)} ms`);
  }

  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    await page.goto(address);
    await drawn(page);
    console.log(`frames at rest: ${spread(await frames(page, 0, 0))}`);
    console.log(`frames through time: ${spread(await frames(page, 40, 0))}`);
    for (const key of "------") await page.keyboard.press(key);
    console.log(`frames through time, zoomed out: ${spread(await frames(page, 40, 0))}`);
    await page.keyboard.press("0");
    await drawn(page);
    console.log(
      `frames through speakers, all ten hours in view: ${spread(await frames(page, 0, 60))}`,
    );
  } finally {
    await browser.close();
  }
  if (best.open > 2 * best.replay) process.exitCode = 1;
} finally {
  await folder.remove();
}
