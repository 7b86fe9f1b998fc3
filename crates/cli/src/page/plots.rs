//! The geometry of the report's plots. The template draws it as SVG, and the style sheet colours it, so that the
//! plots follow the reader's light or dark scheme.

use std::cmp::Reverse;

use metakin_api::hardness::{DEFAULT_BINS, frequencies};
use metakin_api::inspect::Class;
use metakin_api::recommend::Ranked;
use metakin_api::report::{self, SampledRow};

use super::chart::COLOURS;

/// The shades of suspicion on the map.
pub(super) const SHADES: usize = 5;

pub(super) struct Legend {
    /// The name and the rows of each colour.
    pub entries: Vec<(String, usize)>,
    colour_of_class: Vec<usize>,
}

impl Legend {
    /// The fifths of a regression stay in their order.
    pub(super) fn new(classes: &[Class], is_regression: bool) -> Self {
        let counts: Vec<usize> = classes.iter().map(|class| class.rows).collect();
        let mut largest_first: Vec<usize> = (0..counts.len()).collect();
        largest_first
            .sort_by_key(|&class| (is_regression.then_some(&classes[class].name), Reverse(counts[class])));
        let (own, rest) =
            largest_first.split_at(if counts.len() <= COLOURS + 1 { counts.len() } else { COLOURS });
        let mut entries: Vec<_> =
            own.iter().map(|&class| (classes[class].name.clone(), counts[class])).collect();
        entries.extend((!rest.is_empty()).then(|| {
            (format!("{} other classes", rest.len()), rest.iter().map(|&class| counts[class]).sum())
        }));
        let colour = |class| own.iter().position(|&other| other == class).unwrap_or(COLOURS);
        Self { entries, colour_of_class: (0..counts.len()).map(colour).collect() }
    }

    fn colour(&self, row: &SampledRow) -> usize {
        self.colour_of_class[row.class]
    }
}

/// A learner's range and expected score, in percent of the width. The scale spans the learners that are in the running.
pub(super) struct RangeBar {
    pub low: f64,
    pub expected: f64,
    pub high: f64,
}

impl RangeBar {
    pub(super) fn each(ranking: &[Ranked]) -> Vec<Option<Self>> {
        let forecasts = ranking.iter().filter_map(|ranked| ranked.forecast);
        let ends =
            forecasts.take(ranking.len() * 3 / 4 + 1).flat_map(|forecast| [forecast.low, forecast.high]);
        let (least, greatest) =
            (ends.clone().fold(f64::INFINITY, f64::min), ends.fold(f64::NEG_INFINITY, f64::max));
        let place = |score: f64| {
            (4.0 + 92.0 * (score - least) / (greatest - least).max(f64::MIN_POSITIVE))
                .clamp(1.5, 98.5)
                .round()
        };
        let bar = |ranked: &Ranked| {
            ranked.forecast.filter(|forecast| (least..=greatest).contains(&forecast.expected_score)).map(
                |forecast| Self {
                    low: place(forecast.low),
                    expected: place(forecast.expected_score),
                    high: place(forecast.high),
                },
            )
        };
        ranking.iter().map(bar).collect()
    }
}

pub(super) struct Histogram {
    /// The axis ends here, a round number above every β: among many classes, all are low.
    pub end: f64,
    /// For each colour, its rows in each bin of β, as a percentage of its fullest bin.
    pub heights: Vec<Vec<f64>>,
}

impl Histogram {
    pub(super) fn new(sample: &[SampledRow], legend: &Legend) -> Self {
        let greatest = sample.iter().map(|row| row.beta).fold(0.0, f64::max);
        let end = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5].into_iter().find(|&end| greatest <= end).unwrap_or(1.0);
        let of_colour = |colour: usize| {
            let own = sample.iter().filter(|row| legend.colour(row) == colour);
            let shares = frequencies(&own.map(|row| row.beta / end).collect::<Vec<_>>(), DEFAULT_BINS);
            let tallest = shares.iter().copied().fold(0.0, f64::max);
            shares.iter().map(|share| (100.0 * share / tallest).ceil()).collect()
        };
        Self { end, heights: (0..legend.entries.len()).map(of_colour).collect() }
    }
}

pub(super) struct Dot {
    /// From 0 to 1000.
    pub x: u16,
    pub y: u16,
    pub colour: usize,
    /// From 0 for the most suspect rows.
    pub shade: usize,
}

pub(super) struct Map {
    pub dots: Vec<Dot>,
    pub radius: u16,
    pub variance_share: f64,
}

impl Map {
    pub(super) fn new(map: &report::Map, legend: &Legend) -> Self {
        let dot = |(row, [x, y]): &(SampledRow, [f64; 2])| Dot {
            x: (20.0 + 960.0 * x) as u16,
            y: (730.0 - 710.0 * y) as u16,
            colour: legend.colour(row),
            shade: (((1.0 - row.suspicion) * SHADES as f64) as usize).min(SHADES - 1),
        };
        let mut dots: Vec<Dot> = map.points.iter().map(dot).collect();
        // The points come in random order, so no class is always on top. Only the grey ones go beneath.
        dots.sort_by_key(|dot| dot.colour != COLOURS);
        Self {
            radius: (200.0 / (dots.len() as f64).sqrt()).clamp(6.0, 13.0) as u16,
            dots,
            variance_share: map.variance_share,
        }
    }
}
