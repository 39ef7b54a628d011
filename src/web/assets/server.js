// Talks to the console's server.

/** The server has answered, with a no. Any other error leaves open what it has done. */
export class Refused extends Error {
  /** @param {import("./answer").Answer} answer */
  constructor(answer) {
    super(answer.refusal?.message);
    this.answer = answer;
  }
}

/**
 * @param {string} route
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
export async function call(route, body, signal) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`api/${route}`, { ...request, headers, signal });
  if (!response.ok) throw new Refused(await response.json());
  return response;
}

/**
 * `EventSource` can send neither a body nor the token.
 * @param {Response} response
 * @param {Record<string, (data: never) => void>} listeners
 */
export async function follow(response, listeners) {
  let [unread, isDone] = ["", false];
  const write = (/** @type {string} */ text) => {
    const blocks = (unread + text).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
      if (data) listeners[name](/** @type {never} */ (JSON.parse(data)));
      isDone ||= name === "done";
    }
  };
  await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  if (!isDone) throw new Error("the server has ended the run");
}

/**
 * @param {string} repo_path
 * @returns {Promise<import("./answer").Standing>}
 */
export async function standingOf(repo_path) {
  return (await call("status", { repo_path })).json();
}

/**
 * Once no run is under way there.
 * @param {string} repository
 */
export async function standingAtRest(repository) {
  for (;;) {
    const standing = await standingOf(repository);
    if (!standing.running) return standing;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}
