// Loading the wiki, choosing the view from the address, and following edits.
"use strict";

const SHORTEST_POLL_MS = 1500;

const app = {
  wiki: null,
  revision: null,
  graph: new GraphView(),
  findings: new FindingsView(),
  sparql: null,
  lastPage: null,

  load(data) {
    const isFirst = !this.wiki;
    this.wiki = new Wiki(data);
    const [errors, warnings] = SEVERITIES.map((severity) => this.wiki.count(severity));
    Object.assign(byId("finding-count"), {
      textContent: figure(errors + warnings),
      title: `${counted(errors, "error")}, ${counted(warnings, "warning")}`,
      className: `pill ${errors ? "error" : "warning"}`,
      hidden: !(errors + warnings),
    });
    byId("wiki-name").textContent = this.wiki.name;
    byId("loading").hidden = true;
    if (isFirst) startSearch(() => this.wiki);
    this.route(!isFirst);
  },

  route(keepPlaces = false) {
    if (!this.wiki) return;
    const [, section, encoded = ""] = location.hash.split("/");
    const key = section === "page" ? new URLSearchParams(`key=${encoded}`).get("key") : "";
    const views = new Map([
      ["graph", () => this.graph.show(this.wiki, key, keepPlaces)],
      ["findings", () => this.findings.show(this.wiki)],
      ["compounding", () => showTrend(this.wiki)],
      ["sparql", this.sparql && (() => this.sparql.show(this.wiki, this.lastPage))],
    ]);
    const view = views.get(section) ? section : "graph";
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.dataset.view === view ? "page" : null;
      byId(link.dataset.view).hidden = link.dataset.view !== view;
    }
    const page = this.wiki.byKey.get(key);
    this.lastPage = page ?? this.lastPage;
    document.title = page ? `${page.title} · ${this.wiki.name}` : this.wiki.name;
    views.get(view)();
  },

  async follow() {
    let pause = SHORTEST_POLL_MS;
    try {
      if (!this.wiki || !document.hidden) pause = Math.max(pause, 10 * (await this.refresh()));
      byId("trouble").hidden = true;
    } catch (error) {
      fill(byId("trouble"), withCode(error.message)).hidden = false;
    }
    setTimeout(() => this.follow(), pause);
  },

  // Gives the time that the server took to look for edits, so that a large wiki is asked less often.
  async refresh() {
    const start = performance.now();
    const isStale = !this.wiki || (await (await ask("revision")).text()) !== this.revision;
    const took = performance.now() - start;
    if (isStale) {
      const response = await ask("data");
      this.load(await response.json());
      this.revision = response.headers.get("X-Revision");
    }
    return took;
  },

  start() {
    document.querySelector("#brand img").src = document.querySelector("link[rel=icon]").href;
    let resizing;
    addEventListener("hashchange", () => this.route());
    addEventListener("resize", () => {
      clearTimeout(resizing);
      resizing = setTimeout(() => byId("graph").hidden || this.graph.draw(false), 200);
    });
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.route(true);
    const published = byId("data").textContent;
    if (published) {
      document.querySelector("nav [data-view=sparql]").remove();
      byId("sparql").remove();
      this.load(JSON.parse(published));
    } else {
      this.sparql = new SparqlView();
      this.follow();
    }
  },
};

app.start();
