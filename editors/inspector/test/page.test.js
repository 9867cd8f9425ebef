// The page in real Chromium. Each test waits for what it expects, and never for a time.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { Folder, drawn, launch } from "../harness.js";

/** @import { Page } from "playwright-core" */

const SCRIPT = `memory hits default 0
concept Chat { when busy wait 9 }
concept Alarm { priority 5 }
rule Ouch { concept Hit line ouch "Ow." remember hits+=1 }
rule NearlyDown { concept Hit criteria health<0.3 line down "That’s the last straw!" then any Comfort }
rule Comfort { concept Comfort line comfort "Lean on me." }
rule Chat { concept Chat line chat "Nice day." }
rule Dance { concept Dance criteria music=1 line dance "Shall we?" }
rule Alarm { concept Alarm line alarm "Run!" }
`;
const PLAY = `mount main.say
speaker al
speaker bea
say al Hit health=0.9
wait 3
say al Hit health=0.5
wait 1
say bea Chat
wait 2
say al Alarm
wait 3
say bea Dance
wait 1
`;

const browser = await launch();
after(() => browser.close());

/**
 * A test fails too if its page logs an error, breaks its policy or asks another host for anything.
 * @param {string} name
 * @param {(page: Page, folder: Folder, open: (...words: string[]) => Promise<void>) => Promise<void>} body
 * @param {{example?: string, expected?: RegExp}} options `expected` matches errors that are meant.
 */
function scenario(name, body, { example, expected } = {}) {
  test(name, async () => {
    const [folder, page] = [
      new Folder(example),
      await browser.newPage({ viewport: { width: 1400, height: 800 } }),
    ];
    /** @type {string[]} */
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (it) => it.type() === "error" && faults.push(it.text()));
    page.on("request", (it) => new URL(it.url()).hostname === "127.0.0.1" || faults.push(it.url()));
    writeFileSync(folder.file("main.say"), SCRIPT);
    writeFileSync(folder.file("a.play"), PLAY);
    try {
      await body(page, folder, async (...words) => {
        await page.goto(await folder.inspect(...words));
      });
      assert.deepEqual(
        faults.filter((it) => !expected?.test(it)),
        [],
      );
    } finally {
      await page.close();
      await folder.remove();
    }
  });
}

/** @param {Page} page @param {string} selector @param {string | RegExp} text */
const shows = (page, selector, text) =>
  page.locator(selector).filter({ hasText: text }).first().waitFor();

/** @param {Page} page @param {string} name */
const goTo = (page, name) => page.getByRole("link", { name }).click();

/** The red, green and blue of the timeline's canvas at a place. @param {Page} page @param {number} x @param {number} y */
const pixel = (page, x, y) =>
  page
    .locator(".rows canvas")
    .evaluate(
      (/** @type {HTMLCanvasElement} */ canvas, at) =>
        [...(canvas.getContext("2d")?.getImageData(at.x, at.y, 1, 1).data ?? [])].slice(0, 3),
      { x, y },
    );

scenario("the keyboard reaches every kind of mark, and each says why", async (page, _, open) => {
  await open("a.play");
  await drawn(page);
  for (const [key = "", ...texts] of [
    ["Home", "Hit at 0:00.0", "Said in full"],
    ["ArrowRight", "Hit at 0:03.0", "health is 0.5", "speaker's memory, written by Ouch at 0:00.0"],
    ["ArrowDown", "Waited 1 s", "has to wait, because al is saying Ouch"],
    ["n", "Cut off after 1 s: it was interrupted"],
    ["End", "no rule can answer", "music is missing"],
    ["?", "Zoom in, out"],
  ]) {
    await page.keyboard.press(key);
    for (const text of texts) await shows(page, "aside", text);
  }
  await shows(page, "[aria-live]", "bea, 0:09.0, Silence: Dance");
});

scenario(
  "it is painted in light and in dark, and a click chooses a line",
  async (page, _, open) => {
    await open("a.play");
    await drawn(page);
    const onFirstLine = { x: 200, y: 57 };
    const colours = async () => [
      await pixel(page, onFirstLine.x, onFirstLine.y),
      await pixel(page, 200, 130),
    ];
    const light = await colours();
    assert.deepEqual(light, [
      [17, 115, 106],
      [251, 250, 247],
    ]);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.getByRole("button", { name: "Light" }).waitFor();
    await drawn(page);
    assert.deepEqual(await colours(), [
      [86, 207, 193],
      [20, 24, 28],
    ]);
    await page.getByRole("button", { name: "Light" }).click();
    await drawn(page);
    assert.deepEqual(await colours(), light);
    await page.locator(".rows canvas").click({ position: onFirstLine });
    await shows(page, "aside", "Hit at 0:00.0");
    await page.getByRole("listitem").filter({ hasText: "Run!" }).click();
    await shows(page, "aside", "Alarm at 0:06.0");
  },
);

