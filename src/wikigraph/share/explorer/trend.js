// The compounding ratio, week by week.
"use strict";

const MOST_WEEKS = 52;

function showTrend({ compounding }) {
  const { ratio, ingests, verdict, falling, weekly, sentence } = compounding;
  const judged = tile(verdict === "unknown" ? "too early" : verdict, falling ? "but the ratio is falling" : "verdict");
  if (falling) judged.classList.add("bad");
  fill(byId("compounding"), el("div.sheet", {}, el("div.column", {},
    el("h1", {}, "Is the knowledge compounding?"),
    el("p.lead", {}, "A wiki compounds when each new source changes several pages. At one page a source, it only mirrors its files."),
    ratio === null
      ? el("p.empty", {}, sentence, " Log each ingest with links to the pages that it touched, and the trend shows here.")
      : [
        el("div.tiles.wide", {}, tile(ratio.toFixed(2), "pages per ingest"), tile(figure(ingests), "ingests measured"), judged),
        el("h3", {}, "Pages touched per ingest, in each week that had one"),
        trendChart(weekly.slice(-MOST_WEEKS), ratio),
        el("p.lead", {}, sentence),
      ])));
}

function trendChart(weeks, mean) {
  const top = Math.max(1, mean, ...weeks.map((week) => week.ratio)) * 1.12;
  const labelEvery = Math.ceil(weeks.length / 10);
  const bars = weeks.map((week, index) => {
    const day = new Date(week.start).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
    const bar = el("div.bar", { title: `${week.week}: ${week.ratio} pages per ingest over ${counted(week.ingests, "ingest")}` },
      weeks.length <= 30 && el("b", {}, week.ratio.toFixed(1)),
      index % labelEvery === 0 && el("small", {}, day, el("br"), counted(week.ingests, "ingest")));
    bar.style.height = `${(100 * week.ratio) / top}%`;
    return bar;
  });
  const meanLine = el("div.mean", {}, el("small", {}, `mean ${mean.toFixed(1)}`));
  meanLine.style.bottom = `${(100 * mean) / top}%`;
  return el("div.chart", {}, el("div.plot", {}, meanLine, bars));
}
