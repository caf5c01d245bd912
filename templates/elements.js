// The report's types, and the only ways in which its text enters the page.

/**
 * @typedef {"orphaned" | "suspect" | "deleting" | "unknown" | "retained" | "owned" | "unmanaged"} Verdict
 * @typedef {{
 *   kind: string, id: string, name: string | null, account: string, region: string | null,
 *   stack: string | null, stack_id: string | null, verdict: Verdict,
 *   evidence: {code: string, message: string}[],
 *   blocked_by: string[], blockers: {id: string, reason: string, remedy: string}[],
 *   uses: string[], parts: string[], monthly_cost_usd: number, unpriced?: string[], collected: boolean,
 * }} Resource
 * @typedef {{
 *   id: string, name: string, verdict: Verdict, reason: string, since: string | null,
 *   resources: Partial<Record<Verdict, number>>, monthly_cost_usd: number, leftover_cost_usd: number,
 *   unpriced?: string[],
 *   waiting: string[], hanging: string[], next: string | null,
 * }} Stack
 * @typedef {{stack_id: string, summary: string, notes: {code: string, message: string}[]}} Facts
 * @typedef {{observed_at: string, stacks: Stack[], resources: Resource[], facts?: Facts[]}} Findings
 */

/**
 * Spells out control characters and direction overrides, which could disguise a name.
 * @param {string} text
 */
function inert(text) {
  const active = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/gu;
  return text.replace(active, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @template {Element} E
 * @param {E} parent
 * @param {(Node | string)[]} children
 * @returns {E}
 */
function fill(parent, children) {
  for (const child of children) parent.append(typeof child === "string" ? inert(child) : child);
  return parent;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 */
function html(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  return fill(element, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return fill(element, children);
}

/** @param {string} id */
function shortId(id) {
  return id.replace(/^arn:([^:]*:){4}/, "");
}
