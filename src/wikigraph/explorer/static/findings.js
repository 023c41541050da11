// The findings of `wikigraph check`, by severity and rule.
"use strict";

const worstFirst = (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

function findingCard({ severity, rule, message, help }, place) {
  return el(`div.finding.${severity}`, {},
    el("div.about", {}, el("span.severity", {}, severity), el("span.rule", {}, rule), place),
    el("p", {}, withCode(message)),
    el("p.help", {}, withCode(help)));
}

class FindingsView {
  constructor() {
    this.words = el("input.words", { type: "search", name: "words", placeholder: "Filter by page or message", ariaLabel: "Filter findings" });
    this.words.addEventListener("input", () => {
      trail.amend({ words: this.words.value || null });
      this.show(this.wiki, trail.address);
    });
    this.heading = el("div");
    this.cards = el("div");
    this.menu = splitView("findings", this.heading, this.words, this.cards);
  }

  show(wiki, address) {
    this.wiki = wiki;
    const [severity, rule, typed] = ["severity", "rule", "words"].map((name) => address.params.get(name));
    if (this.words.value !== (typed ?? "")) this.words.value = typed;
    const entry = (name, count, choice) =>
      menuEntry(address.with(choice), choice.rule === rule && choice.severity === severity, name, figure(count));
    const bySeverity = grouped([...wiki.findings].sort(worstFirst), (finding) => finding.severity);
    fill(this.menu, entry("All findings", wiki.findings.length, { severity: null, rule: null }), [...bySeverity].map(([level, own]) => [
      el(`h3.${level}`, {}, level, el("small", {}, figure(own.length))),
      [...grouped(own, (finding) => finding.rule)]
        .sort((a, b) => b[1].length - a[1].length)
        .map(([name, hits]) => entry(name, hits.length, { severity: level, rule: name })),
    ]));

    const words = (typed ?? "").trim().toLowerCase();
    const isChosen = (each) => (severity ?? each.severity) === each.severity && (rule ?? each.rule) === each.rule;
    const hasWords = (each) => `${each.node.path} ${each.rule} ${each.message}`.toLowerCase().includes(words);
    const shown = [...bySeverity.values()].flat().filter((each) => isChosen(each) && hasWords(each));
    const about = wiki.rules.get(rule) ?? `As of ${wiki.today}, worst first.`;
    const nothing = wiki.findings.length ? "No finding matches." : "The wiki passes every rule.";
    const card = (each) => findingCard(each, el("a.place", { href: wiki.hrefAt(each.node, each.line) }, `${each.node.path}:${each.line}`));
    fill(this.heading, el("h1", {}, rule ?? "Findings", el("small", {}, figure(shown.length))), el("p.lead", {}, withCode(about)));
    fill(this.cards, shown.length ? paged("findings", shown, 100, card) : el("p.empty", {}, nothing));
  }
}
