//! What a model says of new rows that are unlike its training rows, or that it cannot read.

use metakin_core::base::digits::significant;
use metakin_core::data::table::Values;
use metakin_core::model::training_summary::{DriftCounts, Far};
use metakin_read::{Cause, Feature, Rows, Rule};

use super::Model;

/// A note names this many columns, and counts the rest.
const NAMED: usize = 5;

fn listed(mut phrases: Vec<String>) -> String {
    let more = phrases.split_off(phrases.len().min(NAMED)).len();
    phrases.extend((more > 0).then(|| format!("{more} more")));
    phrases.join(", ")
}

impl Model {
    /// A warning if the rows that were counted are unlike the training rows, or are few and have far numbers.
    pub(crate) fn drift_warning(&self, new_rows: &DriftCounts) -> Option<String> {
        let (features, drifted) =
            (&self.schema().features, self.training.summary.as_ref()?.drifted(new_rows));
        if !drifted.is_empty() {
            let named = drifted
                .iter()
                .map(|&(column, shift)| format!("'{}' (shift {shift:.2})", features[column].name));
            return Some(format!(
                "these rows are unlike the training rows in {}, so the expected score may not hold; `compare` on the \
                 two tables shows the drift",
                listed(named.collect())
            ));
        }
        let named = |&Far { column, row, value, span: [least, greatest], .. }: &Far| {
            let Feature { name, rule, .. } = &features[column];
            let as_date =
                |days| metakin_read::date_as_text(days).filter(|_| matches!(rule, Rule::Dates { .. }));
            let [value, least, greatest] =
                [value, least, greatest].map(|own| as_date(own).unwrap_or(significant(own)));
            format!("'{name}' ({value} in row {}, where training had {least} to {greatest})", row + 1)
        };
        let far = Some(new_rows.far()).filter(|far| !far.is_empty())?;
        Some(format!(
            "there are values far outside the training rows in {}, so those predictions may be off",
            listed(far.iter().map(named).collect())
        ))
    }

    /// Refuses a row without an exposure, and rows in which columns that matter to it have filled cells, of which none could be read so far.
    pub(crate) fn check_readable(&self, rows: &Rows) -> Result<(), Cause> {
        let features = &self.schema().features;
        if let Some(Feature { name, .. }) = self.exposure()
            && let Values::Numeric(all) = &rows.features[features.len() - 1].values
            && let Some(row) = all.iter().position(|own| !(0.0..1e100).contains(own))
        {
            let cell = rows.features[features.len() - 1].text(row).unwrap_or_else(|| "none".to_owned());
            let problem = format!(
                "predictions are proportional to it, so it needs a number of 0 or more, and row {} has {cell}; 1 gives the rate",
                rows.rows_before + row + 1
            );
            return Err(Cause::Column { column: name.clone(), problem });
        }
        let positions =
            Vec::from_iter(rows.unreadable.iter().map(|own| own.0).filter(|&own| own < features.len()));
        let matters = |positions: &[usize]| {
            let columns = self.empty_columns();
            let summary = self.training.summary.as_ref();
            summary.is_none_or(|summary| {
                summary.matters(&|columns| self.blend.outputs(columns), &columns, positions)
            })
        };
        if positions.is_empty() || !matters(&positions) {
            return Ok(());
        }
        let first = positions.iter().take(NAMED).position(|&own| matters(&[own])).unwrap_or(0);
        let (position, problem) = rows.unreadable[first].clone();
        Err(Cause::Column { column: features[position].name.clone(), problem })
    }
}
