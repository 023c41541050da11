// The wiki's data, unpacked into nodes, edges and findings that point at each other.
"use strict";

const PALETTE = [
  "#3b82f6", "#f59e0b", "#10b981", "#a855f7", "#ec4899", "#06b6d4",
  "#84cc16", "#ea580c", "#4f46e5", "#0f766e", "#a16207", "#be123c",
];
const NOT_PAGES = { missing: "missing page", file: "file", url: "URL" };
const KINDS = ["page", ...Object.keys(NOT_PAGES)];
const SEVERITIES = ["error", "warning", "info"];

class Wiki {
  // `textOf` fetches a page's text by its path. There is none if the wiki was published without text.
  constructor(data, { textOf, isServed }) {
    Object.assign(this, { textOf, isServed });
    this.name = data.name;
    this.today = data.today;
    this.compounding = data.compounding;
    this.rules = new Map(Object.entries(data.rules));
    this.nodes = data.nodes.map(unpackNode);
    this.pages = this.nodes.filter((node) => node.kind === "page");
    this.byKey = new Map(this.nodes.map((node) => [node.key, node]));
    this.groups = groupNodes(this.nodes);
    this.relations = data.relations;
    for (const relation of this.relations) this.addEdges(relation, data.texts);
    this.findings = data.findings.map((packed) => this.addFinding(packed, data.texts));
    for (const node of this.nodes) node.backlinks = countBacklinks(node);
  }

  addEdges(relation, texts) {
    // An edge and its inverse share one filter, named after the one that authors write more.
    const inverse = this.relations.find((other) => other.name === relation.inverse) ?? relation;
    relation.family = inverse.family ?? (inverse.stated.length > relation.stated.length ? inverse : relation);
    relation.family.hasStated ||= relation.stated.length > 0;
    for (const [numbers, inferred] of [[relation.stated, false], [relation.inferred, true]]) {
      for (let at = 0; at < numbers.length; at += 3) {
        const edge = { from: this.nodes[numbers[at]], to: this.nodes[numbers[at + 1]], relation, inferred };
        edge.origin = inferred ? texts[numbers[at + 2]] : numbers[at + 2];
        edge.from.outgoing.push(edge);
        edge.to.incoming.push(edge);
      }
    }
  }

  addFinding([id, line, ...numbers], texts) {
    const [severity, rule, message, help] = numbers.map((number) => texts[number]);
    const finding = { node: this.nodes[id], line, severity, rule, message, help };
    finding.node.findings.push(finding);
    return finding;
  }

  // The address of a page, at a line if its text can be read.
  hrefAt(node, line) {
    return addressOf(node.href, { line: this.textOf && line ? line : null });
  }

  count(severity) {
    return this.findings.filter((finding) => finding.severity === severity).length;
  }
}

function unpackNode(packed, id) {
  const key = packed.path ?? `/${packed.kind}/${packed.name}`;
  const blank = { title: packed.name, types: [], tags: [], aliases: [], outgoing: [], incoming: [], findings: [] };
  return { ...blank, ...packed, id, key, href: `#/page/${encodeURIComponent(key)}` };
}

// Pages without a type go by their folder, so that an untyped wiki has colours too.
function groupNames(node) {
  if (node.kind !== "page") return [NOT_PAGES[node.kind]];
  const folders = node.path.split("/").slice(0, -1).slice(0, 2);
  return node.types.length ? node.types : [folders.length ? `${folders.join("/")}/` : "untyped"];
}

// A page is in the group of each of its types, and has the colour of the first.
function groupNodes(nodes) {
  const byKey = new Map();
  for (const node of nodes) {
    const { kind, isContent = false } = node;
    node.groups = groupNames(node).map((name) => {
      const key = isContent ? name : `(${name})`;
      if (!byKey.has(key)) byKey.set(key, { key, name, kind, isContent, size: 0 });
      byKey.get(key).size += 1;
      return byKey.get(key);
    });
    [node.group] = node.groups;
  }
  const groups = [...byKey.values()];
  const rank = (group) => (group.isContent ? -1 : KINDS.indexOf(group.kind));
  groups.sort((a, b) => rank(a) - rank(b) || b.size - a.size || a.name.localeCompare(b.name));
  groups.forEach((group, index) => {
    group.rank = index;
    const plain = group.kind === "missing" ? "#ef4444" : "#94a3b8";
    group.colour = group.isContent ? (PALETTE[index] ?? `hsl(${(index * 137) % 360} 35% 58%)`) : plain;
  });
  return groups;
}

function countBacklinks(node) {
  const written = node.incoming.filter((edge) => !edge.inferred && edge.from.isContent && edge.from !== node);
  return new Set(written.map((edge) => edge.from)).size;
}

const byBacklinks = (a, b) => b.backlinks - a.backlinks || a.id - b.id;
const edgesAt = (node) => [...node.outgoing, ...node.incoming];
const farEnd = (edge, node) => (edge.from === node ? edge.to : edge.from);
const pagesFirst = (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);
