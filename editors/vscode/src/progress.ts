// Shows work that can be cancelled in a notification. In the status bar, Cancel would be out of sight.

import * as vscode from "vscode";
import {
  type LanguageClient,
  type ProgressToken,
  type WorkDoneProgressBegin,
  WorkDoneProgressCancelNotification,
  type WorkDoneProgressEnd,
  type WorkDoneProgressReport,
} from "vscode-languageclient/node";

/** Most refactorings are done by then. */
const DELAY_MS = 500;

interface Work {
  message?: string;
  bar?: vscode.Progress<{ message?: string }>;
  end(): void;
}

const running = new Map<ProgressToken, Work>();

/** Whether nothing is left to do with the event. */
export function showProgress(
  client: LanguageClient,
  token: ProgressToken,
  event: WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd,
): boolean {
  const work = running.get(token);
  if (event.kind === "begin" && event.cancellable) {
    running.set(token, begin(event.title, () => void client.sendNotification(WorkDoneProgressCancelNotification.type, { token })));
  } else if (event.kind === "report" && work) {
    work.message = event.message;
    work.bar?.report({ message: event.message });
  } else if (event.kind === "end") {
    work?.end();
    running.delete(token);
  }
  return running.has(token);
}

/** For a server that has stopped. */
export function endAllProgress(): void {
  running.forEach((work) => work.end());
  running.clear();
}

function begin(title: string, cancel: () => void): Work {
  const work: Work = { end: () => clearTimeout(timer) };
  const options = { location: vscode.ProgressLocation.Notification, title: `resect: ${title}`, cancellable: true };
  const timer = setTimeout(() => {
    const ended = new Promise<void>((resolve) => (work.end = resolve));
    void vscode.window.withProgress(options, (bar, cancellation) => {
      work.bar = bar;
      bar.report({ message: work.message });
      cancellation.onCancellationRequested(cancel);
      return ended;
    });
  }, DELAY_MS);
  return work;
}
