// Scans records whose fields are hundreds of characters long, and works on arrays of hundreds of elements.
"use strict";
const SIZE = 40;

let state = 41;
function below(n) {
  state = (state * 1973) % 1048573;
  return state % n;
}

function run(alphabet) {
  const out = [];
  for (let left = 50 + below(400); left > 0; left--) out.push(alphabet[below(alphabet.length)]);
  return out.join("");
}

function make() {
  const words = "abcdefgh ijklmnop ";
  return [
    run("   \t"), run("0123456789"), "[", run(words), '["', run(words), '\\"]', run(words), '"]', run(words),
    "<end>]", run(words), run("  \n"),
  ].join("");
}

function skipRun(s) {
  let i = 0;
  while (s.charCodeAt(i) === 32 || s.charCodeAt(i) === 9) i++;
  return i;
}

function skipBack(s) {
  let i = s.length;
  while (i > 0 && (s.charCodeAt(i - 1) === 32 || s.charCodeAt(i - 1) === 10)) i--;
  return i;
}

function copyRun(s, from) {
  let i = from;
  while (s.charCodeAt(i) >= 48 && s.charCodeAt(i) <= 57) i++;
  return s.slice(from, i).length;
}

function brackets(s) {
  let depth = 0;
  for (let i = 0; i < s.length; i++) {
    const c = s.charCodeAt(i);
    if (c === 91) depth++;
    if (c === 93 && --depth === 0) return i;
  }
  return -1;
}

function escapeFlag(s) {
  let quoted = false;
  let escaped = false;
  for (let i = 0; i < s.length; i++) {
    const c = s.charCodeAt(i);
    if (quoted) {
      if (escaped) escaped = false;
      else if (c === 92) escaped = true;
      else if (c === 34) quoted = false;
    } else if (c === 34) quoted = true;
    else if (c === 93) return i;
  }
  return -1;
}

const findBack = (s) => s.lastIndexOf('"');
const copyBetween = (s) => s.replace(/[<"]/g, (c) => (c === "<" ? "&lt;" : "&quot;")).length;
const findText = (s) => s.indexOf("<end>");

const helperTest = (s, from) => from + copyRun(s, from);

function fieldCursor(s) {
  const from = skipRun(s);
  const digits = copyRun(s, from);
  return s.indexOf('"', from + digits) + digits;
}

const kernels = [
  skipRun, skipBack, copyRun, findBack, brackets, escapeFlag, copyBetween, findText, fieldCursor, helperTest,
];
const records = Array.from({ length: 100 }, make);
const digitsAt = records.map(skipRun);

function makeTable() {
  const size = 50 + below(400);
  const limits = [9, 99, 999, 9999, 99999, 999999];
  const numbers = Array.from({ length: size }, () => 1 + below(limits[below(6)]));
  const texts = numbers.map(String);
  return { size, numbers, texts, byText: new Map(texts.map((text, i) => [text, numbers[i]])), scratch: numbers.slice() };
}

function count(start, n) {
  const xs = [];
  for (let i = 0; i < n; i++) xs.push(start + i);
  return xs;
}

function convert(each) {
  let total = 0;
  for (let i = 0; i < 50; i++) total += each(i);
  return total;
}

const bulk = [
  (t) => new Array(t.size).fill(0).length,
  (t) => t.scratch.fill(t.size).at(-1),
  (t) => count(7, t.size).at(-1),
  (t) => t.numbers.slice().at(-1),
  (t) => t.texts.map((key) => t.byText.get(key)).at(-1),
  (t) => t.numbers.indexOf(t.numbers.at(-1)),
  (t) => t.texts.indexOf(t.texts.at(-1)),
  (t) => t.numbers.reduce((total, number) => total + number, 0),
  (t) => t.texts.join(", ").length,
  (t) => "=".repeat(t.size).length,
  (t) => convert((i) => Number(t.texts[i])),
  (t) => convert((i) => String(t.numbers[i]).length),
];
const tables = Array.from({ length: 100 }, makeTable);

let sum = 0;
for (let turn = 0; turn < SIZE * 22; turn++) {
  const kernel = turn % 22;
  for (let i = 0; i < records.length; i++) {
    const result = kernel < 10 ? kernels[kernel](records[i], digitsAt[i]) : bulk[kernel - 10](tables[i]);
    sum = (sum * 31 + result) % 1000003;
  }
}
console.log(sum);
