// The SPARQL box, with the named queries. It needs `wikigraph serve`.
"use strict";

const OWN_QUERY = {
  name: "Your own query",
  description: "The usual prefixes need no declaring. Ctrl+Enter runs the query.",
  parameters: {},
  text: "SELECT ?type (COUNT(?page) AS ?pages) WHERE {\n  ?page a wg:ContentPage, ?type .\n}\nGROUP BY ?type\nORDER BY DESC(?pages)\n",
};

async function ask(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is `wikigraph serve` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

class SparqlView {
  constructor() {
    this.menu = el("aside");
    this.heading = el("div");
    this.editor = el("textarea", { ariaLabel: "SPARQL", spellcheck: false });
    this.fields = el("div.fields");
    this.result = el("div", { id: "result", ariaLive: "polite" });
    const form = el("form", {}, this.editor, el("div.actions", {}, el("button.primary", {}, "Run"), this.fields));
    form.onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    form.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.run();
    });
    fill(byId("sparql"), this.menu, el("div.sheet", {}, el("div.column", {}, this.heading, form, this.result)));
  }

  // `page` is the one last opened, which a query about a page starts with.
  async show(wiki, page) {
    Object.assign(this, { wiki, page });
    try {
      this.queries = await (await ask("queries")).json();
    } catch (error) {
      this.queries = [];
      fill(this.result, el("pre.fault", {}, error.message));
    }
    if (this.chosen) this.showMenu();
    else this.choose(OWN_QUERY);
  }

  showMenu() {
    const entry = (query) => el("button.row", {
      title: query.description,
      ariaPressed: String(query.name === this.chosen.name),
      onclick: () => this.choose(query),
    }, el("span.grow", {}, query.name), el("small", {}, Object.keys(query.parameters).join(", ")));
    fill(this.menu, entry(OWN_QUERY), el("h3", {}, "Named queries"), this.queries.map(entry));
  }

  choose(query) {
    if (this.chosen === OWN_QUERY) OWN_QUERY.text = this.editor.value;
    this.chosen = query;
    this.showMenu();
    this.editor.value = query.text.replace(/^# description:.*\n+/, "");
    this.editor.rows = Math.min(18, Math.max(7, this.editor.value.split("\n").length));
    fill(this.heading, el("h1", {}, query.name), el("p.lead", {}, query.description));
    fill(this.fields, Object.entries(query.parameters).map(([name, preset]) =>
      el("label", {}, name, el("input", { name, value: preset ?? this.example(name), spellcheck: false }))));
    this.run();
  }

  example(parameter) {
    const pages = [this.page, ...[...this.wiki.pages].sort(byBacklinks)].filter((node) => node?.kind === "page");
    const read = { page: (node) => node.name, type: (node) => node.types[0], tag: (node) => node.tags[0] };
    return Object.hasOwn(read, parameter) ? (pages.map(read[parameter]).find(Boolean) ?? "") : "";
  }

  async run() {
    const given = [...this.fields.querySelectorAll("input")].filter((input) => input.value.trim());
    const parameters = Object.fromEntries(given.map((input) => [input.name, input.value]));
    const request = { method: "POST", body: JSON.stringify({ query: this.editor.value, parameters }) };
    this.latest = request;
    fill(this.result, el("p.lead", {}, "Running…"));
    const shown = await ask("query", request)
      .then(async (response) => this.table(await response.json()))
      .catch((error) => el("pre.fault", {}, error.message));
    if (this.latest === request) fill(this.result, shown);
  }

  table({ columns, rows, more }) {
    const cell = ([text, path]) => {
      const node = this.wiki.byKey.get(path);
      return el("td", {}, node ? el("a", { href: node.href }, dot(node.group), text) : text);
    };
    return [
      el("p.lead", {}, more ? `The first ${counted(rows.length, "row")}. /sparql gives them all.` : counted(rows.length, "row")),
      rows.length > 0 && el("div.table", {}, el("table", {},
        el("thead", {}, el("tr", {}, columns.map((name) => el("th", {}, name)))),
        el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell)))))),
    ];
  }
}
