//! What each column contributes to a pipeline's output: its Shapley value.
//!
//! A column that is absent takes its cells from a *background* of typical training cells. The columns are switched from
//! a background row to the row's own, one by one and in several orders, and each is credited with the change that it
//! makes. So the contributions sum to the output less the background's mean, whatever the model.
//!
//! Trees and linear models know the exact Shapley values of their scores. Those are switched in place of the cells, which
//! costs far less, and is exact where the output is the score. Among few columns, that is done only where it is exact.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::pipeline::{Member, Pipeline};
use super::variation::write;
use crate::base::random::{permutation, stream};
use crate::base::runtime::checkpoint;
use crate::data::Encoder;
use crate::data::table::Column;
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::numeric::statistics::mean;
use crate::predictors::follow::{Afterwards, Follow};

/// The first so many rows of the background are switched from, each in an order of its own.
pub(super) const ORDERS: usize = 16;

/// Among so few columns, every row of the background is switched from.
const FEW_COLUMNS: usize = 6;

/// Rows are taken in blocks of about this many Shapley values for each member, and within these numbers of rows.
const BLOCK_CELLS: usize = 1 << 16;
const BLOCK_ROWS: (usize, usize) = (64, 512);

/// An encoder with its members, made ready.
struct Part<'a> {
    encoder: &'a Encoder,
    members: &'a [Member],
    background: Matrix,
    /// The distinct sets of columns that encoded ones come from, and each encoded column's position among those.
    sources: IndexSet<Vec<usize>>,
    players: Vec<usize>,
    n_inputs: usize,
    /// For each member that knows its Shapley values: its mean score, and the background's values less their mean.
    usual: Vec<Option<(Vec<f64>, Matrix)>>,
}

impl<'a> Part<'a> {
    fn new((encoder, members): &'a (Encoder, Vec<Member>), background: &[&Column], n_draws: usize) -> Self {
        let n_inputs = background.len();
        let (mut sources, rows) = (IndexSet::new(), Vec::from_iter(0..background[0].n_rows()));
        let players =
            encoder.origins().into_iter().map(|origin| sources.insert_full(origin.sources).0).collect();
        let background = encoder.encode(background, &rows);
        let mut part = Self { encoder, members, background, sources, players, n_inputs, usual: Vec::new() };
        let first = part.background.select_rows(&rows[..n_draws]);
        let usual = |member: &Member| {
            (n_inputs > FEW_COLUMNS || member.predictor.is_its_score()).then_some(())?;
            let (mut values, scores) =
                (part.shapley_values(member, &first)?, member.predictor.shape.as_ref()?.scores(&first));
            let means = |all: &Matrix| {
                Vec::from_iter((0..all.n_columns()).map(|own| mean(&Vec::from_iter(all.column(own)))))
            };
            let (centres, mut base) = (means(&values), means(&scores));
            centres.chunks(base.len()).for_each(|own| add_scaled(&mut base, -1.0, own));
            (0..values.n_rows()).for_each(|row| add_scaled(values.row_mut(row), -1.0, &centres));
            Some((base, values))
        };
        part.usual = members.iter().map(usual).collect();
        part
    }

    /// The Shapley values of a member's scores, column after column, if it knows them. What comes from several columns
    /// is shared equally among them.
    fn shapley_values(&self, member: &Member, x: &Matrix) -> Option<Matrix> {
        let of_players = member.predictor.shape.as_ref()?.shapley_values(
            x,
            &self.background,
            &self.players,
            self.sources.len(),
        )?;
        let n_scores = of_players.n_columns() / self.sources.len();
        let mut values = Matrix::zeros(x.n_rows(), self.n_inputs * n_scores);
        for (row, of_players) in of_players.rows().enumerate() {
            for (sources, own) in self.sources.iter().zip(of_players.chunks(n_scores)) {
                for source in sources {
                    add_scaled(
                        &mut values.row_mut(row)[source * n_scores..][..n_scores],
                        1.0 / sources.len() as f64,
                        own,
                    );
                }
            }
        }
        Some(values)
    }
}

/// A part on the way from one row of the background to some rows.
struct Walk<'a> {
    part: &'a Part<'a>,
    x: Matrix,
    /// For each member that knows them, the rows' Shapley values.
    values: Vec<Option<Matrix>>,
    /// For each column, the encoded ones that come from it.
    encoded: Vec<Vec<usize>>,
    /// The rows so far, and for each encoded column how many of its sources have not been switched.
    mixed: Matrix,
    waiting: Vec<usize>,
    /// Each member's scores so far if it knows its values, or else its follower; and its calibrated outputs.
    scores: Vec<Option<Matrix>>,
    followers: Vec<Option<Box<dyn Follow + 'a>>>,
    outputs: Vec<Matrix>,
}

impl<'a> Walk<'a> {
    fn new(part: &'a Part<'a>, columns: &[&Column], rows: &[usize]) -> Self {
        let (x, mut encoded) = (part.encoder.encode(columns, rows), vec![Vec::new(); part.n_inputs]);
        for (column, &player) in part.players.iter().enumerate() {
            part.sources[player].iter().for_each(|&source| encoded[source].push(column));
        }
        let values = part
            .members
            .iter()
            .zip(&part.usual)
            .map(|(member, usual)| usual.as_ref().and_then(|_| part.shapley_values(member, &x)))
            .collect();
        let (waiting, scores, followers, outputs) = Default::default();
        Self { part, mixed: Matrix::zeros(0, 0), x, values, encoded, waiting, scores, followers, outputs }
    }

