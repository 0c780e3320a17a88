//! The menu of a column.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::tools::ColumnAction;
use super::{Sort, State, px};
use crate::ui::button;

const SIZE: [f64; 2] = [190.0, 230.0];

impl State {
    pub(super) fn column_menu(self, column: usize) -> Option<AnyView> {
        let tools = self.grid.tools?;
        let header = self.element.get()?.query_selector(&format!(".pqi-head [data-column='{column}']")).ok()??;
        let corner = header.get_bounding_client_rect();
        let page = document().document_element()?;
        let left = (corner.right() - SIZE[0]).min(f64::from(page.client_width()) - SIZE[0]).max(0.0);
        let top = (corner.top() + 26.0).min(f64::from(page.client_height()) - SIZE[1]).max(0.0);

        let dialog = NodeRef::<Dialog>::new();
        Effect::new(move |_| dialog.get().map(|dialog| dialog.show_modal()));
        let close = move || _ = dialog.get_untracked().map(|dialog| dialog.close());
        let sort = |is_descending| ColumnAction::Sort(Some(Sort { column, is_descending }));
        let is_pinned = column < self.grid.sheet.read_value().pinned();
        let items = [
            ("Filter…", ColumnAction::Filter, true),
            ("Sort ascending", sort(false), self.can_sort(column)),
            ("Sort descending", sort(true), self.can_sort(column)),
            ("Show profile", ColumnAction::Profile, tools.has_profiles),
            (if is_pinned { "Unpin" } else { "Pin" }, ColumnAction::Pin(!is_pinned), true),
            ("Hide", ColumnAction::Hide, true),
        ];
        let item = |(label, action, _)| {
            button(label, "pqi-quiet", move || {
                close();
                tools.act.run((column, action));
            })
        };
        let clicked = move |event: MouseEvent| {
            if event_target::<Element>(&event).tag_name() == "DIALOG" {
                close();
            }
        };
        Some(view! {
            <dialog class="pqi-menu" aria-label="Column menu" style:left=px(left as i32) style:top=px(top as i32) node_ref=dialog
                on:click=clicked on:keydown=move_focus on:close=move |_| _ = self.menu.try_set(None)>
                {items.into_iter().filter(|(.., applies)| *applies).map(item).collect_view()}
            </dialog>
        }.into_any())
    }
}

fn move_focus(event: KeyboardEvent) {
    let item = event_target::<Element>(&event);
    let next = match event.key().as_str() {
        "ArrowDown" => item.next_element_sibling(),
        "ArrowUp" => item.previous_element_sibling(),
        _ => return,
    };
    event.prevent_default();
    next.map(|next| next.unchecked_into::<HtmlElement>().focus());
}
