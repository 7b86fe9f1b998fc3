//! Which pieces each encoding makes of a column.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::calendar::Cycle;
use super::inner::Inner;
use super::pieces::{Piece, keys, texts, whole_keys};
use super::plain::{Affine, Imputation, LEVEL_CAP, Levels, Scaling};
use super::screening;
use super::series::RecentStatistics;
use super::statistics::Statistics;
use super::text::{ScoredTexts, Scorer};
use crate::data::key::GroupKey;
use crate::data::table::{Column, ColumnKind, Values};
use crate::data::words;
use crate::numeric::statistics::{counts, extremes};

/// Above this many levels, trees get target statistics beside the levels themselves.
const FEW_LEVELS: usize = 6;

/// The first so many columns with more than the second number of levels also get statistics of their pairs.
const PAIRED_COLUMNS: usize = 9;
const PAIRED_LEVELS: usize = 64;

/// The first so many columns of dates also give the days between each two of them.
const PAIRED_DATES: usize = 6;

/// How a learner wants its columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Encoding {
    /// Scaled numbers and one-hot categories, and nothing else.
    Plain(Scaling),
    /// Plain columns, with flags for missing values, calendar parts, target statistics and text. Numbers are standardised.
    Rich,
    /// The rich encoding, with numbers scaled robustly and bounded.
    Robust,
    /// The rich encoding for trees that route missing values and split categories themselves.
    Native,
    /// The native encoding, and then features that are generated from several columns.
    Generated,
}

impl Encoding {
    /// The encoding of the `standard` portfolio.
    pub(crate) const STANDARD: Self = Self::Plain(Scaling::Standard);
}

/// The rows that an encoder is fitted on.
pub(crate) struct Source<'a> {
    /// The features, then the columns of text.
    pub columns: Vec<&'a Column>,
    pub imputation: Imputation,
    /// If the table has series: the names of the columns that tell them, and every row's time.
    pub series: Option<(&'a [String], &'a [u32])>,
    /// Whether a pair of levels that one row alone has gets no statistics.
    pub pools_lone_levels: bool,
    pub rows: &'a [usize],
    /// Makes their inner folds, which most tables have no need of.
    pub inner: Box<dyn Fn() -> Inner + Sync + 'a>,
}

