// The panel beside the graph: the wiki at a glance, or one page's details, findings and edges.
"use strict";

const ROWS_AT_FIRST = 8;

function overviewPanel(wiki) {
  const links = wiki.relations.reduce((sum, relation) => sum + relation.stated.length / 3, 0);
  const { ratio } = wiki.compounding;
  const linked = wiki.nodes.filter((node) => node.backlinks).sort(byBacklinks);
  const dated = wiki.pages.filter((node) => node.isContent && /^\d{4}-\d\d-\d\d$/.test(node.modified?.[0]));
  const newest = dated.sort((a, b) => b.modified[0].localeCompare(a.modified[0]) || byBacklinks(a, b));
  const ranking = (title, nodes, note) =>
    nodes.length > 0 && [el("h3", {}, title), nodes.map((node) => nodeRow(node, note(node)))];
  const backlinks = (node) => figure(node.backlinks);
  return [
    el("h1", {}, wiki.name),
    el("div.tiles", {},
      tile(figure(wiki.pages.length), "pages"),
      tile(figure(links), "stated edges"),
      healthTile(wiki),
      tile(ratio === null ? "–" : ratio.toFixed(1), "pages per ingest", "#/compounding")),
    ranking("Most linked", linked.filter((node) => node.isContent).slice(0, 8), backlinks),
    ranking("Recently updated", newest.slice(0, 5), (node) => node.modified[0]),
    ranking("Linked to, not yet written", linked.filter((node) => node.kind === "missing").slice(0, 5), backlinks),
  ];
}

function tile(value, caption, href) {
  return el(href ? "a.tile" : "div.tile", href ? { href } : {}, el("strong", {}, value), el("small", {}, caption));
}

function healthTile(wiki) {
  const [errors, warnings] = SEVERITIES.map((severity) => wiki.count(severity));
  const caption = `${errors === 1 ? "error" : "errors"}, ${counted(warnings, "warning")}`;
  const health = tile(figure(errors), caption, "#/findings");
  health.classList.add(errors ? "bad" : "good");
  return health;
}

function pagePanel(node) {
  const kinds = node.kind === "page" ? (node.types.length ? node.types : ["untyped"]) : [node.group.name];
  const isWebLink = node.kind === "url" && /^https?:\/\//i.test(node.name);
  const worstFirst = (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
  // An inferred edge that has an inverse already shows as going out.
  const incoming = node.incoming.filter((edge) => !(edge.inferred && edge.relation.inverse));
  return [
    el("p.kind", {}, dot(node.group), [...kinds, ...(node.status ?? [])].join(" · ")),
    el("h1", {}, node.title),
    node.path && el("p.path", {}, node.path, node.modified && ` · updated ${node.modified[0]}`),
    isWebLink && el("a.button", { href: node.name, target: "_blank", rel: "noopener noreferrer" }, "Open ↗"),
    node.description?.map((text) => el("p.description", {}, text)),
    node.tags.length > 0 && el("p.tags", {}, node.tags.map((tag) => el("button.tag", { onclick: () => searchFor(`#${tag}`) }, `#${tag}`))),
    node.findings.length > 0 && [
      el("h3", {}, "Findings", el("small", {}, figure(node.findings.length))),
      paged([...node.findings].sort(worstFirst), 2, (finding) => findingCard(finding, false)),
    ],
    edgeSection("Outgoing", node.outgoing, node),
    edgeSection("Incoming", incoming, node),
  ];
}

function edgeSection(title, edges, node) {
  const byRelation = [...grouped(edges, (edge) => edge.relation)];
  // What the author typed comes first, then what follows from it, then mere mentions.
  const rank = ([relation, own]) => (relation.isMention ? 2 : Number(own[0].inferred));
  byRelation.sort((a, b) => rank(a) - rank(b) || a[0].name.localeCompare(b[0].name));
  return [
    el("h3", {}, title, el("small", {}, figure(edges.length))),
    byRelation.map(([relation, own]) => [
      el("h4", { title: relation.definition }, relation.name),
      paged(own, ROWS_AT_FIRST, (edge) => edgeRow(edge, node)),
    ]),
  ];
}

function edgeRow(edge, node) {
  if (!edge.inferred) return nodeRow(farEnd(edge, node), `line ${edge.origin}`, `Stated at ${edge.from.path}:${edge.origin}`);
  const reason = edge.origin.replaceAll("`", "");
  const row = nodeRow(farEnd(edge, node), reason, `Inferred: ${reason}`);
  row.classList.add("is-inferred");
  return row;
}
