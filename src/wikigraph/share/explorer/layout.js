// Where each node of a scene goes, in pixels from the middle of the canvas.
"use strict";

const ONE_RING_UP_TO = 26;
const LONER_SPACING = 26;

async function layOut(scene, width, height) {
  const isRing = scene.depth === 1;
  const room = { x: Math.max(width / 2 - (isRing ? 115 : 65), 70), y: Math.max(height / 2 - 48, 70) };
  return isRing ? ringLayout(scene, room) : forceLayout(scene, room);
}

// Neighbours of one type sit together.
function ringLayout({ focus, nodes }, room) {
  const ring = nodes.slice(1).sort((a, b) => a.group.key.localeCompare(b.group.key) || a.id - b.id);
  const places = new Map([[focus, { x: 0, y: 0 }]]);
  const spread = ring.length < 7 ? 0.75 : 1;
  ring.forEach((node, index) => {
    const angle = (2 * Math.PI * (index + 0.5)) / ring.length - Math.PI / 2;
    const reach = spread * (ring.length > ONE_RING_UP_TO && index % 2 ? 0.72 : 1);
    places.set(node, { x: Math.cos(angle) * room.x * reach, y: Math.sin(angle) * room.y * reach });
  });
  return places;
}

// Nodes without a tie would drift away and squeeze the rest, so they line up along the bottom.
async function forceLayout({ nodes, ties }, room) {
  const tied = new Set(ties.flatMap((tie) => tie.ends));
  const loners = nodes.filter((node) => !tied.has(node));
  const spacing = Math.max(LONER_SPACING, Math.min(110, Math.sqrt((room.x * room.y * (tied.size ? 0.5 : 3)) / loners.length)));
  const perRow = Math.floor((2 * room.x) / spacing) + 1;
  const rowHeight = Math.min(spacing, 44);
  const taken = Math.ceil(loners.length / perRow) * rowHeight;
  const places = await simulate([...tied], ties.filter((tie) => tie.isStrong));
  const share = Math.min(1, Math.sqrt(tied.size / 16));
  stretch([...places.values()], "x", -room.x * share, room.x * share);
  stretch([...places.values()], "y", -room.y * share, Math.max(room.y * share - taken, 40 - room.y * share));
  const top = tied.size ? room.y - taken + rowHeight : -taken / 2;
  loners.forEach((node, index) => {
    const row = Math.floor(index / perRow);
    const inRow = Math.min(perRow, loners.length - row * perRow);
    places.set(node, { x: ((index % perRow) - (inRow - 1) / 2) * spacing, y: top + row * rowHeight });
  });
  return places;
}

function simulate(nodes, ties) {
  if (!nodes.length) return new Map();
  const data = {
    nodes: nodes.map((node) => ({ id: node.id, shape: "dot", size: 10 })),
    edges: ties.map(({ ends }) => ({ from: ends[0].id, to: ends[1].id })),
  };
  const network = new vis.Network(el("div"), data, {
    autoResize: false,
    layout: { randomSeed: 7, improvedLayout: false },
    edges: { smooth: false },
    physics: {
      solver: "forceAtlas2Based",
      forceAtlas2Based: { gravitationalConstant: -60, centralGravity: 0.012, springLength: 70, springConstant: 0.07 },
      stabilization: { iterations: 250, updateInterval: 100, fit: false },
    },
  });
  return new Promise((resolve) => {
    network.once("stabilizationIterationsDone", () => {
      const found = network.getPositions();
      resolve(new Map(nodes.map((node) => [node, found[node.id]])));
      setTimeout(() => network.destroy());
    });
  });
}

function stretch(places, axis, low, high) {
  const least = Math.min(...places.map((place) => place[axis]));
  const span = Math.max(...places.map((place) => place[axis])) - least;
  for (const place of places) place[axis] = span ? low + ((place[axis] - least) / span) * (high - low) : 0;
}