scenario(
  "a quote leads to the tally, to a moment, and to the fact that would have changed it",
  async (page, _, open) => {
    await open("a.play");
    await drawn(page);
    await page.keyboard.press("/");
    await page.keyboard.type("thats the final straw");
    await shows(page, "main tr", /last straw.*never heard/);
    await page.keyboard.press("Enter");
    await shows(page, ".obstacle", /It needs health<0.3.*2 of 2.*health is 0.5/);
    await page.getByRole("button", { name: "See it at 0:00.0" }).press("Enter");
    await shows(page, "aside", "The rule you asked about");
    await page.getByLabel("Value of health").fill("0.1");
    await page.keyboard.press("Enter");
    await shows(page, "aside .callout", /Supposing health=0.1.*NearlyDown.*In the log: Ouch/);
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Value of health");
    await page.getByLabel("Suppose a fact").fill("mood<3");
    await page.keyboard.press("Enter");
    await shows(page, "[role=alert]", "write KEY=VALUE");
    await page.getByRole("button", { name: "Back to the real facts" }).press("Enter");
    await page.getByRole("heading", { name: "Winner" }).waitFor();
    await page.keyboard.press("Backspace");
    await shows(page, "aside", "What stood in its way");
  },
  { expected: /status of 400/ },
);

scenario("a miss names the half of a criterion that failed", async (page, folder, open) => {
  const script = SCRIPT.replace("music=1", "Keen") + "criterion Keen who=bea and music=1\n";
  writeFileSync(folder.file("main.say"), script);
  await open("a.play");
  await drawn(page);
  await page.keyboard.press("End");
  await shows(page, ".blame", /^music=1 fails$/);
});

scenario(
  "saving a source shows what would differ, and a mistake keeps the old rules",
  async (page, folder, open) => {
    folder.run("play", "a.play", "--record", "a.saylog");
    await open("a.saylog", "main.say");
    await goTo(page, "Changes");
    await shows(page, "main", "Nothing has been edited");
    writeFileSync(folder.file("main.say"), SCRIPT.replace("health<0.3", "health<0.60"));
    await shows(page, "main .card", /was.*Ow\..*now.*last straw/);
    await shows(page, "#problems", "The game ran another build of main");
    writeFileSync(folder.file("main.say"), "rule {");
    await shows(page, "#problems", /main\.say:1:\d+: error/);
    await page.getByRole("button", { name: "last straw" }).click();
    await shows(page, "aside", /Winner\s*NearlyDown/);
  },
);

scenario(
  "it follows a game from before its log is there, through a cut and a restart",
  async (page, folder, open) => {
    folder.run("play", "a.play", "--record", "whole.saylog");
    const [whole, log] = [readFileSync(folder.file("whole.saylog")), folder.file("live.saylog")];
    await open("live.saylog", "main.say");
    await shows(page, "#problems", "Start the game with recording on");
    const cut = whole.indexOf("Alarm");
    writeFileSync(log, whole.subarray(0, cut));
    await shows(page, "#size", "3 lines · ends in mid-call");
    appendFileSync(log, whole.subarray(cut));
    await shows(page, ".transcript", "Run!");
    writeFileSync(folder.file("a.play"), "mount main.say\nspeaker cy");
    folder.run("play", "a.play", "--record", "live.saylog");
    await shows(page, "main", "Nobody has been asked to speak yet");
    await folder.stop();
    await shows(page, "#problems", "sayso inspect has stopped");
  },
  { expected: /net::ERR_/ },
);

scenario("a log that does not fit the rules says what to do", async (page, folder, open) => {
  folder.run("play", "a.play", "--record", "a.saylog");
  await open("a.saylog");
  await shows(page, "#problems", /needs the database "main".*with that database or its script/);
});

scenario("script text stays text, in every view", async (page, folder, open) => {
  const text = "<img src=x><b id=made>bold</b> &amp;";
  writeFileSync(folder.file("main.say"), SCRIPT.replace('"Ow."', `"${text}" then any Comfort`));
  writeFileSync(
    folder.file("a.play"),
    `mount main.say\nspeaker "<i id=made>"\nsay "<i id=made>" Hit note="${text}"\nwait`,
  );
  await open("a.play");
  await drawn(page);
  await page.keyboard.press("Home");
  await shows(page, "aside", text);
  await shows(page, "aside h2", "<i id=made>");
  for (const view of ["Timeline", "Conversations", "Heard", "Search"]) {
    await goTo(page, view);
    if (view === "Search") await page.getByRole("searchbox", { name: "Search" }).fill("bold");
    await shows(page, "main", text);
    assert.equal(await page.locator("#made, main img, aside img").count(), 0);
  }
});

