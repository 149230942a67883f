//! Facts that only grow, and who must hear of it when they do.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use crate::{
    base::index::index_type,
    ir::{op::Kind, types::Type},
};

index_type!(
    /// A place that holds values: an SSA value, a function's result, a field, the contents of containers.
    Node
);
index_type!(
    /// An instruction or a terminator that the program may reach.
    TaskId
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fact {
    pub ty: Type,
    /// What the value holds, if it is an array, a map, a cell, a future or a weak reference.
    pub contents: Option<Node>,
}

impl Fact {
    pub const NEVER: Fact = Fact { ty: Type::NEVER, contents: None };

    pub fn within(self, bound: Type) -> Fact {
        let ty = self.ty.intersection(bound);
        let is_container =
            || [Kind::Array, Kind::Map, Kind::Cell, Kind::Host].iter().any(|&kind| ty.may_be(kind));
        Fact { ty, contents: self.contents.filter(|_| is_container()) }
    }
}

impl From<Type> for Fact {
    fn from(ty: Type) -> Fact {
        Fact { ty, contents: None }
    }
}

#[derive(Clone, Copy)]
enum Reader {
    Task(TaskId),
    /// A node that holds all that this one does.
    Node(Node),
}

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct State {
    fact: Fact,
    /// An index into `Graph::readers`.
    first_reader: u32,
    /// Leads to the node that stands for all those unified with this one.
    leader: u32,
}

#[derive(Default)]
pub struct Graph {
    nodes: IndexVec<Node, State>,
    /// Linked lists, each entry with the index of the next.
    readers: Vec<(Reader, u32)>,
    watched: FxHashSet<(Node, TaskId)>,
    grown: Vec<Node>,
    to_unify: Vec<(Node, Node)>,
}

impl Graph {
    /// Gives the first of `count` new nodes in a row.
    pub fn add_nodes(&mut self, count: usize) -> Node {
        let first = self.nodes.len();
        self.nodes.resize(first + count, State { fact: Fact::NEVER, first_reader: END, leader: END });
        Node::new(first)
    }

    pub fn fact(&self, node: Node) -> Fact {
        self.nodes[node].fact
    }

    fn add_reader(&mut self, node: Node, reader: Reader) {
        let next = std::mem::replace(&mut self.nodes[node].first_reader, self.readers.len() as u32);
        self.readers.push((reader, next));
    }

    pub fn subscribe(&mut self, node: Node, task: TaskId) {
        self.add_reader(node, Reader::Task(task));
    }

    /// The node's fact now; the task runs again when it grows.
    pub fn watch(&mut self, node: Node, task: TaskId) -> Fact {
        if self.watched.insert((node, task)) {
            self.subscribe(node, task);
        }
        self.fact(node)
    }

    pub fn connect(&mut self, from: Node, to: Node) {
        self.add_reader(from, Reader::Node(to));
        self.grow(to, self.fact(from));
    }

    /// Containers that meet in one place count as one from then on.
    pub fn join(&mut self, first: Fact, second: Fact) -> Fact {
        if let (Some(first), Some(second)) = (first.contents, second.contents)
            && first != second
        {
            self.to_unify.push((first, second));
        }
        Fact { ty: first.ty.union(second.ty), contents: first.contents.or(second.contents) }
    }

    pub fn grow(&mut self, node: Node, fact: Fact) {
        let joined = self.join(self.fact(node), fact);
        let state = &mut self.nodes[node];
        if std::mem::replace(&mut state.fact, joined) != joined && state.first_reader != END {
            self.grown.push(node);
        }
    }

    fn leader(&mut self, node: Node) -> Node {
        let mut leader = node;
        while self.nodes[leader].leader != END {
            leader = Node(self.nodes[leader].leader);
        }
        let mut follower = node;
        while follower != leader {
            follower = Node(std::mem::replace(&mut self.nodes[follower].leader, leader.0));
        }
        leader
    }

    /// Carries all growth from node to node, and names the tasks that have read a fact since outgrown.
    pub fn settle(&mut self, mut wake: impl FnMut(TaskId)) {
        loop {
            if let Some((first, second)) = self.to_unify.pop() {
                let (first, second) = (self.leader(first), self.leader(second));
                if first != second {
                    self.nodes[second].leader = first.0;
                    self.connect(first, second);
                    self.connect(second, first);
                }
            } else if let Some(node) = self.grown.pop() {
                let mut link = self.nodes[node].first_reader;
                while let Some(&(reader, next)) = self.readers.get(link as usize) {
                    match reader {
                        Reader::Task(task) => wake(task),
                        Reader::Node(to) => self.grow(to, self.fact(node)),
                    }
                    link = next;
                }
            } else {
                return;
            }
        }
    }
}
