//! What a model does with a cell of a kind that it never saw: an unseen level, or a missing value in a column that had
//! none. Such a row gets the mean of its predictions with typical training cells in that place.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::random::{permutation, stream};
use crate::data::table::{Column, ColumnKind, MISSING, OTHER_LEVEL, UNSEEN, Values};
use crate::data::{LEVEL_CAP, Task, words};
use crate::numeric::Matrix;
use crate::numeric::graph::{Element, GraphColumn, Tensor};
use crate::numeric::statistics::{counts, sorted};

/// So many typical cells stand in for an unknown one.
pub(super) const DRAWS: usize = 16;

/// The typical cells are drawn from about this many rows.
const SAMPLE: usize = 20_000;

/// With this many rows of pooled levels, a model has learned what a rare level means, and an unseen one counts as such.
const ENOUGH_RARE_ROWS: usize = 20;

/// Some rows, and the number of the typical cells that stand in for their unknown ones.
pub(super) type Draw<'a> = (&'a [usize], usize);

/// For each feature, what stands in for its unknown cells. A model of format 1 has none.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Unknowns {
    features: Vec<Option<StandIns>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StandIns {
    /// Numbers or codes at even ranks, in an order of their own, so that those of two columns do not rise together.
    /// `None` is a missing value.
    cells: [Option<f64>; DRAWS],
    /// Whether no training row lacked a value.
    is_complete: bool,
    /// The code of an unseen level, if the model has one.
    other: Option<u32>,
    /// The names of its levels, if their words are read too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    worded: Option<Vec<String>>,
    /// The hashes of the words that two training rows or more have, in rising order. An unseen level without any of
    /// them has nothing to be known by, so it gets what it gets in an exported graph.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    vocabulary: Vec<u32>,
}

/// The [vocabulary](StandIns::vocabulary) of a column of text.
fn vocabulary(texts: &Column) -> Vec<u32> {
    let Values::Categorical { codes, levels } = &texts.values else { return Vec::new() };
    let with_counts = levels.iter().zip(counts(codes.iter().copied(), levels.len()));
    let mut all = Vec::from_iter(
        with_counts.flat_map(|(level, count)| (0..count.min(2)).flat_map(|_| words::hashes(level))),
    );
    all.sort_unstable();
    all.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]).collect()
}

impl StandIns {
    /// `None` for numbers that have missing values, of which no cell is unknown.
    fn of(column: &Column, position: usize, task: &Task, texts: Option<&Column>) -> Option<Self> {
        let is_worded = texts.is_some();
        let (is_complete, rows) =
            (column.n_missing() == 0, (0..task.n_rows()).step_by(task.n_rows() / SAMPLE + 1));
        let (rising, other, worded) = match &column.values {
            Values::Numeric(values) => {
                (is_complete.then(|| sorted(rows.map(|row| values[row])))?, None, None)
            }
            Values::Categorical { codes, levels } => {
                // Levels are ranked by their rows' mean target, so that a few of them span its range.
                let (mut sums, slot) =
                    (vec![(0.0, 0.0); levels.len() + 1], |row: usize| levels.len().min(codes[row] as usize));
                for row in 0..task.n_rows() {
                    sums[slot(row)] = (sums[slot(row)].0 + task.target_cell(row), sums[slot(row)].1 + 1.0);
                }
                let (mut rows, mean) =
                    (Vec::from_iter(rows), |row: usize| sums[slot(row)].0 / sums[slot(row)].1);
                rows.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)).then(codes[a].cmp(&codes[b])));
                let other = levels.iter().position(|level| level == OTHER_LEVEL).filter(|&other| {
                    let n_rows = sums[other].1 as usize;
                    n_rows >= ENOUGH_RARE_ROWS || (levels.len() > LEVEL_CAP && (n_rows == 0 || is_worded))
                });
                let rising = rows.into_iter().map(|row| column.cell(row)).collect();
                (rising, other.map(|other| other as u32), is_worded.then(|| levels.clone()))
            }
        };
        let ranks = permutation(DRAWS, &mut stream(0, "stand-ins", position));
        let cell = |draw: usize| {
            Some(rising[(2 * ranks[draw] + 1) * rising.len() / (2 * DRAWS)]).filter(|cell| !cell.is_nan())
        };
        Some(Self {
            cells: std::array::from_fn(cell),
            is_complete,
            other,
            worded,
            vocabulary: texts.map_or(Vec::new(), vocabulary),
        })
    }

    fn is_unknown(&self, column: &Column, row: usize) -> bool {
        match &column.values {
            Values::Categorical { codes, .. } if codes[row] != MISSING => {
                codes[row] >= UNSEEN && self.other.is_none()
            }
            _ => self.is_complete && column.is_missing(row),
        }
    }

    /// These rows of a column with this draw's cell for the unknown ones; and their words, if those are read.
    fn filled(&self, column: &Column, rows: &[usize], draw: usize) -> (Column, Option<Column>) {
        let stand_in = |row: usize| self.is_unknown(column, row).then_some(self.cells[draw]);
        let (codes, unseen) = match &column.values {
            Values::Numeric(values) => {
                let cell = |&row: &usize| stand_in(row).flatten().unwrap_or(values[row]);
                return (column.with_values(Values::Numeric(rows.iter().map(cell).collect())), None);
            }
            Values::Categorical { codes, levels } => (codes, levels),
        };
        let code = |&row: &usize| match stand_in(row) {
            Some(cell) => cell.map_or(MISSING, |cell| cell as u32),
            None if (UNSEEN..MISSING).contains(&codes[row]) => self.other.unwrap_or(MISSING),
            None => codes[row],
        };
        let words = self.worded.as_ref().map(|levels| {
            let is_known = |text: &&String| {
                words::hashes(text).iter().any(|word| self.vocabulary.binary_search(word).is_ok())
            };
            let spelling = |row: usize| unseen.get(codes[row].checked_sub(UNSEEN)? as usize).filter(is_known);
            let text = |row: &usize| spelling(*row).or_else(|| levels.get(code(row) as usize));
            Column::categorical("", rows.iter().map(text)).of_kind(ColumnKind::Text)
        });
        (
            column.with_values(Values::Categorical {
                codes: rows.iter().map(code).collect(),
                levels: Vec::new(),
            }),
            words,
        )
    }
}

