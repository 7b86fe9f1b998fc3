//! The text of `fit`, and of `inspect` on a model.

use super::{demands, terms};
use metakin_api::escape;
use metakin_api::fit::{Answer, Gains};
use metakin_api::model::{Contents, Description, Expectation, NeededColumn};

use super::pieces::{
    TextTable, aim, counted, familiar, measure_for, percent, range, significant, spread, threshold, warnings,
};
use super::rendering::Text;

/// How many classes or levels are named before the rest is left out.
const NAMED: usize = 6;

/// How many generated features are shown.
const GENERATED: usize = 3;

fn first_few(names: &[String]) -> String {
    let shown = names.iter().take(NAMED).map(|name| name.chars().take(30).collect::<String>());
    Vec::from_iter(shown.chain((names.len() > NAMED).then(|| "…".to_owned()))).join(", ")
}

/// What the model is and what to expect of it.
fn summary(model: &Description) -> String {
    let Expectation {
        measure, expected_score, low, high, baseline, estimate_for, like_training_rows, ..
    } = model.expectation;
    let members = match &model.members[..] {
        [one] => one.learner.clone(),
        all => format!("a blend of {} learners", all.len()),
    };
    let mut text = format!(
        "{}, {}, {}\n\n\
         The model is {members}. Expect about {} {} on {} (80% interval {}).\n\
         {}For comparison, {} scores {}.\n",
        counted(model.rows, "row"),
        counted(model.columns.len(), "feature"),
        aim(model.classes.len(), model.target.as_deref().unwrap_or_default()),
        measure.written(expected_score),
        measure_for(measure, model.positive.as_ref()),
        estimate_for.in_words(),
        range(measure, low, high),
        like_training_rows.map(|own| familiar(measure, own) + "\n").unwrap_or_default(),
        estimate_for.baseline_answer(measure),
        measure.written(baseline),
    );
    text.extend(threshold(model.positive.as_ref(), model.threshold).map(|sentence| sentence + "\n"));
    text.extend(demands::sentences(model).into_iter().map(|sentence| sentence + "\n"));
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

/// What blending gained, and what more effort is likely to gain.
fn gains(Answer { gains, race, description, .. }: &Answer) -> String {
    let (Gains { blend_score, loss_measure, loss, single_loss, half_work_loss, learners_left, .. }, measure) =
        (*gains, description.expectation.measure);
    let fall = |before: f64| 100.0 * (1.0 - loss / before);
    let name = loss_measure.in_words();
    let aside = |loss: f64| match loss_measure == measure {
        true => String::new(),
        false => format!(" ({name} {})", significant(loss)),
    };
    let mut text = String::new();
    if race.len() > 1 {
        text += &format!(
            "On the folds, blending measured {}{}. The best of {} learners alone measured {}{}, with the optimism of being \
             picked.\n",
            measure.written(blend_score),
            aside(loss),
            race.len(),
            measure.written(race[0].measured.mean),
            aside(single_loss),
        );
    }
    text.extend(gains.additive_excess.map(|excess| {
        let loss = if excess >= 0.005 {
            format!("would have about {:.0}% more {name}", 100.0 * excess)
        } else {
            format!("would have about the same {name}")
        };
        format!("A model that can be read in full (--learner additive) {loss}.\n")
    }));
    text + &match (&description.search, fall(half_work_loss)) {
        (Some(search), _) => search.in_words() + "\n",
        _ if learners_left == 0 => String::new(),
        _ if race.len() == 1 => {
            "There was room for one learner. More effort would blend several.\n".to_owned()
        }
        (_, fall) if fall >= 0.5 => format!(
            "The second half of the work lowered {name} by {fall:.1}%, so more effort may gain up to as much again.\n"
        ),
        _ => "The second half of the work gained next to nothing, so more effort is unlikely to gain much.\n"
            .to_owned(),
    }
}

impl Text for Answer {
    fn text(&self) -> String {
        let mut table = TextTable::new(&[">weight", ">alone", "learner"]);
        for member in &self.description.members {
            let alone =
                self.race.iter().find(|raced| raced.learner == member.learner).map(|raced| raced.measured);
            let score = alone.map(|alone| spread(self.description.expectation.measure, alone.mean, alone.sd));
            table.row([percent(member.weight), score.unwrap_or_default(), member.learner.clone()]);
        }
        let written = self.output.as_ref().map(|path| {
            format!("Wrote {path}. `metakin predict {} FILE` predicts new rows.", escape::shell::path(path))
        });
        format!("{}\n{table}\n{}{}", summary(&self.description), gains(self), written.unwrap_or_default())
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
        let lists = String::from_iter(
            lists.map(|(title, names)| escape::controls(&format!("{title}: {}", first_few(names))) + "\n"),
        );
        let search =
            self.search.as_ref().map(|own| escape::controls(&own.in_words()) + "\n").unwrap_or_default();
        let mut members = TextTable::new(&[">weight", "learner"]);
        self.members.iter().for_each(|member| members.row([percent(member.weight), member.learner.clone()]));
        format!(
            "{}\n{members}\n{}{table}\n{lists}{search}Fitted by metakin {} with seed {}.",
            summary(self),
            self.terms.as_ref().map(terms::text).unwrap_or_default(),
            self.release,
            self.seed
        )
    }
}
