// Loads the project's files itself, so that even a function that is not exported can be called.

const { createRequire } = require("node:module");
const path = require("node:path");
const vm = require("node:vm");

const compile = require("./compile.cjs");
const guard = require("./io_guard.cjs");

/** @typedef {{ exports: any, lookUp?: (name: string) => unknown }} Module */

/** @type {Map<string, Module>} */
const modules = new Map();
/** @type {Map<string, string | Error>} */
const compiled = new Map();

/**
 * Compiles a file and all that it may load. A fault counts only once a file is loaded.
 * @param {string} name
 * @param {Record<string, Record<string, string>>} imports
 */
async function prepare(name, imports) {
  if (compiled.has(name)) return;
  compiled.set(name, await compile(path.resolve(name)).catch((error) => new Error(error.message)));
  for (const other of Object.values(imports[name] ?? {})) await prepare(other, imports);
}

/**
 * @param {string} name The file, from the root.
 * @param {Record<string, Record<string, string>>} imports For each file, the file that each specifier names.
 * @returns {Module}
 */
function load(name, imports) {
  const known = modules.get(name);
  if (known) return known;
  const [file, module] = [path.resolve(name), { exports: {} }];
  const code = compiled.get(name) ?? "";
  if (code instanceof Error) throw code;
  const requireHere = (/** @type {string} */ specifier) => {
    const own = imports[name]?.[specifier];
    return guard.within("loading", () => (own ? load(own, imports).exports : createRequire(file)(specifier)));
  };
  const parameters = ["module", "exports", "require", "__filename", "__dirname"];
  const body = `${code.replace(/^#!.*/, "")}\n;module.lookUp = (__name) => eval(__name);`;
  modules.set(name, module);
  try {
    vm.compileFunction(body, parameters)(module, module.exports, requireHere, file, path.dirname(file));
  } catch (error) {
    // Others may hold what it has left half done.
    modules.clear();
    throw error;
  }
  return module;
}

/**
 * A top-level name of a file.
 * @param {string} file
 * @param {string} name
 * @param {Record<string, Record<string, string>>} imports
 * @returns {Promise<unknown>}
 */
module.exports = async (file, name, imports) => {
  await prepare(file, imports);
  const loaded = guard.within("loading", () => load(file, imports));
  try {
    return loaded.lookUp?.(name);
  } catch (error) {
    if (name in loaded.exports) return loaded.exports[name];
    throw error;
  }
};
