// The console's page. Whatever the server sends is put into text nodes, and never read as markup.

/** @typedef {import("./answer").Answer} Answer */
/** @typedef {import("./answer").Gate} Gate */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

const repository = find("repository", HTMLSelectElement);
const goal = find("goal", HTMLTextAreaElement);
const form = find("request", HTMLFormElement);
const applyButton = find("apply", HTMLButtonElement);
const events = find("events", HTMLElement);

/** The preview that Apply would write. @type {{repo_path: string, preview: number} | null} */
let shown = null;

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, children) {
  const made = Object.assign(document.createElement(tag), { className });
  for (const child of children) made.append(child);
  return made;
}

/**
 * Nothing if there are no rows.
 * @param {string} title
 * @param {(Node | string)[][]} rows
 */
function table(title, rows) {
  const lines = rows.map((cells) => element("tr", "", cells.map((it) => element("td", "", [it]))));
  return rows.length ? [element("h2", "", [title]), element("table", "", lines)] : [];
}

/**
 * @param {string} id
 * @param {Node[]} content
 */
function fill(id, content) {
  find(id, HTMLElement).replaceChildren(...content);
}

/** @param {string} text */
function setStatus(text, className = "") {
  Object.assign(find("status", HTMLElement), { textContent: text, className });
}

/** @param {string} id */
function selectTab(id) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = find(tab.getAttribute("aria-controls") ?? "", HTMLElement);
    panel.hidden = panel.id !== id;
    tab.ariaSelected = String(!panel.hidden);
  }
}

/** @param {string} line */
function lineClass(line) {
  if (/^(--- (a\/|"|\/dev\/null)|\+\+\+ (b\/|"|\/dev\/null)|[a-z])/.test(line)) return "file";
  return { "+": "added", "-": "removed", "@": "hunk" }[line.charAt(0)] ?? "";
}

/** @param {unknown} plan */
function showPlan(plan) {
  fill("plan", plan ? [element("pre", "", [JSON.stringify(plan, null, 2)])] : []);
}

/** @param {Answer} answer */
function showEdits({ diff, files = [], review }) {
  const lines = diff.split(/\r?\n/).filter((it) => it !== "");
  fill("diff", [element("pre", "", lines.map((it) => element("span", lineClass(it), [it])))]);
  const symbols = Object.entries(review?.symbols ?? {}).flatMap(([fate, all]) => all.map((it) => [fate, it]));
  const nodes = files.map((it) => [it.status, it.origin ? `${it.origin} → ${it.path}` : it.path, it.changed_nodes.join(", ")]);
  fill("structure", [...table("Symbols", symbols), ...table("Files, and the nodes that change", nodes)]);
}

/** @param {Answer} answer */
function showVerdict({ refusal, verification, uncertain, inferred, warnings }) {
  const places = uncertain.length ? [] : (refusal?.locations ?? []);
  const gates = (verification?.gates ?? []).map((it) => [element("span", it.status, [it.status]), it.name, it.detail]);
  fill("verdict", [
    ...table("Places", places.map((it) => [`${it.path}:${it.line}:${it.column}`, it.label ?? ""])),
    ...table("Gates", gates),
    ...table("Lines that no test runs", (verification?.missing_tests ?? []).map((it) => [`${it.path}:${it.line}`, it.hint])),
    ...table("Behaviour differences", (verification?.differences ?? []).map((it) => [it.path, `${it.input}\nbefore: ${it.before}\nafter:  ${it.after}`])),
    ...table("Uncertain sites", uncertain.map((it) => [it.site, `${it.text}\n${it.reason}`])),
    ...table("Sites edited by inference", inferred.map((it) => [it.site, `${it.text}\n${it.reason}`])),
    ...table("Warnings", [...warnings, ...(verification?.warnings ?? [])].map((it) => [it])),
  ]);
}

