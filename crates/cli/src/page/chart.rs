//! Lines and dots between two axes. This places them; `templates/chart.html` draws them.

use askama::Template;

use super::filters;

/// The plot's area within a picture of 320 × 230.
const LEFT: f64 = 58.0;
const RIGHT: f64 = 310.0;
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
    pub points: Vec<[f64; 2]>,
}

pub(super) struct Axis {
    title: String,
    ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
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
            _ => {
                format!("{value:.*e}", (size.log10().floor() - step.log10().floor()).clamp(0.0, 4.0) as usize)
            }
        };
        let ticks =
            ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(|tick| tick as f64 * step);
        Self {
            title: title.into(),
            ends: [low, high],
            ticks: ticks.map(|tick| (tick, label(tick))).collect(),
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
    /// Whether to draw the line on which both axes agree. They must then have the same ends.
    pub has_diagonal: bool,
}

impl Chart {
    fn across(&self, value: &f64) -> String {
        format!("{:.1}", LEFT + (RIGHT - LEFT) * self.x.share(*value))
    }

    fn up(&self, value: &f64) -> String {
        format!("{:.1}", BOTTOM - (BOTTOM - TOP) * self.y.share(*value))
    }
}
