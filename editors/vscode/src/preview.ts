// A change that waits for the user's word, as a diff of all its files with Apply and Discard above it.
//
// It is applied whole. Refactor Preview would let the user untick a part, which neither the guards nor a verdict cover.

import * as vscode from "vscode";
import { type Questions, type Site, askAboutSites } from "./sites";

type File = { uri: string; text: string } | null;

export interface Preview extends Questions {
  id: number;
  notes: string[];
  sites: (Site & { decided: boolean })[];
  /** Each before and after. */
  files: [File, File][];
}

const SCHEME = "resect-preview";
const MOST_NOTES = 4;
const { executeCommand } = vscode.commands;
const { tabGroups } = vscode.window;

/** The server's command for an answer, with what follows the preview's id. */
function commandFor(answer: string[] | "trace" | undefined): [string, ...unknown[]] {
  return answer === "trace" ? ["resect.trace"] : answer ? ["resect.decide", answer] : ["resect.discard"];
}

export class Previews implements vscode.TextDocumentContentProvider {
  private open?: { preview: Preview; title: string };
  /** Whether the next questions are those that a run of the tests has left, whose warnings say why. */
  private isTracing = false;
  private readonly texts = new Map<string, string>();
  private readonly status = vscode.window.createStatusBarItem("resect.preview", vscode.StatusBarAlignment.Left);

  constructor(
    private readonly output: vscode.LogOutputChannel,
    subscriptions: vscode.Disposable[],
  ) {
    this.status.name = "resect: Preview";
    this.status.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    subscriptions.push(
      this.status,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      tabGroups.onDidChangeTabGroups(() => this.refresh()),
      tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.some((tab) => this.isOwn(tab)) && this.tabs().length === 0) void this.finish("resect.discard");
        this.refresh();
      }),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "";
  }

  async show(preview: Preview): Promise<void> {
    await this.close();
    if (preview.sites.some((site) => !site.decided)) {
      if (this.isTracing) this.showNotes({ ...preview, sites: [], notes: preview.notes.filter((note) => note.startsWith("Warning")) });
      const [command, ...more] = commandFor(await askAboutSites(preview));
      this.isTracing = command === "resect.trace";
      await executeCommand(command, preview.id, ...more);
      return;
    }
    this.open = { preview, title: `Preview: ${preview.summary}` };
    this.showNotes(preview);
    await this.reveal();
  }

  async reveal(): Promise<void> {
    const open = this.open;
    if (!open) return;
    const side = (file: File, name: string): vscode.Uri | undefined => {
      if (!file) return undefined;
      const uri = vscode.Uri.parse(file.uri).with({ scheme: SCHEME, query: `${open.preview.id}-${name}` });
      this.texts.set(uri.toString(), file.text);
      return uri;
    };
    const earlier = this.tabs();
    const resources = open.preview.files.map(([before, after]) => {
      const sides = [side(before, "before"), side(after, "after")];
      return [sides[1] ?? sides[0], ...sides];
    });
    await executeCommand("vscode.changes", open.title, resources);
    await tabGroups.close(this.tabs().filter((tab) => earlier.includes(tab) && !tab.isActive));
    this.refresh();
  }

  async finish(command: string, ...more: unknown[]): Promise<void> {
    const id = this.open?.preview.id;
    await this.close();
    if (id !== undefined) await executeCommand(command, id, ...more);
  }

  async reviewSites(): Promise<void> {
    const open = this.open;
    const answer = open && (await askAboutSites(open.preview));
    if (answer && this.open === open) await this.finish(...commandFor(answer));
  }

  /** Tells the server nothing. */
  async close(): Promise<void> {
    const tabs = this.tabs();
    this.open = undefined;
    this.texts.clear();
    this.refresh();
    if (tabs.length > 0) await tabGroups.close(tabs);
  }

  /** The verdict has had a notification of its own. */
  private showNotes({ notes, sites }: Preview): void {
    const left = sites.filter((site) => !site.included).length;
    const all = notes.filter((note) => !/^(SAFE|UNPROVEN): /.test(note));
    if (left > 0) all.unshift(`${left === 1 ? "1 uncertain site stays as it is" : `${left} uncertain sites stay as they are`}.`);
    all.forEach((note) => this.output.info(note));
    if (all.length === 0) return;
    const more = all.length > MOST_NOTES ? [`and ${all.length - MOST_NOTES} more`] : [];
    const show = all.some((note) => note.startsWith("Warning")) ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
    void show(`resect: ${[...all.slice(0, MOST_NOTES), ...more].join(" · ")}`, "Show Output").then((choice) => choice && this.output.show(true));
  }

  /** VS Code gives no other handle on the tab of several diffs. It adds the number of files to the title. */
  private isOwn(tab: vscode.Tab | undefined): boolean {
    return !!this.open && !!tab?.label.startsWith(this.open.title);
  }

  private tabs(): vscode.Tab[] {
    return tabGroups.all.flatMap((group) => group.tabs).filter((tab) => this.isOwn(tab));
  }

  private refresh(): void {
    const { activeTab } = tabGroups.activeTabGroup;
    const isActive = this.isOwn(activeTab);
    // Or the next file that is opened would take its place.
    if (isActive && activeTab?.isPreview) void executeCommand("workbench.action.keepEditor");
    void executeCommand("setContext", "resect.previewIsOpen", !!this.open);
    void executeCommand("setContext", "resect.previewIsActive", isActive);
    void executeCommand("setContext", "resect.previewHasSites", !!this.open?.preview.sites.length);
    this.status.text = isActive ? "$(check) resect: apply this preview" : "$(diff) resect: a preview is waiting";
    this.status.command = isActive ? "resect.applyPreview" : "resect.showPreview";
    if (this.open) this.status.show();
    else this.status.hide();
  }
}
