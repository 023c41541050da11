// Where node labels go. They keep their size at any zoom and never overlap, so zooming in makes room for more.
"use strict";

const LABEL_GAP = 4;
const LINE_HEIGHT = 15;
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, isBold) {
  ruler.family ??= getComputedStyle(document.body).fontFamily;
  ruler.font = `${isBold ? 700 : 400} 12px ${ruler.family}`;
  return ruler.measureText(text).width;
}

// A long title gives way to a shorter file name, unless that is only a number or a date.
function shortTitle({ title, name }) {
  const byName = title.length > 36 && name.length < title.length && /\p{L}{3}/u.test(name);
  return (byName ? name : title).replace(/^https?:\/\//, "");
}

// Up to `most` lines that are no wider than `width`.
function wrapped(text, width, most, isBold) {
  const letters = [...text].slice(0, 120);
  let count = letters.length;
  if (widthOf(letters.join(""), isBold) <= width) return [letters.join("")];
  while (count > 1 && widthOf(`${letters.slice(0, count).join("")}…`, isBold) > width) count -= 1;
  if (most === 1) return [`${letters.slice(0, count).join("").trimEnd()}…`];
  const gap = letters.slice(0, count + 1).findLastIndex((letter) => " -/_".includes(letter));
  const cut = gap > 0 ? gap + 1 : count;
  return [letters.slice(0, cut).join("").trimEnd(), ...wrapped(letters.slice(cut).join(""), width, most - 1, isBold)];
}

// Each mark is {node, x, y, radius, outward, isBold}, the most important first. A label is a mark with its
// `lines` and its `box`. Those in `placed` stay where they are.
function placeLabels(marks, room, isFan, placed = []) {
  if (room.isSmall) return marks.filter((mark) => !(isFan && mark.isFocus)).map((mark) => labelInCell(mark, room, isFan));
  const labels = [...placed];
  const dots = marks.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, w: 2 * radius, h: 2 * radius }));
  const fits = (box) => box.x > 6 && box.y > 0 && box.x + box.w < room.width - 6 && box.y + box.h < room.height;
  const isFree = (box) => fits(box) && !labels.some((label) => overlap(box, label.box, 5));
  const covered = (box) => dots.filter((each) => overlap(box, each, 0)).length;
  for (const mark of marks.filter((each) => !placed.some((label) => label.node === each.node))) {
    mark.node.wrappings ??= {};
    mark.node.wrappings[mark.isBold] ??= [[220, 1], [112, 2]].map(([width, most]) => {
      const lines = wrapped(shortTitle(mark.node), width, most, mark.isBold);
      return { lines, width: Math.max(...lines.map((line) => widthOf(line, mark.isBold))) };
    });
    const [best] = mark.node.wrappings[mark.isBold]
      .flatMap(({ lines, width }) => boxesAround(mark, width, lines.length * LINE_HEIGHT).map((box) => ({ lines, box })))
      .filter(({ box }) => isFree(box))
      .map((each) => ({ ...each, covers: covered(each.box) }))
      .sort((a, b) => a.covers - b.covers);
    if (best && (!best.covers || mark.isBold)) labels.push({ ...mark, ...best });
  }
  return labels;
}

// A small layout leaves each label its own room, which is also its target for a finger.
function labelInCell(mark, room, isFan) {
  const { node, x, y, radius, isBold } = mark;
  if (isFan) {
    const box = { x: x + 14, y: y - LINE_HEIGHT / 2, w: room.width - x - 22, h: LINE_HEIGHT };
    return { ...mark, lines: wrapped(shortTitle(node), box.w, 1, isBold), box, isFlushLeft: true };
  }
  const lines = wrapped(shortTitle(node), CELL.width - 10, 2, isBold);
  const w = Math.max(...lines.map((line) => widthOf(line, isBold)));
  return { ...mark, lines, box: { x: x - w / 2, y: y + radius + 2, w, h: lines.length * LINE_HEIGHT } };
}

function boxesAround({ x, y, radius, outward }, w, h) {
  const reach = radius + LABEL_GAP;
  const below = { x: x - w / 2, y: y + reach - 2, w, h };
  const above = { x: x - w / 2, y: y - reach - h + 2, w, h };
  const right = { x: x + reach, y: y - h / 2, w, h };
  const left = { x: x - reach - w, y: y - h / 2, w, h };
  if (!outward) return [below, above, right, left];
  const [upright, opposite] = outward.y < 0 ? [above, below] : [below, above];
  const sideways = outward.x < 0 ? left : right;
  const leaning = { ...upright, x: outward.x < 0 ? x - w + radius : x - radius };
  const isBeside = Math.abs(outward.x) > Math.abs(outward.y) * 0.6;
  return [...(isBeside ? [sideways, leaning, upright] : [upright, leaning, sideways]), opposite, left, right];
}

function overlap(a, b, margin) {
  return a.x < b.x + b.w + margin && b.x < a.x + a.w + margin && a.y < b.y + b.h && b.y < a.y + a.h;
}
