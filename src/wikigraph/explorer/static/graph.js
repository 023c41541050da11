// The view of the graph and of one page: the filters, the toolbar, and the scene that they choose.
"use strict";

// These go along from one page to the next.
const PAGE_PARAMS = ["show", "steps", ...FILTER_PARAMS];

class GraphView {
  constructor() {
    this.drawing = new Drawing(byId("canvas"));
    const sample = (kind, text) => el("span", {}, el(`i.line.${kind}`), text);
    fill(byId("key"), sample("typed", "typed edge"), sample("mention", "mention"), sample("inferred", "inferred"),
      el("span", {}, el("i.ring"), "has errors"));
    byId("panel").addEventListener("pointerover", (event) => {
      const href = event.pointerType === "mouse" && event.target.closest(".row")?.querySelector("a").getAttribute("href");
      this.drawing.highlight(this.scene.nodes.find((node) => node.href === href));
    });
    byId("panel").addEventListener("pointerleave", () => this.drawing.highlight(null));
    new ResizeObserver(() => {
      const { clientWidth, clientHeight } = byId("canvas");
      const { room } = this.drawing;
      if (room && clientWidth && (clientWidth !== room.width || clientHeight !== room.height)) this.draw(false);
    }).observe(byId("canvas"));
  }

  // The page's text, or why there is none.
  fetch(wiki, { key, params }) {
    const isRead = wiki.textOf && wiki.byKey.get(key)?.kind === "page" && params.get("show") !== "graph";
    return isRead ? wiki.textOf(key).catch((error) => error) : null;
  }

  // Without a key, the overview.
  show(wiki, { key, params }, text) {
    const focus = wiki.byKey.get(key);
    Object.assign(this, { wiki, focus, isReading: Boolean(text) });
    byId("graph").className = text ? "reading" : "";
    const lost = key && !focus && el("p.notice", {}, `The wiki has no page ${key}.`);
    fill(byId("head"), lost, focus ? pageHead(wiki, focus, this.isReading) : el("h1", {}, wiki.name));
    fill(byId("text"), text && pageText(wiki, focus, text, Number(params.get("line"))));
    fill(byId("panel"), focus ? pagePanel(wiki, focus, this.isReading) : overviewPanel(wiki));
    this.draw(trail.isSettled);
  }

  // For a reader who is new to this step.
  welcome() {
    byId(this.isReading ? "text" : "panel").focus({ preventScroll: true });
    byId("text").querySelector(".aimed")?.scrollIntoView({ block: "start" });
  }

  draw(mayStay) {
    const { wiki, focus } = this;
    const { params } = trail.address;
    const filter = new Filter(wiki, params, !focus);
    const room = roomIn(byId("canvas").clientWidth, byId("canvas").clientHeight);
    const depth = params.get("steps") === "2" && !this.isReading ? 2 : 1;
    this.scene = focus ? neighbourhoodScene(focus, depth, filter, room) : overviewScene(wiki, filter, room);
    trail.keeping(() => {
      fill(byId("filters"), this.typeChoices(), this.edgeChoices());
      fill(byId("toolbar"), this.toolbar(room));
      fill(byId("caption"), this.caption(room));
    });
    this.drawing.show(this.scene, room, mayStay);
  }

  change(changes) {
    trail.amend(changes);
    trail.place.zoom = null;
    this.draw(false);
  }

  typeChoices() {
    const { offered, filter } = this.scene;
    const members = grouped(offered.flatMap((node) => node.groups), (group) => group);
    const rows = (isContent) => this.wiki.groups
      .filter((group) => group.isContent === isContent && members.has(group))
      .map((group) => this.choiceRow(filter.types, group.key, filter.isUsual(group), dot(group), group.name, members.get(group).length));
    const others = rows(false);
    return [this.choiceHeading("Types", filter.types), rows(true), others.length > 0 && [el("h3", {}, "Besides"), others]];
  }

