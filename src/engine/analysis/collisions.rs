//! Column names that readers may take for one another.

use std::collections::HashMap;

use crate::engine::format::Schema;

#[derive(Clone, Copy, PartialEq)]
pub enum Collision {
    Exact,
    Case,
    /// `a.b` beside a struct `a` with a field `b`.
    Dotted,
}

/// The stored columns whose path is, or but for case is, another's.
pub fn name_collisions(schema: &Schema) -> HashMap<usize, Collision> {
    let mut found = HashMap::new();
    let mut exact = HashMap::new();
    let mut folded = HashMap::new();
    for (index, node) in schema.nodes.iter().enumerate().skip(1) {
        let names = schema.names(index);
        let alike = *folded.entry(names.join(".").to_lowercase()).or_insert(index);
        let (first, kind) = match *exact.entry(names).or_insert(index) {
            same if same != index => (same, Collision::Exact),
            _ if alike == index => continue,
            _ if schema.nodes[alike].depth == node.depth => (alike, Collision::Case),
            _ => (alike, Collision::Dotted),
        };
        for leaf in [node, &schema.nodes[first]].iter().filter_map(|node| node.leaves.clone().next()) {
            let known = found.entry(leaf).or_insert(kind);
            *known = if kind == Collision::Exact { kind } else { *known };
        }
    }
    found
}
