// Installs sayso.vsix in code-server, and uses it in Chromium as a writer would.
// `sayso`, `code-server` and `chromium` are on the PATH. Screenshots go to out/.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Page } from "playwright-core";

const PATIENCE = 180_000;
const scratch = mkdtempSync(join(tmpdir(), "sayso-vscode-"));
const project = join(scratch, "the café");

function which(program: string): string {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}

function configure(scope: "User" | "Machine", settings: object): void {
  mkdirSync(join(scratch, "data", scope), { recursive: true });
  writeFileSync(join(scratch, "data", scope, "settings.json"), JSON.stringify(settings));
}

function printExtensionLogs(): void {
  const logs = join(scratch, "data/logs");
  for (const file of readdirSync(logs, { recursive: true, encoding: "utf8" })) {
    if (/sayso\.sayso.*\.log$/.test(file)) console.error(readFileSync(join(logs, file), "utf8"));
  }
}

/** Tries until `condition` holds. */
async function until(what: string, condition: () => Promise<boolean> | boolean): Promise<void> {
  const deadline = Date.now() + PATIENCE;
  while (!(await condition())) {
    assert(Date.now() < deadline, `gave up waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

class Writer {
  constructor(readonly page: Page) {}

  /** The editor shows blanks as no-break spaces. */
  shown(selector: string, text: string) {
    const pattern = new RegExp(text.replace(/[[\]().*+?]/g, "\\$&").replaceAll(" ", "\\s+"));
    return this.page.locator(selector, { hasText: pattern }).first();
  }

  async pick(typed: string, row: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.shown(".quick-input-list .monaco-list-row", row).click();
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  }

  async open(file: string): Promise<void> {
    await this.shown(".explorer-item", file).dblclick();
    await this.shown(".tab.active", file).waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await this.shown(".statusbar-item", `Ln ${line}, Col ${column}`).waitFor();
  }

  async colourOf(word: string): Promise<string> {
    const token = this.shown(".editor-instance .view-line span span", word);
    return token.evaluate((it) => getComputedStyle(it).color);
  }

  async photograph(name: string): Promise<void> {
    await this.page.screenshot({ path: `out/${name}.png` });
  }
}

async function write(writer: Writer): Promise<void> {
  const { page } = writer;
  const [line, output] = [".editor-instance .view-line", ".panel .view-line"];
  await writer.open("main.say");
  await writer.shown(".codelens-decoration", "Play this rule").waitFor();
  await until("a keyword, a rule, a concept, a text and a comment to differ in colour", async () => {
    const words = ["criterion", "HelloInTheRain", "SmallTalk", "Lovely day", "Anyone can say"];
    return new Set(await Promise.all(words.map((word) => writer.colourOf(word)))).size === words.length;
  });

  await writer.goTo(19, 29);
  await page.keyboard.type(" weather=");
  await writer.shown(".suggest-widget .monaco-list-row", "sun").waitFor();
  await writer.photograph("completion");
  await writer.shown(".suggest-widget .monaco-list-row", "sun").click();
  await writer.shown(line, "Raining weather=sun").waitFor();
  await page.locator(".squiggly-warning").first().waitFor();
  await writer.goTo(19, 28);
  await page.keyboard.press("Shift+End");
  await page.keyboard.type("gg ");
  await page.keyboard.press("Escape");
  await page.locator(".squiggly-error").first().waitFor();
  await writer.goTo(19, 24);
  await page.locator(".lightBulbWidget, .codicon-gutter-lightbulb").first().waitFor();
  await page.keyboard.press("Control+.");
  await writer.shown(".action-widget .monaco-list-row", 'Change to "Raining"').waitFor();
  await writer.photograph("quick-fix");
  await page.keyboard.press("Enter");
  await page.locator(".squiggly-error").first().waitFor({ state: "detached" });

  await writer.goTo(20, 55);
  await page.keyboard.press("F12");
  await writer.shown(".statusbar-item", "Ln 25, Col 6").waitFor();

  await writer.goTo(17, 10);
  await writer.pick(">sayso: Play", "Play This Rule");
  await writer.shown(output, "For what? Drowning?").waitFor();
  await writer.pick(">Show or Focus Hover", "Show or Focus Hover");
  await writer.shown(".monaco-hover", "Beats, when both match").waitFor();
  await writer.photograph("hover");
  await page.keyboard.press("Escape");

  await writer.goTo(17, 10);
  await page.keyboard.press("F2");
  await page.locator(".rename-box input").fill("WetHello");
  await page.keyboard.press("Enter");
  await writer.shown(".notification-toast", "saved games know").waitFor();
  await until("the play file to be renamed in", () =>
    readFileSync(join(project, "main.play"), "utf8").includes("expect ada WetHello"),
  );

  await writer.open("main.play");
  await writer.shown(".codelens-decoration a", "Play this file").click();
  await writer.shown(output, "We must stop meeting like this.").waitFor();
  await writer.photograph("play");
}

execFileSync("sayso", ["new", project]);
// VS Code takes its PATH from a login shell. A path is a setting of the machine that the server runs on.
configure("Machine", { "sayso.path": which("sayso") });
configure("User", {
  "telemetry.telemetryLevel": "off",
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
});
const own = ["--config", join(scratch, "config.yaml"), "--user-data-dir", join(scratch, "data")];
own.push("--extensions-dir", join(scratch, "extensions"));
const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: scratch };
execFileSync("code-server", [...own, "--install-extension", "sayso.vsix"], { env });

const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-workspace-trust";
const server = spawn("code-server", [...own, ...flags.split(" ")], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
try {
  let address: string | undefined;
  createInterface(server.stdout).on("line", (it) => (address ??= /listening on (http:\S+)/.exec(it)?.[1]));
  await until("code-server to listen", () => address !== undefined);
  const browser = await chromium.launch({ executablePath: which("chromium") });
  const writer = new Writer(await browser.newPage({ viewport: { width: 1200, height: 1000 } }));
  try {
    writer.page.setDefaultTimeout(PATIENCE);
    await writer.page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
    await writer.page.goto(`${address}?folder=${encodeURIComponent(project)}`);
    await write(writer);
  } catch (failure) {
    await writer.photograph("failure");
    printExtensionLogs();
    throw failure;
  } finally {
    await browser.close();
  }
} finally {
  if (server.pid !== undefined && server.exitCode === null) {
    process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
  }
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
