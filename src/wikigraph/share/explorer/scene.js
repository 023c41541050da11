// Choosing what to draw. However large the wiki, a scene is small enough to read.
"use strict";

const WHOLE_WIKI_UP_TO = 300;
const MOST_HUBS = 80;
const MOST_AROUND = { 1: 36, 2: 80 };
const TIES_KEPT = 2;
const ALL_TIES_UP_TO = 60;

class Filter {
  // `choices` has what the user ticked or unticked, by key. `defaults` decides the rest.
  constructor(defaults) {
    this.defaults = defaults;
    this.choices = new Map();
  }

  hasGroup(group) {
    return this.choices.get(`group ${group.key}`) ?? this.defaults.group(group);
  }

  hasFamily(relation) {
    return this.choices.get(`edge ${relation.name}`) ?? true;
  }

  get inferred() {
    return this.choices.get("inferred") ?? this.defaults.inferred;
  }

  hasEdge(edge) {
    return edge.from !== edge.to && this.hasFamily(edge.relation.family) && (this.inferred || !edge.inferred);
  }
}

function overviewScene(wiki, filter) {
  const eligible = wiki.nodes.filter((node) => filter.hasGroup(node.group)).sort(byBacklinks);
  const nodes = eligible.length <= WHOLE_WIKI_UP_TO ? eligible : eligible.slice(0, MOST_HUBS);
  return { nodes, total: eligible.length, ties: tiesAmong(nodes, filter), offered: wiki.nodes };
}

function neighbourhoodScene(focus, depth, filter) {
  const reached = new Set([focus]);
  const offered = new Set();
  let rim = [focus];
  for (let step = 0; step < depth; step++) {
    // Going on through an index would bring in the whole wiki.
    const from = rim.filter((node) => node === focus || node.isContent).slice(0, MOST_AROUND[depth]);
    for (const node of from) for (const edge of edgesAt(node)) offered.add(farEnd(edge, node));
    rim = closestFirst(from, filter).filter((node) => !reached.has(node));
    for (const node of rim) reached.add(node);
  }
  const nodes = [...reached].slice(0, MOST_AROUND[depth] + 1);
  return { focus, depth, nodes, total: reached.size, ties: tiesAmong(nodes, filter), offered: [...offered] };
}

function closestFirst(nodes, filter) {
  const closeness = new Map();
  for (const node of nodes) {
    for (const edge of edgesAt(node)) {
      const other = farEnd(edge, node);
      if (!filter.hasEdge(edge) || !filter.hasGroup(other.group)) continue;
      closeness.set(other, (closeness.get(other) ?? 0) + (edge.relation.isMention ? 1 : 3));
    }
  }
  return [...closeness.keys()].sort((a, b) => closeness.get(b) - closeness.get(a) || byBacklinks(a, b));
}

// A tie is all the edges between two nodes.
function tiesAmong(nodes, filter) {
  const shown = new Set(nodes);
  const edges = nodes.flatMap((node) => node.outgoing.filter((edge) => shown.has(edge.to) && filter.hasEdge(edge)));
  const endsOf = (edge) => [edge.from, edge.to].sort((a, b) => a.id - b.id);
  const pairs = grouped(edges, (edge) => endsOf(edge).map((node) => node.id).join());
  const ties = [...pairs.values()].map((between) => ({ ends: endsOf(between[0]), edges: between }));
  markStrongest(nodes, ties);
  return ties;
}

// Each node keeps its ties that are typed, mutual or among common neighbours. Those show the clusters.
function markStrongest(nodes, ties) {
  const around = new Map(nodes.map((node) => [node, new Map()]));
  for (const tie of ties) {
    const [one, other] = tie.ends;
    around.get(one).set(other, tie);
    around.get(other).set(one, tie);
  }
  for (const tie of ties) {
    const [one, other] = tie.ends.map((node) => around.get(node));
    const common = [...one.keys()].filter((node) => other.has(node)).length;
    const stated = tie.edges.filter((edge) => !edge.inferred);
    const isTyped = stated.some((edge) => !edge.relation.isMention);
    const isMutual = new Set(stated.map((edge) => edge.from)).size > 1;
    tie.strength = (common + 1) / (one.size + other.size - common) + 0.25 * isTyped + 0.1 * isMutual;
  }
  for (const own of around.values()) {
    const strongest = [...own.values()].sort((a, b) => b.strength - a.strength).slice(0, TIES_KEPT);
    for (const tie of strongest) tie.isStrong = true;
  }
  joinIslands(nodes, ties);
  for (const tie of ties) tie.isDrawn = tie.isStrong || nodes.length <= ALL_TIES_UP_TO;
}

// What is connected must look connected, so the best tie between two clusters is kept too.
function joinIslands(nodes, ties) {
  const parents = new Map(nodes.map((node) => [node, node]));
  const islandOf = (node) => (parents.get(node) === node ? node : islandOf(parents.get(node)));
  for (const tie of [...ties].sort((a, b) => !a.isStrong - !b.isStrong || b.strength - a.strength)) {
    const [one, other] = tie.ends.map(islandOf);
    if (one === other) continue;
    parents.set(one, other);
    tie.isStrong = true;
  }
}
