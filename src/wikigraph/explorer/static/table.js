// A table of pages, as `wikigraph list` gives it. It needs `wikigraph serve`.
"use strict";

// How `list` writes a condition, and how it reads. KEY and VALUE are filled in.
const CONDITIONS = new Map([
  ["is", "KEY=VALUE"], ["is not", "KEY!=VALUE"], ["contains", "KEY~VALUE"], ["does not contain", "KEY!~VALUE"],
  ["is more than", "KEY>VALUE"], ["is at least", "KEY>=VALUE"], ["is less than", "KEY<VALUE"], ["is at most", "KEY<=VALUE"],
  ["is filled in", "KEY"], ["is empty", "!KEY"],
]);
const KEYS_AT_FIRST = 12;
const VALUES_IN_A_CELL = 12;

class TableView {
  constructor() {
    this.heading = el("div");
    this.key = el("select", { name: "key", ariaLabel: "Key" });
    this.test = el("select", { name: "test", ariaLabel: "Comparison" }, [...CONDITIONS.keys()].map((name) => el("option", {}, name)));
    this.value = el("input", { name: "value", ariaLabel: "Value", placeholder: "value", required: true, autocapitalize: "off" });
    this.test.addEventListener("change", () => {
      this.value.disabled = !CONDITIONS.get(this.test.value).includes("VALUE");
    });
    const form = el("form.actions", {}, this.key, this.test, this.value, el("button.primary", {}, "Filter"));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const parts = { KEY: this.key.value, VALUE: this.value.value.trim() };
      const condition = CONDITIONS.get(this.test.value).replace(/KEY|VALUE/g, (name) => parts[name]);
      this.value.value = "";
      this.change({ where: [...new Set([...trail.address.params.getAll("where"), condition])] });
    });
    this.conditions = el("p.tags");
    this.results = new Results("pages");
    this.menu = splitView("table", this.heading, form, this.conditions, this.results.element);
  }

  change(changes) {
    trail.go(trail.address.with(changes), { ...trail.look(), shown: { keys: trail.place.shown.keys } });
  }

  async show(wiki, { params }) {
    const [types, where, columns, sort] = ["type", "where", "column", "sort"].map((name) => params.getAll(name));
    const ofType = grouped(wiki.pages.filter((node) => node.isContent).flatMap((node) => node.types), (type) => type);
    fill(this.menu, menuEntry("#/table", !types.length, "All pages"), ofType.size > 0 && el("h3", {}, "Types"),
      [...ofType].sort((a, b) => b[1].length - a[1].length).map(([type, own]) =>
        menuEntry(addressOf("#/table", { type }), types.includes(type), type, figure(own.length))));
    fill(this.heading, el("h1", {}, types.join(", ") || "All pages"));
    fill(this.conditions, where.map((condition) => el("button.tag", {
      ariaLabel: `Remove ${condition}`,
      onclick: () => this.change({ where: where.filter((each) => each !== condition) }),
    }, `${condition} ×`)));
    const listing = { types, where, columns, sort };
    await this.results.show(wiki, listing, async () => {
      const table = await askJson("list", { method: "POST", body: JSON.stringify(listing) });
      return () => this.table(wiki, table, sort[0]);
    }, { keepsRows: true });
  }

  table(wiki, { keys, columns, rows, sparql, notes }, sort) {
    const shown = columns.slice(1).map((name) => name.replace(/^field:/, ""));
    const offered = [...new Set([...keys, ...shown, "title", "path"])];
    const chosenKey = this.key.value;
    fill(this.key, offered.map((name) => el("option", { value: name, selected: name === chosenKey }, name)));
    const toggle = (name) => {
      const left = shown.includes(name) ? shown.filter((each) => each !== name) : [...shown, name];
      const onclick = () => this.change({ column: left.length ? left : "page" });
      return el("button.tag", { name: `column ${name}`, ariaPressed: String(shown.includes(name)), onclick }, name);
    };
    const heading = (name) => {
      const order = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
      const onclick = () => this.change({ sort: order === "ascending" ? `-${name}` : name });
      return el("th", { ariaSort: order ?? null }, el("button", { name: `sort ${name}`, title: `Sort by ${name}`, onclick }, name));
    };
    const cell = (values) => el("div", {},
      values.slice(0, VALUES_IN_A_CELL).map((value, index) => [index > 0 && ", ", cellContent(wiki, value)]),
      values.length > VALUES_IN_A_CELL && el("small", {}, ` and ${figure(values.length - VALUES_IN_A_CELL)} more`));
    return [
      notes.map((note) => el("p.notice", {}, note)),
      el("h3", {}, "Columns"),
      paged("keys", offered, KEYS_AT_FIRST, toggle, el("p.tags")),
      el("p.lead", {}, counted(rows.length, "page"), " · ", el("a.quiet", { href: addressOf("#/sparql", { text: sparql }) }, "Open as SPARQL")),
      rows.length > 0 && dataTable("pages", ["page", ...shown].map(heading), rows, (row) => row.map(cell)),
    ];
  }
}
