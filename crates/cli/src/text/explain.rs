//! The text of `explain`, and the sentences that its page shares.

use super::demands::{consequences, share};
use metakin_api::explain::{Answer, Dependence, Explanation, Group, Importance, Slice};
use metakin_api::model::{Expectation, NewRows};
use metakin_api::{Measure, escape};

use super::model::headline;
use super::pieces::{
    TextTable, bar, counted, difference, measure_for, percent, range, significant, warnings,
};
use super::rendering::Text;

const MAX_IMPORTANCES: usize = 15;

/// Among more classes, the commonest mistakes are listed in place of the matrix.
const MAX_CLASSES: usize = 8;
const MAX_MISTAKES: usize = 8;

/// The score beside the estimate, what the model rests on, and where it fails.
fn summary(answer: &Answer) -> Vec<String> {
    let Expectation { measure, expected_score, low, high, baseline, .. } = answer.expectation;
    let (found, name) = (&answer.explanation, measure_for(measure, answer.positive.as_ref()));
    let of_class = match answer.is_scored_as_estimated() {
        true => String::new(),
        false => format!(" in {}", measure_for(measure, answer.model.positive.as_ref())),
    };
    let on_rows = match answer.expectation.estimate_for {
        NewRows::LikeTrainingRows => String::new(),
        rows => format!(" for {}", rows.in_words()),
    };
    let mut sentences = vec![format!(
        "On these rows, {name} is {}, and {} scores {}. The estimate{of_class} was {} (80% interval {}){on_rows}.",
        score(found, measure),
        measure.baseline_answer(),
        measure.written(baseline),
        measure.written(expected_score),
        range(measure, low, high),
    )];
    if let Some((decision, class)) = found.decision.as_ref().zip(answer.positive.as_ref()) {
        let sentence = format!("It {}", consequences(decision, class, answer.miss_cost.is_some()));
        sentences.insert(usize::from(answer.miss_cost.is_none()), escape::controls(&sentence));
    }
    sentences.extend(findings(answer));
    sentences
}

/// What the model rests on, where it fails, and whether its intervals hold.
pub(crate) fn findings(answer: &Answer) -> Vec<String> {
    let (found, mut sentences) = (&answer.explanation, Vec::new());
    let floor = found.importances.first().map_or(0.0, |first| first.drop / 10.0);
    let leading = found.importances.iter().filter(|own| own.drop > own.sd.max(floor)).take(3);
    let leading = Vec::from_iter(leading.map(|own| format!("'{}'", escape::controls(&own.column))));
    sentences.push(match &leading[..] {
        [] => "No single column makes a clear difference to it.".to_owned(),
        [only] => format!("It rests most on {only}."),
        [first @ .., last] => format!("It rests most on {} and {last}.", first.join(", ")),
    });
    sentences.push(match found.slices.iter().find(|slice| slice.is_clear) {
        Some(Slice { condition, rows, error: own, .. }) => format!(
            "It does worst where {}: {} on those {rows} rows, against {} on all.",
            escape::controls(condition),
            error(answer, *own) + if answer.classes.is_empty() { " off" } else { " wrong" },
            error(answer, found.error),
        ),
        None => "No kind of row was found on which it clearly does worse.".to_owned(),
    });
    sentences.extend(
        answer
            .coverage
            .map(|share| format!("Its 80% intervals hold {} of the true numbers.", percent(share))),
    );
    sentences
}

/// A score with its standard error.
pub(crate) fn score(found: &Explanation, measure: Measure) -> String {
    let both = found.scores[&measure].zip(found.standard_errors[&measure]);
    both.map_or("undefined".to_owned(), |(score, error)| super::pieces::spread(measure, score, error))
}

/// The score of the best answer that is the same for all these rows.
pub(crate) fn baseline(found: &Explanation, measure: Measure) -> String {
    // Adding zero turns −0 into 0.
    found.baselines[&measure]
        .map_or("undefined".to_owned(), |own| measure.written((own * 1e12).round() / 1e12 + 0.0))
}

/// The estimate, if it is in this measure.
pub(crate) fn estimate(answer: &Answer, of: Measure) -> String {
    let Expectation { measure, expected_score, low, high, .. } = answer.expectation;
    if of == measure && answer.is_scored_as_estimated() {
        format!("{} ({})", measure.written(expected_score), range(measure, low, high))
    } else {
        String::new()
    }
}

