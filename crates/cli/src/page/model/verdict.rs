//! The top of a model's page, in plain words: what is predicted, how well beside doing nothing, and what casts doubt on
//! that.

use std::cmp::Ordering;

use metakin_api::Measure;
use metakin_api::explain::Answer;
use metakin_api::model::{Consequences, Estimate, Expectation, NewRows};

use super::subject::Subject;
use crate::text::demands::for_a_thousand;
use crate::text::explain::{baseline as written_baseline, findings};
use crate::text::pieces::{counted, percent, range, significant};

/// A difference of so many standard errors is clear.
const CLEARLY: f64 = 2.0;

/// An 80% interval is so many standard errors wide.
const INTERVAL: f64 = 2.563;

/// A verdict needs so many rows, of which the second number must be cases of any class of interest, and as many others.
const MIN_ROWS: usize = 30;
const MIN_CASES: usize = 5;

/// Up to so many classes are named.
const MAX_NAMED: usize = 4;

pub(super) struct Verdict {
    pub question: String,
    pub headline: String,
    pub comparison: Option<Comparison>,
    /// Each is a whole sentence.
    pub doubts: Vec<String>,
    pub details: Vec<String>,
}

/// The model beside what one would do without it.
pub(super) struct Comparison {
    pub sentence: String,
    /// What the bars show, and each one's name, figure and length.
    pub title: String,
    bars: Vec<(&'static str, String, f64)>,
    /// By how many standard errors the model is better.
    lead: f64,
}

/// What a measure says, for someone who does not know it.
pub(super) fn meaning(measure: Measure) -> &'static str {
    match measure {
        Measure::Accuracy => "the share of rows that it gets right",
        Measure::BalancedAccuracy => "the share that it gets right if every class counts the same",
        Measure::RocAuc => "how often it ranks a case above another row",
        Measure::AveragePrecision => "the share of its flags that are right, averaged over all thresholds",
        Measure::LogLoss => "the error of its probabilities",
        Measure::F1 => "a mean of the cases found and the flags that are right",
        Measure::Mcc => "the correlation of its answers with the truth",
        Measure::Rmse => "its typical error, in which large errors count more",
        Measure::Mae => "its average error",
        Measure::R2 => "the share of the variation that it explains",
        Measure::Pinball => "the error of its quantile",
        Measure::Rmsle => "its typical error on a logarithmic scale",
        Measure::Mape => "its average error as a share of the true number",
        _ => "an error that allows large numbers to vary more",
    }
}

/// Which way a measure is better.
pub(super) fn direction(measure: Measure) -> &'static str {
    if measure.is_maximised() { "higher is better" } else { "lower is better" }
}

fn sentence(words: &str) -> String {
    let mut letters = words.trim_end_matches('.').chars();
    String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']))
}

impl Comparison {
    /// Each bar's name, figure and length in percent.
    pub(super) fn bars(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        let longest = self.bars.iter().map(|bar| bar.2).fold(f64::MIN_POSITIVE, f64::max);
        self.bars
            .iter()
            .map(move |(name, figure, own)| (*name, &**figure, (100.0 * own.max(0.0) / longest).round()))
    }

    /// Of a model whose misses have a price.
    fn by_cost(found: &Consequences, case: &str) -> Self {
        let (own, none, all) =
            (found.cost.expected_score, found.cost_of_flagging_none, found.cost_of_flagging_all);
        let bars = [("this model", own), ("flag no row", none), ("flag every row", all)]
            .map(|(name, cost)| (name, for_a_thousand(cost), cost));
        Self {
            sentence: format!(
                "Say that missing a row with {case} costs {}, and a false alarm 1. \
                 Then 1,000 rows cost {} with the model, {} if none is flagged, and {} if all are.",
                found.miss_cost, bars[0].1, bars[1].1, bars[2].1
            ),
            title: "Cost of 1,000 rows, in false alarms; lower is better".to_owned(),
            bars: bars.to_vec(),
            lead: (none.min(all) - own) * INTERVAL / (found.cost.high - found.cost.low),
        }
    }