impl Unknowns {
    /// Those of a task's features, of which the ones at these positions have their words read too. Those
    /// are its last columns of text.
    pub(crate) fn of(task: &Task, worded: &[usize]) -> Self {
        let texts = &task.texts()[task.texts().len() - worded.len()..];
        let stand_ins = |(position, column)| {
            StandIns::of(
                column,
                position,
                task,
                worded.iter().position(|&own| own == position).map(|index| &texts[index]),
            )
        };
        Self { features: task.features().iter().enumerate().map(stand_ins).collect() }
    }

    fn of_column(&self, position: usize) -> Option<&StandIns> {
        self.features.get(position)?.as_ref()
    }

    /// The positions of the features whose words are read. A pipeline gets those as columns of text, after all others.
    pub(super) fn worded(&self) -> impl Iterator<Item = usize> {
        (0..self.features.len())
            .filter(|&position| self.of_column(position).is_some_and(|own| own.worded.is_some()))
    }

    /// Whether a row of the column at this position gets stand-ins.
    pub(super) fn is_unknown(&self, position: usize, column: &Column, row: usize) -> bool {
        self.of_column(position).is_some_and(|own| own.is_unknown(column, row))
    }

    /// A draw of the column at this position; and its words, if those are read.
    pub(super) fn drawn(
        &self,
        position: usize,
        column: &Column,
        (rows, draw): Draw<'_>,
    ) -> (Column, Option<Column>) {
        self.of_column(position)
            .map_or_else(|| (column.pick(rows), None), |own| own.filled(column, rows, draw))
    }

    /// The columns with one stand-in for each unknown cell, and then the words that are read.
    pub(super) fn completed(&self, columns: &[Column]) -> Vec<Column> {
        let rows = Vec::from_iter(0..columns[0].n_rows());
        let filled = |(position, column): (usize, &Column)| self.drawn(position, column, (&rows, 0));
        let (own, words): (Vec<Column>, Vec<Option<Column>>) = columns.iter().enumerate().map(filled).unzip();
        own.into_iter().chain(words.into_iter().flatten()).collect()
    }

