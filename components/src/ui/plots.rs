//! Small drawings of a vector and of a geometry. Only numbers reach the markup.

use std::fmt::Write;

use leptos::prelude::*;

const SIDE: f64 = 100.0;
const MOST_POINTS: usize = 20_000;

type Point = [f64; 2];

fn extent(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    numbers.fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], number| [least.min(number), most.max(number)])
}

/// A run of one point is a line of no length, which its round ends make a dot.
fn push_run(path: &mut String, points: impl Iterator<Item = Point>) {
    for (index, [x, y]) in points.enumerate() {
        _ = if index == 0 { write!(path, "M{x:.2} {y:.2}h0") } else { write!(path, "L{x:.2} {y:.2}") };
    }
}

fn drawing(
    class: &'static str,
    label: &'static str,
    ratio: &'static str,
    [lines, areas, dots]: [String; 3],
) -> AnyView {
    view! {
        <svg class=class role="img" aria-label=label viewBox="-4 -4 108 108" preserveAspectRatio=ratio>
            <path class="pqi-area" d=areas /> <path d=lines /> <path class="pqi-dots" d=dots />
        </svg>
    }
    .into_any()
}

pub fn vector_plot(numbers: &[f64]) -> AnyView {
    let finite = || numbers.iter().copied().enumerate().take(MOST_POINTS).filter(|(_, number)| number.is_finite());
    let [least, most] = extent(finite().map(|(_, number)| number));
    let steps = numbers.len().clamp(2, MOST_POINTS) - 1;
    let height = |number: f64| if most > least { (most - number) / (most - least) } else { 0.5 };
    let mut line = String::new();
    push_run(&mut line, finite().map(|(index, number)| [index as f64 / steps as f64 * SIDE, height(number) * SIDE]));
    drawing("pqi-plot", "The vector as a line", "none", [line, String::new(), String::new()])
}

/// Each innermost bracket of well-known text, with whether it is a ring of a polygon.
fn runs_of(text: &str) -> Vec<(Vec<Point>, bool)> {
    let point = |numbers: &str| {
        let mut numbers =
            numbers.split_whitespace().map(|number| number.parse().ok().filter(|number: &f64| number.is_finite()));
        Some([numbers.next()??, numbers.next()??])
    };
    let mut runs = Vec::new();
    let mut is_ring = false;
    let mut room = MOST_POINTS;
    for part in text.split('(') {
        let (inside, after) = part.split_once(')').unwrap_or(("", part));
        let points: Vec<_> = inside.split(',').filter_map(point).take(room).collect();
        room -= points.len();
        runs.extend((!points.is_empty()).then_some((points, is_ring)));
        if after.contains(char::is_alphabetic) {
            is_ring = after.contains("POLYGON");
        }
    }
    runs
}

/// `None` for an empty one.
pub fn geometry_sketch(text: &str) -> Option<AnyView> {
    let runs = Some(runs_of(text)).filter(|runs| !runs.is_empty())?;
    let [across, up] = [0, 1].map(|axis| extent(runs.iter().flat_map(|(points, _)| points).map(|point| point[axis])));
    let side = (across[1] - across[0]).max(up[1] - up[0]);
    let from_middle =
        |number: f64, [least, most]: [f64; 2]| if side > 0.0 { (number - least.midpoint(most)) / side } else { 0.0 };
    let mut paths = [const { String::new() }; 3];
    let [lines, areas, dots] = &mut paths;
    for (points, is_ring) in &runs {
        let path = if points.len() == 1 {
            &mut *dots
        } else if *is_ring {
            &mut *areas
        } else {
            &mut *lines
        };
        push_run(
            path,
            points.iter().map(|[x, y]| [(0.5 + from_middle(*x, across)) * SIDE, (0.5 - from_middle(*y, up)) * SIDE]),
        );
    }
    Some(drawing("pqi-plot pqi-geometry", "A sketch of the geometry", "xMidYMid", paths))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collection_is_taken_apart() {
        let runs =
            runs_of("GEOMETRYCOLLECTION (POLYGON Z ((0 0 9, 1 0 9), (2 2 9)), POINT EMPTY, LINESTRING (5 6, 7 8))");

        assert_eq!(
            runs,
            [(vec![[0.0, 0.0], [1.0, 0.0]], true), (vec![[2.0, 2.0]], true), (vec![[5.0, 6.0], [7.0, 8.0]], false)]
        );
    }
}
