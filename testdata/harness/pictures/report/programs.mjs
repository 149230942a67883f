// The programs that the tests make reports of, by file name.

import { readFileSync } from "node:fs";

const snapshot = (name) =>
  readFileSync(new URL(`../../../snapshots/views/dot-cfg/${name}`, import.meta.url), "utf8");
const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const padding = "-".repeat(85);

export const PROGRAMS = {
  "trim.hako": snapshot("trim.hako"),
  "awkward<b>.hako":
    `${snapshot("awkward_strings.hako")}print("<!-- <script>")\nlocal face = "😀"  print(face)\n`.replaceAll(
      "\n",
      "\r\n",
    ),
  "empty.hako": "// Nothing here.\n",
  "imports_only.hako": 'using "lib.hako"\n',
  "lib.hako": `static box Lib {

  twice(n) {
    local out = n + n
    return out
  }
}`,
  "count.hako": "function count(n) {\n  loop(n > 0) { print(n)  n -= 1 }\n}",
  "counting.hako": 'using "count.hako"\nloop(env.get("N") != null) { count(3) }',
  "scopes.hako": `using "lib.hako"
function first(n) {
  {
    local out = n + 1
    print(out)
  }
  local out = Lib.twice(n) * 3
  return out
}
function second(n) {
  local out = n - 1
  local show = fn() { print(out) }
  show()
}
print(first(env.get("N")))
second(2)`,
  "near_miss.hako": `function skip(s, i) {
  loop(i < s.length() && s.substring(i, i + 1) == " ") {
    i = i * 2
  }
  return i
}`,
  "far_off.hako": `function collatz(n) {
  loop(n != 1) { if n % 2 == 0 { n /= 2 } else { n = 3 * n + 1 } }
}`,
  // Its graph is wider and taller than a window, and its one folded constant is far down.
  "large.hako": `function dispatch(op, x) {
${repeat(30, (n) => `  if op == ${n} { if x { return "yes ${n} ${padding}" } else { print("no ${n} ${padding}") } }`)}
  local far = x + 1
  print(["${padding}${padding}", far])
  print(6 * 7)
}
${repeat(20, (n) => `function helper_${n}() { return ${n} }`)}`,
};
