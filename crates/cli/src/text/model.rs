//! The text of `fit`, and of `inspect` on a model.

use metakin_api::fit::{Answer, Raced};
use metakin_api::model::{Description, Expectation, NeededColumn};

use super::pieces::{TextTable, counted, measure_for, spread, threshold, warnings};
use super::rendering::Text;

/// How many classes or levels are named before the rest is left out.
const NAMED: usize = 6;

fn first_few(names: &[String]) -> String {
    let shown = names.iter().take(NAMED).map(|name| name.chars().take(30).collect::<String>());
    Vec::from_iter(shown.chain((names.len() > NAMED).then(|| "…".to_owned()))).join(", ")
}

/// What the model is and what to expect of it.
fn summary(model: &Description) -> String {
    let Expectation { measure, expected_score, low, high, baseline, .. } = model.expectation;
    let members = Vec::from_iter(model.members.iter().map(|member| &*member.learner)).join(", ");
    let mut text = format!(
        "{}, {}, {} in '{}'\n\n\
         The model is {members}. Expect about {} {} on new rows (80% range {}–{}).\n\
         For comparison, {} scores {}.\n",
        counted(model.rows, "row"),
        counted(model.columns.len(), "feature"),
        counted(model.classes.len(), "class"),
        metakin_api::escape::controls(model.target.as_deref().unwrap_or_default()),
        measure.written(expected_score),
        measure_for(measure, model.positive.as_ref()),
        measure.digits(low),
        measure.digits(high),
        measure.baseline_answer(),
        measure.written(baseline),
    );
    text.extend(threshold(model.positive.as_ref(), model.threshold).map(|sentence| sentence + "\n"));
    text.extend(model.balance.map(|power| {
        format!(
            "To favour rare classes, it divides each probability by the class's share to the power {power}.\n"
        )
    }));
    text += &warnings(&model.warnings);
    text
}

impl Text for Answer {
    fn text(&self) -> String {
        let mut table = TextTable::new(&["learner", ">measured", ">folds", ""]);
        for Raced { learner, measured, .. } in &self.race {
            let score = spread(self.description.expectation.measure, measured.mean, measured.sd);
            let remark = if measured.dropped { "dropped out" } else { "" };
            table.row([(*learner).to_owned(), score, measured.folds.to_string(), remark.to_owned()]);
        }
        let written = self
            .output
            .as_ref()
            .map(|path| format!("\nWrote {path}. `metakin predict {path} FILE` predicts new rows."));
        format!("{}\n{table}{}", summary(&self.description), written.unwrap_or_default())
    }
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
        let lists = String::from_iter(lists.map(|(title, names)| {
            metakin_api::escape::controls(&format!("{title}: {}", first_few(names))) + "\n"
        }));
        format!(
            "{}\n{table}\n{lists}Fitted by metakin {} with seed {}.",
            summary(self),
            self.release,
            self.seed
        )
    }
}
