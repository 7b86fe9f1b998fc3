//! Pieces of text for the terminal.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};
use metakin_api::model::Estimate;
pub(crate) use metakin_api::significant;
use metakin_api::{Measure, Quantity, TaskSummary, escape};

/// Aligned columns without rules.
pub(crate) struct TextTable(Table);

impl TextTable {
    /// A heading that starts with `>` aligns its column to the right.
    pub(crate) fn new(headings: &[&str]) -> Self {
        let mut table = Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(headings.iter().map(|heading| escape::controls(heading.trim_start_matches('>'))));
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((2, 0));
            if heading.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        Self(table)
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells.into_iter().map(|cell| escape::controls(&cell)));
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}", self.0)
    }
}

/// A fraction as a percentage, or a dash.
pub(crate) fn percent(fraction: impl Into<Option<f64>>) -> String {
    fraction.into().map_or("-".to_owned(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

/// A part's share of itself and the rest, in percent; a dash for a whole of nothing.
pub(crate) fn share_of(part: &usize, rest: &usize) -> String {
    percent((part + rest > 0).then(|| *part as f64 / (part + rest) as f64))
}

/// A difference of scores, in points if they are percentages; or a dash.
pub(crate) fn difference(measure: Measure, difference: impl Into<Option<f64>>) -> String {
    let written = |difference: f64| match measure.is_percentage() {
        true => format!("{:.2}", 100.0 * difference),
        false if measure.is_regression() => measure.digits(difference),
        false => format!("{difference:.4}"),
    };
    difference.into().map_or("-".to_owned(), written)
}

/// A regret in points, or for a regression as a percentage of the error.
pub(crate) fn regret(measure: Measure, regret: f64) -> String {
    if measure.is_regression() { format!("{:.2}%", 100.0 * regret) } else { difference(measure, regret) }
}

/// What known scores are called, and how one is written: by their measure, unless they are another quantity.
pub(crate) fn scored_as(measure: Measure, quantity: Option<&Quantity>) -> (String, Measure) {
    // An error is written as any number in its own units is.
    quantity.map_or((measure.to_string(), measure), |own| (escape::controls(&own.name), Measure::Rmse))
}

/// The measure, with the class of interest if it has one.
pub(crate) fn measure_for(measure: Measure, positive: Option<&String>) -> String {
    match positive.filter(|_| measure.has_positive()) {
        Some(class) => format!("{measure} for '{}'", escape::controls(class)),
        None => measure.to_string(),
    }
}

/// The ends of an interval.
pub(crate) fn range(measure: Measure, low: f64, high: f64) -> String {
    let [low, high] = [low, high].map(|end| measure.digits(end));
    if low.contains('-') || high.contains('-') {
        format!("{low} to {high}")
    } else {
        format!("{low}–{high}")
    }
}

/// A score with its standard deviation.
pub(crate) fn spread(measure: Measure, score: f64, deviation: f64) -> String {
    format!("{} ± {}", measure.written(score), measure.digits(deviation))
}

/// A sentence on the threshold, if there is one.
pub(crate) fn threshold(positive: Option<&String>, threshold: Option<f64>) -> Option<String> {
    let (class, threshold) = (escape::controls(positive?), significant(threshold?));
    Some(format!("It answers '{class}' above a probability of {threshold}."))
}

/// A line for each warning.
pub(crate) fn warnings(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("Warning: {}\n", escape::controls(warning))).collect()
}

/// A text of at most so many characters, with an ellipsis after those if it had more.
pub(crate) fn shortened(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// `1 row`, `2 rows`, `3 classes`, `4 families`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None => format!("{count} {noun}{}", if noun.ends_with('s') { "es" } else { "s" }),
    }
}

/// A bar that is `width` characters long at a share of 1.
pub(crate) fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Colours the bars, which end their lines. It comes after escaping, so these are the only control codes.
pub(crate) fn colour_bars(text: &str) -> String {
    let coloured = |line: &str| match line
        .split_at(line.trim_end_matches(|letter| matches!(letter, '█'..='▏')).len())
    {
        (words, "") => format!("{words}\n"),
        (words, bar) => format!("{words}\x1b[36m{bar}\x1b[0m\n"),
    };
    text.lines().map(coloured).collect()
}

/// A time in the unit that suits it.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..0.001 => "<1 ms".to_owned(),
        ..1.0 => format!("{:.0} ms", 1e3 * seconds),
        ..100.0 => format!("{seconds:.1} s"),
        _ => format!("{:.0} min", seconds / 60.0),
    }
}

/// A task's size and target, in one line.
pub(crate) fn headline(task: &TaskSummary) -> String {
    let size = format!("{}, {}", counted(task.rows, "row"), counted(task.features.len(), "feature"));
    task.target.as_ref().map_or(size.clone(), |target| format!("{size}, {}", aim(task.classes, target)))
}

/// What is predicted: so many classes, or if there are none, a number.
pub(crate) fn aim(classes: usize, target: &str) -> String {
    let what = if classes == 0 { "regression of".to_owned() } else { counted(classes, "class") + " in" };
    format!("{what} '{}'", escape::controls(target))
}

/// The sentence on what to expect of rows like the training rows.
pub(crate) fn familiar(measure: Measure, Estimate { expected_score, low, high, .. }: Estimate) -> String {
    let (score, interval) = (measure.written(expected_score), range(measure, low, high));
    format!("On rows like the training rows, expect about {score} (80% interval {interval}).")
}
