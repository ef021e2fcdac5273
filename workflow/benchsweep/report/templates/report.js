"use strict";
// Conveniences only: the page is complete without them.

const LEAST_FILTERED = 6;
const collator = new Intl.Collator("en", { numeric: true });
const textOf = (node) => node.textContent.trim();
const slug = (text) => text.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function addDownload(block, ending, type, content) {
  const name = slug(`${textOf(block.closest("section").querySelector("h2"))} ${textOf(block.querySelector("h3"))}`);
  const onclick = () => {
    const href = URL.createObjectURL(new Blob([content()], { type }));
    element("a", { href, download: `${name}.${ending}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  const textContent = ending.toUpperCase();
  block.querySelector("header").append(element("button", { textContent, onclick, title: `Save as ${textContent}` }));
}

function csvCell(cell) {
  const note = cell.querySelector("small");
  if (cell.dataset.v !== undefined && !note) return cell.dataset.v;
  const files = [...cell.querySelectorAll(".links a")].map((link) => link.getAttribute("href"));
  const text = cell.dataset.v !== undefined ? `${cell.dataset.v} ${textOf(note)}` : files.join(" ") || textOf(cell);
  // A leading apostrophe keeps a spreadsheet from running a cell as a formula.
  return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

function asCsv(table) {
  const rows = [...table.rows].filter((row) => !row.hidden);
  return "\ufeff" + rows.map((row) => [...row.cells].map(csvCell).join(",") + "\r\n").join("");
}

function sortBy(table, heading) {
  const isNumeric = heading.classList.contains("n");
  const was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : isNumeric;
  for (const each of heading.parentNode.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: (isNumeric ? cell.dataset.v : textOf(cell)) ?? "" };
  });
  const order = isNumeric ? (a, b) => a - b : collator.compare;
  keyed.sort((a, b) => (a.key && b.key ? order(a.key, b.key) * (descending ? -1 : 1) : !a.key - !b.key));
  table.tBodies[0].append(...keyed.map((each) => each.row));
}

function filter(table, query) {
  const words = query.toLowerCase().split(/\s+/);
  for (const row of table.tBodies[0].rows) {
    const text = [...row.cells].map(textOf).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const rows = [...table.tBodies[0].rows];
  const count = table.closest(".table").querySelector("header small");
  const shown = query ? `${rows.filter((row) => !row.hidden).length} of ` : "";
  if (count) count.textContent = `${shown}${rows.length} rows`;
}

function asSvg(plot) {
  const copy = plot.cloneNode(true);
  for (const link of copy.querySelectorAll("a")) link.removeAttribute("href");
  return new XMLSerializer().serializeToString(copy);
}

function revealTarget() {
  const row = document.getElementById(location.hash.slice(1));
  if (!row?.hidden) return;
  const block = row.closest(".table");
  block.querySelector("input").value = "";
  filter(block.querySelector("table"), "");
  row.scrollIntoView();
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table");
  for (const heading of table.tHead.rows[0].cells) {
    const onclick = () => sortBy(table, heading);
    const button = element("button", { onclick, title: "Sort" });
    button.append(...heading.childNodes);
    heading.append(button);
  }
  if (table.tBodies[0].rows.length >= LEAST_FILTERED) {
    const oninput = (event) => filter(table, event.target.value);
    block.querySelector("header").append(element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter", oninput }));
  }
  addDownload(block, "csv", "text/csv", () => asCsv(table));
}
for (const figure of document.querySelectorAll("figure")) {
  addDownload(figure, "svg", "image/svg+xml", () => asSvg(figure.querySelector("svg")));
}

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], .bulky)")];
  for (const each of folded) each.open = true;
});
addEventListener("afterprint", () => {
  for (const each of folded) each.open = false;
});
addEventListener("hashchange", revealTarget);
