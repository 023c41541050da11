// Node labels that keep their size at any zoom and never overlap. Zooming in makes room for more.
"use strict";

const LABEL_GAP = 4;

// Each mark is {text, x, y, radius, isCentre, isLandmark, outward} in pixels on the canvas, the most important first.
function drawLabels(context, marks, width, height) {
  const labels = [];
  const dots = marks.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, w: 2 * radius, h: 2 * radius }));
  const fits = (box) => box.x > 6 && box.y > 0 && box.x + box.w < width - 6 && box.y + box.h < height;
  const [font, ink, paper] = ["font", "ink", "stage"].map(themed);
  Object.assign(context, { textBaseline: "middle", textAlign: "left", lineJoin: "round", lineWidth: 4 });
  Object.assign(context, { fillStyle: ink, strokeStyle: paper });
  for (const mark of marks) {
    const size = mark.isCentre ? 14 : 12;
    context.font = `${mark.isCentre || mark.isLandmark ? 700 : 400} ${size}px ${font}`;
    const boxes = boxesAround(mark, context.measureText(mark.text).width, size + 3).filter(fits);
    const covered = (box) => dots.filter((dot) => overlap(box, dot)).length;
    const free = boxes.filter((box) => !labels.some((label) => overlap(box, label)));
    const [box] = free.sort((a, b) => covered(a) - covered(b));
    if (!box || (covered(box) && !mark.isCentre && !mark.isLandmark)) continue;
    labels.push({ x: box.x - 5, y: box.y - 1, w: box.w + 10, h: box.h + 2 });
    if (mark.isCentre) drawPlate(context, box);
    context.strokeText(mark.text, box.x, box.y + box.h / 2);
    context.fillText(mark.text, box.x, box.y + box.h / 2);
  }
}

// Many edges meet at the centre, and would show between the letters.
function drawPlate(context, { x, y, w, h }) {
  context.save();
  context.fillStyle = context.strokeStyle;
  context.beginPath();
  context.roundRect(x - 6, y - 1, w + 12, h + 2, 8);
  context.fill();
  context.restore();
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

function overlap(a, b) {
  return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}
