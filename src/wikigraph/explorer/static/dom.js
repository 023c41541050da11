// Building elements. Every string becomes a text node, so a page's text can never become markup.
"use strict";

const byId = (id) => document.getElementById(id);
const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const isVisible = (element) => element.getClientRects().length > 0;

function shorten(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("").trimEnd()}…`;
}

function fill(parent, ...children) {
  const content = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) content.append(child);
  parent.replaceChildren(content);
  return parent;
}

// el("a.row", {href}, "text") is <a class="row" href=…>text</a>.
function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

// The same for SVG, which takes attributes.
function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.classList.add(...classes);
  return fill(element, children);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The first few items, and a button for more. How many are shown is part of the reader's place, under `name`.
function paged(name, items, first, render, list = el("div")) {
  const more = el("button.more", { name: `more ${name}` });
  let shown = 0;
  function extend(count) {
    for (const item of items.slice(shown, count)) list.append(render(item));
    shown = Math.min(count, items.length);
    more.textContent = `Show more (${figure(items.length - shown)})`;
    more.hidden = shown === items.length;
  }
  more.addEventListener("click", () => {
    const last = list.lastElementChild;
    trail.place.shown[name] = shown + Math.max(first, 200);
    extend(trail.place.shown[name]);
    last.nextElementSibling.querySelector("a")?.focus({ preventScroll: true });
  });
  extend(trail.place.shown[name] ?? (items.length <= first + 2 ? items.length : first));
  return [list, more];
}

// Text in which `backticks` mark code.
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

function dot(group) {
  const mark = el(`span.dot.${group.kind}`);
  mark.style.setProperty("--colour", group.colour);
  return mark;
}

const nodeLink = (node, text = node.title) =>
  el("a.node", { href: node.href, title: node.path ?? node.name }, dot(node.group), el("span", {}, text));

const nodeRow = (node, note) => el("div.row", {}, nodeLink(node), note && el("small", {}, note));

// A choice in the menu beside a view.
const menuEntry = (href, isChosen, name, note) =>
  el("a.row", { href, ariaCurrent: isChosen ? "true" : null }, el("span.grow", {}, name), note && el("small", {}, note));

// Other kinds of address could run a script or start a program.
function webLink(url, ...children) {
  if (!/^(https?:\/\/|mailto:)/i.test(url)) return el("span", { title: url }, children);
  return el("a.web", { href: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

// Each cell is its text, then the key of the node that it may be.
function cellContent(wiki, [text, key]) {
  const node = wiki.byKey.get(key);
  if (node && node.kind !== "url") return nodeLink(node, text);
  return key ? webLink(text, text) : text;
}

function dataTable(name, headings, rows, cellsOf) {
  const row = (each) => el("tr", {}, cellsOf(each).map((cell) => el("td", {}, cell)));
  const [body, more] = paged(name, rows, 100, row, el("tbody"));
  return [el("div.table.scrolls", { id: `${name}-rows` }, el("table", {}, el("thead", {}, el("tr", {}, headings)), body)), more];
}

const sheet = (view, ...content) => el("div.sheet.scrolls", { id: `${view}-sheet`, tabIndex: -1 }, el("div.column", {}, content));

// Lays a view out as a menu and a sheet, and gives the menu.
function splitView(view, ...content) {
  const menu = el("aside.menu.scrolls", { id: `${view}-menu` });
  fill(byId(view), menu, sheet(view, content));
  return menu;
}
