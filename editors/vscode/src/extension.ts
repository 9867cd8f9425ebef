// Starts `sayso lsp`, and shows what playing a rule or a play file says. The server decides all else.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

const LANGUAGES = ["sayso", "sayso-play", "sayso-txt"];
// A project may include these too, so the server needs their unsaved text.
const OTHER_FILES = "**/{*.txt,*.csv,*.tsv,*.po,sayso.toml}";

let client: LanguageClient | undefined;
let turn: Promise<void> = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const transcript = vscode.window.createOutputChannel("sayso");
  const log = vscode.window.createOutputChannel("sayso server", { log: true });
  const options: LanguageClientOptions = {
    documentSelector: [
      ...LANGUAGES.map((language) => ({ scheme: "file", language })),
      { scheme: "file", pattern: OTHER_FILES },
    ],
    outputChannel: log,
    middleware: {
      async executeCommand(command, args, next) {
        transcript.replace(String(await next(command, args)));
        transcript.show(true);
      },
    },
  };
  // One at a time, so that two servers never run.
  const restart = () => (turn = turn.then(deactivate).then(() => start(options)));
  context.subscriptions.push(
    transcript,
    log,
    vscode.commands.registerCommand("sayso.play", play),
    vscode.commands.registerCommand("sayso.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("sayso") && restart()),
  );
  return restart();
}

export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  // It rejects if the server has died, and is then stopped already.
  await stopping?.dispose().catch(() => {});
}

async function start(options: LanguageClientOptions): Promise<void> {
  const command = vscode.workspace.getConfiguration("sayso").get<string>("path") || "sayso";
  try {
    await promisify(execFile)(command, ["lsp", "--help"]);
    client = new LanguageClient("sayso", "sayso", { command, args: ["lsp"] }, options);
    await client.start();
  } catch (failure) {
    options.outputChannel?.appendLine(String(failure));
    void offerSetting(`"${command} lsp" cannot be run. Install or update sayso, or say where it is.`);
  }
}

async function offerSetting(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open the setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "sayso.path");
  }
}

async function play(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  await turn;
  if (!client?.isRunning()) {
    await offerSetting("sayso's server is not running.");
  } else if (editor) {
    await vscode.commands.executeCommand("sayso.run", editor.document.uri.toString(), editor.selection.active.line);
  }
}
