// A scene as SVG. Dots and labels are links. Zooming spreads them out and leaves their size alone.
"use strict";

const NAMED_EDGES_UP_TO = 36;
const NAMED_INFERRED_UP_TO = 16;
const LANDMARKS = 8;
const ZOOM_RANGE = [0.5, 12];

class Drawing {
  constructor(container) {
    [this.lines, this.dots, this.labels, this.extras] = ["lines", "dots", "labels", "extras"].map((name) => svg(`g.${name}`));
    this.surface = svg("svg", {}, this.lines, this.dots, this.labels, this.extras);
    fill(container, this.surface);
    this.zoomer = d3.behavior.zoom().scaleExtent(ZOOM_RANGE).on("zoom", () => this.moved());
    d3.select(this.surface).call(this.zoomer).on("dblclick.zoom", null);
    // A press on a link that slips a pixel is still a click. A small drawing lets the page scroll instead.
    for (const type of ["mousedown", "touchstart", "wheel"]) {
      container.addEventListener(type, (event) => {
        if (this.room.isSmall || (type !== "wheel" && event.target.closest("a"))) event.stopPropagation();
      }, { capture: true, passive: true });
    }
    container.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && !event.buttons) this.highlight(event.target.closest("a")?.node);
    });
    container.addEventListener("pointerleave", () => this.highlight(null));
  }

  // With `mayStay`, as after an edit, the same nodes stay where they are.
  show(scene, room, mayStay) {
    const old = new Map([...(this.places ?? [])].map(([node, place]) => [node.key, place]));
    const stays = mayStay && old.size === scene.nodes.length && scene.nodes.every((node) => old.has(node.key));
    this.places = stays ? new Map(scene.nodes.map((node) => [node, old.get(node.key)])) : layOut(scene, room);
    Object.assign(this, { scene, room, isFan: room.isSmall && scene.depth === 1 });
    this.mostBacklinks = Math.max(1, ...scene.nodes.map((node) => node.backlinks));
    this.setZoom((!room.isSmall && trail.place.zoom) || [1, 0, 0]);
  }

  // About the middle by a factor, or with null back to the start.
  zoom(factor) {
    const [before, [x, y]] = [this.zoomer.scale(), this.zoomer.translate()];
    const scale = Math.max(ZOOM_RANGE[0], Math.min(ZOOM_RANGE[1], before * factor));
    const about = (middle, offset) => middle - ((middle - offset) * scale) / before;
    this.setZoom(factor ? [scale, about(this.room.width / 2, x), about(this.room.height / 2, y)] : [1, 0, 0]);
  }

  setZoom([scale, x, y]) {
    this.zoomer.scale(scale).translate([x, y]);
    this.moved();
  }

  moved() {
    const { focus, nodes } = this.scene;
    const [scale, [x, y]] = [this.zoomer.scale(), this.zoomer.translate()];
    trail.place.zoom = [scale, x, y];
    const landmarks = focus || this.room.isSmall ? 0 : Math.min(LANDMARKS, nodes.length / 10);
    this.marks = new Map(nodes.map((node, rank) => {
      const place = this.places.get(node);
      const mark = { node, x: x + place.x * scale, y: y + place.y * scale, outward: place.outward, radius: this.radius(node) };
      return [node, { ...mark, isFocus: node === focus, isBold: node === focus || rank < landmarks }];
    }));
    this.placed = placeLabels([...this.marks.values()], this.room, this.isFan);
    fill(this.dots, [...this.marks.values()].reverse().map((mark) => dotShape(mark, this.scene.filter)));
    fill(this.labels, this.placed.map(labelShape));
    this.light(null);
  }

  radius(node) {
    if (node === this.scene.focus) return this.room.isSmall ? 13 : 19;
    const [least, range] = this.room.isSmall ? [6, 4] : this.scene.nodes.length > 60 ? [4, 9] : [8, 10];
    return node.kind === "page" ? least + range * Math.sqrt(node.backlinks / this.mostBacklinks) : least * 0.6 + 2;
  }

  highlight(node) {
    const lit = this.marks?.has(node) ? node : null;
    if (this.marks && lit !== this.lit) this.light(lit);
  }

  // No label moves, or it could not be clicked. The lit node's neighbours that had none get one.
  light(lit) {
    this.lit = lit;
    const near = new Set([lit, ...this.scene.ties.filter((tie) => tie.ends.includes(lit)).flatMap((tie) => tie.ends)]);
    for (const link of this.surface.querySelectorAll("a")) link.classList.toggle("faded", Boolean(lit) && !near.has(link.node));
    const kept = this.placed.filter((label) => near.has(label.node));
    const wanting = lit && !this.room.isSmall ? [...near].map((node) => ({ ...this.marks.get(node), isBold: node === lit })) : [];
    fill(this.extras, placeLabels(wanting, this.room, this.isFan, kept).slice(kept.length).map(labelShape));
    fill(this.lines, this.edgeShapes());
  }

  // The ties of the node in the limelight are drawn in full. The others are background.
  edgeShapes() {
    const { focus, depth, ties, filter } = this.scene;
    const centre = this.lit ?? focus;
    const own = ties.filter((tie) => tie.ends.includes(centre));
    const isBackground = (tie) => (depth === 1 ? tie.isStrong && !this.isFan : tie.isDrawn);
    const others = ties.filter((tie) => !tie.ends.includes(centre) && isBackground(tie));
    const asWritten = depth === 1 && !filter.edges.only.length;
    const isFew = !centre && others.length <= (this.room.isSmall ? 6 : NAMED_INFERRED_UP_TO);
    const shapes = (tie, opacity, look) => arrowsOf(tie, look).map((arrow) => arrowShape(arrow, this.marks, opacity, look.towardsEnd));
    const faintness = (tie) => (this.lit ? 0.08 : depth === 1 ? 0.15 : tie.isStrong ? 0.7 : 0.25);
    return [
      others.map((tie) => shapes(tie, faintness(tie), { asWritten, named: isFew, withInferred: depth !== 1 })),
      own.map((tie) => shapes(tie, 1, {
        asWritten,
        withInferred: true,
        withEchoes: asWritten && !this.isFan,
        named: own.length <= NAMED_EDGES_UP_TO && Boolean(this.lit || depth === 1),
        namedInferred: own.length <= NAMED_INFERRED_UP_TO,
        towardsEnd: farEnd({ from: tie.ends[0], to: tie.ends[1] }, centre),
      })),
    ];
  }
}

