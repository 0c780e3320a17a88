//! What a column seems to be for, from its type or, as a guess, from its name.

use parquet::basic::Type as Physical;

use crate::engine::format::{Annotation, Metadata};

pub struct Tag {
    pub name: &'static str,
    pub is_inferred: bool,
}

/// The words of `order_id`, `orderId` or `Order ID`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && follows_lower {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        follows_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

pub fn tag(metadata: &Metadata, leaf: usize) -> Option<Tag> {
    let leaf = &metadata.leaf(leaf);
    let kind = &leaf.kind;
    let is_repeated = leaf.max_repetition > 0;
    let is_wrapper =
        |name: &&str| is_repeated && ["list", "element", "item", "array", "bag", "array_element"].contains(name);
    let words =
        words(metadata.schema().names(leaf.node).into_iter().rfind(|name| !is_wrapper(name)).unwrap_or_default());
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let ends_with = |any: &[&str]| words.last().is_some_and(|word| any.contains(&word.as_str()));
    let (name, is_inferred) = match kind.annotation {
        Annotation::Geometry(_) | Annotation::Geography(_) => ("geometry", false),
        Annotation::Uuid => ("identifier", false),
        _ if kind.is_temporal() => ("time", false),
        _ if kind.physical == Physical::BOOLEAN => return None,
        _ if is_repeated && kind.is_float() && has(&["embedding", "embeddings", "emb", "vector", "vec"]) => {
            ("embedding", true)
        }
        _ if ends_with(&["id", "ids", "uuid", "guid", "sku"]) => ("identifier", true),
        _ if kind.is_numeric()
            && has(&["price", "cost", "amount", "revenue", "salary", "fee", "fare", "balance", "usd", "eur"]) =>
        {
            ("money", true)
        }
        Annotation::Decimal { scale: 2, .. } if has(&["total", "subtotal", "tax", "discount"]) => ("money", true),
        _ if kind.is_bytes() && has(&["geometry", "geom", "wkb", "wkt"]) => ("geometry", true),
        _ if ends_with(&["at", "date", "timestamp", "ts"]) => ("time", true),
        _ => return None,
    };
    Some(Tag { name, is_inferred })
}
