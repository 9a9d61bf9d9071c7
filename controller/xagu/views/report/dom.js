"use strict";
// Making elements. Text only ever goes in as text.

const SVG = "http://www.w3.org/2000/svg";

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function addButton(parent, words, onclick, attributes = {}) {
  return Object.assign(add(parent, "button", { type: "button", ...attributes }, words), { onclick });
}

// The first row is the heading. Returns the others' elements.
function addTable(parent, [heading, ...rows]) {
  const table = add(add(parent, "div", { class: "wide", tabindex: 0 }), "table");
  const top = add(table, "tr");
  for (const words of heading) add(top, "th", { scope: "col" }, words);
  return rows.map((cells) => {
    const row = add(table, "tr");
    for (const words of cells) add(row, "td", {}, words);
    return row;
  });
}

// Each entry is a class of line, and what it means.
function addKey(parent, entries) {
  const key = add(parent, "p", { class: "key" });
  for (const [kind, words] of entries) {
    const entry = add(key, "span");
    add(add(entry, "svg", { viewBox: "0 0 12 5" }), "path", { class: kind, d: "M1,2.5h10" });
    entry.append(words);
  }
  return key;
}

// The browser repaints even for a change to the same thing.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setPath(element, path) {
  if (element.getAttribute("d") !== path) element.setAttribute("d", path);
}

// How many rows, each of which begins with its time, have happened by then.
function countUntil(rows, seconds) {
  let low = 0, high = rows.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= seconds) low = middle + 1;
    else high = middle;
  }
  return low;
}

const lastBy = (rows, seconds) => rows[countUntil(rows, seconds) - 1];
const cellName = ([x, y]) => `(${x},${y})`;
const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];

// The left and right arrows step, unless a field or a table needs them.
function onArrow(event, step) {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way || event.altKey || event.target.matches("select, textarea, input:not([type=range]), .wide")) return;
  event.preventDefault();
  step(way);
}