  // An edge and its inverse share a row. It counts the stated edges, or if there are none the inferred.
  edgeChoices() {
    const { filter, focus, depth, nodes } = this.scene;
    const edges = depth === 1 ? edgesAt(focus) : (focus ? nodes : this.wiki.nodes).flatMap((node) => node.outgoing);
    const counts = [...grouped(edges, (edge) => edge.relation.family)]
      .map(([family, own]) => [family, own.filter((edge) => !edge.inferred).length || own.length])
      .sort((a, b) => b[1] - a[1]);
    const inferred = el("input", { type: "checkbox", name: "inferred", checked: filter.inferred });
    inferred.addEventListener("change", () =>
      this.change({ inferred: inferred.checked === filter.usuallyInferred ? null : inferred.checked ? "yes" : "no" }));
    return [
      this.choiceHeading("Edges", filter.edges),
      el("div.choice", {}, el("label.row", {}, inferred, el("i.line.inferred"), el("span.grow", {}, "inferred"))),
      counts.map(([family, count]) => {
        const mark = el(`i.line.${family.isMention ? "mention" : "typed"}`);
        return this.choiceRow(filter.edges, family.name, true, mark, family.name, count, family.definition);
      }),
    ];
  }

  choiceHeading(title, selection) {
    const name = `all ${title.toLowerCase()}`;
    return el("h3", {}, title, el("button.quiet", { name, ariaLabel: name, onclick: () => this.change(selection.all()) }, "all"));
  }

  choiceRow(selection, key, isUsual, mark, text, count, hint) {
    const name = `${selection.noun} ${key}`;
    const onchange = () => this.change(selection.toggled(key, isUsual));
    const onclick = () => this.change(selection.just(key));
    return el("div.choice", {},
      el("label.row", { title: hint || text },
        el("input", { type: "checkbox", name, checked: selection.has(key, isUsual), onchange }),
        mark,
        el("span.grow", {}, text),
        el("small", {}, figure(count))),
      el("button.quiet", { name: `only ${name}`, ariaLabel: `only ${text}`, onclick }, "only"));
  }

  toolbar({ isSmall }) {
    const { focus, depth, filter } = this.scene;
    const reach = (steps) => el("button", {
      ariaPressed: String(steps === depth),
      onclick: () => this.change({ steps: steps === 1 ? null : steps }),
    }, counted(steps, "step"));
    const zoom = (text, title, factor) => el("button", { title, ariaLabel: title, onclick: () => this.drawing.zoom(factor) }, text);
    const reset = () => this.change(Object.fromEntries(FILTER_PARAMS.map((name) => [name, null])));
    return [
      focus && el("a.button", { href: "#/" }, "← Overview"),
      filter.isSet && el("button.button", { onclick: reset }, "Reset filters"),
      el("span.grow"),
      focus && !this.isReading && el("div.segments", {}, reach(1), reach(2)),
      !isSmall && el("div.segments", {}, zoom("−", "Zoom out", 1 / 1.4), zoom("Fit", "Show everything", null), zoom("+", "Zoom in", 1.4)),
    ];
  }

  caption({ isSmall }) {
    const { nodes, eligible, ties, focus, filter } = this.scene;
    if (focus) {
      const neighbours = counted(eligible.length, "neighbour");
      return nodes.length <= eligible.length ? `The closest ${nodes.length - 1} of ${neighbours}` : neighbours;
    }
    if (!eligible.length) return "Nothing passes these filters.";
    const byKind = grouped([...eligible].sort(pagesFirst), (node) => NOT_PAGES[node.kind] ?? "page");
    const all = new Intl.ListFormat("en-GB").format([...byKind].map(([noun, own]) => counted(own.length, noun)));
    const { isNarrowed } = filter.edges;
    const part = nodes.length === eligible.length ? "" : isNarrowed ? `${nodes.length} of ` : `The ${nodes.length} most linked of `;
    const isThinned = !isSmall && ties.some((tie) => !tie.isDrawn);
    return `${part}${all}${isNarrowed ? " with these edges" : ""}${isThinned ? ", strongest links only. Point at one for all its links." : ""}`;
  }
}
