// Builds the page's elements. Whatever the server sends is put into text nodes, and never read as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, children) {
  const made = Object.assign(document.createElement(tag), { className });
  for (const child of children) made.append(child);
  return made;
}

/**
 * Nothing if there are no rows.
 * @param {string} title
 * @param {(Node | string)[][]} rows
 */
export function table(title, rows) {
  const lines = rows.map((cells) => element("tr", "", cells.map((cell) => element("td", "", [cell]))));
  return rows.length ? [element("h2", "", [title]), element("table", "", lines)] : [];
}

/**
 * @param {string} id
 * @param {(Node | string)[]} content
 */
export function fill(id, content) {
  find(id, HTMLElement).replaceChildren(...content);
}

/** @param {string} text */
export function setStatus(text, className = "") {
  Object.assign(find("status", HTMLElement), { textContent: text, className });
}

/** @param {string} id */
export function selectTab(id) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = find(tab.getAttribute("aria-controls") ?? "", HTMLElement);
    panel.hidden = panel.id !== id;
    tab.ariaSelected = String(!panel.hidden);
  }
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
