// Asks about the uncertain sites of a refactoring, before anything can be applied.

import * as vscode from "vscode";
import { type Place, reveal } from "./messages";

export interface Site extends Place {
  site: string;
  text: string;
  reason: string;
  group: string;
  included: boolean;
  byHand: boolean;
}

export interface Questions {
  summary: string;
  sites: Site[];
  groups: { id: string; heading: string; reason: string }[];
  canTrace: boolean;
}

/** A site, or a group of several. */
interface Row extends vscode.QuickPickItem {
  sites: Site[];
}

function rowsOf({ sites, groups }: Questions): Row[] {
  return groups.flatMap(({ id, heading, reason }) => {
    const own = sites.filter((site) => site.group === id);
    const rows = own.map((site) => ({
      sites: [site],
      label: site.label,
      description: site.text,
      detail: site.byHand ? `To be changed by hand: ${site.reason}` : own.length === 1 ? site.reason : undefined,
    }));
    return own.length === 1 ? rows : [{ sites: own, label: `$(layers) All ${heading}`, detail: reason }, ...rows];
  });
}

/**
 * Those to include, or that the tests are to decide, or nothing if the user gives up. The editor shows each site as the
 * list reaches it.
 */
export async function askAboutSites(questions: Questions): Promise<string[] | "trace" | undefined> {
  const { summary, sites, canTrace } = questions;
  const origin = vscode.window.activeTextEditor;
  const selection = origin?.selection;
  const items = rowsOf(questions);
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = `${summary}: ${sites.length === 1 ? "1 site is" : `${sites.length} sites are`} uncertain`;
  picker.placeholder = "Tick those that must change too. The others stay as they are.";
  picker.canSelectMany = picker.ignoreFocusOut = picker.matchOnDescription = picker.matchOnDetail = true;
  picker.items = items;
  picker.selectedItems = items.filter((row) => row.sites.length === 1 && row.sites[0]?.included);
  picker.buttons = canTrace ? [{ iconPath: new vscode.ThemeIcon("beaker"), tooltip: "Run the tests to decide" }] : [];

  let showing = Promise.resolve();
  const show = ([item]: typeof picker.activeItems): void => {
    // A file that cannot be opened is still listed.
    const site = item?.sites[0];
    if (site) showing = showing.then(() => reveal(site, true)).catch(() => undefined);
  };
  const included = await new Promise<string[] | "trace" | undefined>((resolve) => {
    picker.onDidChangeActive(show);
    picker.onDidAccept(() => resolve(picker.selectedItems.flatMap((row) => row.sites.map(({ site }) => site))));
    picker.onDidTriggerButton(() => resolve("trace"));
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
