// The findings of `wikigraph check`, by severity and rule.
"use strict";

function findingCard({ node, line, severity, rule, message, help }, withPage) {
  const place = withPage ? el("a.place", { href: node.href }, `${node.path}:${line}`) : el("small", {}, `line ${line}`);
  return el(`article.finding.${severity}`, {},
    el("div.head", {}, el("span.severity", {}, severity), el("span.rule", {}, rule), place),
    el("p", {}, withCode(message)),
    el("p.help", {}, withCode(help)));
}

class FindingsView {
  constructor() {
    this.chosen = "";
    this.words = el("input.words", {
      type: "search",
      placeholder: "Filter by page or message",
      ariaLabel: "Filter findings",
      oninput: () => this.list(),
    });
    this.menu = el("aside");
    this.heading = el("div");
    this.cards = el("div");
    fill(byId("findings"), this.menu, el("div.sheet", {}, el("div.column", {}, this.heading, this.words, this.cards)));
  }

  show(wiki) {
    this.wiki = wiki;
    const bySeverity = grouped(wiki.findings, (finding) => finding.severity);
    this.findings = SEVERITIES.flatMap((severity) => bySeverity.get(severity) ?? []);
    const entry = (key, name, count) => el("button.row", {
      ariaPressed: String(key === this.chosen),
      onclick: () => {
        this.chosen = key;
        this.show(wiki);
      },
    }, el("span.grow", {}, name), el("small", {}, figure(count)));
    fill(this.menu, entry("", "All findings", wiki.findings.length), SEVERITIES.map((severity) => {
      const rules = [...grouped(bySeverity.get(severity) ?? [], (finding) => finding.rule)];
      rules.sort((a, b) => b[1].length - a[1].length);
      return rules.length > 0 && [
        el(`h3.${severity}`, {}, severity, el("small", {}, figure(wiki.count(severity)))),
        rules.map(([rule, own]) => entry(`${severity} ${rule}`, rule, own.length)),
      ];
    }));
    this.list();
  }

  list() {
    const words = this.words.value.trim().toLowerCase();
    const rule = this.chosen.split(" ")[1];
    const isChosen = (each) => !this.chosen || this.chosen === `${each.severity} ${each.rule}`;
    const hasWords = (each) => `${each.node.path} ${each.rule} ${each.message}`.toLowerCase().includes(words);
    const shown = this.findings.filter((each) => isChosen(each) && hasWords(each));
    const about = this.wiki.rules.get(rule) ?? `As of ${this.wiki.today}, worst first.`;
    const nothing = this.findings.length ? "No finding matches." : "The wiki passes every rule.";
    fill(this.heading, el("h1", {}, rule ?? "Findings", el("small", {}, figure(shown.length))), el("p.lead", {}, withCode(about)));
    fill(this.cards, shown.length ? paged(shown, 100, (each) => findingCard(each, true)) : el("p.empty", {}, nothing));
  }
}
