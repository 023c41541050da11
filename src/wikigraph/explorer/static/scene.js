// Choosing what to draw. However large the wiki, a scene is small enough to read.
"use strict";

const TIES_KEPT = 2;
const ALL_TIES_UP_TO = 60;
const PARTNERS_AT_FIRST = 6;
const FILTER_PARAMS = ["only-type", "no-type", "with-type", "only-edge", "no-edge", "inferred"];

// What the address says to draw, of types or of edges: only some, or the usual ones less some and plus others.
class Choices {
  constructor(params, noun) {
    this.noun = noun;
    [this.only, this.without, this.besides] = ["only", "no", "with"].map((word) => params.getAll(`${word}-${noun}`));
    this.isNarrowed = this.only.length + this.without.length > 0;
  }

  has(key, isUsual) {
    if (this.only.length) return this.only.includes(key);
    return isUsual ? !this.without.includes(key) : this.besides.includes(key);
  }

  // These give the changes to the address.
  all() {
    return { [`only-${this.noun}`]: null, [`no-${this.noun}`]: null, [`with-${this.noun}`]: null };
  }

  just(key) {
    return { ...this.all(), [`only-${this.noun}`]: key };
  }

  toggled(key, isUsual) {
    const [word, keys] = this.only.length ? ["only", this.only] : isUsual ? ["no", this.without] : ["with", this.besides];
    const left = keys.includes(key) ? keys.filter((each) => each !== key) : [...keys, key];
    return { [`${word}-${this.noun}`]: word === "only" && !left.length ? "" : left };
  }
}

class Filter {
  constructor(wiki, params, isOverview) {
    this.types = new Choices(params, "type");
    this.edges = new Choices(params, "edge");
    this.isSet = FILTER_PARAMS.some((name) => params.has(name));
    const chosen = wiki.relations.filter((relation) => this.edges.only.includes(relation.name));
    // Indexes and logs link to everything, and so would tie the overview into one knot.
    // But a typed edge that was asked for may well lead to one, or to a file.
    this.showsAllKinds = !isOverview || !wiki.groups[0].isContent || (chosen.length > 0 && !chosen.some((each) => each.isMention));
    this.usuallyInferred = !isOverview || chosen.some((family) => !family.hasStated);
    this.inferred = params.has("inferred") ? params.get("inferred") === "yes" : this.usuallyInferred;
  }

  isUsual(group) {
    return group.isContent || this.showsAllKinds;
  }

  hasGroup(group) {
    return this.types.has(group.key, this.isUsual(group));
  }

  // The first of its groups that is shown, if any.
  groupOf(node) {
    return node.groups.find((group) => this.hasGroup(group));
  }

  hasEdge(edge) {
    return edge.from !== edge.to && this.edges.has(edge.relation.family.name, true) && (this.inferred || !edge.inferred);
  }
}

// `room` says how many nodes fit: `whole` if that is all of them, else `some`.
function overviewScene(wiki, filter, room) {
  let eligible = wiki.nodes.filter((node) => filter.groupOf(node)).sort(byBacklinks);
  let pick = () => eligible.slice(0, room.some);
  if (filter.edges.isNarrowed) {
    const partners = new Map(eligible.map((node) => [node, closestFirst([node], filter)]));
    eligible = eligible.filter((node) => partners.get(node).length);
    pick = () => withPartners(eligible, partners, room.some);
  }
  const nodes = eligible.length <= room.whole ? eligible : pick();
  return { filter, nodes, eligible, ties: tiesAmong(nodes, filter), offered: wiki.nodes };
}

// The nodes with most edges may have none among themselves, so each brings some of its partners.
function withPartners(nodes, partners, most) {
  const picked = new Set();
  const busiest = [...nodes].sort((a, b) => partners.get(b).length - partners.get(a).length);
  for (const share of [PARTNERS_AT_FIRST, most]) {
    for (const node of busiest) {
      if (picked.size > most - 2) return [...picked].sort(byBacklinks);
      for (const each of [node, ...partners.get(node).slice(0, share)]) if (picked.size < most) picked.add(each);
    }
  }
  return [...picked].sort(byBacklinks);
}

function neighbourhoodScene(focus, depth, filter, room) {
  const reached = new Set([focus]);
  const offered = new Set();
  let rim = [focus];
  for (let step = 0; step < depth; step++) {
    // Going on through an index would bring in the whole wiki.
    const from = rim.filter((node) => node === focus || node.isContent);
    for (const node of from) for (const edge of edgesAt(node)) offered.add(farEnd(edge, node));
    rim = closestFirst(from, filter).filter((node) => !reached.has(node));
    for (const node of rim) reached.add(node);
  }
  const eligible = [...reached].slice(1);
  const nodes = [focus, ...eligible.slice(0, depth === 1 ? room.around : room.some - 1)];
  return { filter, focus, depth, nodes, eligible, ties: tiesAmong(nodes, filter), offered: [...offered] };
}

function closestFirst(nodes, filter) {
  const closeness = new Map();
  for (const node of nodes) {
    for (const edge of edgesAt(node)) {
      const other = farEnd(edge, node);
      if (!filter.hasEdge(edge) || !filter.groupOf(other)) continue;
      closeness.set(other, (closeness.get(other) ?? 0) + (edge.relation.isMention ? 1 : 3));
    }
  }
  return [...closeness.keys()].sort((a, b) => pagesFirst(a, b) || closeness.get(b) - closeness.get(a) || byBacklinks(a, b));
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
