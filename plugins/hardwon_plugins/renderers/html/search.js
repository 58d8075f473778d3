
// Turn the filters into a list of records. Nothing here touches the document.

const SEVERITIES = ["low", "", "medium", "high", "critical"];

/** Return text as search compares it: without case, accents, backticks or line breaks. */
const foldText = (text) =>
  text.normalize("NFKD").replace(/[\p{M}`]/gu, "").replace(/[‘’]/g, "'").replace(/\s+/g, " ").toLowerCase();

class Search {
  constructor(records, table) {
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

  /** Return whether a word is a path. Beside other words, "tests" is a word although it is a folder. */
  isPath(word, alone) {
    if (!this.repository || word.startsWith("/") || word.includes("://")) return false;
    if (this.repository.exists(word)) return alone || /[\\/.]/.test(word);
    return /[\\/]/.test(word) || this.repository.suffixes.has(word.match(/(?<=.)\.\w+$/)?.[0] ?? "");
  }

  /** Split a query into paths, and the words and quoted phrases that a record must contain. */
  parse(query) {
    if (this.repository?.exists(query) && this.isPath(query, true)) return { paths: [query], texts: [] };
    const tokens = [...query.matchAll(/["“„]([^"“”]*)["“”]?|\S+/g)];
    const isPath = ([word, phrase]) => phrase === undefined && this.isPath(word, tokens.length === 1);
    const texts = tokens.filter((token) => !isPath(token)).map(([word, phrase]) => foldText(phrase ?? word));
    return { paths: tokens.filter(isPath).map(([word]) => word), texts };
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
    const { q = "", attention, ...fields } = filters;
    const { paths, texts } = this.parse(q.trim());
    const passing = this.records.filter(
      (record) =>
        Object.entries(fields).every(([field, value]) => record[field] === value) &&
        (!attention || record.problems.some((problem) => problem.group === attention)) &&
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
