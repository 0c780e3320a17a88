//! Cumulative shares beside the diagonal. The options are built here, so that a host's wasm need not hold charming.

use charming::Chart;
use charming::component::{Axis, Grid, Legend};
use charming::element::{AxisLabel, AxisType, LineStyle, LineStyleType, NameLocation, Tooltip, Trigger};
use charming::series::Line;

use crate::model::{Block, Curve, units};

/// More points than this are drawn as a line alone.
const MARKED_POINTS: usize = 100;

/// The running shares of two totals after each item, as percentages with four exact decimals.
pub fn cumulative_shares(items: &[[u64; 2]]) -> Vec<[f64; 2]> {
    let add = |sums: [u64; 2], item: &[u64; 2]| [0, 1].map(|axis| sums[axis].saturating_add(item[axis]));
    let totals = items.iter().fold([0, 0], add);
    let mut sums = [0, 0];
    let point = |item| {
        sums = add(sums, item);
        [0, 1].map(|axis| units::millionths(sums[axis], totals[axis]) as f64 / 10_000.0)
    };
    items.iter().map(point).collect()
}

/// `series` says what one point stands for.
pub fn curve(title: &str, axes: [&str; 2], series: &str, points: Vec<[f64; 2]>) -> Block {
    let axis = |name: &str| {
        let axis =
            Axis::new().type_(AxisType::Value).min(0).max(100).axis_label(AxisLabel::new().formatter("{value}%"));
        axis.name(name).name_location(NameLocation::Middle)
    };
    let drawn = std::iter::once(vec![0.0, 0.0]).chain(points.iter().map(|point| point.to_vec())).collect();
    let diagonal =
        Line::new().name("Equal share").show_symbol(false).line_style(LineStyle::new().type_(LineStyleType::Dashed));
    let chart = Chart::new()
        .grid(Grid::new().left(64).right(24).top(40).bottom(52))
        .legend(Legend::new().top(4))
        .tooltip(Tooltip::new().trigger(Trigger::Item))
        .x_axis(axis(axes[0]).name_gap(30))
        .y_axis(axis(axes[1]).name_gap(46))
        .series(Line::new().name(series).show_symbol(points.len() <= MARKED_POINTS).data(drawn))
        .series(diagonal.data(vec![vec![0, 0], vec![100, 100]]));
    Block::Curve(Curve { title: title.to_owned(), points, options: serde_json::to_string(&chart).unwrap_or_default() })
}
