// Elements, numbers in words, and the tip under the pointer.
"use strict";

// Strings among the children become text nodes, so users' text is never parsed as markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...children) => html("p", { class: "note" }, children);
const code = (text) => html("code", {}, text);
const numberCell = (text) => html("td", { class: "number" }, text);
const swatch = (colour, letter) =>
  html("span", { class: "swatch", style: `background:${colour}` }, letter);

// A heading that starts with ">" is over a column of numbers.
function table(headings, rows) {
  const cells = headings.map((text) =>
    text.startsWith(">") ? html("th", { class: "number" }, text.slice(1)) : html("th", {}, text),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, cells)), html("tbody", {}, rows));
}

// A table in a box of its own, which starts with row `shown` in the middle.
function scroller(headings, rows, shown) {
  const box = html("div", { class: "scroller" }, table(headings, rows));
  requestAnimationFrame(() => (box.scrollTop = rows[shown]?.offsetTop - box.clientHeight / 2));
  return box;
}

// Each part has a `share` of the width, and may have a `colour`.
function bar(parts, className = "") {
  return html(
    "div",
    { class: `bar ${className}` },
    parts.map(({ share, colour }) =>
      html("span", { style: `width:${100 * share}%;${colour ? `background:${colour}` : ""}` }),
    ),
  );
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const ratio = (part, whole) => (whole ? part / whole : 0);

const numberFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const grouped = (number) => numberFormat.format(number);
const counted = (number, noun) => `${grouped(number)} ${noun}${grouped(number) === "1" ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const spaced = (name) => name.replaceAll("_", " ");
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
const baseName = (path) => path.replace(/\/+$/, "").split("/").pop();

function scaled(value, step, units) {
  let index = 0;
  for (; value >= step && index < units.length - 1; index++) value /= step;
  return `${grouped(value)} ${units[index]}`;
}
const byteSize = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const duration = (microseconds) => scaled(1000 * microseconds, 1000, ["ns", "µs", "ms", "s"]);

// The least of 1, 2, 5, 10, 20, ... that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

// The first index at which `isPast` holds, given that it holds from there on.
function firstIndex(items, isPast) {
  let low = 0,
    high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Without lines, hides the tip.
function showTip(event, lines) {
  const tip = document.getElementById("tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.filter(Boolean).map((line) => html("div", {}, line)));
  tip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tip;
  const below = event.clientY + 20;
  tip.style.left = `${clamp(event.clientX + 14, 0, document.body.clientWidth - width - 4)}px`;
  tip.style.top = `${below + height < innerHeight ? below : event.clientY - height - 12}px`;
}
