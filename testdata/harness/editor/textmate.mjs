// Runs the TextMate grammar in the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

const require = createRequire(new URL("../../../.ci/", import.meta.url));
const { INITIAL, Registry } = require("vscode-textmate");
const oniguruma = require("vscode-oniguruma");

await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync("grammar/vscode/hakorune.tmLanguage.json", "utf8")),
});
const grammar = await registry.loadGrammar("source.hakorune");

/** The scope of each token by its text, and whether a string or comment is still open at the end. */
function tokenize(text) {
  const scopes = new Map();
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    }
    state = ruleStack;
  }
  return { scopes, isOpen: state.depth > 1 };
}

const CASES = [
  [
    "static box A from B { }",
    { static: "storage.modifier", box: "storage.type", A: "entity.name.type", from: "keyword" },
  ],
  ["using a.b-c as D", { using: "keyword.control", "a.b-c": "entity.name.namespace", as: "keyword" }],
  [
    "loop(i < 0x1F) { é2 += 1.5 }",
    { loop: "keyword.control", "0x1F": "constant.numeric", é2: "variable", 1.5: "constant" },
  ],
  [
    "me.match(o.new, null)",
    { me: "variable.language", match: "entity.name.function", new: "variable", null: "constant" },
  ],
  ['f("a\\"// b") # c', { "// b": "string", '\\"': "constant.character.escape", "# c": "comment" }],
  ['r#"a"\nif"# +/* if\nelse */ x', { 'a"': "string", else: "comment", x: "variable" }],
  [
    "local type = guard + from",
    { local: "storage.type", type: "variable", guard: "variable", from: "variable" },
  ],
  [
    "enum E { V }\nrecord R { }\nx = E::W",
    { enum: "storage.type", record: "storage.type", W: "variable.other.enummember" },
  ],
  ["guard let A(b) = c else { }", { "guard let": "keyword.control" }],
  [
    "loop i in 0..n { 255u8 }",
    { in: "keyword", "..": "keyword.operator", n: "variable.other.h", "255u8": "constant" },
  ],
  ['x = check "a" { } with { }', { check: "keyword", with: "keyword" }],
];

for (const [text, expected] of CASES) {
  test(text, () => {
    const { scopes } = tokenize(text);
    for (const [token, scope] of Object.entries(expected)) {
      assert.ok(scopes.get(token)?.startsWith(scope), `${token} is ${scopes.get(token)}, not ${scope}`);
    }
  });
}

test("no string or comment runs past the end of a real program", () => {
  const folder = "testdata/programs/applications/";
  const programs = readdirSync(folder).filter((name) => name.endsWith(".hako"));
  assert.ok(programs.length > 0);
  for (const name of programs) assert.ok(!tokenize(readFileSync(folder + name, "utf8")).isOpen, name);
});
