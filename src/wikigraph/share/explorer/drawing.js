// A scene on the canvas, by vis-network.
"use strict";

const NAMED_EDGES_UP_TO = 36;
const NAMED_INFERRED_UP_TO = 16;
const LANDMARKS = 8;
const NODE_SHAPES = { page: "dot", missing: "dot", file: "square", url: "diamond" };

class Drawing {
  constructor(container, onOpen) {
    this.container = container;
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.network = new vis.Network(container, { nodes: this.nodes, edges: this.edges }, {
      physics: false,
      layout: { improvedLayout: false },
      interaction: { hover: true, hoverConnectedEdges: false, selectConnectedEdges: false, zoomSpeed: 0.6 },
      nodes: { chosen: false },
      edges: { chosen: false, smooth: false },
    });
    const nodeOf = (id) => this.scene.nodes.find((node) => node.id === id);
    this.network.on("click", (event) => event.nodes.length && onOpen(nodeOf(event.nodes[0])));
    this.network.on("hoverNode", (event) => this.highlight(nodeOf(event.node)));
    this.network.on("blurNode", () => this.highlight(null));
    this.network.on("afterDrawing", (context) => this.scene && this.label(context));
    container.addEventListener("pointerleave", () => this.highlight(null));
  }

  // With `keepPlaces`, nodes stay where they are unless new ones need room.
  async show(scene, keepPlaces) {
    this.wanted = scene;
    this.container.ariaBusy = "true";
    const old = new Map(keepPlaces ? this.scene?.nodes.map((node) => [node.key, this.network.getPosition(node.id)]) : []);
    const stays = scene.nodes.every((node) => old.has(node.key));
    const { clientWidth, clientHeight } = this.container;
    const places = stays
      ? new Map(scene.nodes.map((node) => [node, old.get(node.key)]))
      : await layOut(scene, clientWidth, clientHeight);
    if (this.wanted !== scene) return;
    Object.assign(this, { scene, lit: null, near: null, mostBacklinks: Math.max(1, ...scene.nodes.map((node) => node.backlinks)) });
    this.edges.clear();
    this.nodes.clear();
    this.nodes.add(scene.nodes.map((node) => ({ ...this.nodeLook(node), ...places.get(node) })));
    this.edges.add(this.edgeLooks());
    this.network.setSize("100%", "100%");
    if (!stays) this.zoom(null);
    this.container.ariaBusy = "false";
  }

  // By a factor, or with null back to the start.
  zoom(factor) {
    this.network.moveTo(factor ? { scale: this.network.getScale() * factor } : { scale: 1, position: { x: 0, y: 0 } });
  }

  highlight(node) {
    const lit = this.scene?.nodes.includes(node) ? node : null;
    if (!this.scene || lit === this.lit) return;
    const own = this.scene.ties.filter((tie) => tie.ends.includes(lit));
    this.lit = lit;
    this.near = lit && new Set([lit, ...own.flatMap((tie) => tie.ends)]);
    this.container.style.cursor = lit ? "pointer" : "";
    this.nodes.update(this.scene.nodes.map((each) => ({ id: each.id, opacity: !lit || this.near.has(each) ? 1 : 0.15 })));
    this.edges.clear();
    this.edges.add(this.edgeLooks());
  }

  radius(node) {
    if (node === this.scene.focus) return 19;
    const [least, range] = this.scene.nodes.length > 60 ? [4, 11] : [8, 10];
    return node.kind === "page" ? least + range * Math.sqrt(node.backlinks / this.mostBacklinks) : least * 0.6 + 2;
  }

  nodeLook(node) {
    const { colour } = node.group;
    const isMissing = node.kind === "missing";
    const hasError = node.findings.some((finding) => finding.severity === "error");
    const border = isMissing ? colour : themed(hasError ? "error" : "stage");
    return {
      id: node.id,
      shape: NODE_SHAPES[node.kind],
      size: this.radius(node),
      borderWidth: hasError ? 2 : 1.5,
      color: { background: isMissing ? themed("stage") : colour, border },
      shapeProperties: { borderDashes: isMissing && [3, 2] },
      shadow: node === this.scene.focus && { enabled: true, color: colour, size: 22, x: 0, y: 0 },
    };
  }

