// For freshness.py: reads paths, and prints [file number, name, syntax tree, text] for each
// top-level function and each method, as the TypeScript compiler parses them.
const fs = require("fs");
const ts = require("typescript");

function tree(node) {
  // Parentheses only group. Whether a link is part of an optional chain is in its flags.
  if (ts.isParenthesizedExpression(node)) return tree(node.expression);
  if (ts.isParenthesizedTypeNode(node)) return tree(node.type);
  if (ts.isStringLiteralLike(node)) return JSON.stringify(node.text);
  const flags = node.flags & (ts.NodeFlags.OptionalChain | ts.NodeFlags.BlockScoped);
  const parts = [node.kind, flags, node.operator, node.token, node.text];
  ts.forEachChild(node, (child) => void parts.push(tree(child)));
  return `(${parts})`;
}

const found = [];
fs.readFileSync(0, "utf8").split("\n").forEach((path, number) => {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  const add = (name, node) => found.push([number, name, tree(node), node.getText(file)]);
  for (const node of file.statements) {
    if (ts.isFunctionDeclaration(node) && node.name) add(node.name.text, node);
    if (ts.isVariableStatement(node)) {
      for (const { name, initializer } of node.declarationList.declarations) {
        if (ts.isFunctionLike(initializer)) add(name.text, node);
      }
    }
    if (ts.isClassDeclaration(node) && node.name) {
      for (const member of node.members.filter(ts.isFunctionLike)) {
        const name = ts.isConstructorDeclaration(member) ? "constructor" : member.name?.text;
        if (name) add(`${node.name.text}.${name}`, member);
      }
    }
  }
});
console.log(JSON.stringify(found));
