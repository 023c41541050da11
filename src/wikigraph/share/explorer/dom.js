// Building elements. Every string becomes a text node, so a page's text can never become markup.
"use strict";

const byId = (id) => document.getElementById(id);
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

function shorten(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("").trimEnd()}…`;
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

// el("a.row", {href}, "text") is <a class="row" href=…>text</a>.
function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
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

// The first few items, and a button for more.
function paged(items, first, render) {
  const list = el("div");
  const more = el("button.more", { onclick: () => extend(Math.max(first, 200)) });
  function extend(count) {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + count).map(render));
    more.textContent = `Show more (${figure(items.length - list.childElementCount)})`;
    more.hidden = list.childElementCount === items.length;
  }
  extend(items.length <= first + 2 ? items.length : first);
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

function nodeRow(node, note, hint = node.path ?? node.name) {
  const title = el("span.grow", {}, node.title);
  return el("a.row", { href: node.href, title: hint }, dot(node.group), title, note && el("small", {}, note));
}
