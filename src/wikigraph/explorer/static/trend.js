// The compounding ratio, week by week.
"use strict";

const CHART = { height: 300, top: 22, right: 12, bottom: 40, left: 34 };

class TrendView {
  constructor() {
    this.content = el("div");
    this.chart = el("div.chart");
    fill(byId("compounding"), sheet("compounding",
      el("h1", {}, "Is the knowledge compounding?"),
      el("p.lead", {}, "A wiki compounds when each new source changes several pages. At one page a source, it only mirrors its files."),
      this.content));
    new ResizeObserver(() => this.draw()).observe(this.chart);
  }

  show({ compounding }) {
    const { ratio, median, ingests, verdict, falling, weekly, sentence } = compounding;
    this.figures = compounding;
    if (ratio === null) {
      fill(this.content, el("p.empty", {}, sentence, " Log each ingest with links to the pages that it touched, and the trend shows here."));
      return;
    }
    const judged = tile(verdict === "unknown" ? "too early" : verdict, falling ? "but the ratio is falling" : "verdict");
    if (falling) judged.classList.add("bad");
    const headings = ["Week from", "Ingests", "Pages per ingest"].map((name) => el("th", {}, name));
    fill(this.content,
      el("div.tiles.wide", {},
        tile(ratio.toFixed(2), "pages per ingest"), tile(figure(median), "the median"), tile(figure(ingests), "ingests measured"), judged),
      el("h3", {}, "Pages per ingest, by week"),
      this.chart,
      el("p.lead", {}, "The dashed line is the mean, and a week with no ingest has no bar. ", sentence),
      dataTable("weeks", headings, [...weekly].reverse(), (week) => [week.start, figure(week.ingests), week.ratio.toFixed(1)]));
    this.draw();
  }

  draw() {
    if (this.chart.clientWidth) fill(this.chart, trendChart(this.figures, this.chart.clientWidth));
  }
}

function trendChart({ weekly, ratio }, width) {
  const { height, top, right, bottom, left } = CHART;
  const weekAfter = (day) => d3.time.week.utc.offset(day, 1);
  const starts = weekly.map((week) => new Date(week.start));
  const x = d3.time.scale.utc().domain([starts[0], weekAfter(starts.at(-1))]).range([left, width - right]);
  const y = d3.scale.linear().domain([0, Math.max(1, ...weekly.map((week) => week.ratio))]).range([height - bottom, top]).nice(5);
  const pitch = x(weekAfter(starts[0])) - left;
  const barWidth = Math.max(1.5, Math.min(64, pitch * 0.8));
  const level = (name, value) => svg(`line.${name}`, { x1: left, x2: width - right, y1: y(value), y2: y(value) });
  const bars = weekly.map((week, index) => {
    const middle = x(starts[index]) + pitch / 2;
    const box = { x: middle - barWidth / 2, y: y(week.ratio) - 1, width: barWidth, height: y(0) - y(week.ratio) + 1 };
    return [
      svg("rect.bar", box, svg("title", {}, `Week from ${week.start}: ${week.ratio} pages per ingest over ${counted(week.ingests, "ingest")}`)),
      pitch >= 32 && svg("text.value", { x: middle, y: box.y - 5 }, week.ratio.toFixed(1)),
    ];
  });
  return svg("svg", { width, height, role: "img", "aria-label": "Pages per ingest, by week. The table below has the same figures." },
    y.ticks(5).map((value) => [level("grid", value), svg("text.level", { x: left - 6, y: y(value) + 4 }, String(Number(value.toFixed(1))))]),
    level("mean", ratio),
    bars,
    dateTicks(x, pitch, height - bottom));
}

// Weeks while they are few, else months or years, as many as fit. The year stands wherever it changes.
function dateTicks(x, pitch, baseline) {
  const [first, last] = x.domain();
  const weeks = pitch >= 16;
  const months = Math.ceil(48 / (pitch * 4));
  const every = [1, 2, 3, 6].find((count) => count >= months);
  let days;
  if (weeks) days = d3.time.monday.utc.range(first, last).filter((_, index) => index % Math.ceil(56 / pitch) === 0);
  else days = every ? d3.time.month.utc.range(first, last, every) : d3.time.year.utc.range(first, last, Math.ceil(months / 12));
  return days.map((day, index) => {
    const at = Math.min(x(day) + (weeks ? pitch / 2 : 0), x(last) - 8);
    const name = d3.time.format.utc(weeks ? "%b %-d" : "%b")(day);
    const year = day.getUTCFullYear();
    return [
      svg("text.date", { x: at, y: baseline + 17 }, name),
      year !== days[index - 1]?.getUTCFullYear() && svg("text.date.year", { x: at, y: baseline + 33 }, String(year)),
    ];
  });
}
