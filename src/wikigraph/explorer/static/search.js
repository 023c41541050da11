// Finding a page by its title, name, aliases, path, tags or description, and under `serve` by its text.
"use strict";

const MOST_SUGGESTED = 8;
const PASSAGES_AT_FIRST = 20;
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

// The part of a passage around the first of the words, with them marked.
function excerpt(passage, words) {
  const text = passage.replace(/\s+/g, " ");
  const terms = words.match(/[\p{L}\p{N}]{3,}|[^\p{ASCII}\p{P}\s]+/gu)?.sort((a, b) => b.length - a.length) ?? [];
  const places = terms.map((term) => text.toLowerCase().indexOf(term.toLowerCase()));
  const start = text.lastIndexOf(" ", Math.max(0, (places.find((place) => place >= 0) ?? 0) - 70)) + 1;
  const shown = shorten(`${start ? "…" : ""}${text.slice(start)}`, 260);
  return terms.length ? shown.split(new RegExp(`(${terms.join("|")})`, "iu")).map((part, index) => (index % 2 ? el("mark", {}, part) : part)) : shown;
}

class SearchView {
  constructor() {
    this.names = el("div");
    this.results = new Results("passages");
    fill(byId("found"), sheet("found", this.names, this.results.element));
  }

  async show(wiki, { params }) {
    const words = params.get("words") ?? "";
    const nodes = matchesFor(wiki, words);
    const searchesText = wiki.isServed && /^\s*[^#\s]/.test(words);
    fill(this.names,
      el("h1", {}, words),
      el("h3", {}, "By title, path or tag", el("small", {}, figure(nodes.length))),
      nodes.length ? paged("names", nodes, searchesText ? MOST_SUGGESTED : 50, matchRow) : el("p.lead", {}, "No page matches."),
      searchesText && el("h3", {}, "In the text"));
    this.results.element.hidden = !searchesText;
    if (!searchesText) return;
    const request = { words, limit: trail.place.shown.passages ?? PASSAGES_AT_FIRST };
    await this.results.show(wiki, request, async () => {
      const answer = await askJson("search", { method: "POST", body: JSON.stringify(request) });
      return () => this.passages(wiki, answer, request);
    }, { keepsRows: trail.isSettled });
  }

  passages(wiki, { matches, remark }, { words, limit }) {
    const row = ({ path, line, heading, text }) => {
      const node = wiki.byKey.get(path);
      return node && el("a.match", { href: wiki.hrefAt(node, line) }, dot(node.group), el("span", {},
        el("strong", {}, node.title), heading && heading !== node.title && ` › ${heading}`,
        el("small", {}, `${path}:${line}`),
        excerpt(text, words)));
    };
    const onclick = () => {
      trail.place.shown.passages = limit * 4;
      this.show(wiki, trail.address);
    };
    return [remark && el("p.lead", {}, remark), matches.map(row), matches.length === limit && el("button.more", { onclick }, "Show more")];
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
    const offer = currentWiki().isServed ? "All results, and search the text" : `All results (${figure(found.length)})`;
    const everything = el("a.match.all", { href: addressOf("#/search", { words }) }, offer);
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
