//! Reads groups as lists, maps, structs and variants, by the format's backward-compatibility rules.

use std::ops::Range;

use parquet::basic::Repetition;

use super::annotation::Annotation;
use super::{Node, Schema};
use crate::model::unique_names;

/// The value that a part of the schema stands for.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Below this definition level, the value is null.
    pub definition: i16,
    pub leaves: Range<usize>,
    pub form: Form,
    /// Of a column or of a struct's member.
    pub field_id: Option<i64>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Leaf,
    Struct(Vec<(String, Shape)>),
    /// Empty at the shape's own definition level. A map is a list of key and value.
    List {
        repetition: i16,
        item: Box<Shape>,
        is_map: bool,
    },
    /// The struct of metadata, value and typed_value.
    Variant(Box<Shape>),
}

/// A column or nested field that can be picked.
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub type_label: String,
    pub column: usize,
    /// Which member to take in each struct on the way down.
    pub route: Vec<usize>,
    pub leaves: Range<usize>,
}

pub fn interpret(schema: &Schema) -> (Vec<Shape>, Vec<Field>) {
    let (names, columns): (Vec<_>, Vec<_>) = members(schema, &schema.nodes[0]).into_iter().unzip();
    let mut fields = Vec::new();
    for (column, (name, shape)) in names.into_iter().zip(&columns).enumerate() {
        list_fields(schema, shape, column, name, &mut Vec::new(), &mut fields);
    }
    // A nested `a.b` must not take the name of a top-level `a.b`.
    let mut by_depth: Vec<_> = fields.iter_mut().collect();
    by_depth.sort_by_key(|field| !field.route.is_empty());
    let names = unique_names(by_depth.iter().map(|field| field.name.as_str()));
    by_depth.into_iter().zip(names).for_each(|(field, name)| field.name = name);
    (columns, fields)
}

fn list_fields(
    schema: &Schema,
    column_shape: &Shape,
    column: usize,
    name: String,
    route: &mut Vec<usize>,
    fields: &mut Vec<Field>,
) {
    let picked = column_shape.project(route);
    let (type_label, leaves) = (picked.label(schema), picked.leaves.clone());
    let mut prefix = name.clone();
    fields.push(Field { name, type_label, column, route: route.clone(), leaves });
    let mut own = column_shape.descend(route);
    while let Form::List { item, .. } = &own.form {
        prefix += "[]";
        own = item;
    }
    if let Form::Struct(members) = &own.form {
        for (index, (member, _)) in members.iter().enumerate() {
            route.push(index);
            list_fields(schema, column_shape, column, format!("{prefix}.{member}"), route, fields);
            route.pop();
        }
    }
}

fn members(schema: &Schema, group: &Node) -> Vec<(String, Shape)> {
    let children = group.children.iter().map(|child| &schema.nodes[*child]);
    unique_names(children.clone().map(|child| child.name.as_str()))
        .into_iter()
        .zip(children.map(|child| Shape { field_id: child.field_id, ..field(schema, child) }))
        .collect()
}

/// A node with its repetition: a repeated one is a list that is never null.
fn field(schema: &Schema, node: &Node) -> Shape {
    match node.repetition {
        Repetition::REPEATED => list(node, value(schema, node), false),
        _ => value(schema, node),
    }
}

fn list(repeated: &Node, item: Shape, is_map: bool) -> Shape {
    let form = Form::List { repetition: repeated.repetitions, item: Box::new(item), is_map };
    Shape { definition: repeated.definition - 1, leaves: repeated.leaves.clone(), form, field_id: None }
}

/// One occurrence of a node.
fn value(schema: &Schema, node: &Node) -> Shape {
    let shape =
        |node: &Node, form| Shape { definition: node.definition, leaves: node.leaves.clone(), form, field_id: None };
    let child = |node: &Node, index: usize| &schema.nodes[node.children[index]];
    if node.is_leaf {
        return shape(node, Form::Leaf);
    }
    let repeated =
        (node.children.len() == 1).then(|| child(node, 0)).filter(|child| child.repetition == Repetition::REPEATED);
    match (&node.annotation, repeated) {
        (Annotation::List, Some(repeated)) => {
            let is_wrapper = repeated.children.len() == 1
                && child(repeated, 0).repetition != Repetition::REPEATED
                && repeated.name != "array"
                && repeated.name != format!("{}_tuple", node.name);
            list(repeated, value(schema, if is_wrapper { child(repeated, 0) } else { repeated }), false)
        }
        (Annotation::Map | Annotation::MapKeyValue, Some(entry)) if entry.children.len() == 1 => {
            list(entry, field(schema, child(entry, 0)), false)
        }
        (Annotation::Map | Annotation::MapKeyValue, Some(entry)) if entry.children.len() == 2 => {
            let pair = ["key", "value"]
                .iter()
                .enumerate()
                .map(|(index, name)| (name.to_string(), field(schema, child(entry, index))));
            list(entry, shape(entry, Form::Struct(pair.collect())), true)
        }
        (Annotation::Variant, _) => {
            shape(node, Form::Variant(Box::new(shape(node, Form::Struct(members(schema, node))))))
        }
        _ => shape(node, Form::Struct(members(schema, node))),
    }
}

impl Shape {
    /// Those of a struct, or the parts of a Variant.
    pub fn members(&self) -> &[(String, Shape)] {
        match &self.form {
            Form::Struct(members) => members,
            Form::Variant(stored) => stored.members(),
            Form::Leaf | Form::List { .. } => &[],
        }
    }

    fn descend(&self, route: &[usize]) -> &Shape {
        match (&self.form, route) {
            (Form::Struct(members), [index, rest @ ..]) => members[*index].1.descend(rest),
            (Form::List { item, .. }, [_, ..]) => item.descend(route),
            _ => self,
        }
    }

    /// The field at the end of `route`, inside the lists on the way. It is null where a struct above it is.
    pub fn project(&self, route: &[usize]) -> Shape {
        match (&self.form, route) {
            (Form::Struct(members), [index, rest @ ..]) => members[*index].1.project(rest),
            (Form::List { repetition, item, .. }, [_, ..]) => {
                let item = Box::new(item.project(route));
                let leaves = item.leaves.clone();
                Shape {
                    definition: self.definition,
                    leaves,
                    form: Form::List { repetition: *repetition, item, is_map: false },
                    field_id: None,
                }
            }
            _ => self.clone(),
        }
    }

    pub fn label(&self, schema: &Schema) -> String {
        match &self.form {
            Form::Leaf => schema.leaves[self.leaves.start].kind.label(),
            Form::Struct(_) => "STRUCT".to_owned(),
            Form::Variant(_) => "VARIANT".to_owned(),
            Form::List { item, is_map, .. } => match &item.form {
                Form::Struct(pair) if *is_map => {
                    format!("MAP<{}, {}>", pair[0].1.label(schema), pair[1].1.label(schema))
                }
                _ => format!("LIST<{}>", item.label(schema)),
            },
        }
    }
}
