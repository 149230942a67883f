// Dense Float matrices: multiplies them, solves a system by elimination, and smooths a grid.

class Matrix {
  constructor(size) {
    this.size = size;
    this.rows = [];
    while (this.rows.length < size) {
      const row = [];
      while (row.length < size) row.push(0.0);
      this.rows.push(row);
    }
  }

  at(i, j) { return this.rows[i][j]; }
  put(i, j, value) { this.rows[i][j] = value; }

  times(other) {
    const product = new Matrix(this.size);
    for (let i = 0; i < this.size; i++) {
      const out = product.rows[i];
      for (let k = 0; k < this.size; k++) {
        const scale = this.at(i, k);
        const row = other.rows[k];
        for (let j = 0; j < this.size; j++) out[j] = out[j] + scale * row[j];
      }
    }
    return product;
  }

  solve(b) {
    for (let k = 0; k < this.size; k++) {
      for (let i = k + 1; i < this.size; i++) {
        const factor = this.at(i, k) / this.at(k, k);
        for (let j = k; j < this.size; j++) this.put(i, j, this.at(i, j) - factor * this.at(k, j));
        b[i] = b[i] - factor * b[k];
      }
    }
    for (let k = this.size - 1; k >= 0; k--) {
      let rest = b[k];
      for (let j = k + 1; j < this.size; j++) rest = rest - this.at(k, j) * b[j];
      b[k] = rest / this.at(k, k);
    }
    return b;
  }

  smoothed() {
    const next = new Matrix(this.size);
    for (let i = 1; i < this.size - 1; i++) {
      for (let j = 1; j < this.size - 1; j++) {
        next.put(i, j, (this.at(i - 1, j) + this.at(i + 1, j) + this.at(i, j - 1) + this.at(i, j + 1)) * 0.25);
      }
    }
    return next;
  }
}

function filled(size, seed) {
  const matrix = new Matrix(size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      seed = seed * 1973 % 1048573;
      matrix.put(i, j, seed % 1000 / 1000.0 + (i === j ? size : 0));
    }
  }
  return matrix;
}

const SIZE = 40;
let sum = 0;
for (let round = 0; round < SIZE; round++) {
  const size = 140 + round % 3 * 10;
  const product = filled(size, round + 1).times(filled(size, round + 2));
  let grid = product;
  for (let steps = 0; steps < 10; steps++) grid = grid.smoothed();
  const b = [];
  while (b.length < size) b.push(grid.at(size / 2, b.length));
  sum = (sum * 31 + Math.trunc(product.solve(b)[size / 2] * 1000000000)) % 1000003;
}
console.log(String(sum));
