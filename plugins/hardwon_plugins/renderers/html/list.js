
// The URL's fragment holds the filters. The controls and the list are always drawn from it.

const PAGE = 100;
const CARD_ENTRIES = 3;
const byId = (id) => document.getElementById(id);
const selects = [...byId("filters").querySelectorAll("select")];
const controls = [byId("search"), ...selects];
const cards = new Map([...document.querySelectorAll("[data-title]")].map((card) => [card.id, card]));
const search = new Search(data.records, data.scopes, data.name);
let typing = false;

function readFilters() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!cards.has(given.get("attention"))) given.delete("attention");
  if (given.get("attention") !== "conflicts") given.delete("conflict");
  const names = [...controls.map((control) => control.name), "attention", "conflict"];
  return Object.fromEntries(names.map((name) => [name, given.get(name)]).filter(([, value]) => value));
}

/** Put the filters in the URL. A run of keystrokes is one step for the Back button. */
function navigate(filters, { keystroke = false } = {}) {
  const fragment = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  if (fragment !== location.hash.slice(1)) {
    history[keystroke && typing ? "replaceState" : "pushState"](null, "", `#${fragment}`);
  }
  typing = keystroke;
  draw();
}

/** Fill a list with the first page of entries, or with as many as reach the index `through`. */
function fill(list, more, entries, through = 0) {
  let shown = 0;
  const addPage = () => {
    const page = entries.slice(shown, (shown += PAGE));
    const rows = page.map(row);
    list.append(...rows.flatMap((node, index) => (page[index].heading ? [page[index].heading, node] : node)));
    more.hidden = shown >= entries.length;
    return rows[0];
  };
  list.replaceChildren();
  do addPage();
  while (!more.hidden && shown <= through);
  more.onclick = () => addPage().firstChild.focus();
}

/** Put what was found in the order of the chosen card. Each conflict lists its records under a heading. */
function inCardOrder(found, filters) {
  if (!filters.attention) return found;
  const parts = new Map(found.map(({ record, part }) => [record, part]));
  const entries = problemsOf(filters.attention, [...parts.keys()])
    .filter(({ problem }) => isWanted(problem, filters))
    .map((entry) => ({ ...entry, part: parts.get(entry.record) }));
  if (filters.attention !== "conflicts") return [...groupBy(entries, ({ record }) => record).values()].map(([first]) => first);
  for (const [rank, [first]] of groupBy(entries, ({ problem }) => problem.rank)) {
    first.heading = element("h3", "", `${counted(conflicts.get(rank).length, "record")} · `, marked(first.problem.reason));
  }
  return entries;
}

function describeFilter(name, value) {
  if (name === "attention") return `Only: ${cards.get(value).dataset.title}`;
  if (name === "conflict") return "one conflict";
  return name === "q" ? `the search for ${value}` : `${name}: ${value}`;
}

/** Say why nothing is listed, and offer to drop each filter that hides something. */
function whyEmpty(filters, result) {
  if (!data.records.length && data.filters) return ["No record matches the filter that this page was made with."];
  if (!data.records.length) return [marked('No records here. Add one with `hardwon remember "..."`.')];
  const described = Object.entries(filters).map(([name, value]) => describeFilter(name, value));
  const onlyPaths = described.length === 1 && result.paths.length > 0 && !search.parse(filters.q.trim()).texts.length;
  const lines = [onlyPaths ? `No active lesson on this page applies to ${result.paths.join(" ")}.` : `No record matches ${described.join(" and ")}.`];
  for (const [name, value] of described.length > 1 ? Object.entries(filters) : []) {
    const { [name]: _, ...rest } = filters;
    const left = search.run(rest).found.length;
    if (left) lines.push(link(rest, `${counted(left, "record")} without ${describeFilter(name, value)}`));
  }
  return lines;
}

function drawNotes(filters, result) {
  const lines = result.found.length ? [] : whyEmpty(filters, result);
  for (const path of result.paths.filter((each) => !each.includes("*") && !search.repository.exists(each))) {
    const near = data.scopes.files.filter((file) => file.endsWith(`/${normalizePath(path)}`)).slice(0, 5);
    const offers = near.flatMap((file) => [" ", link({ ...filters, q: file }, file)]);
    lines.push([element("code", "", path), " is not in the repository.", near.length > 0 && " Did you mean:", ...offers]);
  }
  if (result.ruleFiles.length) {
    lines.push(["These rule files apply too:", ...result.ruleFiles.flatMap((file) => [" ", element("code", "", file)])]);
  }
  byId("notes").replaceChildren(...lines.map((line) => element("p", "", line)));
}

/** Offer the records that recall does not give for a path, but that its reader may be after. */
function drawRelated({ found, related, cited }) {
  const what = `${counted(related.length, "other record")}: not active, or only mentioning it`;
  const reveal = () => {
    const [list, more] = [element("div", "rows"), element("button", "", "Show more")];
    byId("related").replaceChildren(element("h2", "", what), list, more);
    fill(list, more, related);
    return list;
  };
  const button = element("button", "", `Show ${what}`);
  button.onclick = () => reveal().querySelector("summary").focus();
  byId("related").replaceChildren(...(related.length ? [button] : []));
  if (cited || (!found.length && related.length)) reveal();
}

