// Finding a page by its title, name, aliases, path, tags or description.
"use strict";

const MOST_MATCHES = 30;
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

function searchFor(text) {
  byId("search").value = text;
  byId("search").focus();
}

function startSearch(currentWiki) {
  const [input, list] = [byId("search"), byId("matches")];
  let rows = [];
  let selected = 0;

  function select(index) {
    selected = (index + rows.length) % rows.length;
    rows.forEach((row, at) => (row.ariaSelected = String(at === selected)));
    rows[selected]?.scrollIntoView({ block: "nearest" });
  }

  function update() {
    list.hidden = !input.value.trim() || document.activeElement !== input;
    input.ariaExpanded = String(!list.hidden);
    const found = list.hidden ? [] : matchesFor(currentWiki(), input.value);
    rows = found.slice(0, MOST_MATCHES).map((node) => Object.assign(nodeRow(node, node.path ?? node.group.name), { role: "option" }));
    const rest = found.length - rows.length;
    fill(list, rows, !found.length && el("p", {}, "No page matches."), rest > 0 && el("p", {}, `and ${figure(rest)} more`));
    select(0);
  }

  function close() {
    input.value = "";
    input.blur();
  }

  input.oninput = input.onfocus = input.onblur = update;
  input.onkeydown = (event) => {
    const actions = {
      ArrowDown: () => select(selected + 1),
      ArrowUp: () => select(selected - 1),
      Enter: () => rows[selected]?.click(),
      Escape: close,
    };
    if (event.isComposing || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  };
  list.onmousedown = (event) => event.preventDefault(); // Else the list would close before the click lands.
  list.onclick = () => setTimeout(close);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("textarea, input:not([type=checkbox])")) return;
    event.preventDefault();
    input.focus();
  });
}