    /// Of a model that was given a threshold, and so does not aim at being right most often.
    fn by_flags(found: &Consequences, case: &str) -> Option<Self> {
        let (Estimate { expected_score: own, low, high, .. }, chance) =
            (found.precision?, 1.0 - found.cost_of_flagging_all);
        Some(Self {
            sentence: format!(
                "Of the rows that it flags, {} have {case}. Of rows picked at random, {} do.",
                percent(own),
                percent(chance)
            ),
            title: format!("Flagged rows that have {case}; higher is better"),
            bars: vec![("this model", percent(own), own), ("at random", percent(chance), chance)],
            lead: (own - chance) * INTERVAL / (high - low),
        })
    }

    fn by_score(answer: &Answer, subject: &Subject<'_>) -> Option<Self> {
        let (measure, found) = (answer.expectation.measure, &answer.explanation);
        let (own, baseline) = (found.scores[&measure]?, found.baselines[&measure]?);
        let (score, without) = (measure.written(own), written_baseline(found, measure));
        let (simple, unit) = (
            sentence(measure.baseline_answer()),
            subject.unit().map(|own| format!(" {own}")).unwrap_or_default(),
        );
        let simple = simple.trim_end_matches('.');
        let sentence = match measure {
            Measure::Accuracy => format!(
                "It is right for {score} of these rows. Always answering the commonest class is right for {without}."
            ),
            Measure::RocAuc => format!(
                "Given one row {} and one without, it picks the right one {} of the time. Guessing does so half of the time.",
                answer
                    .positive
                    .as_ref()
                    .map_or("with a class".to_owned(), |class| format!("with {}", subject.quoted(class))),
                percent(own)
            ),
            Measure::Rmse => {
                format!("It is typically off by {score}{unit}. {simple} is off by {without}{unit}.")
            }
            Measure::Mae => {
                format!("It is off by {score}{unit} on average. {simple} is off by {without}{unit}.")
            }
            _ => format!(
                "Its {} is {score}. That is {}, and {}. {simple} gets {without}.",
                measure.in_words(),
                meaning(measure),
                direction(measure)
            ),
        };
        let gain = if measure.is_maximised() { own - baseline } else { baseline - own };
        // A model without mistakes has no spread of its own, so a share varies at least as the baseline would.
        let least =
            if measure.is_percentage() { baseline * (1.0 - baseline) / answer.rows as f64 } else { 0.0 };
        Some(Self {
            sentence,
            title: format!("{} on these rows; {}", measure.in_words(), direction(measure)),
            bars: vec![("this model", score, own), ("no model", without, baseline)],
            lead: gain / found.standard_errors[&measure]?.max(least.sqrt()),
        })
    }

    fn of(answer: &Answer, subject: &Subject<'_>) -> Option<Self> {
        let (decision, model) = (answer.explanation.decision.as_ref(), &answer.model);
        let case = answer.positive.as_ref().map(|class| subject.quoted(class)).unwrap_or_default();
        let has_threshold = model.demands.expected_decision.is_some()
            && answer.positive == model.positive
            && model.expectation.measure == Measure::Accuracy;
        let by_cost =
            decision.filter(|_| answer.miss_cost.is_some()).map(|found| Self::by_cost(found, &case));
        by_cost
            .or_else(|| Self::by_flags(decision.filter(|_| has_threshold)?, &case))
            .or_else(|| Self::by_score(answer, subject))
    }
}

fn question(answer: &Answer, subject: &Subject<'_>) -> String {
    let (model, target) = (&answer.model, subject.target);
    let quoted = Vec::from_iter(model.classes.iter().map(|class| format!("“{class}”")));
    let what = match &quoted[..] {
        [] if model.predicts_dates => format!("the date in “{target}”"),
        [] => match model.demands.quantile {
            Some(share) => format!(
                "a number that “{target}” should stay under {}% of the time",
                (1e4 * share).round() / 100.0
            ),
            None => format!("the number in “{target}”"),
        },
        [first @ .., last] if first.len() < MAX_NAMED => {
            format!("whether “{target}” is {} or {last}", first.join(", "))
        }
        all => format!("which of {} classes “{target}” is", all.len()),
    };
    format!("This model predicts {what}, from {}.", counted(model.columns.len(), "other column"))
}

