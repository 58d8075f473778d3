
// Build a record's row. Stored text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const recordsById = new Map(data.records.map((record) => [record.id, record]));
const SCOPE_WORDS = { anchor: "anchored to", file: "applies to", area: "applies to the area" };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat().filter(Boolean)) node.append(child);
  return node;
}

/** Return the nodes of a text, with what it has in backticks as code. */
function marked(text) {
  const kinds = ["text", "block", "span", "span"];
  return text.split(new RegExp(data.code, "m")).map((piece, number) => {
    const kind = kinds[number % kinds.length];
    return piece && kind !== "text" ? element("code", kind, piece) : piece;
  });
}

function link(filters, ...children) {
  const node = element("a", "", ...children);
  node.href = `#${new URLSearchParams(filters)}`;
  return node;
}

function chip(value, className = "") {
  const node = element("span", `chip ${className}`, value);
  node.dataset.value = value;
  return node;
}

function diffBlock(diff) {
  const line = (text) => element("span", { "+": "added", "-": "removed" }[text[0]], `${text}\n`);
  return element("code", "block", diff.trimEnd().split("\n").map(line));
}

/** Return what the row does not yet say about a problem. */
function problemDetails(problem) {
  const other = (id) => link({ attention: problem.group, open: id }, marked(recordsById.get(id).title));
  const lines = [
    !problem.label && marked(problem.reason),
    ...problem.others.map((id) => ["With: ", other(id)]),
    ...problem.remedies.slice(problem.label ? 1 : 0).map(marked),
  ].filter(Boolean);
  const parts = [...lines.map((line) => element("div", "", line)), problem.diff && diffBlock(problem.diff)];
  return parts.some(Boolean) && element("div", "note", parts);
}

function details(record) {
  const list = element("dl");
  for (const [name, lines, literal] of record.facts) {
    const shown = lines.map((line) => element("div", "", literal ? element("code", "", line) : marked(line)));
    list.append(element("dt", "", name), element("dd", "text", shown));
  }
  const text = record.body && element("p", "text", marked(record.body));
  return element("div", "", record.problems.map(problemDetails), text, list);
}

function row({ record, part }) {
  const marks = record.problems.filter((problem) => problem.label);
  const guarded = record.facts.some(([name]) => name === "Guards");
  const drafted = record.status === "proposed" && record.facts.some(([name]) => name === "Lead");
  const summary = element(
    "summary", "",
    element("span", "title", marked(record.title)),
    marks.map((problem) => chip(problem.label, "problem")),
    [drafted && "draft", ...record.labels, guarded && "guard"].filter(Boolean).map((label) => chip(label)),
    part && element("span", "line muted", `${SCOPE_WORDS[part.kind]} `, element("code", "", part.text)),
    marks.map((problem) => element("span", "line reason", marked(`${problem.reason}. ${problem.remedies[0]}`))),
  );
  const node = element("details", "", summary);
  node.dataset.id = record.id;
  node.addEventListener("toggle", () => node.append(details(record)), { once: true });
  return node;
}