/// A share of wrong rows, or a mean absolute error.
pub(crate) fn error(answer: &Answer, error: f64) -> String {
    if answer.classes.is_empty() { significant(error) } else { percent(error) }
}

pub(crate) fn error_heading(answer: &Answer) -> &'static str {
    if answer.classes.is_empty() { "mean error" } else { "wrong" }
}

pub(crate) fn drop_heading(measure: Measure) -> String {
    let unit = if measure.is_percentage() { ", points" } else { "" };
    format!("{} in {}{unit}", if measure.is_maximised() { "drop" } else { "rise" }, measure.in_words())
}

pub(crate) fn drop(measure: Measure, importance: &Importance) -> String {
    format!("{} ± {}", difference(measure, importance.drop), difference(measure, importance.sd))
}

/// The commonest mistakes, as the true class, the predicted one and their rows.
pub(crate) fn mistakes<'a>(
    answer: &'a Answer,
    confusion: &[Vec<usize>],
) -> Vec<(&'a String, &'a String, usize)> {
    let cells = answer.classes.iter().zip(confusion).flat_map(|(truth, row)| {
        answer.classes.iter().zip(row).map(move |(predicted, &rows)| (truth, predicted, rows))
    });
    let mut mistakes =
        Vec::from_iter(cells.filter(|(truth, predicted, rows)| truth != predicted && *rows > 0));
    mistakes.sort_by_key(|mistake| std::cmp::Reverse(mistake.2));
    mistakes.truncate(MAX_MISTAKES);
    mistakes
}

/// The outputs that a column moves, the most first. A class of interest is the only one.
pub(crate) fn moved_outputs(answer: &Answer, dependence: &Dependence) -> Vec<usize> {
    let span = |output: usize| {
        let means = || dependence.means.iter().map(|means| means[output]);
        means().fold(f64::MIN, f64::max) - means().fold(f64::MAX, f64::min)
    };
    let is_shown =
        |&output: &usize| answer.positive.as_ref().is_none_or(|class| *class == answer.classes[output]);
    let mut outputs = Vec::from_iter((0..answer.model.classes.len().max(1)).filter(is_shown));
    outputs.sort_by(|&a, &b| span(b).total_cmp(&span(a)));
    outputs
}

fn errors(answer: &Answer) -> String {
    if let Some(residuals) = &answer.explanation.residuals {
        let [lowest, low, median, high, highest] = residuals.quantiles.map(significant);
        return format!(
            "True less predicted: mean {}, median {median}; half from {low} to {high}, and 90% from {lowest} to {highest}.\n",
            significant(residuals.mean)
        );
    }
    let confusion = answer.explanation.confusion.as_deref().unwrap_or_default();
    if answer.classes.len() > MAX_CLASSES {
        let mut table = TextTable::new(&["true class", "taken for", ">rows"]);
        for (truth, predicted, rows) in mistakes(answer, confusion) {
            table.row([truth.clone(), predicted.clone(), rows.to_string()]);
        }
        return table.to_string();
    }
    let headings = Vec::from_iter(answer.model.classes.iter().map(|class| format!(">as {class}")));
    let mut table = TextTable::new(&Vec::from_iter(
        ["true class"].into_iter().chain(headings.iter().map(String::as_str)),
    ));
    for (class, row) in answer.classes.iter().zip(confusion) {
        table.row([class.clone()].into_iter().chain(row[..headings.len()].iter().map(usize::to_string)));
    }
    table.to_string()
}

fn importances(Explanation { importances, importance_measure, importance_rows, .. }: &Explanation) -> String {
    let mut table =
        TextTable::new(&["shuffled column", &format!(">{}", drop_heading(*importance_measure)), ""]);
    for own in importances.iter().take(MAX_IMPORTANCES) {
        table.row([
            own.column.clone(),
            drop(*importance_measure, own),
            bar(own.drop.max(0.0) / importances[0].drop, 20),
        ]);
    }
    let more = Some(importances.len().saturating_sub(MAX_IMPORTANCES)).filter(|&more| more > 0);
    let more = more.map(|more| format!(" --format csv lists {more} more.")).unwrap_or_default();
    format!(
        "{table}Shuffled among {}; columns that say the same hide each other.{more}\n",
        counted(*importance_rows, "row")
    )
}

