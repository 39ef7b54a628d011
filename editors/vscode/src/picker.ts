// Asks for the file that code is to move to.

import { posix } from "node:path";
import * as vscode from "vscode";

/** `fresh` is the index of a new file among those that the typed text may mean. */
type Item = vscode.QuickPickItem & { fresh?: number };

/** One of the project's files in the language of `proposed`, or a new one. Those that exist come first. */
export async function pickFile(title: string, proposed: string, root: vscode.Uri): Promise<string | undefined> {
  const endings = /\.pyi?$/.test(proposed) ? ["py", "pyi"] : ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
  const foreign = "**/{node_modules,site-packages,.*}/**";
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(root, `**/*.{${endings}}`), foreign, 5000);
  const paths = found.map((uri) => posix.relative(root.path, uri.path)).sort();

  const read = (typed: string): { existing: string[]; fresh: string[] } => {
    const meant = typed.trim() ? readings(typed.trim(), proposed, endings) : [proposed];
    const existing = paths.filter((path) => meant.some((one) => path === one || path.endsWith(`/${one}`)));
    return { existing, fresh: meant.filter((path) => !paths.includes(path)) };
  };
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = title;
  picker.placeholder = "Pick a file, or type a new one's name or path";
  const list = (typed: string): void => {
    const { existing, fresh } = read(typed);
    // VS Code puts the labels that match the typed text first, so a new file's path is not its label.
    picker.items = [
      ...existing.map((label) => ({ label, alwaysShow: true })),
      ...fresh.map((description, index) => ({ label: "$(new-file) New file", description, alwaysShow: true, fresh: index })),
      ...paths.filter((path) => !existing.includes(path)).map((label) => ({ label })),
    ];
  };
  list("");
  return new Promise<string | undefined>((resolve) => {
    picker.onDidChangeValue(list);
    picker.onDidAccept(() => {
      // The list lags behind quick typing, so the text counts.
      const [picked] = picker.selectedItems;
      const { existing, fresh } = read(picker.value);
      if (picked && picked.fresh === undefined) resolve(picked.label);
      else resolve(fresh[picked?.fresh ?? (existing.length > 0 ? -1 : 0)] ?? existing[0]);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/** The paths that `typed` may stand for. It may lack its ending, and a bare name may be beside `proposed`. */
function readings(typed: string, proposed: string, endings: string[]): string[] {
  const hasEnding = endings.includes(posix.extname(typed).slice(1));
  const stem = endings.includes("py") && !typed.includes("/") ? typed.replaceAll(".", "/") : typed;
  const file = hasEnding ? typed : stem + (stem.endsWith("/") ? posix.basename(proposed) : posix.extname(proposed));
  const beside = file.includes("/") ? [] : [posix.join(posix.dirname(proposed), file)];
  return [...new Set([...beside, posix.normalize(file)])];
}
