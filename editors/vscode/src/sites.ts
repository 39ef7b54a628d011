// Asks about the uncertain sites of a refactoring, before anything can be applied.

import * as vscode from "vscode";
import { type Place, reveal } from "./messages";

export interface Site extends Place {
  site: string;
  text: string;
  reason: string;
  included: boolean;
  byHand: boolean;
}

/** Those to include, or nothing if the user gives up. The editor shows each site as the list reaches it. */
export async function askAboutSites(summary: string, sites: Site[]): Promise<string[] | undefined> {
  const origin = vscode.window.activeTextEditor;
  const selection = origin?.selection;
  const items = sites.map((site) => ({
    site,
    label: site.label,
    description: site.text,
    detail: site.byHand ? `To be changed by hand: ${site.reason}` : site.reason,
  }));
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  picker.title = `${summary}: ${sites.length === 1 ? "1 site is" : `${sites.length} sites are`} uncertain`;
  picker.placeholder = "Tick those that must change too. The others stay as they are.";
  picker.canSelectMany = picker.ignoreFocusOut = picker.matchOnDescription = picker.matchOnDetail = true;
  picker.items = items;
  picker.selectedItems = items.filter(({ site }) => site.included);

  let showing = Promise.resolve();
  const show = ([item]: typeof picker.activeItems): void => {
    // A file that cannot be opened is still listed.
    if (item) showing = showing.then(() => reveal(item.site, true)).catch(() => undefined);
  };
  const included = await new Promise<string[] | undefined>((resolve) => {
    picker.onDidChangeActive(show);
    picker.onDidAccept(() => resolve(picker.selectedItems.map(({ site }) => site.site)));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
    show(items);
  }).finally(() => picker.dispose());
  await showing;
  if (origin?.document.uri.scheme === "file") {
    await vscode.window.showTextDocument(origin.document, { selection, viewColumn: origin.viewColumn });
  }
  return included;
}
