// Asks the questions that come with a code action, and then runs it.

import { posix } from "node:path";
import * as vscode from "vscode";

type Question = { field: string; prompt: string } & (
  | { kind: "text" | "file"; value: string }
  | { kind: "choices"; choices: string[]; picked: string[] }
);

export interface Form {
  order: object;
  questions: Question[];
  root: string;
}

export async function fillIn({ order, questions, root }: Form): Promise<void> {
  const answers: Record<string, string | string[]> = {};
  for (const question of questions) {
    const answer = await ask(question, vscode.Uri.parse(root));
    // An empty list of parameters is an answer.
    if (answer === undefined || (answer.length === 0 && question.field !== "parameters")) return;
    answers[question.field] = answer;
  }
  await vscode.commands.executeCommand("resect.run", { ...order, answers });
}

export async function askIntent(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const [start, end] = [editor.selection.start, editor.selection.end].map(({ line, character }) => ({ line, character }));
  const uri = editor.document.uri.toString();
  const question: Question = { field: "intent", prompt: "What should be done?", kind: "text", value: "" };
  await fillIn({ order: { uri, range: { start, end } }, questions: [question], root: uri });
}

async function ask(question: Question, root: vscode.Uri): Promise<string | string[] | undefined> {
  switch (question.kind) {
    case "text": {
      const { prompt, value } = question;
      return (await vscode.window.showInputBox({ prompt, value, ignoreFocusOut: true }))?.trim();
    }
    case "file":
      return pickFile(question.prompt, question.value, root);
    case "choices": {
      const items = question.choices.map((label) => ({ label, picked: question.picked.includes(label) }));
      const picked = await vscode.window.showQuickPick(items, { title: question.prompt, canPickMany: true });
      return picked?.map((it) => it.label);
    }
  }
}

/** One of the project's files in the language of `proposed`, or a new one. */
async function pickFile(title: string, proposed: string, root: vscode.Uri): Promise<string | undefined> {
  const endings = proposed.endsWith(".py") ? "py" : "{ts,tsx,mts,cts,js,jsx,mjs,cjs}";
  const foreign = "**/{node_modules,site-packages,.*}/**";
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(root, `**/*.${endings}`), foreign, 5000);
  const paths = found.map((it) => posix.relative(root.path, it.path)).sort();

  const picker = vscode.window.createQuickPick();
  picker.title = title;
  picker.placeholder = "Pick a file, or type a new one's path with its ending";
  const list = (typed: string): void => {
    const fresh = typed.trim() || proposed;
    const isNew = posix.extname(fresh) !== "" && !paths.includes(fresh);
    const create = isNew ? [{ label: fresh, description: "new file" }] : [];
    picker.items = [...create, ...paths.map((label) => ({ label }))];
  };
  list("");
  return new Promise<string | undefined>((resolve) => {
    picker.onDidChangeValue(list);
    picker.onDidAccept(() => {
      // The list lags behind quick typing.
      const path = picker.selectedItems[0]?.label ?? picker.value.trim();
      if (posix.extname(path)) resolve(path);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
