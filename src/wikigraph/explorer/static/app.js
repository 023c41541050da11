// Loading the wiki, choosing the view from the address, and following edits.
"use strict";

const SHORTEST_POLL_MS = 1500;

const app = {
  wiki: null,
  revision: null,
  // By the id of its element. A view may `fetch` what it needs, and is then asked to `show` an address.
  views: { graph: new GraphView(), findings: new FindingsView(), compounding: new TrendView(), found: new SearchView() },

  async load(data, source) {
    const isFirst = !this.wiki;
    const wiki = new Wiki(data, source);
    this.wiki = wiki;
    Object.assign(byId("finding-count"), {
      textContent: figure(wiki.findings.length),
      title: SEVERITIES.map((severity) => `${severity}: ${figure(wiki.count(severity))}`).join(", "),
      className: `pill ${SEVERITIES.find((severity) => wiki.count(severity))}`,
      hidden: !wiki.findings.length,
    });
    byId("wiki-name").textContent = wiki.name;
    if (!isFirst) return this.show();
    startSearch(() => this.wiki);
    this.catchClicks();
    return trail.start(() => this.show());
  },

  async show() {
    const { wiki } = this;
    const { step, address: { section } } = trail;
    const name = section === "search" ? "found" : Object.hasOwn(this.views, section) ? section : "graph";
    const view = this.views[name];
    const main = document.querySelector("main");
    main.ariaBusy = String(!trail.isSettled);
    const fetched = await view.fetch?.(wiki, trail.address);
    if (wiki !== this.wiki || step !== trail.step) return;
    main.ariaBusy = "false";
    byId("loading").hidden = true;
    for (const each of Object.keys(this.views)) byId(each).hidden = each !== name;
    for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.dataset.view === name ? "page" : null;
    const page = wiki.byKey.get(trail.address.key);
    document.title = page ? `${page.title} · ${wiki.name}` : wiki.name;
    trail.keeping(() => view.show(wiki, trail.address, fetched));
    if (!trail.settle()) return;
    byId(`${name}-sheet`)?.focus({ preventScroll: true });
    view.welcome?.();
    const chosen = byId(`${name}-menu`)?.querySelector("[aria-current]");
    chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
  },

  catchClicks() {
    let hasMoved = false;
    // The second half of a double click would land on whatever the first has brought there.
    const dropRepeat = (event) => {
      hasMoved &&= event.detail > 1;
      if (!hasMoved) return;
      event.preventDefault();
      event.stopPropagation();
    };
    for (const type of ["mousedown", "click"]) addEventListener(type, dropRepeat, { capture: true });
    addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#/']");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      hasMoved = true;
      this.open(link);
    });
  },

  open(link) {
    const [from, to] = [trail.address, new Address(link.getAttribute("href"))];
    // A tab leads back to where its view was left.
    const last = link.matches("nav a:not([aria-current])") && memory.get(`last ${to.section}`);
    if (last) return trail.go(last.hash, last.place);
    const isCarried = (name) => from.section === "page" && to.section === "page" && !(name === "show" && to.params.has("line"));
    const carried = link.closest(".modes") ? [] : PAGE_PARAMS.filter(isCarried);
    const menu = link.closest(".menu");
    const place = menu && { scroll: { [menu.id]: [menu.scrollLeft, menu.scrollTop] } };
    return trail.go(to.with(Object.fromEntries(carried.map((name) => [name, from.params.getAll(name)]))), place);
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
      const textOf = (path) => askJson(`text?${new URLSearchParams({ path })}`);
      await this.load(await response.json(), { textOf, isServed: true });
      this.revision = response.headers.get("X-Revision");
    }
    return took;
  },

  start() {
    document.querySelector("#brand img").src = document.querySelector("link[rel=icon]").href;
    const [data, texts] = ["data", "texts"].map((id) => JSON.parse(byId(id).textContent || "null"));
    if (data) {
      for (const part of document.querySelectorAll(".served")) part.remove();
      this.load(data, { textOf: texts && (async (path) => texts[path]) });
    } else {
      Object.assign(this.views, { table: new TableView(), sparql: new SparqlView() });
      this.follow();
    }
  },
};

app.start();
