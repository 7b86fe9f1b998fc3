//! Tables of scores, of meta-features and of folds.

use std::collections::BTreeMap;
use std::path::Path;

use metakin_core::data::Table;
use metakin_core::data::table::{Column, Values, find_column};
use metakin_core::measures::Measure;
use metakin_read::Options;

use super::{Features, Foreign};
use crate::{Error, Result};

/// A table whose first column names datasets.
pub(super) struct Keyed<'a> {
    path: &'a Path,
    pub table: Table,
}

impl<'a> Keyed<'a> {
    pub(super) fn read(path: &'a Path) -> Result<Self> {
        let mut options = Options::default();
        (options.header, options.categorical, options.case_sensitive) =
            (Some(true), vec!["1".to_owned()], true);
        Ok(Self { path, table: metakin_read::read_table(path, &options)? })
    }

    /// The first of these columns that the table has.
    pub(super) fn column(&self, names: &[&str]) -> Option<&Column> {
        let position =
            |name: &&str| find_column(self.table.columns.iter().map(|column| &*column.name), name).ok();
        names.iter().find_map(position).map(|position| &self.table.columns[position])
    }

    pub(super) fn text(&self, column: &Column, row: usize) -> Result<String> {
        column
            .text(row)
            .map(unguarded)
            .ok_or_else(|| Error::file(self.path, format!("row {} has no '{}'", row + 1, column.name)))
    }

    pub(super) fn dataset(&self, row: usize) -> Result<String> {
        self.text(&self.table.columns[0], row)
    }

    pub(super) fn numbers<'c>(&self, column: &'c Column) -> Result<&'c [f64]> {
        match &column.values {
            Values::Numeric(values) => Ok(values),
            Values::Categorical { .. } => {
                Err(Error::file(self.path, format!("column '{}' should hold numbers", column.name)))
            }
        }
    }

    /// The columns after the first, but for those with these names.
    fn others(&self, except: &[&str]) -> Result<Vec<(&String, &[f64])>> {
        let wanted = |column: &&Column| !except.iter().any(|name| column.name.eq_ignore_ascii_case(name));
        self.table.columns[1..]
            .iter()
            .filter(wanted)
            .map(|column| Ok((&column.name, self.numbers(column)?)))
            .collect()
    }
}

/// A name without the apostrophe that keeps a spreadsheet from running it.
fn unguarded(name: String) -> String {
    let guarded = name
        .strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']));
    guarded.map_or(name.clone(), str::to_owned)
}

/// Reads scores with a row for each dataset and a column for each learner; or with the columns `learner` and
/// `score` or a measure's name, such as `roc_auc`, and a row for each run.
pub(super) fn read_scores(path: &Path, measure: Measure) -> Result<Foreign> {
    let (source, mut foreign) = (Keyed::read(path)?, Foreign::default());
    let rows = 0..source.table.n_rows();
    if let Some(learners) = source.column(&["learner", "algorithm"]) {
        let names = Measure::ALL
            .iter()
            .map(|&measure| (measure.identifier(), measure))
            .chain(["score", "cost"].map(|name| (name.to_owned(), measure)));
        let mut columns = Vec::new();
        for (column, measure) in names.filter_map(|(name, measure)| Some((source.column(&[&name])?, measure)))
        {
            if !foreign.measures.contains(&measure) && column.n_missing() < rows.len() {
                foreign.lower_is_better |= column.name.eq_ignore_ascii_case("cost");
                foreign.measures.push(measure);
                columns.push(source.numbers(column)?);
            }
        }
        if columns.is_empty() {
            return Err(Error::file(
                path,
                "beside its learners it needs a column named score or cost, or after a measure, such as accuracy or roc_auc",
            ));
        }
        for row in rows.clone() {
            foreign.add(
                source.dataset(row)?,
                source.text(learners, row)?,
                columns.iter().map(|values| values[row]),
            );
        }
    } else {
        foreign.measures = vec![measure];
        for (learner, values) in source.others(&["family"])? {
            rows.clone().try_for_each(|row| {
                source
                    .dataset(row)
                    .map(|dataset| foreign.add(dataset, unguarded(learner.clone()), [values[row]]))
            })?;
        }
    }
    if let Some(families) = source.column(&["family"]) {
        foreign.families =
            rows.filter_map(|row| source.dataset(row).ok().zip(families.text(row).map(unguarded))).collect();
    }
    Ok(foreign)
}

/// Reads meta-features with a row for each dataset. Of repeated rows, the last counts.
pub(super) fn read_features(path: &Path) -> Result<Features> {
    let source = Keyed::read(path)?;
    let columns = source.others(&["repetition", "family"])?;
    let of_row =
        |row: usize| Ok((source.dataset(row)?, columns.iter().map(|(_, values)| values[row]).collect()));
    let values = (0..source.table.n_rows()).map(of_row).collect::<Result<_>>()?;
    Ok(Features { names: columns.iter().map(|(name, _)| (*name).clone()).collect(), values })
}

/// Each dataset's fold, from a table such as ASlib's `cv.arff`: names first, then a column `fold` or `split`.
pub fn read_split(path: &Path) -> Result<BTreeMap<String, String>> {
    let source = Keyed::read(path)?;
    let folds = source
        .column(&["fold", "split"])
        .ok_or_else(|| Error::file(path, "it needs a column named fold or split"))?;
    // Backwards, so that the first repetition is the one that stays.
    (0..source.table.n_rows()).rev().map(|row| Ok((source.dataset(row)?, source.text(folds, row)?))).collect()
}
