
// The URL's fragment holds the filters. The controls and the list are always drawn from it.

const PAGE = 100;
const CARD_ENTRIES = 3;
const byId = (id) => document.getElementById(id);
const selects = [...byId("filters").querySelectorAll("select")];
const controls = [byId("search"), ...selects];
const cards = new Map([...document.querySelectorAll("[data-title]")].map((card) => [card.id, card]));
const search = new Search(data.records, data.scopes);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
let typing = false;

function readFilters() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!cards.has(given.get("attention"))) given.delete("attention");
  const names = [...controls.map((control) => control.name), "attention"];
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
  const addPage = () => {
    const rows = entries.slice(list.childElementCount, list.childElementCount + PAGE).map(row);
    list.append(...rows);
    more.hidden = list.childElementCount >= entries.length;
    return rows[0];
  };
  list.replaceChildren();
  do addPage();
  while (!more.hidden && list.childElementCount <= through);
  more.onclick = () => addPage().firstChild.focus();
}

function describeFilter(name, value) {
  if (name === "attention") return `Only: ${cards.get(value).dataset.title}`;
  return name === "q" ? `the search for ${value}` : `${name}: ${value}`;
}

/** Say why nothing is listed, and offer to drop each filter that hides something. */
function whyEmpty(filters, result) {
  if (!data.records.length) return [marked('No records here. Add one with `hardwon remember "..."`.')];
  const described = Object.entries(filters).map(([name, value]) => describeFilter(name, value));
  const onlyPaths = described.length === 1 && result.paths.join(" ") === filters.q?.trim();
  const lines = [onlyPaths ? `No active lesson applies to ${filters.q}.` : `No record matches ${described.join(" and ")}.`];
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
  if (cited || (!found.length && related.some(({ part }) => !part))) reveal();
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
  if (filters.attention) byId("attention").textContent = `${describeFilter("attention", filters.attention)} ✕`;
  for (const tile of document.querySelectorAll(".tile")) tile.ariaCurrent = tile.dataset.path === filters.q;

  const result = search.run(filters);
  const paths = result.paths.length ? `: ${result.paths.join(", ")}` : "";
  byId("tally").textContent = `${number(result.found.length)} of ${number(data.records.length)} records${paths}`;
  drawNotes(filters, result);
  drawRelated(result);
  const wanted = new URLSearchParams(location.hash.slice(1)).get("open");
  const index = result.found.findIndex(({ record }) => record.id === wanted);
  fill(byId("records"), byId("more"), result.found, index);
  const opened = byId("records").children[result.found.length === 1 ? 0 : index];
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
  const problemOf = (record) => record.problems.find((problem) => problem.group === group);
  const records = data.records.filter(problemOf);
  const entry = (record) =>
    element(
      "li", "",
      link({ attention: group, open: record.id }, marked(record.title)),
      element("span", "muted", marked(problemOf(record).reason)),
    );
  card.querySelector(".count").textContent = number(records.length);
  card.querySelector("ul").append(...records.slice(0, CARD_ENTRIES).map(entry));
  card.querySelector(".if-some").hidden = !records.length;
  card.querySelector(".if-none").hidden = records.length > 0;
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
  navigate({ ...readFilters(), attention: "" });
  byId("tally").focus();
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("a");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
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