function draw() {
  const filters = readFilters();
  for (const control of controls) {
    const value = filters[control.name] ?? "";
    const unknown = control.options && ![...control.options].some((option) => option.value === value);
    if (unknown) control.append(new Option(value, value));
    if (control.value !== value) control.value = value;
  }
  document.body.classList.toggle("filtered", Object.keys(filters).length > 0);
  byId("attention").hidden = !filters.attention;
  if (filters.attention) byId("attention").textContent = `${describeFilter("attention", filters.attention)}${filters.conflict ? ", one of them" : ""} ✕`;
  for (const tile of document.querySelectorAll(".tile")) tile.ariaCurrent = tile.dataset.path === filters.q;

  const result = search.run(filters);
  const paths = result.paths.length ? `: ${result.paths.join(", ")}` : "";
  const onlyRelated = !result.found.length && result.related.length > 0;
  const matches = onlyRelated ? result.related : result.found;
  byId("tally").textContent = `${number(matches.length)} of ${number(data.records.length)} records${onlyRelated ? " are related" : ""}${paths}`;
  drawNotes(filters, result);
  drawRelated(result);
  const wanted = new URLSearchParams(location.hash.slice(1)).get("open");
  const entries = inCardOrder(result.found, filters);
  const index = entries.findIndex(({ record }) => record.id === wanted);
  fill(byId("records"), byId("more"), entries, index);
  const opened = byId("records").querySelectorAll("details")[entries.length === 1 ? 0 : index];
  if (opened) opened.open = true;
  return index >= 0 && opened;
}

/** Draw the page for a new URL, and bring the record that it names, or else the results, into view. */
function arrive({ moveFocus }) {
  typing = false;
  const opened = draw();
  if (opened) {
    opened.firstChild.focus({ preventScroll: true });
    // The row's details are added when it has toggled, and the page may be too short until then.
    opened.addEventListener("toggle", () => opened.scrollIntoView({ block: "start" }), { once: true });
  } else if (moveFocus) {
    byId("tally").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function drawCard(group, card) {
  const entries = group === "conflicts" ? [...conflicts.values()].map(([first]) => first) : problemsOf(group);
  const entry = ({ record, problem }) => {
    const size = group === "conflicts" && conflicts.get(problem.rank).length;
    const target = size ? { conflict: problem.rank } : { open: record.id };
    const reason = element("span", "muted", size && `${counted(size, "record")} · `, marked(problem.reason));
    return element("li", "", link({ attention: group, ...target }, marked(record.title)), reason);
  };
  const total = group === "review" ? data.waiting : entries.length;
  card.querySelector(".count").textContent = number(total);
  card.querySelector("ul").append(...entries.slice(0, CARD_ENTRIES).map(entry));
  if (total > entries.length) {
    const unseen = `${counted(total - entries.length, "private record")}, which \`hardwon review\` shows.`;
    card.querySelector("ul").append(element("li", "", element("span", "muted", marked(unseen))));
  }
  card.querySelector(".if-some").hidden = !entries.length;
  card.querySelector(".if-none").hidden = total > 0;
  card.hidden = !total && !card.querySelector(".if-none").textContent;
}

function drawTile(tile) {
  const lessons = search.count(tile.dataset.path);
  tile.querySelector(".lessons").textContent = lessons ? counted(lessons, "lesson") : "no lessons";
  tile.classList.toggle("covered", lessons > 0);
  tile.classList.toggle("gap", !lessons && "busy" in tile.dataset);
}

for (const select of selects) {
  const values = new Set(data.records.map((record) => record[select.name]).filter(Boolean));
  select.append(...[...values].sort().map((value) => new Option(value, value)));
}
cards.forEach((card, group) => drawCard(group, card));
document.querySelectorAll(".tile").forEach(drawTile);

byId("filters").addEventListener("input", ({ target }) =>
  navigate({ ...readFilters(), [target.name]: target.value }, { keystroke: target === byId("search") }),
);
byId("filters").addEventListener("reset", (event) => {
  event.preventDefault();
  navigate({});
});
byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  typing = false;
});
byId("search").addEventListener("blur", () => (typing = false));
byId("attention").addEventListener("click", () => {
  navigate({ ...readFilters(), attention: "", conflict: "" });
  byId("tally").focus();
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("a");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (target.id === "skip") return byId("tally").focus();
  if (target.hash !== location.hash) history.pushState(null, "", target.hash || "#");
  arrive({ moveFocus: true });
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.preventDefault(); // The browser would clear the search too, as a second step.
    navigate({});
  }
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  }
});
addEventListener("popstate", () => arrive({ moveFocus: false }));
arrive({ moveFocus: false });
