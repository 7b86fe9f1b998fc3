//! What a model does with numbers beyond those of its training rows.
//!
//! A learner that is linear in a column would follow a far value anywhere, even where the column is idle and its
//! weight is noise. So such a value counts as the nearest training value, or in a column that a regression's target
//! depends on, as at most a span beyond that. There the row's interval widens with the distance.

use serde::{Deserialize, Serialize};

use crate::data::Task;
use crate::data::table::{Column, Values};
use crate::numeric::graph::{GraphColumn, Tensor};
use crate::numeric::statistics::{extremes, mean, variance};

/// A column's effect is judged by the mean target in so many runs of its rows, in a sample of the second number.
const RUNS: usize = 8;
const SAMPLE: usize = 8000;

/// It has an effect if those means vary this many times as much as chance makes them.
const CLEARLY: f64 = 3.0;

/// The square of a reach stays finite.
const MAX_REACH: f64 = 1e150;

/// A column that the target depends on.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Trend {
    position: usize,
    span: [f64; 2],
    /// How steeply the target changes near either end, whatever the sign.
    slopes: [f64; 2],
}

/// The trends of a regression's columns.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Trends(Vec<Trend>);

/// The slopes at a column's two ends, if the target depends on it.
fn slopes(column: &Column, values: &[f64], targets: &[f64]) -> Option<[f64; 2]> {
    let rows = (0..values.len()).step_by(values.len() / SAMPLE + 1).filter(|&row| !values[row].is_nan());
    let mut pairs = Vec::from_iter(rows.map(|row| (values[row], targets[row])));
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    // Equal values stay in one run, and the greatest have one of their own however few they are.
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < pairs.len() {
        let last = pairs[(start + pairs.len().div_ceil(RUNS)).min(pairs.len()) - 1].0;
        let end = pairs.partition_point(|pair| pair.0 <= last);
        let (x, y): (Vec<f64>, Vec<f64>) = pairs[start..end].iter().copied().unzip();
        runs.push((mean(&x), mean(&y), y.len() as f64));
        start = end;
    }
    let all = Vec::from_iter(pairs.iter().map(|pair| pair.1));
    let (centre, noise) = (mean(&all), variance(&all));
    let between: f64 = runs.iter().map(|(_, y, count)| count * (y - centre).powi(2)).sum();
    (runs.len() > 1 && between > CLEARLY * noise * (runs.len() - 1) as f64).then_some(())?;
    let slope = |a: usize, b: usize, doubt: f64| {
        let error = (noise * (1.0 / runs[a].2 + 1.0 / runs[b].2)).sqrt();
        ((runs[b].1 - runs[a].1).abs() - doubt * error).max(0.0) / (runs[b].0 - runs[a].0)
    };
    let (last, overall) = (runs.len() - 1, slope(0, runs.len() - 1, 0.0));
    // The last stretch of a date may be a season, and no trend.
    let near = |a: usize| if column.is_date() { overall } else { overall.max(slope(a, a + 1, 1.0)) };
    Some([near(0), near(last - 1)]).filter(|slopes| slopes.iter().all(|slope| slope.is_finite()))
}

impl Trends {
    /// Those of a task, and for each of its features the bounds of what a number counts as.
    pub(super) fn of(task: &Task) -> (Self, Vec<Option<[f64; 2]>>) {
        let mut trends = Vec::new();
        let bounds = |(position, column): (usize, &Column)| {
            let Values::Numeric(values) = &column.values else { return None };
            let (least, greatest) = extremes(values.iter().copied());
            let slopes = task.numbers().and_then(|targets| slopes(column, values, targets));
            trends.extend(slopes.map(|slopes| Trend { position, span: [least, greatest], slopes }));
            let margin = if slopes.is_some() { greatest - least } else { 0.0 };
            Some([least - margin, greatest + margin])
                .filter(|bounds| bounds.iter().all(|own| own.is_finite()))
        };
        let bounds = task.features().iter().enumerate().map(bounds).collect();
        (Self(trends), bounds)
    }

    /// How far the target would move if each trend went on to this row's values. It is 0 within the training rows.
    pub(super) fn reach(&self, columns: &[&Column], row: usize) -> f64 {
        let of_trend = |&Trend { position, span, slopes }: &Trend| {
            let cell = columns[position].cell(row);
            (slopes[0] * (span[0] - cell)).max(slopes[1] * (cell - span[1])).max(0.0)
        };
        self.0.iter().map(of_trend).fold(0.0, f64::max).min(MAX_REACH)
    }

    /// The reach of each row, in a graph; `None` without trends.
    pub(super) fn export<'g>(&self, inputs: &[GraphColumn<'g>]) -> Option<Tensor<'g>> {
        let of_trend = |&Trend { position, span, slopes }: &Trend| {
            let cells = inputs[position].0.or(span[0]);
            ((cells - span[0]) * -slopes[0]).with("Max", (cells - span[1]) * slopes[1])
        };
        Some(self.0.iter().map(of_trend).reduce(|a, b| a.with("Max", b))?.clamp(0.0, MAX_REACH))
    }

    /// Whether they suit a model of such columns.
    pub(super) fn are_sound(&self, columns: &[Column]) -> bool {
        self.0.iter().all(|trend| columns.get(trend.position).is_some_and(Column::is_numeric))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};

    #[test]
    fn a_line_has_its_slope_and_an_idle_column_has_none() {
        let random = &mut stream(0, "test", 0);
        let loads = Vec::from_iter((0..=400).map(|row| f64::from(row) / 4.0));
        let columns = vec![
            Column::numeric("load", loads.clone()),
            Column::numeric("idle", loads.iter().map(|_| normal(random).clamp(-1.0, 1.0)).collect()),
        ];
        let task = Task::from_columns(columns, &[0; 401])
            .with_numbers(loads.iter().map(|load| 5.0 + 3.0 * load).collect());
        let (trends, bounds) = Trends::of(&task);
        assert_eq!(bounds, [Some([-100.0, 200.0]), Some([-1.0, 1.0])]);
        let new =
            [Column::numeric("", vec![50.0, 110.0, -20.0, f64::NAN]), Column::numeric("", vec![-9999.0; 4])];
        let reaches = [0, 1, 2, 3].map(|row| trends.reach(&[&new[0], &new[1]], row).round());
        assert_eq!(reaches, [0.0, 30.0, 60.0, 0.0]);
    }
}
