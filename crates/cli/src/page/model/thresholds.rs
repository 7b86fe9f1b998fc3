//! The thresholds that a model's page lists for the class of interest. `templates/model/thresholds.html` lays them out.

use askama::Template;
use metakin_api::escape::shell;
use metakin_api::explain::{Answer, RECALLS, Threshold};

use super::subject::Subject;
use crate::page::filters;
use crate::text::pieces::{share_of as share, significant};

/// The command is shown for the threshold that finds this share of the cases.
const EXAMPLE: f64 = 0.8;

#[derive(Template)]
#[template(path = "model/thresholds.html")]
pub(super) struct Section<'a> {
    /// The class of interest, with its column.
    case: String,
    miss_cost: Option<f64>,
    /// From the highest threshold down.
    rows: Vec<&'a Threshold>,
    /// The model's own, if it decides by one on this class.
    own: Option<f64>,
    cheapest: Option<f64>,
    /// What the command's threshold does, and the command.
    example: Option<(String, String)>,
}

/// A threshold without the zeros that would pad it.
fn written(threshold: f64) -> String {
    significant(threshold).parse::<f64>().unwrap_or(threshold).to_string()
}

impl<'a> Section<'a> {
    /// `None` without a class of interest.
    pub(super) fn of(answer: &'a Answer, subject: &Subject<'_>) -> Option<Self> {
        let (class, model, all) = (answer.positive.as_ref()?, &answer.model, &answer.explanation.thresholds);
        let own = match model.threshold {
            Some(own) => (answer.positive == model.positive).then_some(own),
            None => (model.classes.len() == 2).then_some(0.5),
        };
        let finding = |recall: f64| {
            let finds = |own: &&Threshold| {
                own.true_positives as f64
                    >= (recall * (own.true_positives + own.false_negatives) as f64).max(1.0)
            };
            all.iter().rfind(finds)
        };
        let cheapest = all.iter().filter(|own| own.cost.is_some()).min_by(|a, b| {
            let is_other = |row: &Threshold| Some(row.threshold) != own;
            a.cost.unwrap_or(0.0).total_cmp(&b.cost.unwrap_or(0.0)).then(is_other(a).cmp(&is_other(b)))
        });
        let listed = RECALLS.into_iter().filter_map(finding).chain(cheapest);
        let mut rows = Vec::from_iter(listed.chain(all.iter().filter(|row| Some(row.threshold) == own)));
        rows.sort_by(|a, b| b.threshold.total_cmp(&a.threshold));
        rows.dedup_by_key(|row| row.threshold);
        let example = finding(EXAMPLE).map(|row| {
            let flag = if answer.positive == model.positive {
                String::new()
            } else {
                format!(" --positive {}", shell::quoted(class))
            };
            (
                share(&row.true_positives, &row.false_negatives),
                format!("metakin predict MODEL FILE --threshold {}{flag}", written(row.threshold)),
            )
        });
        Some(Self {
            case: subject.quoted(class),
            miss_cost: answer.miss_cost,
            rows,
            own,
            cheapest: cheapest.map(|row| row.threshold),
            example,
        })
    }
}
