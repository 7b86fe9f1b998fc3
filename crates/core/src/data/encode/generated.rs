//! Features that are generated from several of the user's columns. Only trees read them, so they may be missing.

use serde::{Deserialize, Serialize};

use super::Inner;
use super::statistics::Statistics;
use crate::data::key::GroupKey;
use crate::data::table::{Column, Values};
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};

/// A result of this size or more, as of a division by zero, counts as missing.
const MAX_RESULT: f64 = 1e300;

/// A level of fewer rows gets the mean of all, so that no row's number can be read from a model.
const MIN_ROWS: f64 = 5.0;

/// One way to make numbers of some columns, which it names by their positions.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    /// A column, and then one operation after another with a further column.
    Arithmetic { first: usize, steps: Vec<(Operation, usize)> },
    /// How many standard deviations a number is from its mean, both within the row's level of a category. Each level
    /// has a row of `levels` with the two, and so has a missing value.
    WithinLevel { number: usize, category: usize, levels: Matrix },
    /// The target statistics of the rows that agree with this one in some columns.
    Subset { key: GroupKey, statistics: Statistics },
}

/// What is done with a further column.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    /// It is added, times this factor.
    Add(f64),
    Multiply,
    Divide,
}

impl Feature {
    /// The standing of a number within the levels of a category, from these rows.
    pub(crate) fn within_level([number, category]: [usize; 2], columns: &[&Column], rows: &[usize]) -> Self {
        let n_levels = columns[category].n_levels();
        let present = || rows.iter().filter(|&&row| !columns[number].is_missing(row));
        // The count, the sum and the sum of squares in each level, then of the missing values, and then of all rows.
        let (mut sums, origin) =
            (vec![[0.0; 3]; n_levels + 2], present().next().map_or(0.0, |&row| columns[number].cell(row)));
        for &row in present() {
            let value = columns[number].cell(row) - origin;
            for level in [level_of(columns[category], row).min(n_levels), n_levels + 1] {
                sums[level] = std::array::from_fn(|power| sums[level][power] + value.powi(power as i32));
            }
        }
        let moments = |[count, sum, squares]: [f64; 3]| {
            [sum / count, (squares / count - (sum / count).powi(2)).max(0.0)]
        };
        let all = moments(sums[n_levels + 1]);
        let of_level = |sums: &[f64; 3]| {
            let [mean, variance] = if sums[0] < MIN_ROWS { all } else { moments(*sums) };
            let own = [origin + mean, (variance + 0.01 * all[1]).sqrt()];
            if own[0].is_finite() && own[1].is_normal() { own } else { [0.0, 1.0] }
        };
        Self::WithinLevel {
            number,
            category,
            levels: Matrix::new(n_levels + 1, 2, sums[..=n_levels].iter().flat_map(of_level).collect()),
        }
    }

