// A page's text, from the tree that page_text.py makes, with its findings at their lines.
"use strict";

const TEXT_TAGS = new Set("p h1 h2 h3 h4 h5 h6 blockquote pre code ul ol li table tr td aside hr br em strong del sup label span div".split(" "));
const VALUES_UNFOLDED = 12;
const FINDINGS_AT_A_LINE = 3;

// `line` is the one that the reader was sent to.
function pageText(wiki, node, text, line) {
  if (text instanceof Error) return fault(text);
  const blocks = [];
  const build = (tree) => textElement(wiki, tree, blocks);
  const properties = propertyList(text.properties, build, blocks);
  const summary = el("div", {}, pageSummary(node));
  const body = text.body.map(build);
  if (body[0]?.tagName === "H1" && body[0].textContent === node.title) body[0].classList.add("repeats-title");
  const article = el("article.prose", {}, summary, properties, body.length ? body : el("p.lead", {}, "This page has no text."));
  blocks.sort((a, b) => a.line - b.line);
  const starts = blocks.map((block) => block.line);
  const blockAt = (at) => (at > 1 && blocks[d3.bisectRight(starts, at) - 1]?.element) || summary;
  if (line) blockAt(line).classList.add("aimed");
  for (const [block, findings] of grouped([...node.findings].sort(worstFirst), (finding) => blockAt(finding.line))) {
    const card = (finding) => findingCard(finding, el("small", {}, `line ${finding.line}`));
    attach(block, el("div.notes", {}, paged(`line ${findings[0].line}`, findings, FINDINGS_AT_A_LINE, card)));
  }
  if (properties) {
    const isWanted = !body.length || properties.querySelector(".aimed, .notes");
    properties.open = trail.place.unfolded ?? Boolean(isWanted || properties.querySelectorAll(".values > *").length <= VALUES_UNFOLDED);
    properties.addEventListener("toggle", () => {
      trail.place.unfolded = properties.open;
    });
  }
  return article;
}

function propertyList(properties, build, blocks) {
  // The head and the summary have these already, unless they are links.
  const isShown = ([key, values]) => !["title", "description", "tags"].includes(key) || values.some((value) => value.some(Array.isArray));
  const rows = properties.filter(isShown).map(([key, values]) => {
    const shown = values.map(([, { nested }, ...parts]) => el(nested ? "div" : "span", {}, parts.map(build)));
    const row = el("div.property", {}, el("span.key", {}, key), el("div.values", {}, shown));
    blocks.push({ line: values[0][1].line, element: row });
    return row;
  });
  return rows.length > 0 && el("details.properties", {}, el("summary", {}, "Properties"), rows);
}

// Adds each block that has a line to `blocks`.
function textElement(wiki, tree, blocks) {
  if (typeof tree === "string") return tree;
  const [tag, attributes, ...children] = tree;
  const element = tag === "a" ? textLink(wiki, attributes) : el(TEXT_TAGS.has(tag) ? tag : "span");
  if (attributes.line) blocks.push({ line: attributes.line, element });
  if (tag === "ol") element.start = attributes.start;
  fill(element, children.map((child) => textElement(wiki, child, blocks)));
  if ("embed" in attributes) { // Showing it would load it.
    element.classList.add("embed");
    element.textContent ||= attributes.embed;
  }
  return tag === "table" ? el("div.table", {}, element) : element;
}

function textLink(wiki, { key, at, url }) {
  const node = wiki.byKey.get(key);
  return node ? el(`a.${node.kind}`, { href: wiki.hrefAt(node, at), title: `${node.path ?? node.name} (${node.group.name})` }) : webLink(url ?? "");
}

function attach(block, notes) {
  if (block.tagName === "TR") block.after(el("tr", {}, el("td", { colSpan: block.cells.length }, notes)));
  else if (block.tagName === "LI") block.insertBefore(notes, block.querySelector(":scope > :is(ul, ol)"));
  else block.after(notes);
}
