//! One column's profile in full. Its values and bars lead to their rows.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{
    Bin, Block, Cell, Condition, Format, Histogram, Operator, OwnedCell, Place, Profile, Remark, Summary, Table, View,
    units,
};

use super::columns::trail;
use super::duplicates::show_duplicates;
use crate::ui::{
    Scope, alert, blocks, button, cell_look, distinct_words, fresh, markdown_button, named, note, null_share, tip,
    visible,
};
use crate::{Inspector, ProfileScope};

const SHOWN_CHARS: usize = 80;

pub fn remark_words(remark: Remark) -> &'static str {
    match remark {
        Remark::AllNull => "all null",
        Remark::Constant => "constant",
        Remark::Unique => "unique",
        Remark::NearlyUnique => "nearly unique",
        Remark::Lookalikes => "values differ only by case or spaces",
        _ => "",
    }
}

/// To ten digits or to a whole number, since the last digits of a sum of doubles mean nothing.
pub fn mean_words(mean: f64) -> String {
    let rounded = if mean.abs() < 1e10 { format!("{mean:.9e}").parse().unwrap_or(mean) } else { mean.round() };
    if rounded == 0.0 || (1e-6..1e16).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// The type that the profile's values are spelled by.
pub fn type_label(inspector: Inspector, summary: &Summary, leaf: usize) -> &str {
    let leaf = &summary.leaves[leaf];
    let meant = summary.fields[leaf.field.0].meant_label.as_ref();
    meant.filter(|_| !inspector.shows_stored_values().get()).unwrap_or(&leaf.type_label)
}

fn words(value: &OwnedCell) -> String {
    let cell = value.cell();
    cell.start()
        .map_or_else(|| cell_look(cell, cell.brief(SHOWN_CHARS), true).1, |(_, start)| visible(start.to_owned()))
}

pub fn profile_detail(
    scope: Scope,
    inspector: Inspector,
    summary: Arc<Summary>,
    rows: ProfileScope,
    leaf: usize,
) -> AnyView {
    let here = format!("{} · {}", named(summary.leaf_name(leaf)), type_label(inspector, &summary, leaf));
    let is_repeated = summary.leaves[leaf].is_repeated;
    let known = Memo::new(move |_| inspector.profiles.get(rows, leaf));
    let content = fresh(move || {
        Some(match known.get()? {
            Ok(profile) => untrack(|| figures(scope, inspector, rows, &profile, is_repeated)),
            Err(error) => {
                let again = button("Try again", "pqi-button", move || inspector.profile_columns(rows, [leaf]));
                view! { {alert(scope, &error, None)} <div>{again}</div> }.into_any()
            }
        })
    });
    (trail(scope, [("All columns".to_owned(), Place::Profiles)], here), content).into_any()
}

fn facts(profile: &Profile) -> Vec<(String, String)> {
    let if_any = |count: u64| (count > 0).then(|| units::count(count));
    let facts = [
        ("Values", Some(units::count(profile.values))),
        ("Nulls", Some(format!("{} ({})", units::count(profile.nulls), null_share(profile)))),
        ("NaN", if_any(profile.nans)),
        ("Empty", if_any(profile.empty)),
        (
            if profile.distinct_is_exact { "Distinct" } else { "Distinct, estimated within 2%" },
            Some(distinct_words(profile)),
        ),
        ("Min", profile.min.as_ref().map(words)),
        ("Max", profile.max.as_ref().map(words)),
        ("Mean", profile.mean.map(mean_words)),
        ("Remarks", Some(units::join(profile.remarks().map(remark_words))).filter(|words| !words.is_empty())),
    ];
    facts.into_iter().filter_map(|(label, value)| Some((label.to_owned(), value?))).collect()
}

fn to_markdown(name: &str, profile: &Profile, rows: ProfileScope) -> String {
    let over = if rows == ProfileScope::File { "All rows" } else { "The filter’s matches" };
    let mut figures = Table::new("", &[(name, Format::Plain), (over, Format::Plain)]);
    facts(profile).iter().for_each(|(label, value)| _ = figures.row().cell(label).cell(value));
    let mut commonest = Table::new("", &[("Commonest values", Format::Plain), ("Count", Format::Count)]);
    profile.top.iter().for_each(|top| _ = commonest.row().cell(words(&top.value)).cell(top.count));
    [figures, commonest]
        .iter()
        .filter(|table| table.rows > 0)
        .map(|table| table.to_markdown(0..table.rows))
        .collect::<Vec<_>>()
        .join("\n")
}

fn figures(scope: Scope, inspector: Inspector, rows: ProfileScope, profile: &Profile, is_repeated: bool) -> AnyView {
    let name = inspector.summary().get().map(|summary| summary.leaf_name(profile.leaf).to_owned()).unwrap_or_default();
    let markdown = to_markdown(&name, profile, rows);
    let markdown = markdown_button(scope, "Profile", Callback::new(move |()| markdown.clone()));
    let leaf = profile.leaf;
    let histogram = profile.histogram.as_ref().map(|histogram| bars(inspector, leaf, histogram));
    let check = match is_repeated {
        true => tip("Each element counts. A click keeps the rows that have such an element."),
        false => view! { <div>{button("Check for duplicates", "pqi-button", move || show_duplicates(inspector, vec![leaf]))}</div> }.into_any(),
    };
    view! {
        <div class="pqi-row">{blocks(scope, &View { blocks: vec![Block::Facts(facts(profile))] }, None)} <div class="pqi-row pqi-end pqi-exports">{markdown}</div></div>
        <div class="pqi-sides pqi-profile">{commonest(inspector, profile)} {histogram}</div>
        {lookalikes(inspector, profile)}
        {check}
    }
    .into_any()
}

/// A button that keeps the rows of a condition. There is none for a value that is too large to hold.
fn filter_button(
    inspector: Inspector,
    condition: Option<Condition>,
    class: &'static str,
    label: String,
    share: String,
    content: AnyView,
) -> AnyView {
    let is_idle = condition.is_none();
    let filter = move |_| {
        if let Some(condition) = condition.clone() {
            inspector.include(condition.leaf);
            inspector.add_condition(condition);
            inspector.refresh();
            inspector.show(Place::Preview);
        }
    };
    view! { <button type="button" class=class disabled=is_idle title=label.clone() aria-label=label style=("--pqi-bar", share) on:click=filter>{content}</button> }
        .into_any()
}

fn length_of(count: u64, most: u64) -> String {
    format!("{}%", units::thousandths(count, most) as f64 / 10.0)
}

fn commonest(inspector: Inspector, profile: &Profile) -> AnyView {
    let total = profile.values + profile.nulls;
    let line = |cell: Cell, text: String, count: u64| {
        let (class, _) = cell_look(cell, cell.brief(SHOWN_CHARS), true);
        let label = format!("{text}: {}", units::count(count));
        let content = view! { <span><span class=class>{text}</span></span> <span>{units::count(count)}</span> <span class="pqi-soft">{units::percent(count, total)}</span> };
        filter_button(
            inspector,
            Condition::only(profile.leaf, cell),
            "pqi-frequent",
            label,
            length_of(count, total),
            content.into_any(),
        )
    };
    let values = profile.top.iter().map(|top| line(top.value.cell(), words(&top.value), top.count)).collect_view();
    let nulls = (profile.nulls > 0).then(|| line(Cell::NULL, "NULL".to_owned(), profile.nulls));
    let rest = profile.values - profile.top.iter().map(|top| top.count).sum::<u64>();
    let rest = (rest > 0).then(|| match profile.top.is_empty() {
        true => note("pqi-hint", "There are too many values to count each, and none stands out."),
        false => note("pqi-hint", format!("Other values: {} ({})", units::count(rest), units::percent(rest, total))),
    });
    view! { <section class="pqi-stack pqi-tight" aria-label="Commonest values"><h3>"Commonest values"</h3> <div>{values} {nulls}</div> {rest}</section> }.into_any()
}

fn bars(inspector: Inspector, leaf: usize, histogram: &Histogram) -> AnyView {
    let title = if histogram.is_of_lengths { "Lengths" } else { "Distribution" };
    let most = histogram.bins.iter().map(|bin| bin.count).max().unwrap_or(0);
    let bar = |bin: &Bin| {
        let Some([least, greatest]) = &bin.ends else { return view! { <span /> }.into_any() };
        let span = if least == greatest { words(least) } else { format!("{} to {}", words(least), words(greatest)) };
        let label = format!("{span}: {}", units::count(bin.count));
        filter_button(
            inspector,
            histogram.condition(leaf, bin),
            "pqi-bin",
            label,
            length_of(bin.count, most),
            ().into_any(),
        )
    };
    let mut ends = histogram.bins.iter().flat_map(|bin| bin.ends.iter().flatten()).map(words);
    view! {
        <section class="pqi-stack pqi-tight" aria-label=title>
            <div class="pqi-row"><h3>{title}</h3> <span class="pqi-hint pqi-end">{format!("Tallest bar: {}", units::count(most))}</span></div>
            <div class="pqi-bins">{histogram.bins.iter().map(bar).collect_view()}</div>
            <div class="pqi-axis"><span>{ends.next()}</span> <span>{ends.next_back()}</span></div>
        </section>
    }
    .into_any()
}

fn lookalikes(inspector: Inspector, profile: &Profile) -> Option<AnyView> {
    let pair = |pair: &[OwnedCell; 2]| {
        let text = pair.each_ref().map(|value| format!("“{}”", words(value))).join(" and ");
        let condition = Condition::on_cells(profile.leaf, Operator::In, pair.iter().map(OwnedCell::cell));
        filter_button(inspector, condition, "pqi-link pqi-exact", text.clone(), String::new(), text.into_any())
    };
    profile.lookalikes.first()?;
    let pairs = profile.lookalikes.iter().map(pair).collect_view();
    Some(
        view! { <h3>"Values that differ only by case or outer spaces"</h3> <div class="pqi-matches">{pairs}</div> }
            .into_any(),
    )
}