  // The ties of the node in the limelight are drawn in full. The others are background.
  edgeLooks() {
    const centre = this.lit ?? this.scene.focus;
    const theme = Object.fromEntries(["typed", "mention", "inferred", "stage", "font"].map((name) => [name, themed(name)]));
    const own = this.scene.ties.filter((tie) => tie.ends.includes(centre));
    const others = this.scene.ties.filter((tie) => !own.includes(tie) && (this.scene.depth === 1 ? tie.isStrong : tie.isDrawn));
    const background = (tie) => {
      if (this.lit) return 0.08;
      if (this.scene.depth === 1) return 0.2;
      return tie.isStrong ? 0.7 : 0.3;
    };
    return [
      ...others.flatMap((tie) => tieLooks(tie, theme, { opacity: background(tie), withInferred: !centre || this.scene.depth > 1 })),
      ...own.flatMap((tie) => tieLooks(tie, theme, {
        opacity: own.length > NAMED_INFERRED_UP_TO ? 0.8 : 1,
        withInferred: true,
        named: own.length <= NAMED_EDGES_UP_TO && (this.lit || this.scene.depth === 1),
        namedInferred: own.length <= NAMED_INFERRED_UP_TO && this.scene.depth === 1,
      })),
    ];
  }

  label(context) {
    const { focus, depth, nodes } = this.scene;
    const scale = this.network.getScale();
    const places = this.network.getPositions();
    const isCentre = (node) => node === this.lit || node === focus;
    const shown = nodes.filter((node) => places[node.id] && (!this.near || this.near.has(node)));
    const marks = shown.sort((a, b) => isCentre(b) - isCentre(a)).map((node, rank) => ({
      ...this.network.canvasToDOM(places[node.id]),
      text: isCentre(node) ? shorten(node.title, 60) : shortTitle(node),
      radius: this.radius(node) * scale,
      isCentre: isCentre(node),
      isLandmark: !focus && !this.lit && rank < Math.min(LANDMARKS, nodes.length / 10),
      outward: depth === 1 && node !== focus && places[node.id],
    }));
    const ratio = context.canvas.width / this.container.clientWidth;
    context.save();
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    drawLabels(context, marks, this.container.clientWidth, this.container.clientHeight);
    context.restore();
  }
}

// A long title gives way to a shorter file name, unless that is only a number or a date.
function shortTitle({ title, name }) {
  const byName = title.length > 28 && name.length < title.length && /\p{L}{3}/u.test(name);
  return shorten((byName ? name : title).replace(/^https?:\/\//, ""), 36);
}

// One solid line for what the pages state, and a dashed curve for each direction that is inferred.
function tieLooks({ ends, edges }, theme, { opacity, withInferred, named, namedInferred }) {
  const stated = edges.filter((edge) => !edge.inferred);
  const typed = stated.filter((edge) => !edge.relation.isMention);
  const inferred = withInferred ? edges.filter((edge) => edge.inferred) : [];
  const look = (bundle, colour, hasName) => {
    const { from, to } = bundle[0];
    const names = [...new Set(bundle.map((edge) => edge.relation.name))].join(", ");
    const head = (enabled) => ({ enabled, scaleFactor: opacity === 1 ? 0.55 : 0.4 });
    return {
      from: from.id,
      to: to.id,
      color: { color: colour, opacity, inherit: false },
      arrows: { to: head(true), from: head(bundle.some((edge) => edge.to === from)) },
      arrowStrikethrough: false,
      label: hasName ? shorten(names, 32) : undefined,
      font: { size: 11, face: theme.font, color: colour, strokeWidth: 0, background: theme.stage, align: "middle" },
    };
  };
  const looks = [];
  if (typed.length) looks.push({ ...look(typed, theme.typed, named), width: opacity === 1 ? 1.5 : 1.1 });
  else if (stated.length) looks.push({ ...look(stated, theme.mention, false), width: 1 });
  for (const end of ends) {
    const bundle = inferred.filter((edge) => edge.from === end);
    const curve = { dashes: [4, 4], width: 1, smooth: { enabled: true, type: "curvedCW", roundness: 0.18 } };
    if (bundle.length) looks.push({ ...look(bundle, theme.inferred, namedInferred), ...curve });
  }
  return looks;
}
