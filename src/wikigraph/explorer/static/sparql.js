// The SPARQL box, with the named queries. It needs `wikigraph serve`.
// The address holds the query that ran, and the reader's place holds what was typed since.
"use strict";

const OWN_QUERY = {
  name: "Your own query",
  description: "The usual prefixes need no declaring. Ctrl+Enter runs the query.",
  parameters: {},
  text: "SELECT ?type (COUNT(?page) AS ?pages) WHERE {\n  ?page a wg:ContentPage, ?type .\n}\nGROUP BY ?type\nORDER BY DESC(?pages)\n",
};

const editable = (query) => query.text.replace(/^# description:.*\n+/, "");

class SparqlView {
  constructor() {
    this.heading = el("div");
    this.editor = el("textarea", { name: "text", ariaLabel: "SPARQL", spellcheck: false, autocapitalize: "off" });
    this.fields = el("div.fields");
    this.results = new Results("result");
    const form = el("form", {}, this.editor, el("div.actions", {}, el("button.primary", {}, "Run"), this.fields));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.run();
    });
    form.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.run();
    });
    form.addEventListener("input", () => {
      trail.place.draft = this.typed();
      if (this.chosen === OWN_QUERY) memory.set("own query", this.editor.value);
      this.markDraft();
    });
    this.menu = splitView("sparql", this.heading, form, this.results.element);
  }

  fetch() {
    return askJson("queries").catch((error) => error);
  }

  async show(wiki, { params }, fetched) {
    const queries = fetched instanceof Error ? [] : fetched;
    const name = params.get("query");
    const unknown = { ...OWN_QUERY, name, description: "", text: "", fault: `There is no query named '${name}'.` };
    const chosen = name ? (queries.find((query) => query.name === name) ?? unknown) : OWN_QUERY;
    const usual = (chosen === OWN_QUERY && memory.get("own query")) || editable(chosen);
    const values = Object.entries(chosen.parameters).map(([key, preset]) => [key, params.get(`$${key}`) ?? preset ?? exampleOf(wiki, key)]);
    Object.assign(this, { chosen, asked: { query: params.get("text") ?? usual, parameters: Object.fromEntries(values) } });
    if (chosen === OWN_QUERY) trail.amend({ text: this.asked.query });
    const entry = (query, href) => menuEntry(href, query === chosen, query.name, query.fault ? "⚠ unreadable" : Object.keys(query.parameters).join(", "));
    fill(this.menu, entry(OWN_QUERY, "#/sparql"), el("h3", {}, "Named queries"),
      queries.map((query) => entry(query, addressOf("#/sparql", { query: query.name }))));
    fill(this.heading, el("h1", {}, chosen.name), el("p.lead", {}, chosen.description), fetched instanceof Error && fault(fetched));
    this.fillForm(trail.place.draft ?? this.asked);
    const parameters = Object.fromEntries(values.filter(([, value]) => value.trim()));
    await this.results.show(wiki, [this.asked, chosen.fault], async () => {
      if (chosen.fault && !params.has("text")) throw new Error(chosen.fault);
      const answer = await askJson("query", { method: "POST", body: JSON.stringify({ ...this.asked, parameters }) });
      return () => answerTable(wiki, answer);
    });
    this.markDraft();
  }

  // A form that has this already is left alone, and so is the caret.
  fillForm(wanted) {
    if (JSON.stringify(wanted) === JSON.stringify(this.typed())) return;
    this.editor.value = wanted.query;
    this.editor.rows = Math.min(18, Math.max(7, wanted.query.split("\n").length));
    fill(this.fields, Object.entries(wanted.parameters).map(([name, value]) =>
      el("label", {}, name, el("input", { name, value, spellcheck: false, autocapitalize: "off" }))));
  }

  typed() {
    const given = [...this.fields.querySelectorAll("input")].map((input) => [input.name, input.value]);
    return { query: this.editor.value, parameters: Object.fromEntries(given) };
  }

  markDraft() {
    const isEdited = JSON.stringify(this.typed()) !== JSON.stringify(this.asked);
    if (this.results.render) this.results.mark(isEdited ? "These rows are from before your change. Run the query again." : null);
  }

  run() {
    const { query, parameters } = this.typed();
    const values = Object.fromEntries(Object.entries(parameters).map(([name, value]) => [`$${name}`, value]));
    const isAsNamed = this.chosen !== OWN_QUERY && query === editable(this.chosen);
    this.results.question = null;
    trail.place.draft = null;
    trail.go(trail.address.with({ ...values, text: isAsNamed ? null : query }), trail.look());
  }
}

// A value to start with: of the page last opened, or else of the most linked.
function exampleOf(wiki, parameter) {
  const opened = wiki.byKey.get(new Address(memory.get("last page")?.hash ?? "").key);
  const pages = [opened, ...[...wiki.pages].sort(byBacklinks)].filter((node) => node?.kind === "page");
  const read = { page: (node) => node.name, type: (node) => node.types[0], tag: (node) => node.tags[0] };
  return Object.hasOwn(read, parameter) ? (pages.map(read[parameter]).find(Boolean) ?? "") : "";
}

function answerTable(wiki, { columns, rows, more, notes }) {
  const count = counted(rows.length, "row");
  return [
    notes.map((note) => el("p.notice", {}, note)),
    el("p.lead", {}, more ? withCode(`The first ${count}. \`wikigraph query\` gives them all.`) : count),
    rows.length > 0 && dataTable("answer", columns.map((name) => el("th", {}, name)), rows, (row) => row.map((cell) => cellContent(wiki, cell))),
  ];
}
