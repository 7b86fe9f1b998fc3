//! The text of `recommend`.

use metakin_api::Measure;
use metakin_api::model::NewRows;
use metakin_api::recommend::{Answer, Ranked, Recommendation};

use super::pieces::{
    TextTable, bar, counted, duration, familiar, headline, measure_for, percent, range, regret, significant,
    spread, threshold, warnings,
};
use super::rendering::Text;

/// Longer code would push the advice off the screen.
const MAX_CODE_LINES: usize = 30;

/// A column of the ranking: its heading, and its cell for a learner that has one.
pub(crate) type RankingColumn = (&'static str, fn(&Ranked, Measure) -> Option<String>);

/// The columns in which some learner has a cell.
pub(crate) fn ranking_columns(
    Recommendation { ranking, measure, quantity, .. }: &Recommendation,
) -> Vec<RankingColumn> {
    let of_quantity: RankingColumn =
        (">expected regret, in the scores' units", |ranked, _| ranked.expected_regret.map(significant));
    let [of_regret, near_best] = match measure.is_percentage() {
        true => [">expected regret, points", ">within 1 point of best"],
        false if measure.is_regression() => [">expected regret", ">within 1% of best"],
        false => [">expected regret", ">within 0.01 of best"],
    };
    let columns: [RankingColumn; 8] = [
        (">measured", |ranked, measure| {
            ranked.measured.map(|measured| spread(measure, measured.mean, measured.sd))
        }),
        (">folds", |ranked, _| ranked.measured.map(|measured| measured.folds.to_string())),
        (">expected", |ranked, measure| {
            ranked.forecast.map(|forecast| measure.written(forecast.expected_score))
        }),
        (">80% interval", |ranked, measure| {
            ranked.forecast.map(|forecast| range(measure, forecast.low, forecast.high))
        }),
        (of_regret, |ranked, measure| {
            ranked.expected_regret.filter(|_| ranked.forecast.is_none()).map(|own| regret(measure, own))
        }),
        (">voted appropriate", |ranked, _| ranked.appropriate_vote.map(percent)),
        (">fit time", |ranked, _| ranked.fit_seconds.map(duration)),
        (near_best, |ranked, _| {
            ranked.forecast.map(|forecast| format!("{:.0}%", (100.0 * forecast.chance).clamp(1.0, 99.0)))
        }),
    ];
    // Of a quantity that is no measure, nothing but the regret is known.
    let is_of_measure =
        |heading: &str| heading.starts_with(">expected") || heading.contains("range") || heading == near_best;
    columns
        .into_iter()
        .filter(|(heading, _)| quantity.is_none() || !is_of_measure(heading))
        .chain(quantity.as_ref().map(|_| of_quantity))
        .filter(|(_, cell)| ranking.iter().any(|ranked| cell(ranked, *measure).is_some()))
        .collect()
}

/// The first choice and its closest rivals, in a few sentences.
pub fn verdict(advice: &Recommendation) -> String {
    let Recommendation { ranking, measure, positive, quantity, estimate_for, like_training_rows, .. } =
        advice;
    let on_rows = match estimate_for {
        NewRows::LikeTrainingRows => String::new(),
        rows => format!(" on {}", rows.in_words()),
    };
    let familiar = like_training_rows.map(|own| format!(" {}", familiar(*measure, own))).unwrap_or_default();
    let (first, rest, named) = (&ranking[0], &ranking[1..], measure_for(*measure, positive.as_ref()));
    let expected = first
        .forecast
        .filter(|_| quantity.is_none())
        .map(|forecast| measure.written(forecast.expected_score));
    let score = match (first.measured.map(|measured| measure.written(measured.mean)), expected) {
        (Some(measured), Some(expected)) => {
            format!(": it measured {measured} {named}, so expect about {expected}")
        }
        (Some(measured), None) => format!(": it measured {measured} {named}"),
        (None, Some(expected)) => format!(": expect about {expected} {named}"),
        (None, None) => String::new(),
    };
    let threshold = threshold(positive.as_ref(), first.threshold).map(|sentence| format!(" {sentence}"));
    let is_close = |ranked: &&Ranked| match first.measured {
        Some(_) if first.settings.is_none() => ranked.measured.is_some_and(|measured| !measured.dropped),
        _ => ranked.forecast.is_some_and(|forecast| forecast.too_close_to_call),
    };
    let rivals: Vec<&str> = rest.iter().filter(is_close).map(|ranked| &*ranked.learner).collect();
    let rivals = match rivals.len() {
        0 => String::new(),
        // Ids with settings are too long to list.
        count if first.settings.is_some() => format!(
            " {} too close to call.",
            if count == 1 { "One other is".to_owned() } else { format!("{count} others are") }
        ),
        _ => format!(" Too close to call: {}.", rivals.join(", ")),
    };
    format!("Use {}{score}{on_rows}.{familiar}{}{rivals}", first.learner, threshold.unwrap_or_default())
}

impl Text for Answer {
    fn text(&self) -> String {
        let Recommendation {
            ranking,
            reasons,
            measure,
            neighbours,
            code,
            meta_label,
            selector,
            known_datasets,
            ..
        } = &self.recommendation;
        let columns = ranking_columns(&self.recommendation);
        let mut table = TextTable::new(
            &["learner"]
                .into_iter()
                .chain(columns.iter().map(|column| column.0))
                .chain([""])
                .collect::<Vec<_>>(),
        );
        for ranked in ranking {
            let cells = columns.iter().map(|(_, cell)| cell(ranked, *measure).unwrap_or_default());
            table.row(
                [ranked.learner.clone()]
                    .into_iter()
                    .chain(cells)
                    .chain(ranked.forecast.map(|forecast| bar(forecast.chance, 10))),
            );
        }
        let mut text = format!("{}\n\n{}\n", headline(&self.task), verdict(&self.recommendation));
        text += &warnings(&self.recommendation.warnings);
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
