//! An additive or a linear model as a person reads it: an intercept and terms, in the columns' own units.

use indexmap::IndexMap;
use serde::Serialize;

use super::naming::Naming;
use super::pipeline::{Member, Pipeline};
use crate::base::digits::significant;
use crate::data::Encoder;
use crate::data::encode::{Origin, Reading};
use crate::data::table::{Column, MISSING, Values};
use crate::learners::Learner;
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, row_products};
use crate::numeric::statistics::{deviation, extremes};
use crate::predictors::linear::Linear;
use crate::predictors::trees::binned::{BinnedTrees, Tree};
use crate::predictors::{Curve, Output, Predict, Shape};

/// A model whose score is its intercept plus the effect of each term.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Terms {
    /// What the score is, in words, such as `the log odds of 'yes'`.
    pub scale: String,
    /// Among three classes or more: the class of each score. Otherwise there is one score.
    pub classes: Vec<String>,
    /// That of each score.
    pub intercept: Vec<f64>,
    /// The terms, the most important first.
    pub terms: Vec<Term>,
    /// The columns that have further effects which are not shown, such as a linear model's waves of a date.
    pub not_shown: Vec<String>,
}

/// The effect of one column, or of a pair.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// One for each column.
    pub axes: Vec<Axis>,
    /// The standard deviation of its effect on typical rows.
    pub importance: f64,
    /// For a number in a linear model: what each unit of it adds to each score. Its one cell is for a missing value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficient: Option<Vec<f64>>,
    /// For each cell, what it adds to each score. The last axis runs fastest.
    pub effects: Vec<Vec<f64>>,
}

/// The cells of one column in a term.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Axis {
    /// The column.
    pub column: String,
    /// For a part of a date: `month` or `day` from 1, `weekday` from 1 for Monday, or `hour`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<&'static str>,
    /// Each cell in words. A range has its upper end, and not its lower. The last may be `(missing)`.
    pub labels: Vec<String>,
    /// For numbers: the greatest of each range but the last. Dates are days since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cuts: Option<Vec<f64>>,
}

/// How a model's cells and classes are named.
#[derive(Clone, Copy)]
pub struct Labelling<'a> {
    /// For each of its columns.
    pub namings: &'a [Naming<'a>],
    /// Its target.
    pub target: &'a str,
    /// The classes of its outputs.
    pub classes: &'a [String],
    /// The position of the class of interest.
    pub positive: Option<usize>,
}

/// The one member of a pipeline, with its columns.
struct Reader<'a> {
    encoder: &'a Encoder,
    origins: Vec<Origin>,
    /// For each column that the encoder reads: its kind and levels, its typical cells and its naming.
    columns: Vec<(&'a Column, &'a Column, Naming<'a>)>,
    /// For each score that is shown, its multiple of each of the shape's.
    mixes: Matrix,
}

/// The scale of a member's scores in words, their classes, their mixes of its shape's so many scores, and their offset.
fn scale(member: &Member, n_scores: usize, labelling: Labelling<'_>) -> (String, Vec<String>, Matrix, f64) {
    let (line, target) = (member.calibration.as_line(), labelling.target);
    let ([slope, offset], before) = line.map_or(([1.0, 0.0], " before calibration"), |line| (line, ""));
    let one = |factor: f64| Matrix::new(1, 1, vec![factor]);
    match &member.predictor.output {
        Output::Number(transform) => {
            let (curve, origin, [centre, unit]) = transform.parts();
            let shifted = if origin == 0.0 {
                format!("'{target}'")
            } else {
                format!("'{target}' + {}", significant(-origin))
            };
            match curve {
                Curve::Raw => (format!("'{target}'"), Vec::new(), one(slope * unit), slope * centre + offset),
                Curve::Root => (
                    format!("the square root of {shifted}"),
                    Vec::new(),
                    one(unit * slope.sqrt()),
                    centre * slope.sqrt(),
                ),
                Curve::Log => (
                    format!("the natural logarithm of {shifted}"),
                    Vec::new(),
                    one(unit),
                    centre + slope.max(1e-9).ln(),
                ),
            }
        }
        Output::Probabilities(classes) if classes.seen.len() == 2 => {
            let own = usize::from(labelling.positive != Some(classes.seen[0]));
            let mixes =
                Matrix::from_fn(
                    1,
                    n_scores,
                    |_, score| if score + 2 - n_scores == own { slope } else { -slope },
                );
            (
                format!("the log odds of '{}'{before}", labelling.classes[classes.seen[own]]),
                Vec::new(),
                mixes,
                0.0,
            )
        }
        Output::Probabilities(classes) => (
            format!("each class's logit{before}"),
            classes.seen.iter().map(|&class| labelling.classes[class].clone()).collect(),
            Matrix::from_fn(n_scores, n_scores, |a, b| slope * f64::from(a == b)),
            0.0,
        ),
    }
}