impl Source<'_> {
    /// For each column: its pieces, and what `take` makes of each column of their values.
    pub(super) fn fit<T: Send>(
        &self,
        encoding: Encoding,
        scored: &ScoredTexts,
        take: impl Fn(&[f64], bool) -> T + Sync,
    ) -> Vec<(Vec<Piece>, Vec<T>)> {
        let inner = OnceLock::new();
        let inner = || inner.get_or_init(&self.inner);
        let kept = screening::kept(&self.columns, self.rows, inner);
        let of_column = |(index, &column): (usize, &&Column)| {
            crate::base::runtime::checkpoint();
            let (mut pieces, mut taken) = (Vec::new(), Vec::new());
            if !kept[index] {
                return (pieces, taken);
            }
            let mut add = |piece: Piece, values: Vec<f64>| {
                taken.extend(
                    values
                        .chunks(self.rows.len())
                        .map(|values| take(values, matches!(piece, Piece::Code(_)))),
                );
                pieces.push(piece);
            };
            if column.is_text() {
                let (scorer, values) =
                    scored.of_column(index, || Scorer::fit(&texts(column, self.rows), inner()));
                add(Piece::Text(scorer), values);
                return (pieces, taken);
            }
            for piece in
                self.unlabelled_pieces(column, encoding).into_iter().chain(self.differences(index, encoding))
            {
                let values = piece.values(column, &self.columns, self.rows);
                add(piece, values);
            }
            if column.kind == ColumnKind::Code {
                let min_rows = if self.pools_lone_levels { 2 } else { 1 };
                let (statistics, values) = Statistics::fit(&whole_keys(column, self.rows), inner(), min_rows);
                add(Piece::ByValue(statistics), values);
            }
            let most_levels = if encoding == Encoding::Native { FEW_LEVELS } else { LEVEL_CAP };
            let mut is_plain = column.n_levels() > most_levels;
            if let Some((names, times)) = self.series.filter(|(names, _)| names[0] == column.name)
                && let Some(key) = GroupKey::of(names, &self.columns)
            {
                let (recent, values) = RecentStatistics::fit(key, (&self.columns, times), self.rows, inner());
                add(Piece::Recent(recent), values);
                is_plain &= names.len() > 1;
            }
            for partner in
                is_plain.then_some(None).into_iter().chain(self.partners(index).into_iter().map(Some))
            {
                let keys = keys(column, partner.map(|partner| self.columns[partner]), self.rows);
                let min_rows = if partner.is_some() && self.pools_lone_levels { 2 } else { 1 };
                let (statistics, values) = Statistics::fit(&keys, inner(), min_rows);
                add(Piece::Statistics(partner, statistics), values);
            }
            (pieces, taken)
        };
        self.columns.par_iter().enumerate().map(of_column).collect()
    }

    /// The earlier columns whose levels are paired with this one's.
    fn partners(&self, index: usize) -> Vec<usize> {
        let has_many = |&index: &usize| self.columns[index].n_levels() > PAIRED_LEVELS;
        let earlier = Vec::from_iter((0..index).take_while(|_| has_many(&index)).filter(has_many));
        if earlier.len() < PAIRED_COLUMNS { earlier } else { Vec::new() }
    }

    /// For a column of dates, its distance from each earlier such column.
    fn differences(&self, index: usize, encoding: Encoding) -> Vec<Piece> {
        let is_date = |&index: &usize| self.columns[index].is_date();
        let earlier = Vec::from_iter((0..index).take_while(|_| is_date(&index)).filter(is_date));
        let since = |&earlier: &usize| {
            let days =
                self.rows.iter().map(|&row| self.columns[index].cell(row) - self.columns[earlier].cell(row));
            let (least, greatest) = extremes(days.clone());
            let mut affine = Affine::fit(days, Scaling::Standard);
            affine.bounds = Some([2.0 * least - greatest, 2.0 * greatest - least]);
            (least < greatest)
                .then_some(Piece::Since(earlier, (encoding != Encoding::Native).then_some(affine)))
        };
        earlier.iter().filter(|_| earlier.len() < PAIRED_DATES).filter_map(since).collect()
    }

    fn unlabelled_pieces(&self, column: &Column, encoding: Encoding) -> Vec<Piece> {
        let is_native = encoding == Encoding::Native;
        let values = match &column.values {
            Values::Numeric(values) => self.rows.iter().map(|&row| values[row]),
            Values::Categorical { codes, levels } => {
                let fitted =
                    Levels::fit(self.rows.iter().map(|&row| codes[row]), levels.len(), self.imputation);
                return vec![if is_native { Piece::Code(fitted) } else { Piece::Indicators(fitted) }];
            }
        };
        let mut pieces = vec![match encoding {
            Encoding::Native => Piece::Raw,
            Encoding::Robust => Piece::Clipped(Affine::fit(values.clone(), Scaling::Robust)),
            _ => Piece::Scaled(Affine::fit(values.clone(), Scaling::Standard)),
        }];
        pieces.extend((!is_native && values.clone().any(f64::is_nan)).then_some(Piece::IsMissing));
        if column.is_date() {
            let varies = |cycle: &Cycle| {
                let (least, greatest) = extremes(values.clone().map(|days| cycle.of(days)));
                least < greatest
            };
            pieces.extend(Cycle::ALL.into_iter().filter(varies).map(if is_native {
                Piece::Part
            } else {
                Piece::Wave
            }));
        }
        pieces
    }
}

impl Column {
    /// Whether it has many levels with words in common, and enough rows of rare ones for their words to matter.
    pub(crate) fn has_telling_words(&self) -> bool {
        let Values::Categorical { codes, levels } = &self.values else { return false };
        let n_rare = || {
            counts(codes.iter().copied(), levels.len()).into_iter().filter(|&count| count <= 3).sum::<usize>()
        };
        levels.len() > LEVEL_CAP && 100 * n_rare() >= codes.len() && words::share_words(levels)
    }

    /// What the rich encodings make of the column, in words.
    pub fn used_as(&self) -> String {
        let flag = if self.n_missing() > 0 { ", with its missing values marked" } else { "" };
        match (self.kind, self.n_levels()) {
            (ColumnKind::Number, _) => format!("a number{flag}"),
            (ColumnKind::Date, _) => format!("a day count and calendar parts{flag}"),
            (ColumnKind::Duration, _) => format!("a number of days{flag}"),
            (ColumnKind::Code, _) => format!("a number, and each value's target statistics{flag}"),
            (ColumnKind::Category, _) if self.has_telling_words() => {
                "its common levels, every level's target statistics and frequency, and scores of its words"
                    .to_owned()
            }
            (ColumnKind::Text, _) => "scores of its words and letters".to_owned(),
            (ColumnKind::Category, ..=FEW_LEVELS) => "its levels".to_owned(),
            (ColumnKind::Category, ..=LEVEL_CAP) => {
                "its levels, and for boosting their target statistics".to_owned()
            }
            (ColumnKind::Category, _) => {
                "its common levels, and every level's target statistics and frequency".to_owned()
            }
        }
    }
}
