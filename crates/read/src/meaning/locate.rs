//! Finds a schema's columns among those of new rows.

use std::collections::{HashMap, HashSet};

use crate::error::{Cause, Result};
use crate::{Cells, Feature, Schema};

/// How many lacking columns an error names.
const NAMED: usize = 6;

/// Whether two names are the same but for letter case and padding.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

/// For each column whose name was changed to be unique: the name as written, and how many before it had the same.
pub(super) fn repeats(columns: &[Cells]) -> Vec<Option<(String, usize)>> {
    let mut counts = HashMap::new();
    let repeat = |cells: &'_ Cells| {
        let count: &mut usize = counts.entry(cells.written_name().to_owned()).or_default();
        *count += 1;
        cells.written_name.clone().map(|name| (name, *count - 1))
    };
    columns.iter().map(repeat).collect()
}

impl Schema {
    /// For each feature, its position among columns of these names, which are made up unless `has_names`.
    ///
    /// Columns go by their order if they have no names, or if the schema's had none and these are unknown.
    ///
    /// # Errors
    /// If a feature is not among them, or is there twice.
    pub fn locate(&self, names: &[&str], has_names: bool) -> Result<Vec<usize>> {
        let is_own = |(feature, name): (&Feature, &&str)| feature.name == *name && feature.repeats.is_none();
        if has_names && names.len() == self.features.len() && self.features.iter().zip(names).all(is_own) {
            return Ok((0..names.len()).collect());
        }
        let mut seen = HashSet::new();
        let repeated = HashSet::<&str>::from_iter(
            names.iter().map(|name| name.trim()).filter(|name| !seen.insert(*name)),
        );
        let by_name = Some(self.find(names))
            .filter(|found| has_names && (self.has_names || found.iter().any(Option::is_some)));
        let positions = by_name.map_or_else(|| self.find_by_order(names.len()), Ok)?;
        self.require(&positions)?;
        for (feature, position) in
            self.features.iter().zip(&positions).filter(|_| has_names && !self.is_of_format_1)
        {
            let name = position.map(|position| names[position].trim()).filter(|name| repeated.contains(name));
            if name.is_some() && feature.repeats.is_none() && !self.had_twice(&feature.name) {
                let problem =
                    "several columns have this name, and the model needs one; rename or remove the others"
                        .to_owned();
                return Err(Cause::Column { column: feature.name.clone(), problem });
            }
        }
        Ok(positions.into_iter().flatten().collect())
    }

    /// Whether the training table had a later column of this name too, which then got its position added.
    fn had_twice(&self, name: &str) -> bool {
        let is_repeat = |(index, other): (usize, &String)| {
            let position =
                index + 1 + usize::from(self.target_position.is_some_and(|target| target <= index));
            other.trim_end_matches('_') == format!("{name}_{position}")
        };
        let of_target = self.target_position.zip(self.target.as_ref());
        self.columns.iter().enumerate().any(is_repeat)
            || of_target.is_some_and(|(index, target)| *target == format!("{name}_{}", index + 1))
    }

    /// For each feature, its position among columns of these names; `None` if it is not among them.
    pub(crate) fn find(&self, names: &[&str]) -> Vec<Option<usize>> {
        let (mut positions, mut in_any_case) =
            (HashMap::<&str, Vec<usize>>::new(), HashMap::<_, Vec<usize>>::new());
        for (position, name) in names.iter().enumerate() {
            in_any_case.entry(name.trim().to_lowercase()).or_default().push(position);
            // pandas names the columns that a file leaves unnamed, and keeps the mark of NumPy's commented header.
            let name = if name.starts_with("Unnamed: ") && !self.columns.iter().any(|own| own == name) {
                ""
            } else {
                name.trim()
            };
            positions.entry(name).or_default().push(position);
            if let Some(uncommented) = name.strip_prefix("# ").filter(|_| position == 0) {
                positions.entry(uncommented).or_default().push(position);
            }
        }
        let unnamed =
            Vec::from_iter((0..names.len()).filter(|&position| names[position].starts_with("Unnamed: ")));
        let nth = |name: &str, before: usize| positions.get(name.trim())?.get(before).copied();
        let find = |feature: &Feature| match &feature.repeats {
            // pandas and polars each number repeated names in a way of their own.
            Some((name, before)) => nth(name, *before)
                .or_else(|| nth(&format!("{name}.{before}"), 0))
                .or_else(|| nth(&format!("{name}_duplicated_{}", before.checked_sub(1)?), 0))
                .or_else(|| nth(&feature.name, 0))
                .or_else(|| unnamed.get(*before).copied().filter(|_| name.is_empty())),
            None => nth(&feature.name, 0).or_else(|| {
                // Letter case may differ, unless the name is that of another column that the table had.
                let [position] = in_any_case.get(&feature.name.trim().to_lowercase())?[..] else {
                    return None;
                };
                self.columns
                    .iter()
                    .chain(&self.target)
                    .all(|other| other != names[position].trim())
                    .then_some(position)
            }),
        };
        self.features.iter().map(find).collect()
    }

    /// For each feature, its position among this many columns without names. They are those of the table, with or
    /// without its target, or else just the features.
    fn find_by_order(&self, n_columns: usize) -> Result<Vec<Option<usize>>> {
        let target = self.target_position.filter(|_| n_columns == self.columns.len() + 1);
        if n_columns == self.columns.len() || target.is_some() {
            let positions: HashMap<&String, usize> = self.columns.iter().zip(0..).collect();
            let position = |feature: &Feature| {
                positions
                    .get(&feature.name)
                    .map(|&position| position + usize::from(target.is_some_and(|target| target <= position)))
            };
            return Ok(self.features.iter().map(position).collect());
        }
        if n_columns == self.features.len() {
            return Ok((0..n_columns).map(Some).collect());
        }
        Err(Cause::NoTable(format!(
            "it has {n_columns} columns without names, and the model was fitted on {} beside its target; give those in \
             the same order, or name the columns",
            self.columns.len()
        )))
    }

    /// The error for the features that have no position, if there are any.
    fn require(&self, positions: &[Option<usize>]) -> Result<()> {
        let lacking = self.features.iter().zip(positions).filter(|(_, position)| position.is_none());
        let names: Vec<String> = lacking.map(|(feature, _)| format!("'{}'", feature.name)).collect();
        let listed = match names.len() {
            0 => return Ok(()),
            1 => format!("column {}", names[0]),
            2..=NAMED => format!("columns {}", names.join(", ")),
            count => format!("columns {} and {} more", names[..NAMED].join(", "), count - NAMED),
        };
        Err(Cause::NoTable(format!("it lacks the {listed}, which the model uses")))
    }
}
