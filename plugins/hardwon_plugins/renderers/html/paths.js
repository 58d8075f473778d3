"use strict";
// Match a path to scopes as `recall --file` does. `Memory.scope_table` supplies the table.

/** Return whether a glob matches a whole path. Its `*` stands for any text, slashes too. */
function globMatches(glob, path) {
  const pieces = glob.split("*");
  if (pieces.length === 1) return path === glob;
  if (!path.startsWith(pieces[0]) || !path.endsWith(pieces.at(-1))) return false;
  let position = pieces[0].length;
  for (const piece of pieces.slice(1, -1)) {
    position = path.indexOf(piece, position);
    if (position < 0) return false;
    position += piece.length;
  }
  return position <= path.length - pieces.at(-1).length;
}

/** Return the items of a sorted list that start with a prefix. */
function startingWith(sorted, prefix) {
  const firstFrom = (text) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = sorted[middle] < text ? [middle + 1, high] : [low, middle];
    }
    return low;
  };
  return sorted.slice(firstFrom(prefix), firstFrom(`${prefix}\uffff`));
}

function isTest(folders, stem, words) {
  if (stem.startsWith("test_") || words.test_words.includes(stem.split(/[._-]/).at(-1))) return true;
  if (folders.includes("__tests__") || folders.includes("__specs__")) return true;
  for (const [depth, folder] of folders.entries()) {
    if (folder === "src") return /^test\/(java|kotlin|scala)$/.test(folders.slice(depth + 1, depth + 3).join("/"));
    const isPackage = depth === 1 && words.workspaces.includes(folders[0]);
    if (words.test_folders.includes(folder) && !isPackage) return true;
  }
  return false;
}

/** Return a path's built-in area, by the rules of areas.py. The file need not exist yet. */
function builtInArea(path, words) {
  const folders = path.split("/");
  const name = folders.pop();
  const dot = name.lastIndexOf(".");
  const [stem, suffix] = dot > 0 ? [name.slice(0, dot), name.slice(dot + 1)] : [name, ""];
  const parts = path.match(/(?<![^/])[^/._-]+(?=[/._-])/g) ?? [];
  const has = (list, ...found) => found.some((word) => list.includes(word));
  const rules = [
    ["config", has(words.lockfiles, name)],
    [null, has(words.assets, suffix)],
    ["docs", has(words.prose, suffix) || has(words.docs, ...folders, stem)],
    ["test", isTest(folders, stem, words)],
    ["auth", has(words.auth, ...parts)],
    ["database", has(words.database, ...parts, name) || name === "schema.prisma"],
    ["api", has(words.api, ...parts)],
    ["ui", has(words.ui, ...parts) && has(words.code, suffix)],
    ["config", words.config.some((start) => `/${path}`.includes(`/${start}`))],
    ["source", has(words.code, suffix)],
  ];
  return rules.find(([, fits]) => fits)?.[0];
}

/** Return a typed path from the repository's root, without `.`, `..` or backslashes. */
function normalizePath(typed) {
  const parts = [];
  for (const part of typed.split(/[\\/]/)) {
    if (part === ".." && parts.length) parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

class Repository {
  constructor(table) {
    this.table = table;
    this.fold = (path) => (table.ignore_case ? path.toLowerCase() : path).normalize("NFC");
    this.spellings = new Map(table.files.map((file) => [this.fold(file), file]));
    this.files = [...this.spellings.keys()].sort();
    this.suffixes = new Set(this.files.map((file) => file.match(/\.\w+$/)?.[0]));
    this.areas = new Map();
  }

  exists(typed) {
    const path = this.fold(normalizePath(typed));
    if (!path) return typed.startsWith(".");
    return this.spellings.has(path) || startingWith(this.files, `${path}/`).length > 0;
  }

  hasFolderOf(typed) {
    return this.exists(normalizePath(typed).split("/").slice(0, -1).join("/"));
  }

  /** Return the paths that a typed one stands for: a folder's files, real paths and former names. */
  expand(typed) {
    const path = normalizePath(typed);
    const paths = new Set([path, this.throughSymlinks(path)]);
    for (const each of [...paths]) {
      const onlyDirect = each === "*" || each.endsWith("/*");
      const folder = this.fold(onlyDirect ? each.slice(0, -1) : each && `${each}/`);
      for (const file of startingWith(this.files, folder)) {
        if (!onlyDirect || !file.includes("/", folder.length)) paths.add(this.spellings.get(file));
      }
      if (onlyDirect) paths.delete(each);
    }
    for (const [link, real] of this.table.symlinks) if (paths.has(link)) paths.add(real);
    for (const [old, now] of this.table.renames) if (paths.has(now)) paths.add(old);
    return [...paths];
  }

  throughSymlinks(path) {
    const found = this.table.symlinks.find(([link]) => `${path}/`.startsWith(`${link}/`));
    return found ? normalizePath(found[1] + path.slice(found[0].length)) : path;
  }

  areasOf(path) {
    if (!this.areas.has(path)) {
      const covers = (glob) => globMatches(glob.normalize("NFC"), path.normalize("NFC"));
      const own = this.table.areas.filter(([, globs]) => globs.some(covers)).map(([name]) => name);
      this.areas.set(path, [...own, builtInArea(path.toLowerCase(), this.table.area_words)]);
    }
    return this.areas.get(path);
  }

  /** Return a function that gives the narrowest part of a scope that covers the typed paths. */
  matcher(typedPaths) {
    const paths = typedPaths.flatMap((typed) => this.expand(typed));
    const folded = paths.map(this.fold).sort();
    const cache = new Map();
    const covered = (part) => {
      if (part.kind === "area") return paths.filter((p) => this.areasOf(p).includes(part.text)).map(this.fold);
      if (part.kind === "anchor") return folded.includes(this.fold(part.path)) ? [this.fold(part.path)] : [];
      return part.globs.map(this.fold).flatMap((glob) =>
        startingWith(folded, glob.split("*")[0]).filter((path) => globMatches(glob, path)),
      );
    };
    return (scope) =>
      scope?.parts.find((part) => {
        const key = `${part.kind} ${part.text}`;
        if (!cache.has(key)) cache.set(key, covered(part));
        return cache.get(key).some((path) => !scope.excluded.some((glob) => globMatches(this.fold(glob), path)));
      });
  }
}
