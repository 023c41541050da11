// The graph's view: the filters, the toolbar, and the scene that they choose.
"use strict";

class GraphView {
  constructor() {
    this.depth = 1;
    this.drawing = new Drawing(byId("canvas"), (node) => (location.hash = node.href));
    // Indexes and logs link to everything, and so would tie the overview into one knot.
    const inOverview = (group) => group.isContent || !this.wiki.groups[0].isContent;
    this.overviewFilter = new Filter({ group: inOverview, inferred: false });
    this.aroundFilter = new Filter({ group: () => true, inferred: true });
    const sample = (kind, text) => el("span", {}, el(`i.line.${kind}`), text);
    fill(byId("key"), sample("typed", "typed edge"), sample("mention", "mention"), sample("inferred", "inferred"),
      el("span", {}, el("i.ring"), "has errors"));
  }

  get filter() {
    return this.focus ? this.aroundFilter : this.overviewFilter;
  }

  // Without a key, the overview.
  show(wiki, key, keepPlaces) {
    this.wiki = wiki;
    this.focus = wiki.byKey.get(key);
    const lost = key && !this.focus && el("p.notice", {}, `The wiki has no page ${key}.`);
    fill(byId("panel"), lost, this.focus ? pagePanel(this.focus) : overviewPanel(wiki));
    if (!keepPlaces) byId("panel").scrollTop = 0;
    byId("panel").onpointerover = (event) => {
      const href = event.target.closest("a.row")?.getAttribute("href");
      this.drawing.highlight(this.scene.nodes.find((node) => node.href === href));
    };
    byId("panel").onpointerleave = () => this.drawing.highlight(null);
    this.draw(keepPlaces);
  }

  draw(keepPlaces) {
    const { wiki, focus, depth, filter } = this;
    const active = document.activeElement.name;
    this.scene = focus ? neighbourhoodScene(focus, depth, filter) : overviewScene(wiki, filter);
    fill(byId("filters"), this.groupChoices(), this.edgeChoices());
    fill(byId("toolbar"), this.toolbar());
    if (active) document.getElementsByName(active)[0]?.focus();
    this.drawing.show(this.scene, keepPlaces);
  }

  groupChoices() {
    const members = grouped(this.scene.offered, (node) => node.group);
    const choices = this.wiki.groups.filter((group) => members.has(group)).map((group) => ({
      key: `group ${group.key}`,
      isOn: this.filter.hasGroup(group),
      mark: dot(group),
      name: group.name,
      count: members.get(group).length,
    }));
    return this.choiceList("Types", choices, false);
  }

  edgeChoices() {
    const counts = new Map();
    const add = (relation, count) => counts.set(relation.family, (counts.get(relation.family) ?? 0) + count);
    if (this.focus) {
      const edges = this.depth === 1 ? edgesAt(this.focus) : this.scene.nodes.flatMap((node) => node.outgoing);
      for (const edge of edges) add(edge.relation, edge.inferred ? 0 : 1);
    } else {
      for (const relation of this.wiki.relations) add(relation, relation.stated.length / 3);
    }
    const choices = [...counts].sort((a, b) => b[1] - a[1]).map(([relation, count]) => ({
      key: `edge ${relation.name}`,
      isOn: this.filter.hasFamily(relation),
      mark: el(`i.line.${relation.isMention ? "mention" : "typed"}`),
      name: relation.name,
      hint: relation.definition,
      count,
    }));
    const inferred = { key: "inferred", isOn: this.filter.inferred, mark: el("i.line.inferred"), name: "inferred" };
    const [heading, ...rows] = this.choiceList("Edges", choices, true);
    return [heading, this.choiceRow(inferred, null, true), rows];
  }

  choiceList(title, choices, keepPlaces) {
    const all = el("button.quiet", { onclick: () => this.choose(choices, () => true, keepPlaces) }, "all");
    return [el("h3", {}, title, all), choices.map((choice) => this.choiceRow(choice, choices, keepPlaces))];
  }

  choiceRow(choice, siblings, keepPlaces) {
    const onchange = () => this.choose([choice], () => !choice.isOn, keepPlaces);
    const only = () => this.choose(siblings, (each) => each === choice, keepPlaces);
    return el("div.choice", {},
      el("label.row", { title: choice.hint || choice.name },
        el("input", { type: "checkbox", name: choice.key, checked: choice.isOn, onchange }),
        choice.mark,
        el("span.grow", {}, choice.name),
        siblings && el("small", {}, figure(choice.count))),
      siblings && el("button.quiet", { onclick: only }, "only"));
  }

  choose(choices, isOn, keepPlaces) {
    for (const choice of choices) this.filter.choices.set(choice.key, isOn(choice));
    this.draw(keepPlaces);
  }

  toolbar() {
    const reach = (depth) => el("button", {
      name: `depth ${depth}`,
      ariaPressed: String(depth === this.depth),
      onclick: () => {
        this.depth = depth;
        this.draw(false);
      },
    }, counted(depth, "step"));
    const zoom = (text, title, factor) => el("button", { title, ariaLabel: title, onclick: () => this.drawing.zoom(factor) }, text);
    return [
      this.focus && el("a.button", { href: "#/" }, "← Overview"),
      el("span.grow", { id: "caption" }, this.caption()),
      this.focus && el("div.segments", {}, reach(1), reach(2)),
      el("div.segments", {}, zoom("−", "Zoom out", 1 / 1.4), zoom("Fit", "Show everything", null), zoom("+", "Zoom in", 1.4)),
    ];
  }

  caption() {
    const { nodes, total, ties, focus } = this.scene;
    if (focus) {
      const neighbours = counted(total - 1, "neighbour");
      return nodes.length < total ? `The closest ${nodes.length - 1} of ${neighbours}` : neighbours;
    }
    if (!total) return "No type is ticked.";
    const pages = nodes.length < total ? `The ${nodes.length} most linked of ${counted(total, "page")}` : counted(total, "page");
    const isThinned = ties.some((tie) => !tie.isDrawn);
    return isThinned ? `${pages}, strongest links only. Point at one for all its links.` : `${pages}. Click one to open it.`;
  }
}