scenario("a thousand speakers are scrolled through a few at a time", async (page, folder, open) => {
  const speakers = Array.from({ length: 1000 }, (_, nth) => `speaker g${nth} as guard\n`);
  writeFileSync(
    folder.file("a.play"),
    `capacity speakers=1000 speaker_facts=4 speaker_memory=4\nmount main.say\n${speakers.join("")}say g0 Chat\nwait 60\nsay g999 Alarm\nwait`,
  );
  /** @type {number[]} */
  const counts = [];
  page.on("request", (it) => counts.push(Number(new URL(it.url()).searchParams.get("count"))));
  await open("a.play");
  await drawn(page);
  await page.keyboard.press("End");
  await shows(page, "aside h2", "guard 1000");
  await page.waitForFunction(() => (document.querySelector(".rows")?.scrollTop ?? 0) > 50_000);
  await drawn(page);
  assert.ok(Math.max(...counts) > 0 && Math.max(...counts) < 60);
  await page.getByLabel("Show only these speakers").fill("nobody");
  await shows(page, "main", "No speaker has that name");
});

scenario("the graph and the lists show what was heard", async (page, _, open) => {
  await open("a.play");
  await goTo(page, "Conversations");
  await shows(page, ".node[data-tone=good]", "Ouch");
  await page.locator(".node[data-tone=bad]").filter({ hasText: "Comfort" }).press("Enter");
  await shows(page, "aside", "its concept was never raised");
  await page.keyboard.press("4");
  await shows(page, "main tr", /Ow\.Ouch20:03\.0/);
  await page.getByLabel("List").selectOption("Never heard");
  await shows(page, "main tr", "Lean on me.");
  await goTo(page, "Story");
  await shows(page, "main", "There is no story");
});

scenario(
  "quests and the director are drawn over time",
  async (page, _, open) => {
    await open("dragon.play");
    await goTo(page, "Story");
    await page.getByRole("button", { name: /Persuade: failed/ }).click();
    await shows(page, "aside", "at 0:06.0");
    await open("director.play");
    await goTo(page, "Story");
    await page.getByRole("img", { name: "Intensity, up to 100" }).waitFor();
    await page.getByRole("button", { name: "Phase: Relax" }).waitFor();
  },
  { example: "story" },
);

// The log is from a run of examples/agents.
scenario("an actor's stack is shown at each change", async (page, _, open) => {
  await open(`${import.meta.dirname}/actions.saylog`, "main.say");
  await goTo(page, "Actions");
  await shows(page, ".body", "No actor at this moment");
  await page.getByRole("button", { name: "Previous change" }).click();
  await shows(page, ".body tr", "PickUp is done (picked it up)");
  await page.getByLabel("Moment").fill("4");
  await shows(page, ".body tr", /Patrol.*suspended/);
  await page.getByLabel("Actor").fill("bram");
  await shows(page, ".body", "No actor at this moment");
});

scenario(
  "the level is shown from above, with paths, sight and speech",
  async (page, folder, open) => {
    folder.run("simulate", "bots.say", "--bots", "--record", "run.saylog");
    await open("run.saylog", "bots.say");
    await goTo(page, "Level");
    await page.getByLabel("Moment").fill("1");
    await page.locator("svg.level .area").first().waitFor();
    await shows(page, "svg.level text", "The ferry leaves at dark.");
    assert.equal(await page.locator("svg.level .cone").count(), 4);
    await page.locator("svg.level .path").first().waitFor({ state: "attached" });
    await page.locator(".said").getByRole("button", { name: "The ferry leaves" }).click();
    await shows(page, "aside", "LevelStart");
    await page.getByRole("button", { name: "Play" }).click();
    await page.locator("svg.level .sight").first().waitFor({ state: "attached" });
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByLabel("Close up on").selectOption("mira");
    await page.locator("svg.level .cone").nth(1).waitFor({ state: "detached" });
  },
  { example: "bots" },
);

scenario(
  "a performance's blocks and tracks are drawn over time",
  async (page, _, open) => {
    await open("blackout.play");
    await goTo(page, "Tracks");
    await page.getByRole("button", { name: "Dark: DarkAgain", exact: true }).waitFor();
    await page.getByRole("button", { name: "lad: say: InTheDark (halted)" }).click();
    await shows(page, "aside", "Who put the lamp out?");
  },
  { example: "piano" },
);
