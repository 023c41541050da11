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

function pageHead(wiki, node, isReading) {
  const kinds = node.kind === "page" ? (node.types.length ? node.types : ["untyped"]) : [node.group.name];
  const mode = (name, show, isChosen) =>
    el("a", { href: trail.address.with({ show, line: null }), ariaCurrent: isChosen ? "true" : null }, name);
  return [
    el("div.kind", {},
      dot(node.group),
      el("span.grow", {}, [...kinds, ...(node.status ?? [])].join(" · ")),
      wiki.textOf && node.kind === "page" && el("div.segments.modes", {}, mode("Text", null, isReading), mode("Graph", "graph", !isReading))),
    el("h1", {}, node.kind === "url" ? webLink(node.name, node.name) : node.title),
    node.path && el("p.path", {}, node.path, node.modified && ` · updated ${node.modified[0]}`),
  ];
}

function pageSummary(node) {
  const tag = (name) => el("a.tag", { href: addressOf("#/search", { words: `#${name}` }) }, `#${name}`);
  return [
    node.description?.map((text) => el("p.description", {}, text)),
    node.tags.length > 0 && el("p.tags", {}, node.tags.map(tag)),
  ];
}

// While the text is read, the summary and the findings are there.
function pagePanel(wiki, node, isReading) {
  return [
    !isReading && pageSummary(node),
    !isReading && node.findings.length > 0 && [
      el("h3", {}, "Findings", el("small", {}, figure(node.findings.length))),
      paged("findings", [...node.findings].sort(worstFirst), 2, (finding) => findingCard(finding, lineLink(wiki, node, finding.line))),
    ],
    edgeSection(wiki, "Outgoing", node.outgoing, node),
    edgeSection(wiki, "Incoming", node.incoming, node),
  ];
}

function edgeSection(wiki, title, edges, node) {
  // Pages come before files and URLs. Then typed edges come first, then what follows from them, then mentions.
  const rank = ([relation, own]) => (relation.isMention ? 2 : Number(own[0].inferred));
  const order = (a, b) => pagesFirst(farEnd(a, node), farEnd(b, node)) || a.inferred - b.inferred;
  const byRelation = [...grouped([...edges].sort(order), (edge) => edge.relation)];
  byRelation.sort((a, b) => pagesFirst(farEnd(a[1][0], node), farEnd(b[1][0], node)) || rank(a) - rank(b) || a[0].name.localeCompare(b[0].name));
  return [
    el("h3", {}, title, el("small", {}, figure(edges.length))),
    byRelation.map(([relation, own]) => [
      el("h4", { title: relation.definition }, relation.name),
      paged(`${title} ${relation.name}`, own, ROWS_AT_FIRST, (edge) => edgeRow(wiki, edge, node)),
    ]),
  ];
}

function edgeRow(wiki, edge, node) {
  const origin = edge.inferred ? el("i.reason", {}, edge.origin.replaceAll("`", "")) : lineLink(wiki, edge.from, edge.origin);
  return nodeRow(farEnd(edge, node), origin);
}

function lineLink(wiki, node, line) {
  const title = `${node.path}:${line}`;
  return el(wiki.textOf ? "a.to-line" : "span", wiki.textOf ? { href: wiki.hrefAt(node, line), title } : { title }, `line ${line}`);
}