impl Terms {
    /// `positions` are those of the columns that the pipeline reads.
    pub(super) fn of(
        pipeline: &Pipeline,
        positions: &[usize],
        columns: &[Column],
        background: &[Column],
        labelling: Labelling<'_>,
    ) -> Option<Self> {
        let [(encoder, members)] = &pipeline.parts[..] else { return None };
        let [member] = &members[..] else { return None };
        let (shape, is_additive) = (
            member.predictor.shape.as_ref()?,
            Learner::named(&member.learner).is_ok_and(Learner::is_readable),
        );
        let (scale, classes, mixes, offset) = self::scale(member, shape.n_logits()?, labelling);
        let columns =
            positions.iter().map(|&own| (&columns[own], &background[own], labelling.namings[own])).collect();
        let reader = Reader { encoder, origins: encoder.origins(), columns, mixes };
        let (intercept, mut terms, not_shown) = match shape {
            Shape::Linear(linear) => reader.of_linear(linear),
            Shape::BinnedTrees(trees) if is_additive => reader.of_trees(trees)?,
            _ => return None,
        };
        terms.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        let intercept = reader
            .shown(&Matrix::new(1, intercept.len(), intercept))
            .remove(0)
            .iter()
            .map(|own| own + offset)
            .collect();
        Some(Self { scale, classes, intercept, terms, not_shown })
    }
}

/// An axis, with the encoded columns that it sets, their values in each cell, and each typical row's cell.
struct Cells {
    axis: Axis,
    encoded: Vec<usize>,
    values: Matrix,
    typical: Vec<usize>,
}

