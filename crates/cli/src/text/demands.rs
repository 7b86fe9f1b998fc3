//! The sentences on a model's decisions, loss and constraints.

use metakin_api::escape;
use metakin_api::model::{Consequences, Demands, Description, Estimate};

use super::pieces::{percent, significant};

fn quoted(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("'{name}'"))).join(", ")
}

/// A share with its interval.
pub(crate) fn share(Estimate { expected_score, low, high, .. }: Estimate) -> String {
    format!("{} ({:.1}–{:.1})", percent(expected_score), 100.0 * low, 100.0 * high)
}

/// The cost of 1,000 rows, given that of one.
pub(crate) fn for_a_thousand(cost: f64) -> String {
    if cost >= 0.1 { format!("{:.0}", 1000.0 * cost) } else { significant(1000.0 * cost) }
}

/// What decisions on a class come to, after a subject such as "On new rows it".
pub(crate) fn consequences(found: &Consequences, class: &str, has_cost: bool) -> String {
    let mut text = format!("flags {} of the rows as '{class}'", percent(found.flagged.expected_score));
    text.extend(found.recall.map(|recall| format!(", and finds {} of the true ones", share(recall))));
    text.extend(
        found.precision.map(|precision| format!("; {} of those flagged are right", share(precision))),
    );
    text += ".";
    if has_cost {
        let [cost, low, high, none, all] = [
            found.cost.expected_score,
            found.cost.low,
            found.cost.high,
            found.cost_of_flagging_none,
            found.cost_of_flagging_all,
        ]
        .map(for_a_thousand);
        text += &format!(
            " If a miss costs {} false alarms, 1,000 rows cost {cost} ({low}–{high}), against {none} for doing nothing and \
             {all} for flagging every row.",
            found.miss_cost
        );
    }
    text
}

/// What a model's decisions should come to, if it was given a threshold or a way to one.
pub(crate) fn expected_decision(model: &Description) -> Option<String> {
    let found = consequences(model.demands.expected_decision.as_ref()?, model.positive.as_ref()?, true);
    Some(escape::controls(&format!("On new rows it {found}")))
}

/// What else was asked of a model beyond a good score.
pub(crate) fn sentences(model: &Description) -> Vec<String> {
    let Demands { quantile, increasing, decreasing, own_measure, pruning_loss, .. } = &model.demands;
    let subject = model
        .positive
        .as_ref()
        .map_or("Its prediction".to_owned(), |class| format!("The probability of '{class}'"));
    let moves =
        [("falls", increasing), ("rises", decreasing)].into_iter().filter(|(_, names)| !names.is_empty());
    let moves = Vec::from_iter(moves.map(|(verb, names)| format!("never {verb} with {}", quoted(names))));
    let quantile = quantile.map(|own| {
        format!("It predicts the {own} quantile: a share {own} of the true numbers should be no greater.")
    });
    let own_measure = own_measure.as_ref().map(|own| {
        let Estimate { expected_score, low, high, .. } = own.estimate;
        let [score, low, high, baseline] = [expected_score, low, high, own.baseline].map(significant);
        format!(
            "Its members were chosen by {}: expect about {score} (80% interval {low} to {high}), against \
             {baseline} for the same answer for every row.",
            own.name
        )
    });
    let pruning = pruning_loss.map(|own| match own >= 0.0005 {
        true => {
            format!("It was pruned to its budget, which raised its loss on the folds by {}.", percent(own))
        }
        false => "It was pruned to its budget, which did not raise its loss on the folds.".to_owned(),
    });
    let cost = model.cost.map(|own| {
        let (size, unit) = if own.bytes < 1_000_000 { (1e3, "kB") } else { (1e6, "MB") };
        let (size, time) = (own.bytes as f64 / size, (1e6 * own.seconds_for_a_row).ceil());
        format!("Its file has {size:.1} {unit}, and one row takes {time:.0} µs on this machine.")
    });
    let exposure =
        model.exposure.as_ref().map(|column| format!("Its prediction is proportional to '{column}'."));
    let moves = (!moves.is_empty()).then(|| format!("{subject} {}.", moves.join(", and ")));
    let sentences = [quantile, exposure, moves, own_measure, pruning, cost];
    sentences.into_iter().flatten().map(|sentence| escape::controls(&sentence)).collect()
}