    /// What `compute` gives for each row, with the mean over the draws for a row that has unknown cells. The column
    /// at the position `unread` does not count.
    pub(super) fn averaged(
        &self,
        columns: &[&Column],
        unread: Option<usize>,
        compute: &dyn Fn(&[&Column], Draw<'_>) -> Matrix,
    ) -> Matrix {
        let stand_ins = |position: usize| self.of_column(position).filter(|_| Some(position) != unread);
        let changed = Vec::from_iter((0..columns.len()).map(|position| {
            stand_ins(position).filter(|own| own.worded.is_some() || columns[position].n_missing() > 0)
        }));
        let n_rows = columns[0].n_rows();
        let with = |rows: &[usize], draw: usize| {
            let (mut own, mut words) = (Vec::new(), Vec::new());
            for (&column, changed) in columns.iter().zip(&changed) {
                own.push(match changed {
                    Some(stand_ins) => {
                        let (filled, text) = stand_ins.filled(column, rows, draw);
                        words.extend(text);
                        Cow::Owned(filled)
                    }
                    None if rows.len() == n_rows => Cow::Borrowed(column),
                    None => Cow::Owned(column.pick(rows)),
                });
            }
            compute(&Vec::from_iter(own.iter().map(|column| &**column).chain(&words)), (rows, draw))
        };
        let mut all = with(&Vec::from_iter(0..n_rows), 0);
        let unsure =
            Vec::from_iter(columns.iter().zip(&changed).filter_map(|(column, own)| Some((column, (*own)?))));
        let rows = Vec::from_iter(
            (0..n_rows).filter(|&row| unsure.iter().any(|(column, own)| own.is_unknown(column, row))),
        );
        for draw in (1..DRAWS).filter(|_| !rows.is_empty()) {
            for (&row, values) in rows.iter().zip(with(&rows, draw).rows()) {
                all.row_mut(row)
                    .iter_mut()
                    .zip(values)
                    .for_each(|(mean, value)| *mean += (value - *mean) / (draw + 1) as f64);
            }
        }
        all
    }

    /// [`averaged`](Self::averaged), in a graph. The code of an unseen level is the one after that of a missing value.
    pub(super) fn export<'g>(
        &self,
        inputs: &[GraphColumn<'g>],
        unread: Option<usize>,
        compute: &dyn Fn(&[GraphColumn<'g>]) -> Option<Tensor<'g>>,
    ) -> Option<Tensor<'g>> {
        let graph = inputs[0].0.graph;
        let (mut known, mut unknown) = (inputs.to_vec(), Vec::new());
        for (position, (cells, levels)) in known.iter_mut().enumerate() {
            let own = self.of_column(position).filter(|_| Some(position) != unread);
            let Some(missing) = levels.map(|levels| levels.len() as i64) else {
                unknown.extend(own.map(|own| (position, own, cells.map("IsNaN"))));
                continue;
            };
            let is_unseen = cells.with("Greater", graph.integers([missing]));
            let is_missing = cells.with("Equal", graph.integers([missing]));
            unknown.extend(own.and_then(|own| match (own.is_complete, own.other) {
                (true, None) => Some((position, own, is_unseen.with("Or", is_missing))),
                (true, Some(_)) => Some((position, own, is_missing)),
                (false, None) => Some((position, own, is_unseen)),
                (false, Some(_)) => None,
            }));
            *cells = is_unseen
                .choose(graph.integers([own.and_then(|own| own.other).map_or(missing, i64::from)]), *cells);
        }
        let Some(is_unsure) = unknown.iter().map(|own| own.2).reduce(|a, b| a.with("Or", b)) else {
            return compute(&known);
        };
        // Each row has its first draw, and only an unsure one has the others.
        let is_first = graph.vector((0..DRAWS).map(|draw| f64::from(draw == 0))).with("Greater", 0.5);
        let needed = is_unsure.with("Or", is_first);
        let (rows, draws, places) = needed.listed(DRAWS);
        known.iter_mut().for_each(|(cells, _)| *cells = cells.at(rows));
        for (position, own, is_unknown) in unknown {
            let (cells, levels) = known[position];
            let missing = levels.map_or(f64::NAN, |levels| levels.len() as f64);
            let drawn = graph
                .matrix(&Matrix::from_fn(DRAWS, 1, |draw, _| own.cells[draw].unwrap_or(missing)))
                .at(draws);
            known[position].0 = is_unknown
                .at(rows)
                .choose(if levels.is_some() { drawn.cast(Element::Int64) } else { drawn }, cells);
        }
        Some(compute(&known)?.at(places).collapse("ReduceSum", 1) / DRAWS as f64)
    }

    /// Whether it suits a model of such columns.
    pub(super) fn is_sound(&self, columns: &[Column]) -> bool {
        let suits = |(own, column): (&Option<StandIns>, &Column)| match (own, &column.values) {
            (None, _) => true,
            (Some(own), Values::Numeric(_)) => {
                own.worded.is_none() && own.cells.iter().all(|cell| cell.is_some_and(f64::is_finite))
            }
            (Some(own), Values::Categorical { levels, .. }) => {
                let mut codes = own.cells.iter().flatten().copied().chain(own.other.map(f64::from));
                !column.is_text() && codes.all(|code| (0.0..levels.len() as f64).contains(&code))
            }
        };
        self.features.len() <= columns.len() && self.features.iter().zip(columns).all(suits)
    }
}
