//! The text of `fit`: the estimate, the baseline, the doubts and the next commands, on one screen.

use metakin_api::escape;
use metakin_api::fit::Answer;

use super::model::{expectation, headline};
use super::pieces::{counted, warnings};
use super::rendering::Text;

/// The lines and the columns of a small terminal, less a line for the prompt.
const SCREEN: (usize, usize) = (23, 80);

/// What the model is made of, what it gives away, and what another fit would change.
fn about(Answer { gains, race, description: model, .. }: &Answer) -> String {
    let members = match &model.members[..] {
        [one] => one.learner.clone(),
        all => format!("a blend of {} learners", all.len()),
    };
    let rows = if model.holds.training_rows.is_empty() { ", and holds no training rows" } else { "" };
    let mut text = format!("The model is {members}{rows}.\n");
    let (loss, all) = (gains.loss_measure.in_words(), race.len() + gains.learners_left);
    let fall = model.search.as_ref().map(|own| own.further_gain.expected);
    let outlook = match fall.unwrap_or(1.0 - gains.loss / gains.half_work_loss) {
        _ if gains.learners_left == 0 => String::new(),
        _ if fall.is_none() && race.len() == 1 => " More effort would blend several.".to_owned(),
        fall if fall >= 0.005 => format!(" More effort may lower {loss} by {:.0}%.", 100.0 * fall.max(0.01)),
        _ => " More effort would gain little.".to_owned(),
    };
    if all > 1 {
        text += &format!("It tried {} of {}.{outlook}\n", race.len(), counted(all, "learner"));
    }
    text.extend(gains.additive_excess.map(|excess| {
        let more = if excess >= 0.005 {
            format!("{:.0}% more", 100.0 * excess.max(0.01))
        } else {
            "the same".to_owned()
        };
        format!("A readable model (--learner additive) would have about {more} {loss}.\n")
    }));
    text
}

fn next_commands(path: &str) -> String {
    let file = escape::controls(&escape::shell::path(path));
    let commands = [
        (format!("explain {file} TEST -o page.html"), "test it on labelled rows"),
        (format!("predict {file} NEW"), "predict new rows"),
        (format!("inspect {file}"), "see what it holds"),
    ];
    let width = commands[0].0.chars().count();
    let lines = commands.map(|(command, purpose)| format!("  metakin {command:width$}  {purpose}\n"));
    format!("Wrote {}. Next:\n{}", escape::controls(path), lines.concat())
}

impl Text for Answer {
    fn text(&self) -> String {
        let model = &self.description;
        let mut doubts = model.warnings.clone();
        if !model.holds.training_rows.is_empty() {
            doubts.push("The model holds training rows, so share it as you would the data.".to_owned());
        }
        let with = |about: String| {
            let next = self.output.as_deref().map(next_commands).unwrap_or_default();
            let parts = [headline(model.rows, model), expectation(model), warnings(&doubts), about, next];
            Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
        };
        let whole = with(about(self));
        let n_lines: usize =
            whole.lines().map(|line| line.trim_end().chars().count().div_ceil(SCREEN.1).max(1)).sum();
        if n_lines <= SCREEN.0 { whole } else { with(String::new()) }
    }
}