    /// The statistics of rows with these keys, and those rows' own values, column after column.
    pub(crate) fn subset(key: GroupKey, keys: &[u64], inner: &Inner, min_rows: usize) -> (Self, Vec<f64>) {
        let (statistics, values) = Statistics::fit(keys, inner, min_rows);
        (Self::Subset { key, statistics }, values)
    }

    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Arithmetic { .. } | Self::WithinLevel { .. } => 1,
            Self::Subset { statistics, .. } => statistics.width,
        }
    }

    /// Its values for new rows, column after column.
    pub(crate) fn values(&self, columns: &[&Column], rows: &[usize]) -> Vec<f64> {
        let or_missing = |result: f64| if result.abs() < MAX_RESULT { result } else { f64::NAN };
        match self {
            Self::Arithmetic { first, steps } => {
                let cells = |position: usize| rows.iter().map(move |&row| columns[position].cell(row));
                let mut results = Vec::from_iter(cells(*first));
                for &(operation, other) in steps {
                    results.iter_mut().zip(cells(other)).for_each(|(result, cell)| match operation {
                        Operation::Add(factor) => *result += cell * factor,
                        Operation::Multiply => *result *= cell,
                        Operation::Divide => *result /= cell,
                    });
                }
                results.into_iter().map(or_missing).collect()
            }
            Self::WithinLevel { number, category, levels } => {
                let standing = |&row: &usize| {
                    let level = levels.row(level_of(columns[*category], row).min(levels.n_rows() - 1));
                    or_missing((columns[*number].cell(row) - level[0]) / level[1])
                };
                rows.iter().map(standing).collect()
            }
            Self::Subset { key, statistics } => {
                statistics.values(&Vec::from_iter(rows.iter().map(|&row| key.at(columns, row))))
            }
        }
    }

    /// Its values in an ONNX graph.
    pub(super) fn export<'g>(&self, columns: &[GraphColumn<'g>]) -> Tensor<'g> {
        let or_missing =
            |results: Tensor<'g>| results.map("Abs").with("Less", MAX_RESULT).choose(results, f64::NAN);
        match self {
            Self::Arithmetic { first, steps } => or_missing(steps.iter().fold(
                columns[*first].0,
                |results, &(operation, other)| match operation {
                    Operation::Add(factor) => results + columns[other].0 * factor,
                    Operation::Multiply => results * columns[other].0,
                    Operation::Divide => results / columns[other].0,
                },
            )),
            Self::WithinLevel { number, category, levels } => {
                let levels = columns[*category].0.rows_of(levels);
                or_missing((columns[*number].0 - levels.columns([0])) / levels.columns([1]))
            }
            Self::Subset { key, statistics } => statistics.at(key.export(columns, statistics.keys())),
        }
    }

    /// The positions of the columns that it reads.
    pub(crate) fn positions(&self) -> Vec<usize> {
        match self {
            Self::Arithmetic { first, steps } => {
                [*first].into_iter().chain(steps.iter().map(|step| step.1)).collect()
            }
            Self::WithinLevel { number, category, .. } => vec![*number, *category],
            Self::Subset { key, .. } => key.positions().collect(),
        }
    }

    /// What it is, in terms of columns with these names.
    pub(crate) fn in_words(&self, names: &[&str]) -> String {
        match self {
            Self::Arithmetic { first, steps } => {
                let (mut text, mut is_sum) = (format!("'{}'", names[*first]), false);
                for &(operation, other) in steps {
                    let (name, within) =
                        (names[other], if is_sum { format!("({text})") } else { text.clone() });
                    text = match operation {
                        Operation::Add(factor) => {
                            let (sign, size) = (if factor < 0.0 { '−' } else { '+' }, factor.abs());
                            let rounded: f64 = format!("{size:.2e}").parse().unwrap_or(size);
                            let times = if size == 1.0 { String::new() } else { format!("{rounded} × ") };
                            format!("{text} {sign} {times}'{name}'")
                        }
                        Operation::Multiply => format!("{within} × '{name}'"),
                        Operation::Divide => format!("{within} / '{name}'"),
                    };
                    is_sum = matches!(operation, Operation::Add(_));
                }
                text
            }
            Self::WithinLevel { number, category, .. } => {
                format!("'{}' within '{}'", names[*number], names[*category])
            }
            Self::Subset { key, .. } => {
                let quoted = key.positions().map(|position| format!("'{}'", names[position]));
                format!("the target by {}", Vec::from_iter(quoted).join(" and "))
            }
        }
    }

    /// Whether it can be computed from such columns.
    pub(super) fn is_sound(&self, columns: &[Column]) -> bool {
        let is_number = |position: &usize| columns.get(*position).is_some_and(Column::is_numeric);
        match self {
            Self::Arithmetic { .. } => self.positions().iter().all(is_number),
            Self::WithinLevel { number, category, levels } => {
                let suits =
                    |column: &Column| !column.is_numeric() && levels.shape() == (column.n_levels() + 1, 2);
                is_number(number) && columns.get(*category).is_some_and(suits)
            }
            Self::Subset { key, statistics } => key.is_sound(columns.len()) && statistics.is_sound(),
        }
    }
}

/// The code of a row's level. That of a missing value is above all others.
fn level_of(category: &Column, row: usize) -> usize {
    let Values::Categorical { codes, .. } = &category.values else { unreachable!("a category has levels") };
    codes[row] as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_goes_from_left_to_right_and_a_division_by_zero_is_missing() {
        let columns = [vec![7.0, 1.0, f64::NAN], vec![2.0, 2.0, 2.0], vec![4.0, 0.0, 1.0]]
            .map(|own| Column::numeric("", own));
        let feature =
            Feature::Arithmetic { first: 0, steps: vec![(Operation::Add(-0.5), 1), (Operation::Divide, 2)] };
        let found = feature.values(&columns.each_ref(), &[0, 1, 2]);
        assert!(found[0] == 1.5 && found[1].is_nan() && found[2].is_nan(), "{found:?}");
        assert_eq!(feature.in_words(&["a", "b", "c"]), "('a' − 0.5 × 'b') / 'c'");
    }

    #[test]
    fn a_level_of_few_rows_gets_the_mean_of_all() {
        let numbers = Column::numeric("", vec![1.0, 2.0, 3.0, 4.0, 5.0, 9.0]);
        let levels = Column::categorical("", ["a", "a", "a", "a", "a", "b"].map(Some));
        let (columns, rows) = ([&numbers, &levels], Vec::from_iter(0..6));
        let found = Feature::within_level([0, 1], &columns, &rows).values(&columns, &[4, 5]);
        // All rows have the mean 4 and the variance 20 / 3, of which a hundredth is added to a level's own.
        let due = [2.0 / (2.0 + 0.2f64 / 3.0).sqrt(), 5.0 / (1.01f64 * 20.0 / 3.0).sqrt()];
        assert!(found.iter().zip(due).all(|(found, due)| (found - due).abs() < 1e-12), "{found:?}");
    }
}
