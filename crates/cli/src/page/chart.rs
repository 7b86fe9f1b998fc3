//! Lines and dots between two axes. This places them; `templates/chart.html` draws them.

use askama::Template;

use super::filters;
use crate::text::pieces::{percent, significant};

/// So many classes get a colour of their own. The rest share grey, which is the next one.
pub(super) const COLOURS: usize = 7;

/// The plot's area within a picture of 320 × 212.
const LEFT: f64 = 62.0;
const RIGHT: f64 = 302.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 192.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Line,
    LineWithDots,
    Cloud,
}

pub(super) struct Series {
    /// Its name in the legend, if there is one.
    pub name: Option<String>,
    /// Its class in the style sheet.
    pub colour: String,
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone)]
pub(super) struct Axis {
    pub title: String,
    ends: [f64; 2],
    /// The ends as text, for a gauge.
    end_labels: [String; 2],
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that holds these values, with ticks at round numbers.
    pub(super) fn around(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = values
            .into_iter()
            .fold((f64::MAX, f64::MIN), |ends, value| (ends.0.min(value), ends.1.max(value)));
        let margin = if high - low > 1e-9 * high.abs() { 0.0 } else { (high.abs() / 10.0).max(1e-3) };
        let (low, high) = (low - margin, high + margin);
        let unit = 10f64.powf(((high - low) / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|own| own * unit)
            .into_iter()
            .find(|step| 5.01 * step >= high - low)
            .unwrap_or(10.0 * unit);
        let (size, decimals) = (low.abs().max(high.abs()), (-step.log10().floor()).max(0.0) as usize);
        let label = |value: f64| match size {
            _ if value == 0.0 => "0".to_owned(),
            1e-3..1e6 => format!("{value:.decimals$}"),
            1e6..1e10 if step >= 1e4 => {
                format!("{:.*}M", (6.0 - step.log10().floor()).max(0.0) as usize, value / 1e6)
            }
            _ => {
                format!("{value:.*e}", (size.log10().floor() - step.log10().floor()).clamp(0.0, 4.0) as usize)
            }
        };
        let ticks =
            ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(|tick| tick as f64 * step);
        Self {
            title: title.into(),
            ends: [low, high],
            end_labels: [low, high].map(significant),
            ticks: ticks.map(|tick| (tick, label(tick))).collect(),
        }
    }

    /// An axis of shares from 0 that holds these, with ticks in percent.
    pub(super) fn of_shares(title: impl Into<String>, shares: impl IntoIterator<Item = f64>) -> Self {
        let mut axis = Self::around(title, shares.into_iter().chain([0.0, 1e-3]).map(|share| 100.0 * share));
        axis.ticks.iter_mut().for_each(|tick| *tick = (tick.0 / 100.0, format!("{}%", tick.1)));
        axis.ends = axis.ends.map(|end| end / 100.0);
        axis.end_labels = axis.ends.map(percent);
        axis
    }

    /// The same axis of days since 1970, with the dates of its ends as ticks.
    pub(super) fn of_dates(self) -> Self {
        let end_labels = self.ends.map(|days| metakin_api::date_as_text(days.floor()).unwrap_or_default());
        Self { ticks: self.ends.into_iter().zip(end_labels.clone()).collect(), end_labels, ..self }
    }

    /// A value's place on a gauge, in percent of its width.
    pub(super) fn place(&self, value: &f64) -> String {
        format!("{:.1}", 4.0 + 92.0 * self.share(*value))
    }

    /// Which part of a tick's label stands at its place. A long one near an end runs inwards, so that it stays in the
    /// picture.
    fn anchor(&self, (value, label): &(f64, String)) -> &'static str {
        match self.share(*value) {
            ..0.12 if label.len() > 4 => "start",
            0.88.. if label.len() > 4 => "end",
            _ => "middle",
        }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }
}

#[derive(Template)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub style: Style,
    /// What the line on which both axes agree stands for, if it is drawn. They must then have the same ends.
    pub diagonal: Option<&'static str>,
}

impl Chart {
    fn across(&self, value: &f64) -> String {
        format!("{:.1}", LEFT + (RIGHT - LEFT) * self.x.share(*value))
    }

    fn up(&self, value: &f64) -> String {
        format!("{:.1}", BOTTOM - (BOTTOM - TOP) * self.y.share(*value))
    }
}

/// A dot on a track for each of some levels.
#[derive(Template)]
#[template(path = "levels.html")]
pub(super) struct Levels {
    pub title: String,
    pub axis: Axis,
    /// The dots' class in the style sheet.
    pub colour: String,
    /// Each level, with its value as text and as a number.
    pub rows: Vec<(String, String, f64)>,
    pub note: Option<String>,
}
