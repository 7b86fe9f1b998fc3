//! The geometry of the report's plots. The template draws it as SVG, and the style sheet colours it, so that the
//! plots follow the reader's light or dark scheme.

use metakin_core::base::random::{permutation, stream};
use metakin_core::beta::{DEFAULT_BINS, frequencies};
use metakin_core::numeric::statistics::{descending_order, extremes};
use metakin_core::recommendation::Ranked;
use metakin_core::{Matrix, Task};

/// The classes that get a colour of their own: those of Okabe and Ito. The rest share grey, the next one.
const COLOURS: usize = 7;

/// The most dots on the map.
const MAX_DOTS: usize = 2500;

/// The shades of suspicion on the map.
pub(super) const SHADES: usize = 5;

pub(super) struct Legend {
    /// The name and the rows of each colour.
    pub entries: Vec<(String, usize)>,
    colour_of_class: Vec<usize>,
}

impl Legend {
    pub(super) fn new(task: &Task) -> Self {
        let counts = task.class_counts();
        let largest_first = descending_order(&counts.iter().map(|&count| count as f64).collect::<Vec<_>>());
        let (own, rest) =
            largest_first.split_at(if counts.len() <= COLOURS + 1 { counts.len() } else { COLOURS });
        let mut entries: Vec<_> =
            own.iter().map(|&class| (task.classes()[class].clone(), counts[class])).collect();
        entries.extend((!rest.is_empty()).then(|| {
            (format!("{} other classes", rest.len()), rest.iter().map(|&class| counts[class]).sum())
        }));
        let colour = |class| own.iter().position(|&other| other == class).unwrap_or(COLOURS);
        Self { entries, colour_of_class: (0..counts.len()).map(colour).collect() }
    }

    fn colour(&self, label: u32) -> usize {
        self.colour_of_class[label as usize]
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
        let (least, greatest) = extremes(
            forecasts.take(ranking.len() * 3 / 4 + 1).flat_map(|forecast| [forecast.low, forecast.high]),
        );
        let place = |score: f64| {
            (4.0 + 92.0 * (score - least) / (greatest - least).max(1e-9)).clamp(1.5, 98.5).round()
        };
        let bar = |ranked: &Ranked| {
            ranked.forecast.filter(|forecast| forecast.expected_score >= least).map(|forecast| Self {
                low: place(forecast.low),
                expected: place(forecast.expected_score),
                high: place(forecast.high),
            })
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
    pub(super) fn new(betas: &[f64], labels: &[u32], legend: &Legend) -> Self {
        let greatest = extremes(betas.iter().copied()).1;
        let end = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5].into_iter().find(|&end| greatest <= end).unwrap_or(1.0);
        let of_colour = |colour: usize| {
            let own = betas.iter().zip(labels).filter(|&(_, &label)| legend.colour(label) == colour);
            let shares = frequencies(&own.map(|(beta, _)| beta / end).collect::<Vec<_>>(), DEFAULT_BINS);
            let tallest = extremes(shares.iter().copied()).1;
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
    pub(super) fn new(x: &Matrix, suspicions: &[f64], labels: &[u32], legend: &Legend, seed: u64) -> Self {
        // In random order, so that no class is always drawn on top; but the grey of the rest lies beneath.
        let mut rows = permutation(labels.len(), &mut stream(seed, "map", 0));
        rows.truncate(MAX_DOTS);
        let (places, variance_share) = metakin_core::answers::hardness::map(&x.select_rows(&rows));
        let dot = |(&row, [x, y]): (&usize, [f64; 2])| Dot {
            x: (20.0 + 960.0 * x) as u16,
            y: (730.0 - 710.0 * y) as u16,
            colour: legend.colour(labels[row]),
            shade: (((1.0 - suspicions[row]) * SHADES as f64) as usize).min(SHADES - 1),
        };
        let mut dots: Vec<Dot> = rows.iter().zip(places).map(dot).collect();
        dots.sort_by_key(|dot| dot.colour != COLOURS);
        Self { radius: (200.0 / (dots.len() as f64).sqrt()).clamp(6.0, 13.0) as u16, dots, variance_share }
    }
}
