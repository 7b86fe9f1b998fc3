//! The text of `recommend`.

use metakin_api::recommend::{Answer, Ranked, Recommendation};

use super::pieces::{TextTable, bar, counted, duration, headline, percent, points};
use super::rendering::Text;

/// Longer code would push the advice off the screen.
const MAX_CODE_LINES: usize = 30;

/// A column of the ranking: its heading, and its cell for a learner that has one.
pub(crate) type RankingColumn = (&'static str, fn(&Ranked) -> Option<String>);

const COLUMNS: [RankingColumn; 8] = [
    (">measured", |ranked| {
        ranked.measured.map(|measured| format!("{} ± {:.1}", percent(measured.mean), 100.0 * measured.sd))
    }),
    (">folds", |ranked| ranked.measured.map(|measured| measured.folds.to_string())),
    (">expected", |ranked| ranked.forecast.map(|forecast| percent(forecast.expected_score))),
    (">80% range", |ranked| {
        ranked.forecast.map(|forecast| format!("{:.1}–{:.1}", 100.0 * forecast.low, 100.0 * forecast.high))
    }),
    (">expected regret, points", |ranked| {
        ranked.expected_regret.filter(|_| ranked.forecast.is_none()).map(points)
    }),
    (">voted appropriate", |ranked| ranked.appropriate_vote.map(percent)),
    (">fit time", |ranked| ranked.fit_seconds.map(duration)),
    (">within 1 point of best", |ranked| {
        ranked.forecast.map(|forecast| format!("{:.0}%", (100.0 * forecast.chance).clamp(1.0, 99.0)))
    }),
];

/// The columns in which some learner has a cell.
pub(crate) fn ranking_columns(ranking: &[Ranked]) -> Vec<RankingColumn> {
    COLUMNS.into_iter().filter(|(_, cell)| ranking.iter().any(|ranked| cell(ranked).is_some())).collect()
}

/// The first choice and its closest rivals, in a sentence or two.
pub fn verdict(Recommendation { ranking, measure, .. }: &Recommendation) -> String {
    let (first, rest) = (&ranking[0], &ranking[1..]);
    let score = match (first.measured, first.forecast) {
        (Some(measured), _) => format!(": it measured {} {measure}", percent(measured.mean)),
        (_, Some(forecast)) => format!(": expect about {} {measure}", percent(forecast.expected_score)),
        _ => String::new(),
    };
    let is_close = |ranked: &&Ranked| match first.measured {
        Some(_) => ranked.measured.is_some_and(|measured| !measured.dropped),
        None => ranked.forecast.is_some_and(|forecast| forecast.too_close_to_call),
    };
    let rivals: Vec<&str> = rest.iter().filter(is_close).map(|ranked| &*ranked.learner).collect();
    let rivals =
        if rivals.is_empty() { String::new() } else { format!(" Too close to call: {}.", rivals.join(", ")) };
    format!("Use {}{score}.{rivals}", first.learner)
}

impl Text for Answer {
    fn text(&self) -> String {
        let Recommendation {
            ranking,
            reasons,
            warnings,
            neighbours,
            code,
            meta_label,
            selector,
            known_datasets,
            ..
        } = &self.recommendation;
        let columns = ranking_columns(ranking);
        let mut table = TextTable::new(
            &["learner"]
                .into_iter()
                .chain(columns.iter().map(|column| column.0))
                .chain([""])
                .collect::<Vec<_>>(),
        );
        for ranked in ranking {
            let cells = columns.iter().map(|(_, cell)| cell(ranked).unwrap_or_default());
            table.row(
                [ranked.learner.clone()]
                    .into_iter()
                    .chain(cells)
                    .chain(ranked.forecast.map(|forecast| bar(forecast.chance, 10))),
            );
        }
        let mut text = format!("{}\n\n{}\n", headline(&self.task), verdict(&self.recommendation));
        text.extend(warnings.iter().map(|warning| format!("Warning: {warning}\n")));
        text +=
            &format!("\n{table}\nWhy ('{selector}', from {}):\n", counted(*known_datasets, "known table"));
        text.extend(reasons.iter().map(|reason| format!("  {reason}\n")));
        text.extend(meta_label.map(|label| format!("  The vote predicts meta-label {label}.\n")));
        let nearest: Vec<String> =
            neighbours.iter().map(|known| format!("{} ({})", known.dataset, known.best_learner)).collect();
        text.extend(
            (!nearest.is_empty())
                .then(|| format!("  Nearest, with their winners: {}.\n", nearest.join(", "))),
        );
        text.extend(code.iter().map(|code| {
            match code.lines().count() {
                ..=MAX_CODE_LINES => format!("\n{code}\n"),
                _ => "\nThe scikit-learn code names too many columns to show here; --format json has it.\n"
                    .to_owned(),
            }
        }));
        text
    }
}
