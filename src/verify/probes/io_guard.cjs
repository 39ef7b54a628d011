// Stops the project's code before it touches anything outside the process.

const fs = require("node:fs");
const net = require("node:net");

const READS = /^(read|stat|lstat|fstat|exists|access|realpath|open|close)/;

const guard = {
  /** @type {"off" | "loading" | "calling"} */
  mode: "off",
  /** @type {string | undefined} */
  offence: undefined,

  /**
   * @template T
   * @param {"off" | "loading" | "calling"} mode
   * @param {() => T} work
   */
  within(mode, work) {
    const outer = guard.mode;
    guard.mode = mode;
    try {
      return work();
    } finally {
      guard.mode = outer;
    }
  },
};

/**
 * @param {string} label
 * @param {any} owner
 * @param {string[]} names
 */
function watch(label, owner, names = Object.keys(owner).filter((it) => /^[a-z]/.test(it))) {
  for (const name of names.filter((it) => typeof owner[it] === "function")) {
    /** @param {unknown[]} given */
    const check = (given) => {
      const writes = name.startsWith("open") && typeof given[1] === "string" && given[1] !== "r";
      const isHarmless = guard.mode === "loading" && label === "fs" && READS.test(name) && !writes;
      if (guard.mode !== "off" && !isHarmless) {
        guard.offence = `${label}.${name}`;
        throw new Error(`${guard.offence} is not allowed here`);
      }
    };
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, given) => (check(given), Reflect.apply(target, self, given)),
      construct: (target, given) => (check(given), Reflect.construct(target, given)),
    });
  }
}

watch("fs", fs);
watch("fs", fs.promises);
watch("child_process", require("node:child_process"));
watch("dns", require("node:dns"));
watch("dns", require("node:dns").promises);
watch("dgram", require("node:dgram"));
watch("net", net.Socket.prototype, ["connect"]);
watch("net", net.Server.prototype, ["listen"]);
watch("worker_threads", require("node:worker_threads"), ["Worker"]);
watch("process", process, ["exit", "kill", "abort", "chdir"]);
watch("globalThis", globalThis, ["fetch"]);
require("node:module").syncBuiltinESMExports();

module.exports = guard;