impl Reader<'_> {
    fn shown(&self, scores: &Matrix) -> Vec<Vec<f64>> {
        row_products(scores, &self.mixes).rows().map(<[f64]>::to_vec).collect()
    }

    /// The encoded columns that the rule of the column at this position makes.
    fn encoded(&self, position: usize) -> std::ops::Range<usize> {
        let first = self.encoder.widths().take(position).sum::<usize>();
        first..first + self.encoder.widths().nth(position).unwrap_or(0)
    }

    /// The cells of a category: its levels, and a missing value if typical rows have one.
    fn levels(&self, position: usize) -> Cells {
        let (column, typical, naming) = self.columns[position];
        let codes =
            Vec::from_iter((0..column.n_levels() as u32).chain((typical.n_missing() > 0).then_some(MISSING)));
        let cells = column.with_values(Values::Categorical { codes, levels: Vec::new() });
        let labels = cells.cells().map(|cell| naming.name(cell)).collect();
        Cells {
            axis: Axis { column: column.name.clone(), part: None, labels, cuts: None },
            encoded: self.encoded(position).collect(),
            values: self.encoder.encode_alone(position, &cells),
            typical: typical
                .cells()
                .map(|cell| if cell.is_nan() { column.n_levels() } else { cell as usize })
                .collect(),
        }
    }

    /// The cells of an encoded number that is cut at these values.
    fn ranges(&self, encoded: usize, mut cuts: Vec<f64>, has_missing: bool) -> Cells {
        let (position, reading) = (self.origins[encoded].sources[0], self.origins[encoded].reading);
        let (column, typical, naming) = self.columns[position];
        let values =
            Vec::from_iter(cuts.iter().copied().chain([f64::MAX]).chain(has_missing.then_some(f64::NAN)));
        let cell =
            |own: f64| if own.is_nan() { values.len() - 1 } else { cuts.partition_point(|&cut| cut < own) };
        let typical = self
            .encoder
            .encode_alone(position, typical)
            .column(encoded - self.encoded(position).start)
            .map(cell)
            .collect();
        let part = if let Reading::Calendar(part) = reading { Some(part) } else { None };
        cuts.iter_mut().filter(|_| part.is_some_and(|part| part != "hour")).for_each(|cut| *cut += 1.0);
        let name = |cut: &f64| match naming {
            Naming::Dates(_) if part.is_none() => naming.name(*cut),
            _ => format!("{cut:.9e}").parse::<f64>().unwrap_or(*cut).to_string(),
        };
        let last = cuts.last().map_or("any number".to_owned(), |cut| format!("over {}", name(cut)));
        let first = cuts.first().map(|cut| format!("up to {}", name(cut)));
        let between = cuts.windows(2).map(|ends| format!("{} to {}", name(&ends[0]), name(&ends[1])));
        let labels =
            first.into_iter().chain(between).chain([last]).chain(has_missing.then(|| naming.name(f64::NAN)));
        Cells {
            axis: Axis { column: column.name.clone(), part, labels: labels.collect(), cuts: Some(cuts) },
            encoded: vec![encoded],
            values: Matrix::new(values.len(), 1, values),
            typical,
        }
    }

    fn of_trees(&self, all: &BinnedTrees) -> Option<(Vec<f64>, Vec<Term>, Vec<String>)> {
        // An axis goes by its first encoded column, since a category may have several.
        let axis_of = |column: u32| {
            let encoded = all.columns[column as usize].0;
            let Origin { sources, reading } = &self.origins[encoded];
            (sources[0] < self.columns.len()).then_some(())?;
            match reading {
                Reading::Level => Some(self.encoded(sources[0]).start),
                Reading::Derived => None,
                _ => Some(encoded),
            }
        };
        let mut by_axes = IndexMap::<Vec<usize>, Vec<Tree>>::new();
        for tree in &all.trees {
            let axes: std::collections::BTreeSet<usize> =
                tree.splits.iter().map(|split| axis_of(split.column)).collect::<Option<_>>()?;
            (axes.len() <= 2).then_some(())?;
            by_axes.entry(axes.into_iter().collect()).or_default().push(tree.clone());
        }
        let (mut intercept, mut terms) =
            (Vec::from_iter(all.baselines.iter().map(|&own| f64::from(own))), Vec::new());
        for (axes, trees) in by_axes {
            let cells = |&encoded: &usize| {
                if self.origins[encoded].reading == Reading::Level {
                    return self.levels(self.origins[encoded].sources[0]);
                }
                let own = || {
                    trees
                        .iter()
                        .flat_map(|tree| &tree.splits)
                        .map(|split| (split, &all.columns[split.column as usize]))
                        .filter(|own| own.1.0 == encoded)
                };
                let mut cuts = crate::numeric::statistics::sorted(own().filter_map(|(split, (_, cuts))| {
                    cuts.uppers().get(usize::from(split.low).checked_sub(2)?).copied()
                }));
                cuts.dedup();
                self.ranges(encoded, cuts, own().any(|(_, (_, cuts))| cuts.of_missing() == 0))
            };
            let axes = Vec::from_iter(axes.iter().map(cells));
            let mut x =
                Matrix::zeros(axes.iter().map(|own| own.values.n_rows()).product(), self.origins.len());
            for row in 0..x.n_rows() {
                axes.iter().rev().fold(row, |rest, Cells { encoded, values, .. }| {
                    encoded
                        .iter()
                        .zip(values.row(rest % values.n_rows()))
                        .for_each(|(&own, &value)| x.row_mut(row)[own] = value);
                    rest / values.n_rows()
                });
            }
            let scores =
                BinnedTrees { columns: all.columns.clone(), baselines: vec![0.0; intercept.len()], trees }
                    .scores(&x);
            match axes.is_empty() {
                true => add_scaled(&mut intercept, 1.0, scores.row(0)),
                false => terms.push(self.table(axes, &scores)),
            }
        }
        Some((intercept, terms, Vec::new()))
    }

    fn table(&self, axes: Vec<Cells>, scores: &Matrix) -> Term {
        let cell =
            |row: usize| axes.iter().fold(0, |cell, own| cell * own.values.n_rows() + own.typical[row]);
        let importance =
            spread(&self.shown(&scores.select_rows(&Vec::from_iter((0..axes[0].typical.len()).map(cell)))));
        Term {
            axes: axes.into_iter().map(|own| own.axis).collect(),
            importance,
            coefficient: None,
            effects: self.shown(scores),
        }
    }

    fn of_linear(&self, linear: &Linear) -> (Vec<f64>, Vec<Term>, Vec<String>) {
        let (mut intercept, mut terms, mut not_shown, mut first) =
            (linear.intercepts.clone(), Vec::new(), Vec::new(), 0);
        for (position, (width, &(column, typical, naming))) in
            self.encoder.widths().zip(&self.columns).enumerate()
        {
            let weights =
                Matrix::from_fn(intercept.len(), width, |score, own| linear.weights.row(score)[first + own]);
            let n_derived = self.origins[first..first + width]
                .iter()
                .filter(|own| own.reading == Reading::Derived)
                .count();
            first += width;
            not_shown.extend((n_derived > 0).then(|| column.name.clone()));
            if n_derived == width {
                continue;
            }
            if !column.is_numeric() {
                let cells = self.levels(position);
                let scores = row_products(&cells.values, &weights);
                terms.push(self.table(vec![cells], &scores));
                continue;
            }
            let scores = |cells: &Column| row_products(&self.encoder.encode_alone(position, cells), &weights);
            let (least, greatest) =
                Some(extremes(typical.cells())).filter(|ends| ends.0 <= ends.1).unwrap_or_default();
            let step = if least < greatest { greatest - least } else { 1e-3 * least.abs().max(1.0) };
            let at = scores(&column.with_cells([least, least + step, f64::NAN].into_iter()));
            let slopes =
                Matrix::from_fn(1, intercept.len(), |_, score| (at.row(1)[score] - at.row(0)[score]) / step);
            let at_zero =
                Vec::from_iter(at.row(0).iter().zip(slopes.row(0)).map(|(own, slope)| own - slope * least));
            add_scaled(&mut intercept, 1.0, &at_zero);
            terms.push(Term {
                axes: vec![Axis {
                    column: column.name.clone(),
                    part: None,
                    labels: vec![naming.name(f64::NAN)],
                    cuts: None,
                }],
                importance: spread(&self.shown(&scores(typical))),
                coefficient: self.shown(&slopes).pop(),
                effects: self
                    .shown(&Matrix::from_fn(1, at_zero.len(), |_, score| at.row(2)[score] - at_zero[score])),
            });
        }
        (intercept, terms, not_shown)
    }
}

/// The greatest standard deviation of any score among these rows.
fn spread(rows: &[Vec<f64>]) -> f64 {
    (0..rows[0].len())
        .map(|score| deviation(&Vec::from_iter(rows.iter().map(|row| row[score]))))
        .fold(0.0, f64::max)
}
