//! The language server, as an editor sees it. `cargo test --test editor -- --ignored` adds real clients.

mod client;
mod clients;
mod data;
mod diagnostics;
mod half_typed;
mod information;
mod navigation;
mod protocol;
mod rename;

const SHAPES: &str = "\
// A shape with four equal sides.
box Square {
  side = 1
  birth(side) { me.side = side }
  // The room that it takes.
  area() { return me.side * me.side }
  scale(by, origin) { return new Square(me.side * by) }
}
function twice(n) { return n * 2 }
";

const MAIN: &str = "\
using \"shapes.hako\" as Shapes
function main() {
  local square = new Square(3)
  print(twice(square.area()))
}
";

const PROJECT: [(&str, &str); 2] = [("shapes.hako", SHAPES), ("main.hako", MAIN)];
