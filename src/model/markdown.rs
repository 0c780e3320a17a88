//! Tables and findings as Markdown, in which text from a file stays text.

use std::fmt::Write;

use super::{Finding, Table};

/// Escapes all that could start markup, a link or another cell.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut last = ' ';
    for letter in text.chars() {
        // Bare addresses would become links.
        let starts_link = (letter == '/' && last == ':') || (letter == '.' && last.eq_ignore_ascii_case(&'w'));
        match letter {
            '\n' | '\r' => escaped.push(' '),
            _ if starts_link || "\\`*_[]<>|~&#@$!".contains(letter) => escaped.extend(['\\', letter]),
            _ => escaped.push(letter),
        }
        last = letter;
    }
    escaped
}

impl Table {
    /// These rows as they are shown, with long values cut.
    pub fn to_markdown(&self, rows: impl Iterator<Item = usize>) -> String {
        const MOST_CHARS: usize = 500;
        let columns: Vec<_> = self.columns.iter().filter(|column| column.failure.is_none()).collect();
        let mut text = String::new();
        let mut line = |cells: Vec<String>| _ = writeln!(text, "| {} |", cells.join(" | "));
        line(columns.iter().map(|column| markdown_text(&column.name)).collect());
        line(vec!["---".to_owned(); columns.len()]);
        rows.for_each(|row| {
            line(columns.iter().map(|column| markdown_text(&column.display(row, MOST_CHARS))).collect())
        });
        text
    }
}

impl Finding {
    /// Its title, columns, figures, consequence and fix.
    pub fn to_markdown(&self) -> String {
        let [title, evidence, consequence, fix] =
            [&self.title, &self.evidence, &self.consequence, &self.fix].map(|text| markdown_text(text));
        let columns = if self.columns.is_empty() {
            String::new()
        } else {
            format!(", in {}", markdown_text(&self.columns.join(", ")))
        };
        format!("**{title}** ({}{columns})\n\n{evidence} {consequence}\n\nFix: {fix}\n", self.severity.label())
    }
}

#[cfg(test)]
mod tests {
    use crate::model::{Format, Table};

    #[test]
    fn text_stays_text() {
        let mut table = Table::new("t", &[("a|b", Format::Data), ("Size", Format::Size)]);
        table.row().cell("![x](http://e)\n<b>").cell(2048);

        assert_eq!(
            table.to_markdown(0..1),
            "| a\\|b | Size |\n| --- | --- |\n| \\!\\[x\\](http:\\//e) \\<b\\> | 2 KiB |\n"
        );
    }
}
