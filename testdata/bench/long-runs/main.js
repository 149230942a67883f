// Scans records whose fields are hundreds of characters long.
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

const kernels = [skipRun, skipBack, copyRun, findBack, brackets, escapeFlag, copyBetween, findText];
const records = Array.from({ length: 100 }, make);
const digitsAt = records.map(skipRun);

let sum = 0;
for (let turn = 0; turn < SIZE * 8; turn++) {
  const kernel = kernels[turn % 8];
  for (let i = 0; i < records.length; i++) sum = (sum * 31 + kernel(records[i], digitsAt[i])) % 1000003;
}
console.log(sum);
