//! The settings of an algorithm: what each allows, and where a search draws it from.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::base::random::Stream;
use crate::data::Encoding;

/// One setting. A choice is held as the position of its word.
#[derive(Debug)]
pub(super) struct Setting {
    pub name: &'static str,
    pub allowed: Allowed,
    /// `None` if it follows from the table.
    pub default: Option<f64>,
    pub draw: Draw,
}

#[derive(Debug)]
pub(super) enum Allowed {
    Whole(f64, f64),
    Real(f64, f64),
    Choice(&'static [&'static str]),
}

/// Where a search draws a setting from.
#[derive(Debug)]
pub(super) enum Draw {
    Never,
    /// Evenly on a logarithmic scale, to two digits.
    Between(f64, f64),
    Among(&'static [f64]),
}

pub(super) const fn whole(
    name: &'static str,
    least: f64,
    most: f64,
    default: Option<f64>,
    draw: Draw,
) -> Setting {
    Setting { name, allowed: Allowed::Whole(least, most), default, draw }
}

pub(super) const fn real(
    name: &'static str,
    least: f64,
    most: f64,
    default: Option<f64>,
    draw: Draw,
) -> Setting {
    Setting { name, allowed: Allowed::Real(least, most), default, draw }
}

/// Whether a booster gets generated features beside the given columns.
pub(super) const INPUTS: Setting = Setting {
    name: "inputs",
    allowed: Allowed::Choice(&["given", "generated"]),
    default: Some(0.0),
    draw: Draw::Never,
};

/// How the columns become numbers, for the algorithms whose bare id has the plain encoding.
pub(super) const ENCODING: Setting = Setting {
    name: "encoding",
    allowed: Allowed::Choice(&["plain", "rich", "robust"]),
    default: Some(0.0),
    draw: Draw::Among(&[1.0, 2.0]),
};

/// How the columns become numbers, for the algorithms that are robust by default.
pub(super) const ROBUST_ENCODING: Setting =
    Setting { default: Some(2.0), draw: Draw::Among(&[1.0, 2.0, 2.0]), ..ENCODING };

/// An algorithm's settings, and the values that differ from their defaults.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hyperparameters {
    pub(super) space: &'static [Setting],
    pub(super) given: &'static [(&'static str, f64)],
}

impl Setting {
    pub(super) fn parse(&self, text: &str) -> Option<f64> {
        let within = |least: f64, most: f64| text.parse().ok().filter(|value| (least..=most).contains(value));
        match self.allowed {
            Allowed::Whole(least, most) => within(least, most).filter(|value: &f64| value.fract() == 0.0),
            Allowed::Real(least, most) => within(least, most),
            Allowed::Choice(words) => {
                words.iter().position(|&word| word == text).map(|position| position as f64)
            }
        }
        .map(|value| value + 0.0)
    }

    pub(super) fn written(&self, value: f64) -> String {
        if let Allowed::Choice(words) = self.allowed {
            words[value as usize].to_owned()
        } else {
            value.to_string()
        }
    }

    /// What it allows, in words.
    pub(super) fn range(&self) -> String {
        match self.allowed {
            Allowed::Whole(least, most) => format!("a whole number from {least} to {most}"),
            Allowed::Real(least, most) => format!("a number from {least} to {most}"),
            Allowed::Choice(words) => format!("one of {}", words.join(", ")),
        }
    }

    pub(super) fn drawn(&self, draw: &Draw, random: &mut Stream) -> Option<f64> {
        match *draw {
            Draw::Never => None,
            Draw::Among(values) => values.choose(random).copied(),
            Draw::Between(least, most) => {
                let value: f64 =
                    format!("{:.1e}", random.random_range(least.ln()..most.ln()).exp()).parse().ok()?;
                Some(if matches!(self.allowed, Allowed::Whole(..)) { value.round() } else { value })
            }
        }
    }
}

impl Hyperparameters {
    /// The defaults of these settings.
    pub(super) const fn of(space: &'static [Setting]) -> Self {
        Self { space, given: &[] }
    }

    /// The setting's value, unless it follows from the table.
    pub(super) fn get(self, setting: &Setting) -> Option<f64> {
        self.given.iter().find(|(name, _)| *name == setting.name).map(|&(_, value)| value).or(setting.default)
    }

    pub(super) fn real(self, setting: &Setting) -> f64 {
        self.get(setting).expect("the setting has a default")
    }

    /// A whole number, or the position of a choice.
    pub(super) fn whole(self, setting: &Setting) -> usize {
        self.real(setting) as usize
    }

    /// The encoding that was asked for, if one was.
    pub(super) fn encoding(self) -> Option<Encoding> {
        if self.whole(&INPUTS) == 1 {
            return Some(Encoding::Generated);
        }
        let position = self.get(&Setting { default: None, ..ENCODING })?;
        Some([Encoding::STANDARD, Encoding::Rich, Encoding::Robust][position as usize])
    }
}