// An arrow reads "from, name, to". Unless `asWritten`, an edge takes the name and so the direction of its filter.
function arrowsOf({ ends, edges }, { asWritten, withInferred, withEchoes, named, namedInferred }) {
  const stated = edges.filter((edge) => !edge.inferred);
  const typed = stated.filter((edge) => !edge.relation.isMention);
  const isEcho = (edge) => stated.some((other) => other.from === edge.to && other.relation.name === edge.relation.inverse);
  const inferred = edges.filter((edge) => edge.inferred && withInferred && (withEchoes || !isEcho(edge)));
  const readings = (edge) => {
    const { name } = asWritten ? edge.relation : edge.relation.family;
    return { name, from: name === edge.relation.name ? edge.from : edge.to };
  };
  const bundles = [[typed.length ? "typed" : "mention", typed.length ? typed : stated], ["inferred", inferred]];
  const arrows = bundles.flatMap(([style, bundle]) => {
    const read = bundle.map(readings);
    const [forth, back] = ends.map((end) => [...new Set(read.filter((each) => each.from === end).map((each) => each.name))].join(", "));
    const hasName = named && (style === "typed" || (style === "inferred" && namedInferred));
    return [
      forth && { style, hasName, name: forth, from: ends[0], to: ends[1], isMutual: forth === back },
      back && back !== forth && { style, hasName, name: back, from: ends[1], to: ends[0] },
    ].filter(Boolean);
  });
  const bends = arrows.length === 2 && arrows[1].style === "typed" ? [0.09, -0.09] : [0, 0.14, -0.14, 0.28];
  return arrows.map((arrow, index) => ({ ...arrow, bend: bends[index] * (arrow.from === ends[0] ? 1 : -1) }));
}

// The name stands nearer to `towardsEnd`, as there is no room where many lines meet.
function arrowShape({ style, name, hasName, from, to, isMutual, bend }, marks, opacity, towardsEnd) {
  const [one, other] = [marks.get(from), marks.get(to)];
  const control = { x: (one.x + other.x) / 2 - (other.y - one.y) * bend, y: (one.y + other.y) / 2 + (other.x - one.x) * bend };
  const [start, end] = [one, other].map((mark) => {
    const angle = Math.atan2(mark.y - control.y, mark.x - control.x);
    return { x: mark.x - Math.cos(angle) * (mark.radius + 2), y: mark.y - Math.sin(angle) * (mark.radius + 2), angle };
  });
  const placedAt = ({ x, y, angle }) => `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`;
  const head = (tip) => svg("path.head", { d: opacity === 1 ? "M0 0L-9 3.5V-3.5Z" : "M0 0L-7 2.5V-2.5Z", transform: placedAt(tip) });
  const share = towardsEnd === to ? 0.62 : towardsEnd === from ? 0.38 : 0.5;
  const along = (axis) => (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * control[axis] + share ** 2 * end[axis];
  const middle = { x: along("x"), y: along("y"), angle: Math.atan((other.y - one.y) / (other.x - one.x || 1)) };
  const letters = Math.max(8, Math.min(32, Math.floor(Math.hypot(end.x - start.x, end.y - start.y) / 8)));
  return svg(`g.edge.${style}`, { opacity, "aria-label": `${from.title} ${name} ${to.title}` },
    svg("path", { d: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}` }),
    head(end),
    isMutual && head(start),
    hasName && svg("text", { transform: placedAt(middle) }, shorten(name, letters)));
}

// The panel lists the same links for the keyboard.
const linkShape = (node, ...children) =>
  Object.assign(svg("a", { href: node.href, tabindex: -1 }, svg("title", {}, node.title), children), { node });

function dotShape({ node, x, y, radius, isFocus }, filter) {
  const corners = { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius };
  const isRound = node.kind === "page" || node.kind === "missing";
  const shape = isRound ? svg(`circle.${node.kind}`, { r: radius }) : svg(`rect.${node.kind}`, corners);
  shape.classList.toggle("has-error", node.findings.some((finding) => finding.severity === "error"));
  const link = linkShape(node, svg(isFocus ? "circle.halo" : "circle.target", { r: radius + 5 }), shape);
  link.setAttribute("transform", `translate(${x} ${y})`);
  link.style.setProperty("--colour", (filter.groupOf(node) ?? node.group).colour);
  return link;
}

function labelShape({ node, lines, box, isBold, isFocus, isFlushLeft }) {
  const pad = isFlushLeft ? 6 : 1;
  const plate = svg(isFocus ? "rect.plate" : "rect.target", { x: box.x - 3, y: box.y - pad, width: box.w + 6, height: box.h + 2 * pad, rx: 6 });
  return linkShape(node, plate, lines.map((line, index) => svg("text", {
    x: isFlushLeft ? box.x : box.x + box.w / 2,
    y: box.y + (index + 0.5) * LINE_HEIGHT,
    "text-anchor": isFlushLeft ? "start" : "middle",
    "font-weight": isBold ? 700 : 400,
  }, line)));
}
