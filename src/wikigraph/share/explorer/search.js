// Finding a page by its title, name, aliases, path, tags or description.
"use strict";

const MOST_SUGGESTED = 8;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[\s_-]+/g, " ").trim();

function matchesFor(wiki, typed) {
  const phrase = folded(typed);
  const words = phrase.split(" ");
  const scored = [];
  for (const node of wiki.nodes) {
    if (node.kind === "url") continue;
    node.names ??= [node.title, node.name, ...node.aliases].map(folded);
    node.text ??= folded([...node.names, node.path, ...node.types, ...node.tags.map((tag) => `#${tag}`), node.description].join(" "));
    if (!words.every((word) => node.text.includes(word))) continue;
    const tests = [(name) => name === phrase, (name) => name.startsWith(phrase), (name) => words.every((word) => name.includes(word))];
    const score = tests.filter((test) => node.names.some(test)).length + (node.kind === "page" ? 1.5 : 0);
    scored.push({ node, score });
  }
  return scored.sort((a, b) => b.score - a.score || byBacklinks(a.node, b.node)).map(({ node }) => node);
}

// The path stands on a line of its own, since it may be all that tells two pages apart.
function matchRow(node) {
  return el("a.match", { href: node.href }, dot(node.group), el("span", {}, node.title, el("small", {}, node.path ?? node.group.name)));
}

class SearchView {
  constructor() {
    this.content = el("div");
    fill(byId("found"), sheet("found", this.content));
  }

  show(wiki, { params }) {
    const words = params.get("words") ?? "";
    const nodes = matchesFor(wiki, words);
    fill(this.content,
      el("h1", {}, words),
      el("h3", {}, "By title, path or tag", el("small", {}, figure(nodes.length))),
      nodes.length ? paged("names", nodes, 50, matchRow) : el("p.lead", {}, "No page matches."));
  }
}

function startSearch(currentWiki) {
  const [input, list] = [byId("search"), byId("matches")];
  let rows = [];
  let selected = 0;

  function select(index) {
    selected = (index + rows.length) % rows.length;
    rows.forEach((row, at) => Object.assign(row, { id: `match-${at}`, role: "option", ariaSelected: String(at === selected) }));
    input.setAttribute("aria-activedescendant", rows[selected]?.id ?? "");
    rows[selected]?.scrollIntoView({ block: "nearest" });
  }

  function update() {
    const words = input.value.trim();
    list.hidden = !words || document.activeElement !== input;
    input.ariaExpanded = String(!list.hidden);
    const found = list.hidden ? [] : matchesFor(currentWiki(), words);
    const everything = el("a.match.all", { href: addressOf("#/search", { words }) }, `All results (${figure(found.length)})`);
    rows = list.hidden ? [] : [...found.slice(0, MOST_SUGGESTED).map(matchRow), everything];
    fill(list, rows);
    select(0);
  }

  function close() {
    input.value = "";
    input.blur();
  }

  for (const type of ["input", "focus", "blur"]) input.addEventListener(type, update);
  input.addEventListener("keydown", (event) => {
    const actions = {
      ArrowDown: () => select(selected + 1),
      ArrowUp: () => select(selected - 1),
      Enter: () => rows[selected]?.click(),
      Escape: close,
    };
    if (event.isComposing || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Else the list would close before the click lands.
  list.addEventListener("click", close);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("textarea, select, input:not([type=checkbox])")) return;
    event.preventDefault();
    input.focus();
  });
}
