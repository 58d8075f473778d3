
// Build a record's row. Stored text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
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

/** Return the problems of a card, in its order, each with its record. */
const problemsOf = (group, records = data.records) =>
  records
    .flatMap((record) => record.problems.filter((each) => each.group === group).map((problem) => ({ record, problem })))
    .sort((a, b) => a.problem.rank - b.problem.rank);

/** Return the items in lists, by a key. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

const conflicts = groupBy(problemsOf("conflicts"), ({ problem }) => problem.rank);

/** Return a link for each title among the other records of a conflict. */
function othersIn({ rank }, own) {
  const others = conflicts.get(rank).map(({ record }) => record).filter((record) => record !== own);
  const titles = [...groupBy(others, (record) => record.title)];
  const filters = { attention: "conflicts", conflict: rank };
  const lines = titles.slice(0, 5).map(([title, same]) => [
    "With: ",
    link({ ...filters, open: same[0].id }, marked(title)),
    same.length > 1 && ` (${counted(same.length, "record")})`,
  ]);
  return titles.length > 5 ? [...lines, link(filters, `All ${counted(others.length + 1, "record")}`)] : lines;
}

/** Return what the row does not yet say about a problem. Its summary has those that are `said`. */
function problemDetails(record, problem, said) {
  const lines = [
    !said && marked(problem.reason),
    ...(problem.group === "conflicts" ? othersIn(problem, record) : []),
    ...problem.remedies.slice(said ? 1 : 0).map(marked),
  ].filter(Boolean);
  const parts = [...lines.map((line) => element("div", "", line)), problem.diff && diffBlock(problem.diff)];
  return parts.some(Boolean) && element("div", "note", parts);
}

function details(record, said) {
  const list = element("dl");
  for (const [name, lines, literal] of record.facts) {
    const shown = lines.map((line) => element("div", "", literal ? element("code", "", line) : marked(line)));
    list.append(element("dt", "", name), element("dd", "text", shown));
  }
  const text = record.body && element("p", "text", marked(record.body));
  const notes = record.problems.map((problem) => problemDetails(record, problem, said.includes(problem)));
  return element("div", "", notes, text, list);
}

function reasonLine({ group, reason, remedies }, underHeading) {
  const sentences = [!underHeading && reason, remedies[0]].filter(Boolean);
  const text = sentences.join(/[.?!]"?$/.test(reason) ? " " : ". ");
  return element("span", `line ${group === "guards" ? "muted" : "reason"}`, marked(text));
}

/** Build a row. In the list of a card, `problem` is what put the record there. */
function row({ record, part, problem }) {
  const marks = new Set(record.problems.map(({ label }) => label).filter(Boolean));
  const said = record.problems.filter(({ label, group }) => label || group === "guards" || group === problem?.group);
  const guarded = record.facts.some(([name]) => name === "Guards");
  const drafted = record.status === "proposed" && record.facts.some(([name]) => name === "Lead");
  const summary = element(
    "summary", "",
    element("span", "title", marked(record.title)),
    [...marks].map((label) => chip(label, "problem")),
    [drafted && "draft", ...record.labels, guarded && "guard"].filter(Boolean).map((label) => chip(label)),
    part && element("span", "line muted", `${SCOPE_WORDS[part.kind]} `, element("code", "", part.text)),
    said.map((each) => reasonLine(each, each === problem && each.group === "conflicts")),
  );
  const node = element("details", "", summary);
  node.dataset.id = record.id;
  node.addEventListener("toggle", () => node.append(details(record, said)), { once: true });
  return node;
}
