//! The text of `inspect` on a model, and the sentences on its estimate that `fit` shares.

use super::{demands, terms};
use metakin_api::{Measure, escape};

use metakin_api::model::{Contents, Description, Expectation, NeededColumn};

use super::pieces::{
    TextTable, aim, counted, familiar, measure_for, percent, range, shortened, threshold, warnings,
};
use super::rendering::Text;

/// How many classes or levels are named before the rest is left out.
const NAMED: usize = 6;

/// How many generated features are shown.
const GENERATED: usize = 3;

fn first_few(names: &[String]) -> String {
    let shown = names.iter().take(NAMED).map(|name| shortened(name, 30));
    Vec::from_iter(shown.chain((names.len() > NAMED).then(|| "…".to_owned()))).join(", ")
}

/// So many rows, with the model's features and its target.
pub(super) fn headline(rows: usize, model: &Description) -> String {
    let aim = aim(model.classes.len(), model.target.as_deref().unwrap_or_default());
    format!("{}, {}, {aim}\n", counted(rows, "row"), counted(model.columns.len(), "feature"))
}

/// What to expect of the model beside the baseline. Where it was given a threshold, its decisions come first.
pub(super) fn expectation(model: &Description) -> String {
    let Expectation {
        measure, expected_score, low, high, baseline, estimate_for, like_training_rows, ..
    } = model.expectation;
    let scores = format!(
        "Expect about {} {} on {} (80% interval {}).\n{}For comparison, {} scores {}.\n",
        measure.written(expected_score),
        measure_for(measure, model.positive.as_ref()),
        estimate_for.in_words(),
        range(measure, low, high),
        like_training_rows.map(|own| familiar(measure, own) + "\n").unwrap_or_default(),
        estimate_for.baseline_answer(measure),
        measure.written(baseline),
    );
    let lines = |sentences: Vec<String>| String::from_iter(sentences.into_iter().map(|own| own + "\n"));
    let threshold = lines(Vec::from_iter(threshold(model.positive.as_ref(), model.threshold)));
    let first = match demands::expected_decision(model) {
        Some(decision) if measure == Measure::Accuracy && expected_score < baseline => {
            format!("{threshold}{decision}\n{scores}Its threshold gives up accuracy for these decisions.\n")
        }
        Some(decision) => format!("{threshold}{decision}\n{scores}"),
        None => scores + &threshold,
    };
    first + &lines(demands::sentences(model))
}

/// What the model is and what to expect of it.
fn summary(model: &Description) -> String {
    let mut text = format!("{}\n{}", headline(model.rows, model), expectation(model));
    text.extend(model.balance.map(|power| {
        format!(
            "To favour rare classes, it divides each probability by the class's share to the power {power}.\n"
        )
    }));
    if let features @ [_, ..] = &model.generated_features[..] {
        let leading = features[..features.len().min(GENERATED)].join("; ");
        text +=
            &(escape::controls(&format!("It generates features from its columns, above all: {leading}."))
                + "\n");
    }
    text += &contents(&model.holds);
    text += &warnings(&model.warnings);
    text
}

/// What the model gives away of its training table.
fn contents(Contents { training_rows, levels, lone_levels, ids, words, .. }: &Contents) -> String {
    let named =
        |columns: &[String]| first_few(&Vec::from_iter(columns.iter().map(|name| format!("'{name}'"))));
    let which = if *lone_levels { "levels" } else { "levels of two rows or more" };
    let parts = [
        (!levels.is_empty()).then(|| format!("the {which} in {}, with statistics of each", named(levels))),
        (!ids.is_empty()).then(|| format!("hashes of the recurring values in {}", named(ids))),
        (!words.is_empty()).then(|| format!("weights of the repeated words in {}", named(words))),
        Some("each column's range and deciles".to_owned()),
    ];
    let rows = match &training_rows[..] {
        [] => "no training rows, but".to_owned(),
        holders => format!(
            "training rows (in {}), so share it as you would the data. It also holds",
            holders.join(", ")
        ),
    };
    escape::controls(&format!("It holds {rows} {}.", Vec::from_iter(parts.into_iter().flatten()).join("; ")))
        + "\n"
}

impl Text for Description {
    fn text(&self) -> String {
        let mut table = TextTable::new(&["needs the column", "read as"]);
        for NeededColumn { name, read_as, levels, .. } in &self.columns {
            let levels = if levels.is_empty() { String::new() } else { format!(": {}", first_few(levels)) };
            table.row([name.clone(), format!("{read_as}{levels}")]);
        }
        let unused = Vec::from_iter(self.dropped.iter().map(|column| column.name.clone()));
        let lists = [("Classes", &self.classes), ("Also missing", &self.missing), ("Not used", &unused)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let lists = String::from_iter(
            lists.map(|(title, names)| escape::controls(&format!("{title}: {}", first_few(names))) + "\n"),
        );
        let search =
            self.search.as_ref().map(|own| escape::controls(&own.in_words()) + "\n").unwrap_or_default();
        let mut members = TextTable::new(&[">weight", ">alone", "learner"]);
        for member in &self.members {
            let alone = member.alone.map(|score| self.expectation.measure.written(score)).unwrap_or_default();
            members.row([percent(member.weight), alone, member.learner.clone()]);
        }
        format!(
            "{}\n{members}\n{}{table}\n{lists}{search}Fitted by metakin {} with seed {}.",
            summary(self),
            self.terms.as_ref().map(terms::text).unwrap_or_default(),
            self.release,
            self.seed
        )
    }
}
