
// Turn the filters into a list of records. Nothing here touches the document.

const PLACES = ["Files", "Anchors", "Kept in"];
const SEVERITIES = ["low", "", "medium", "high", "critical"];

/** Return text as search compares it: without case, accents, backticks or line breaks. */
const foldText = (text) =>
  text.normalize("NFKD").replace(/[\p{M}`]/gu, "").replace(/[‘’]/g, "'").replace(/\s+/g, " ").toLowerCase();

/** Return whether a problem belongs to the card, and the conflict, that the filters name. */
const isWanted = ({ group, rank }, { attention, conflict }) => group === attention && (!conflict || `${rank}` === conflict);

class Search {
  constructor(records, table, name) {
    this.name = name;
    this.records = records;
    this.repository = table && new Repository(table);
    this.scopes = new Map(table?.records);
    this.ruleFiles = table?.rule_files ?? [];
    this.texts = new Map();
  }

  contains(record, text) {
    if (!this.texts.has(record)) {
      const lines = record.facts.flatMap(([, each]) => each);
      const reasons = record.problems.flatMap((problem) => [problem.label, problem.reason]);
      const parts = [`${record.title} ${record.body}`, ...lines, ...record.labels, ...reasons];
      this.texts.set(record, parts.map(foldText).join("\n"));
    }
    return this.texts.get(record).includes(text);
  }

  /** Return whether some record says a word, other than as the name of its files. */
  mentions(word) {
    const text = foldText(word);
    const prose = ({ title, body, facts }) => [title, body, ...facts.flatMap(([name, lines]) => (PLACES.includes(name) ? [] : lines))];
    return this.records.some((record) => this.contains(record, text) && foldText(prose(record).join(" ")).includes(text));
  }

  /** Return the part of an absolute path that lies in the repository, wherever that is checked out. */
  relative(word) {
    const parts = normalizePath(word).split("/");
    const tails = parts.map((_, start) => parts.slice(start).join("/"));
    const known = (path) => this.repository.exists(path) || this.repository.hasFolderOf(path);
    const inside = [...tails, "."].filter((_, start) => parts[start - 1] === this.name);
    return inside.find(known) ?? (this.mentions(word) ? undefined : (inside.at(-1) ?? tails.find(known)));
  }

  /**
   * Return the path that a word stands for, if any. Beside other words, "tests" is a word although
   * it is a folder. So is "CI/CD" or "Node.js", if there is no such file and a record says it.
   */
  pathOf(word, alone) {
    if (!this.repository || /(?<!^file):\/\//.test(word)) return undefined;
    if (/^([\\/]|~\/|file:|[a-z]:[\\/])/i.test(word)) return this.relative(word);
    if (this.repository.exists(word)) return alone || /[\\/.]/.test(word) ? word : undefined;
    const isFile = this.repository.suffixes.has(word.match(/(?<=.)\.\w+$/)?.[0] ?? "");
    if (isFile && this.repository.hasFolderOf(word)) return word;
    return (isFile || /[\\/]/.test(word)) && !this.mentions(word) ? word : undefined;
  }

  /** Split a query into paths, and the words and quoted phrases that a record must contain. */
  parse(query) {
    const whole = this.pathOf(query, true);
    if (whole && this.repository.exists(whole)) return { paths: [whole], texts: [] };
    const [paths, texts] = [[], []];
    const tokens = [...query.matchAll(/["“„]([^"“”]*)["“”]?|\S+/g)];
    for (const [word, phrase] of tokens) {
      const path = phrase === undefined && this.pathOf(word, tokens.length === 1);
      if (path) paths.push(path);
      else texts.push(foldText(phrase ?? word));
    }
    return { paths, texts };
  }

  /** Return the number of active lessons for a path. */
  count(path) {
    const covering = this.repository.matcher([path]);
    return this.records.filter((record) => record.active && covering(this.scopes.get(record.id))).length;
  }

  /**
   * Return what the filters select. For a path, `found` holds the lessons that recall gives it, and
   * `related` the records that only mention it or are not active. Each has the `part` that matched.
   */
  run(filters) {
    const { q = "", attention, conflict: _, ...fields } = filters;
    const { paths, texts } = this.parse(q.trim());
    const passing = this.records.filter(
      (record) =>
        Object.entries(fields).every(([field, value]) => record[field] === value) &&
        (!attention || record.problems.some((problem) => isWanted(problem, filters))) &&
        texts.every((text) => this.contains(record, text)),
    );
    if (!paths.length) return { paths, found: passing.map((record) => ({ record })), related: [], ruleFiles: [] };

    const covering = this.repository.matcher(paths);
    const names = paths.map((path) => foldText(normalizePath(path) || path));
    const [found, related] = [[], []];
    for (const record of passing) {
      const part = covering(this.scopes.get(record.id));
      if (part && (record.active || attention || fields.status)) found.push({ record, part });
      else if (part || names.every((name) => this.contains(record, name))) related.push({ record, part });
    }
    const severity = ({ record }) => SEVERITIES.indexOf(record.severity);
    const isFirst = (each) => each.record.type === "invariant" && severity(each) >= SEVERITIES.indexOf("high");
    found.sort((a, b) => isFirst(b) - isFirst(a) || b.part.narrowness - a.part.narrowness || severity(b) - severity(a));
    const ruleFiles = this.ruleFiles.filter(([, scope]) => covering(scope)).map(([file]) => file);
    const isSource = ([name, lines]) => name === "Source" && names.some((each) => foldText(lines[0]).includes(each));
    const cited = related.some(({ record }) => record.facts.some(isSource));
    return { paths, found, related, cited, ruleFiles: [...new Set(ruleFiles)] };
  }
}
