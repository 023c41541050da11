// How many nodes fit a canvas, and where each goes, in pixels from its corner.
"use strict";

const SMALL_BELOW = 540;
const ONE_RING_UP_TO = 26;
const LONER_SPACING = 26;
const FAN_ROW = 28;
const CELL = { width: 118, height: 76 };

// A small canvas, as on a phone, has only as many nodes as it can name.
function roomIn(width, height) {
  if (width >= SMALL_BELOW) return { width, height, whole: 300, some: 80, around: 36 };
  const columns = Math.max(2, Math.floor(width / CELL.width));
  const cells = columns * Math.max(2, Math.floor(height / CELL.height));
  return { width, height, columns, isSmall: true, whole: cells, some: cells, around: Math.max(4, Math.floor(height / FAN_ROW)) };
}

function layOut(scene, room) {
  if (scene.depth === 1) return (room.isSmall ? fanLayout : ringLayout)(scene, room);
  return (room.isSmall ? gridLayout : forceLayout)(scene, room);
}

// Neighbours of one type sit together.
const neighboursByType = ({ nodes }) =>
  nodes.slice(1).sort((a, b) => a.group.rank - b.group.rank || a.id - b.id);

function ringLayout(scene, { width, height }) {
  const ring = neighboursByType(scene);
  const places = new Map([[scene.focus, { x: width / 2, y: height / 2 }]]);
  const spread = ring.length < 7 ? 0.75 : 1;
  ring.forEach((node, index) => {
    const angle = (2 * Math.PI * (index + 0.5)) / ring.length - Math.PI / 2;
    const reach = spread * (ring.length > ONE_RING_UP_TO && index % 2 ? 0.72 : 1);
    const outward = { x: Math.cos(angle) * (width / 2 - 125) * reach, y: Math.sin(angle) * (height / 2 - 48) * reach };
    places.set(node, { x: width / 2 + outward.x, y: height / 2 + outward.y, outward });
  });
  return places;
}

// The page on the left, and a row for each neighbour.
function fanLayout(scene, { width, height }) {
  const rows = neighboursByType(scene);
  const pitch = Math.min(48, height / rows.length);
  const places = rows.map((node, index) => [node, { x: width * 0.44, y: height / 2 + (index - (rows.length - 1) / 2) * pitch }]);
  return new Map([[scene.focus, { x: 26, y: height / 2 }], ...places]);
}

// A cell for each node, near its place in the simulation. Columns are staggered, so that fewer lines cross a dot.
function gridLayout({ nodes, ties }, { width, height, columns }) {
  const found = simulate(nodes, ties);
  const downwards = [...nodes].sort((a, b) => found.get(a).y - found.get(b).y);
  const across = Math.min(columns, Math.ceil(Math.sqrt(nodes.length)));
  const pitch = height / Math.ceil(nodes.length / across);
  const places = new Map();
  for (let row = 0; row * across < nodes.length; row++) {
    const members = downwards.slice(row * across, (row + 1) * across).sort((a, b) => found.get(a).x - found.get(b).x);
    members.forEach((node, column) => places.set(node, {
      x: ((column + 0.5) * width) / members.length + (row % 2 ? 3 : -3),
      y: (row + 0.5) * pitch - 22 + (column % 2) * 14,
    }));
  }
  return places;
}

// Nodes without a tie would drift away and squeeze the rest, so they line up along the bottom.
function forceLayout({ nodes, ties }, { width, height }) {
  const half = { x: width / 2 - 65, y: Math.max(height / 2 - 40, 70) };
  const tied = new Set(ties.flatMap((tie) => tie.ends));
  const loners = nodes.filter((node) => !tied.has(node));
  const spacing = Math.max(LONER_SPACING, Math.min(130, Math.sqrt((half.x * half.y * (tied.size ? 0.5 : 3)) / loners.length)));
  const perRow = Math.floor((2 * half.x) / spacing) + 1;
  const rowHeight = Math.min(spacing, 48);
  const taken = Math.ceil(loners.length / perRow) * rowHeight;
  const places = simulate([...tied], ties);
  const share = Math.min(1, Math.sqrt(tied.size / 16));
  stretch([...places.values()], "x", -half.x * share, half.x * share);
  stretch([...places.values()], "y", -half.y * share, Math.max(half.y * share - taken, 40 - half.y * share));
  separate([...places.values()], Math.min(70, 0.5 * Math.sqrt((4 * half.x * half.y) / nodes.length)));
  const top = tied.size ? half.y - taken + rowHeight : -taken / 2;
  loners.forEach((node, index) => {
    const row = Math.floor(index / perRow);
    const inRow = Math.min(perRow, loners.length - row * perRow);
    places.set(node, { x: ((index % perRow) - (inRow - 1) / 2) * spacing, y: top + row * rowHeight });
  });
  return new Map([...places].map(([node, { x, y }]) => [node, { x: x + width / 2, y: y + height / 2 }]));
}

// The nodes start on a spiral, and not at random, so that one scene always gives one picture.
function simulate(nodes, ties) {
  const start = (index) => ({ x: 20 * Math.sqrt(index + 1) * Math.cos(2.4 * index), y: 20 * Math.sqrt(index + 1) * Math.sin(2.4 * index) });
  const places = new Map(nodes.map((node, index) => [node, start(index)]));
  const links = ties.filter((tie) => tie.isStrong).map(({ ends }) => ({ source: places.get(ends[0]), target: places.get(ends[1]) }));
  const force = d3.layout.force().nodes([...places.values()]).links(links).linkDistance(45).charge(-260).gravity(0.12).start();
  while (force.alpha()) force.tick();
  return places;
}

function stretch(places, axis, low, high) {
  const scale = d3.scale.linear().domain(d3.extent(places, (place) => place[axis])).range([low, high]);
  for (const place of places) place[axis] = scale(place[axis]);
}

// Pushes apart the nodes that are closer than `gap`, within the bounds that they have.
function separate(places, gap) {
  const [across, down] = ["x", "y"].map((axis) => d3.extent(places, (place) => place[axis]));
  const move = (place, x, y) => {
    place.x = Math.max(across[0], Math.min(across[1], place.x + x));
    place.y = Math.max(down[0], Math.min(down[1], place.y + y));
  };
  for (let round = 0; round < 12; round++) {
    places.forEach((one, index) => {
      for (const other of places.slice(0, index)) {
        const [x, y] = [one.x - other.x, one.y - other.y];
        if (x * x + y * y >= gap * gap) continue;
        const push = (gap / (Math.hypot(x, y) || gap) - 1) / 2;
        move(one, x * push, y * push);
        move(other, -x * push, -y * push);
      }
    });
  }
}