/** @param {Answer} answer */
function showAnswer(answer) {
  const { refusal, verification, changes } = answer;
  showEdits(answer);
  showVerdict(answer);
  showPlan(answer.plan);
  if (refusal) setStatus(`Refused: ${refusal.message}`, "failed");
  else if (verification) setStatus(`${verification.verdict}: ${verification.reason}`, verification.verdict);
  else setStatus(changes.length ? "Not verified: the project's checks were not run." : "Nothing to change.");
  selectTab(answer.status === "applied" ? "diff" : "verdict");
  offer(answer.preview ? { repo_path: repository.value, preview: answer.preview } : null);
}

/** @param {typeof shown} preview */
function offer(preview) {
  shown = preview;
  applyButton.disabled = !preview;
}

/**
 * @param {string} text
 * @param {string} [className]
 */
function log(text, className = "") {
  events.append(element("li", className, [text]));
}

const listeners = {
  progress: (/** @type {string} */ doing) => log(`${doing}…`),
  plan(/** @type {{instructions: {action: string}[]}} */ plan) {
    log(`Plan: ${plan.instructions.map((it) => it.action).join(", ")}`);
    showPlan(plan);
  },
  edits(/** @type {Answer} */ answer) {
    log(`Edits in ${fileCount(answer)}`);
    showEdits(answer);
  },
  gate: (/** @type {Gate} */ gate) => log(`${gate.name}: ${gate.status}`, gate.status),
  done: showAnswer,
};

/** @param {Answer} answer */
function fileCount({ changes }) {
  return changes.length === 1 ? "1 file" : `${changes.length} files`;
}

/**
 * Throws what the server refuses.
 * @param {string} route
 * @param {object} [body]
 */
async function call(route, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`api/${route}`, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  if (!response.ok) throw new Error((await response.json()).refusal.message);
  return response;
}

/**
 * `EventSource` can send neither a body nor the token.
 * @param {Response} response
 */
async function follow(response) {
  let [unread, isDone] = ["", false];
  const write = (/** @type {string} */ text) => {
    const blocks = (unread + text).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
      if (data) listeners[/** @type {keyof typeof listeners} */ (name)](JSON.parse(data));
      isDone ||= name === "done";
    }
  };
  await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  if (!isDone) throw new Error("the server has ended the run");
}

/** @param {boolean} isRunning */
function setRunning(isRunning) {
  repository.disabled = find("preview", HTMLButtonElement).disabled = isRunning;
  find("cancel", HTMLButtonElement).disabled = !isRunning;
}

async function preview() {
  const text = goal.value.trim();
  offer(null);
  for (const id of ["events", "diff", "structure", "verdict", "plan"]) fill(id, []);
  setStatus("Working…");
  setRunning(true);
  const request = {
    repo_path: repository.value,
    [text.startsWith("{") ? "plan" : "intent"]: text,
    uncertain: find("uncertain", HTMLSelectElement).value,
    verify: find("verify", HTMLInputElement).checked,
  };
  await call("refactor/events", request).then(follow).finally(() => setRunning(false));
}

async function apply() {
  const request = shown ?? {};
  offer(null);
  /** @type {Answer} */
  const answer = await (await call("apply", request)).json();
  showVerdict(answer);
  setStatus(`Changed ${fileCount(answer)}. “resect undo” takes that back.`, "passed");
}

async function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
  /** @type {{repositories: string[]}} */
  const { repositories } = await (await call("repositories")).json();
  repository.replaceChildren(...repositories.map((it) => new Option(it)));
  setStatus("Nothing is written until you press Apply.");
}

/** @param {Promise<unknown>} work */
function reported(work) {
  work.catch((error) => setStatus(error.message, "failed"));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  reported(preview());
});
repository.addEventListener("change", () => offer(null));
applyButton.addEventListener("click", () => reported(apply()));
find("cancel", HTMLElement).addEventListener("click", () => reported(call("cancel", { repo_path: repository.value })));
for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => selectTab(tab.getAttribute("aria-controls") ?? ""));
}
addEventListener("hashchange", () => reported(start()));
reported(start());