/// For each leading column, where the output that it moves most is lowest and highest.
fn dependence(answer: &Answer) -> String {
    let mut table = TextTable::new(&["column", "moves", "lowest", "highest"]);
    for own in &answer.explanation.dependence {
        let output = moved_outputs(answer, own)[0];
        let points = || own.labels.iter().zip(&own.means).map(|(label, means)| (label, means[output]));
        let ends = [points().min_by(|a, b| a.1.total_cmp(&b.1)), points().max_by(|a, b| a.1.total_cmp(&b.1))];
        let moved =
            answer.classes.get(output).map_or("the prediction".to_owned(), |class| format!("P({class})"));
        let ends =
            ends.into_iter().flatten().map(|(label, mean)| format!("{} at {label}", error(answer, mean)));
        table.row([own.column.clone(), moved].into_iter().chain(ends));
    }
    table.to_string()
}

fn slices(answer: &Answer) -> String {
    let mut table = TextTable::new(&["worst where", ">rows", &format!(">{}", error_heading(answer)), ""]);
    for slice in &answer.explanation.slices {
        let doubt = if slice.is_clear { "" } else { "may be chance" };
        table.row([
            slice.condition.clone(),
            slice.rows.to_string(),
            error(answer, slice.error),
            doubt.to_owned(),
        ]);
    }
    table.to_string()
}

/// The headings of the table of groups, after those of the group and its rows; and each group's cells.
pub(crate) fn group_table(answer: &Answer) -> (Vec<String>, Vec<(&Group, Vec<String>)>) {
    let measure = answer.expectation.measure;
    let [predicted, observed] = match &answer.positive {
        _ if answer.classes.is_empty() => ["mean prediction", "true mean"].map(str::to_owned),
        Some(class) => [format!("mean P({class})"), "true share".to_owned()],
        None => ["mean confidence", "right"].map(str::to_owned),
    };
    let decisions = ["flagged", "found"].into_iter().filter(|_| answer.positive.is_some()).map(str::to_owned);
    let cells = |group: &Group| {
        let with = |figure: String, ends: Option<String>| {
            figure + &ends.map(|ends| format!(" ({ends})")).unwrap_or_default()
        };
        let unit = if answer.classes.is_empty() { Measure::Mae } else { Measure::Accuracy };
        let ends =
            |measure: Measure, ends: Option<[f64; 2]>| ends.map(|[low, high]| range(measure, low, high));
        let score = group.scores[&measure].map_or("undefined".to_owned(), |own| measure.written(own));
        let decisions = group
            .decision
            .iter()
            .flat_map(|own| [Some(own.flagged), own.recall])
            .map(|own| own.map_or("-".to_owned(), share));
        let own = [
            with(score, ends(measure, group.intervals[&measure])),
            unit.written(group.predicted),
            with(unit.written(group.observed), ends(unit, group.observed_interval)),
        ];
        own.into_iter().chain(decisions).collect()
    };
    let headings = [measure.in_words().to_owned(), predicted, observed].into_iter().chain(decisions);
    (headings.collect(), answer.explanation.groups.iter().map(|group| (group, cells(group))).collect())
}

fn groups(answer: &Answer, column: &str) -> String {
    let (headings, rows) = group_table(answer);
    let headings = Vec::from_iter(
        [format!("by {column}"), ">rows".to_owned()]
            .into_iter()
            .chain(headings.iter().map(|own| format!(">{own}"))),
    );
    let mut table = TextTable::new(&Vec::from_iter(headings.iter().map(String::as_str)));
    rows.into_iter().for_each(|(group, cells)| {
        table.row([group.value.clone(), group.rows.to_string()].into_iter().chain(cells))
    });
    format!("{table}The intervals are of 80%.\n")
}

impl Text for Answer {
    fn text(&self) -> String {
        let (found, mut scores) =
            (&self.explanation, TextTable::new(&["measure", ">these rows", ">baseline", "estimated"]));
        for &measure in found.scores.keys() {
            scores.row([
                measure_for(measure, self.positive.as_ref()),
                score(found, measure),
                baseline(found, measure),
                estimate(self, measure),
            ]);
        }
        let parts = [
            Some(headline(self.rows, &self.model)),
            Some(summary(self).join("\n") + "\n" + &warnings(&self.warnings)),
            Some(scores.to_string()),
            self.by.as_ref().map(|column| groups(self, column)),
            Some(errors(self)),
            Some(importances(found)),
            (!found.dependence.is_empty()).then(|| dependence(self)),
            (!found.slices.is_empty()).then(|| slices(self)),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("\n")
    }
}
