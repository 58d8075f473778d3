"use strict";
// Stored text reaches the page only as text nodes.
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const records = JSON.parse(byId("data").textContent);
const selects = [...byId("filters").querySelectorAll("select")];
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = records.map((r) =>
  fold([r.id, r.title, r.body, r.tags, r.files, r.areas, r.routes, r.anchors, r.checks].join(" ")),
);
let selection = null;
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function chip(value) {
  const node = element("span", "chip", value);
  node.dataset.value = value;
  return node;
}

function details(record) {
  const origin = record.origin ?? {};
  const steps = (record.review?.trail ?? []).map((step) =>
    [step.time, `${step.action} by ${step.actor ?? "someone"}`, step.reason].filter(Boolean).join(" · "),
  );
  const facts = {
    Checks: record.checks, Command: record.command, Files: record.files, Areas: record.areas,
    Routes: record.routes, Anchors: record.anchors, Tags: record.tags, Supersedes: record.supersedes,
    Created: record.created, Expires: record.expires, From: origin.source ?? origin.creator,
    Evidence: origin.evidence, Trail: steps, Id: record.id, "Kept in": record.location,
  };
  const list = element("dl");
  for (const [name, value] of Object.entries(facts)) {
    if (value?.length) {
      list.append(element("dt", "", name), element("dd", "text", [value].flat().join("\n")));
    }
  }
  const told = record.body && record.body !== record.title;
  return element("div", "", told && element("p", "text", record.body), list);
}

function row(record) {
  const labels = [
    record.type,
    record.severity,
    record.status !== "approved" && record.status,
    record.tier !== "project" && record.tier,
  ];
  const summary = element(
    "summary", "", element("span", "title", record.title), ...labels.filter(Boolean).map(chip),
  );
  const node = element("details", "", summary);
  node.addEventListener("toggle", () => node.append(details(record)), { once: true });
  return node;
}

function showMore() {
  const start = byId("records").childElementCount;
  const rows = matching.slice(start, start + PAGE).map(row);
  byId("records").append(...rows);
  byId("more").hidden = start + rows.length >= matching.length;
  return rows[0];
}

function filter() {
  const words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  matching = records.filter(
    (record, i) =>
      (!selection || selection.ids.has(record.id)) &&
      selects.every((select) => !select.value || record[select.name] === select.value) &&
      words.every((word) => searchable[i].includes(word)),
  );
  const [shown, all] = [matching, records].map((list) => list.length.toLocaleString("en"));
  byId("tally").textContent = `${shown} of ${all} records${selection ? `: ${selection.label}` : ""}`;
  byId("records").replaceChildren();
  const first = showMore();
  if (matching.length === 1) first.open = true;
}

function choose(chosen) {
  selection = chosen;
  for (const control of [byId("search"), ...selects]) control.value = "";
  filter();
}

for (const select of selects) {
  const values = new Set(records.map((record) => record[select.name]).filter(Boolean));
  select.append(...[...values].sort().map((value) => new Option(value, value)));
}
for (const button of document.querySelectorAll("[data-ids]")) {
  button.addEventListener("click", () => {
    const label = button.dataset.label ?? button.closest("section").querySelector("h2").firstChild.data;
    choose({ ids: new Set(button.dataset.ids.split("\n")), label: label.trim() });
    byId("tally").focus();
  });
}
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("reset", () => choose(null));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showMore().firstChild.focus());
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
filter();
