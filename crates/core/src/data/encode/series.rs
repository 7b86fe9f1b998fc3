//! Target statistics of series, such as shops over time, which favour each one's recent rows.

use serde::{Deserialize, Serialize};

use super::inner::Inner;
use super::statistics::MAX_CLASSES;
use crate::data::key::GroupKey;
use crate::data::recent::RecentMeans;
use crate::data::table::Column;
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};

/// For each series: the recent log odds of each class, or a regression's recent mean, less the overall ones. An unseen
/// series gets zeros.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct RecentStatistics {
    pub key: GroupKey,
    /// In rising order.
    keys: Vec<u64>,
    values: Matrix,
}

impl RecentStatistics {
    /// The statistics after the last of these rows, and each row's own values, column after column. Those come from
    /// the earlier rows of its series. `times` has a time for every row of the columns.
    pub(super) fn fit(
        key: GroupKey,
        (columns, times): (&[&Column], &[u32]),
        rows: &[usize],
        inner: &Inner,
    ) -> (Self, Vec<f64>) {
        let priors = inner.priors(MAX_CLASSES);
        let (keys, times): (Vec<u64>, Vec<u32>) =
            rows.iter().map(|&row| (key.at(columns, row), times[row])).unzip();
        let targets = Matrix::from_fn(rows.len(), priors.len(), |place, output| inner.target(place, output));
        let RecentMeans { keys, latest, before } =
            RecentMeans::fit(&keys, &times, &inner.weights, &targets, priors);
        let linked = |means: &Matrix| {
            Matrix::from_fn(means.n_rows(), priors.len(), |row, output| {
                inner.link(means.row(row)[output]) - inner.link(priors[output])
            })
        };
        let own = linked(&before);
        (
            Self { key, keys, values: linked(&latest) },
            (0..priors.len()).flat_map(|output| own.column(output)).collect(),
        )
    }

    pub(super) fn width(&self) -> usize {
        self.values.n_columns()
    }

    /// The values of new rows, column after column.
    pub(super) fn values(&self, columns: &[&Column], rows: &[usize]) -> Vec<f64> {
        let found =
            Vec::from_iter(rows.iter().map(|&row| self.keys.binary_search(&self.key.at(columns, row)).ok()));
        let value = |series: Option<usize>, output: usize| {
            series.map_or(0.0, |series| self.values.row(series)[output])
        };
        (0..self.width()).flat_map(|output| found.iter().map(move |&series| value(series, output))).collect()
    }

    /// The values of new rows, in a graph.
    pub(super) fn export<'g>(&self, inputs: &[GraphColumn<'g>]) -> Tensor<'g> {
        let mut table = self.values.clone();
        table.append(&Matrix::zeros(1, self.width()));
        self.key.export(inputs, &self.keys).rows_of(&table)
    }

    /// Whether it suits a table of this many columns.
    pub(super) fn is_sound(&self, n_columns: usize) -> bool {
        self.key.is_sound(n_columns)
            && self.width() <= MAX_CLASSES
            && self.values.n_rows() == self.keys.len()
            && self.values.values().iter().all(|value| value.abs() < 1e3)
    }
}