    /// Gives every row the cells of this row of the background.
    fn start(&mut self, draw: usize) {
        let (part, n_rows) = (self.part, self.x.n_rows());
        if self.values.iter().any(Option::is_none) {
            self.mixed = part.background.select_rows(&vec![draw; n_rows]);
        }
        self.waiting = part.players.iter().map(|&player| part.sources[player].len()).collect();
        let scores = |(base, values): &(Vec<f64>, Matrix)| {
            let mut own = base.clone();
            values.row(draw).chunks(base.len()).for_each(|values| add_scaled(&mut own, 1.0, values));
            Matrix::from_fn(n_rows, own.len(), |_, score| own[score])
        };
        self.scores = part.usual.iter().map(|usual| usual.as_ref().map(scores)).collect();
        let members = || part.members.iter().zip(&self.scores);
        self.followers = members()
            .map(|(member, scores)| scores.is_none().then(|| member.predictor.follow(&self.mixed)))
            .collect();
        let outputs = |(member, scores): (&Member, &Option<Matrix>)| match scores {
            Some(scores) => member.outputs_of(n_rows, scores.clone()),
            None => member.outputs(&self.mixed),
        };
        self.outputs = members().map(outputs).collect();
    }

    /// Gives the rows their own cells in one column.
    fn switch(&mut self, column: usize, draw: usize) {
        let (is_mixed, n_rows) = (self.mixed.n_rows() > 0, self.x.n_rows());
        let ready = self.encoded[column].iter().filter(|&&own| {
            self.waiting[own] -= 1;
            is_mixed && self.waiting[own] == 0
        });
        let changes = write(&mut self.mixed, ready.map(|&own| (own, self.x.column(own).collect())));
        for (index, member) in self.part.members.iter().enumerate() {
            let moved = match (&mut self.scores[index], &self.values[index], &self.part.usual[index]) {
                (Some(scores), Some(values), Some((base, usual))) => {
                    let (own, mut is_moved) = (column * base.len()..(column + 1) * base.len(), false);
                    let usual = &usual.row(draw)[own.clone()];
                    for (row, values) in values.rows().enumerate() {
                        for ((score, value), usual) in
                            scores.row_mut(row).iter_mut().zip(&values[own.clone()]).zip(usual)
                        {
                            *score += value - usual;
                            is_moved |= value != usual;
                        }
                    }
                    is_moved.then(|| scores.clone())
                }
                _ => (self.followers[index].as_mut().filter(|_| !changes.is_empty()))
                    .and_then(|follower| follower.scores(&self.mixed, &changes, Afterwards::Keep)),
            };
            if let Some(scores) = moved {
                self.outputs[index] = member.outputs_of(n_rows, scores);
            }
        }
    }
}

impl Pipeline {
    /// For each row: the background's mean of what `read` takes from the outputs, and then each column's contribution.
    pub(super) fn contributions(
        &self,
        columns: &[&Column],
        background: &[&Column],
        read: &(dyn Fn(&[f64]) -> f64 + Sync),
    ) -> Matrix {
        let (n_rows, n_inputs) = (columns[0].n_rows(), columns.len());
        let n_draws = background[0].n_rows().min(if n_inputs > FEW_COLUMNS { ORDERS } else { usize::MAX });
        let parts: Vec<_> = self.parts.par_iter().map(|part| Part::new(part, background, n_draws)).collect();
        let dependents = self.dependents();
        let used =
            Vec::from_iter((0..n_inputs).filter(|&column| dependents.iter().any(|own| own.reads(column))));
        let block_rows =
            (BLOCK_CELLS / (n_inputs * self.n_outputs)).min(n_rows / rayon::current_num_threads());
        let block_rows = block_rows.clamp(BLOCK_ROWS.0, BLOCK_ROWS.1).next_multiple_of(BLOCK_ROWS.0);
        let mut all = Matrix::zeros(n_rows, 1 + n_inputs);
        all.values_mut().par_chunks_mut(block_rows * (1 + n_inputs)).enumerate().for_each(|(block, sums)| {
            let rows = Vec::from_iter((block * block_rows..n_rows).take(block_rows));
            let mut walks = Vec::from_iter(parts.iter().map(|part| Walk::new(part, columns, &rows)));
            for draw in 0..n_draws {
                // Each order is followed by its reverse, which makes the values of a pair's interaction exact.
                let mut order = permutation(used.len(), &mut stream(0, "contributions", draw / 2));
                if draw % 2 == 1 {
                    order.reverse();
                }
                walks.iter_mut().for_each(|walk| walk.start(draw));
                let mut before = vec![0.0; rows.len()];
                for column in [None].into_iter().chain(order.into_iter().map(|own| Some(used[own]))) {
                    checkpoint();
                    column.inspect(|&column| walks.iter_mut().for_each(|walk| walk.switch(column, draw)));
                    let mut blended = vec![0.0; rows.len() * self.n_outputs];
                    for (member, outputs) in
                        walks.iter().flat_map(|walk| walk.part.members.iter().zip(&walk.outputs))
                    {
                        member.add_to(&mut blended, outputs);
                    }
                    self.calibrate(&mut blended);
                    for ((outputs, before), sums) in
                        blended.chunks(self.n_outputs).zip(&mut before).zip(sums.chunks_mut(1 + n_inputs))
                    {
                        let now = read(outputs);
                        sums[column.map_or(0, |column| 1 + column)] +=
                            (now - std::mem::replace(before, now)) / n_draws as f64;
                    }
                }
            }
        });
        all
    }
}
