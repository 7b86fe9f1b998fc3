//! The setting by which a regression learns the root or the logarithm of its target.

use super::Training;
use super::settings::{Allowed, Draw, Hyperparameters, Setting};
use crate::predictors::Curve;

/// A root or a logarithm suits a skewed target. Only regression has this setting.
pub(super) const TARGET: Setting = Setting {
    name: "target",
    allowed: Allowed::Choice(&["raw", "root", "log"]),
    default: Some(0.0),
    draw: Draw::Never,
};

impl Curve {
    pub(super) fn of(settings: Hyperparameters) -> Self {
        [Self::Raw, Self::Root, Self::Log][settings.whole(&TARGET)]
    }
}

impl Training {
    /// Its numbers as a learner with these settings sees them: with a mean of 0 and a deviation of 1.
    pub(super) fn scaled_targets(&self, settings: Hyperparameters) -> Vec<f64> {
        self.transform(Curve::of(settings)).apply(self.numbers())
    }
}
