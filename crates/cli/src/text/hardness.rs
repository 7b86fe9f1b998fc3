//! The text of `hardness`.

use metakin_api::escape;
use metakin_api::hardness::{Answer, DOUBTED_ABOVE, Row, Suspect};
use metakin_api::listed::ListedRow;

use super::listed;
use super::pieces::{TextTable, bar, counted, headline, percent, significant};
use super::rendering::Text;

impl Text for Answer {
    fn text(&self) -> String {
        let (noun, own) = match self.task.classes {
            0 => ("number", "among rows with targets like its own"),
            _ => ("class", "in its own class"),
        };
        let mut suspects = self.rows.iter().filter_map(|row| row.suspect.as_ref()).peekable();
        let heading = if suspects.peek().is_none() {
            "The hardest rows".to_owned()
        } else {
            let doubted = suspects.filter(|suspect| suspect.suspicion > DOUBTED_ABOVE).count();
            format!("Another {noun} looks likelier for {}. The most suspect", counted(doubted, "row"))
        };
        format!(
            "{}\nMean β is {:.3}. A row among strangers has 0, and a row deep {own} nears 1.\n\n{}\n\
             {heading} (--format csv lists all):\n\n{}",
            headline(&self.task),
            self.mean_beta,
            histogram(&self.frequencies),
            self.worst.iter().map(|listed| entry(listed, &self.rows[listed.index])).collect::<String>()
        )
    }
}

fn histogram(frequencies: &[f64]) -> TextTable {
    let (n_bins, tallest) = (frequencies.len() as f64, frequencies.iter().copied().fold(0.0, f64::max));
    let mut histogram = TextTable::new(&["β", ">rows", ""]);
    for (bin, &share) in frequencies.iter().enumerate() {
        let range = format!("{:.2}–{:.2}", bin as f64 / n_bins, (bin + 1) as f64 / n_bins);
        histogram.row([range, percent(share), bar(share / tallest, 30)]);
    }
    histogram
}

/// The suggested class or number.
pub(crate) fn suggestion(suspect: &Suspect) -> String {
    suspect.suggested_target.map_or_else(|| suspect.suggested.to_string(), significant)
}

fn entry(listed: &ListedRow, row: &Row) -> String {
    let mut facts = vec![format!("{}: {}", listed.place, listed.class), format!("β {:.2}", row.beta)];
    facts.extend(row.suspect.as_ref().map(|suspect| match suspect.suspicion > DOUBTED_ABOVE {
        true => format!("suspicion {:.2}, suggested {}", suspect.suspicion, suggestion(suspect)),
        false => format!("suspicion {:.2}", suspect.suspicion),
    }));
    facts.extend(
        row.neighbourhood.map(|around| format!("kDN {:.1}, local set {}", around.kdn, around.local_set)),
    );
    let lines = [
        format!("  {}", facts.join(", ")),
        format!("      {}", listed::values(listed)),
        format!("      nearest: {}", listed::neighbours(listed)),
    ];
    lines.map(|line| escape::controls(&line) + "\n").concat()
}