/// What the threshold that suits the price of a miss would cost, if that is clearly less than the model's own does.
fn cheaper_threshold(answer: &Answer) -> Option<String> {
    let (found, suited) = (&answer.explanation, 1.0 / (1.0 + answer.miss_cost?));
    let cost = found.thresholds.iter().find(|own| own.threshold == suited)?.cost? / answer.rows as f64;
    // A threshold's cost counts rows, whatever their weights.
    (cost < found.decision?.cost.low && !answer.is_weighted).then(|| {
        format!(
            "Its threshold does not suit that price. With one of {}, 1,000 rows would cost {}.",
            significant(suited),
            for_a_thousand(cost)
        )
    })
}

/// What `fit` expected, for each kind of new row.
fn estimates(answer: &Answer) -> String {
    let Expectation { measure, expected_score, low, high, estimate_for, like_training_rows, .. } =
        answer.expectation;
    let written =
        |score, low, high| format!("{} (80% interval {})", measure.written(score), range(measure, low, high));
    let of_class = answer
        .model
        .positive
        .as_ref()
        .filter(|_| measure.has_positive())
        .map(|class| format!(" for “{class}”"));
    let familiar = like_training_rows.map(|own| {
        format!(", and {} on rows like the training rows", written(own.expected_score, own.low, own.high))
    });
    let caution = match estimate_for {
        NewRows::LikeTrainingRows | NewRows::LikeGivenFolds => "",
        _ => " Which applies depends on the rows that it will be given.",
    };
    format!(
        "Before this test, its {}{} was estimated at {} on {}{}.{}",
        measure.in_words(),
        of_class.unwrap_or_default(),
        written(expected_score, low, high),
        estimate_for.in_words(),
        familiar.as_deref().unwrap_or_default(),
        if familiar.is_some() { caution } else { "" },
    )
}

fn has_enough_rows(answer: &Answer) -> bool {
    let first = answer.explanation.thresholds.first().filter(|_| answer.positive.is_some());
    let cases = first.map(|own| own.true_positives + own.false_negatives);
    answer.rows >= MIN_ROWS && cases.is_none_or(|cases| cases.min(answer.rows - cases) >= MIN_CASES)
}

impl Verdict {
    pub(super) fn of(answer: &Answer, subject: &Subject<'_>) -> Self {
        let comparison = Comparison::of(answer, subject);
        let lead = comparison
            .as_ref()
            .filter(|_| has_enough_rows(answer))
            .map(|own| (own.lead.abs() >= CLEARLY).then(|| own.lead.total_cmp(&0.0)));
        let standing = match lead {
            None => "There are too few rows or cases here to show how good it is",
            Some(Some(Ordering::Greater)) if answer.warnings.is_empty() => {
                "It does clearly better than having no model"
            }
            Some(Some(Ordering::Greater)) => {
                "It seems to do better than having no model, but read the doubts first"
            }
            Some(Some(_)) => "It does worse than having no model",
            Some(None) => "These rows do not show it to be better than having no model",
        };
        let decision =
            answer.explanation.decision.as_ref().zip(answer.positive.as_ref()).and_then(|(found, class)| {
                let right = found
                    .precision
                    .map(|own| format!(", and {} of its flags are right", percent(own.expected_score)));
                let (flagged, recall) =
                    (percent(found.flagged.expected_score), percent(found.recall?.expected_score));
                Some(format!(
                    "It flags {flagged} of the rows as {}. That finds {recall} of the cases{}.",
                    subject.quoted(class),
                    right.unwrap_or_default()
                ))
            });
        // A leak makes every figure meaningless, so it comes first.
        let mut doubts = Vec::from_iter(answer.warnings.iter().map(|own| sentence(own)));
        doubts.sort_by_key(|own| !own.contains("may be a leak"));
        Self {
            question: question(answer, subject),
            headline: sentence(standing),
            comparison,
            doubts,
            details: cheaper_threshold(answer)
                .into_iter()
                .chain(decision)
                .chain([estimates(answer)])
                .chain(findings(answer))
                .collect(),
        }
    }
}
