//! A learner's id: its algorithm, then each setting that differs from the default, as in `extra_trees:min_leaf=3`.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::settings::{Draw, Hyperparameters, Setting};
use super::{CutDown, Learner, portfolio};
use crate::base::random::Stream;
use crate::base::{Error, Result};

impl Learner {
    /// The learner with this id. Hyperparameters follow the algorithm, in any order, after colons or commas.
    pub fn named(id: &str) -> Result<&'static Self> {
        let mut parts = id.split([':', ',']).map(str::trim);
        let name = parts.next().unwrap_or_default();
        let unknown = || Error::unknown("learner", name, portfolio::algorithms().map(|known| known.id));
        let algorithm = portfolio::algorithms().find(|known| known.id == name).ok_or_else(unknown)?;
        let space = algorithm.settings.space;
        let mut values = vec![None; space.len()];
        for part in parts {
            let (name, text) =
                part.split_once('=').map_or((part, ""), |(name, text)| (name.trim(), text.trim()));
            let unknown =
                || Error::unknown("setting of this learner", name, space.iter().map(|setting| setting.name));
            let position = space.iter().position(|setting| setting.name == name).ok_or_else(unknown)?;
            let refusal =
                || Error::Setting(format!("{name} must be {}, and is '{text}'", space[position].range()));
            if values[position].replace(space[position].parse(text).ok_or_else(refusal)?).is_some() {
                return Err(Error::Setting(format!("{name} is set twice")));
            }
        }
        Ok(algorithm.with(&values))
    }

    /// The ids in a list that was divided at every comma, also between the settings of one learner.
    pub(crate) fn rejoined(parts: &[String]) -> Vec<String> {
        let is_setting = |part: &String| part.split(':').next().is_some_and(|first| first.contains('='));
        parts.chunk_by(|_, next| is_setting(next)).map(|parts| parts.join(":")).collect()
    }

    /// Its algorithm, which is its id without the settings.
    pub fn algorithm(&self) -> &'static str {
        self.id.split(':').next().unwrap_or(self.id)
    }

    /// Each setting with its value as an id writes it; `None` for one that follows from the table.
    pub fn settings(&self) -> Vec<(&'static str, Option<String>)> {
        let settings = self.settings.space.iter();
        settings
            .map(|setting| (setting.name, self.settings.get(setting).map(|value| setting.written(value))))
            .collect()
    }

    /// A learner from this algorithm's search space, in which some settings may have `other` draws.
    pub(super) fn drawn(&'static self, other: &[(&str, Draw)], random: &mut Stream) -> &'static Self {
        let drawn = |setting: &Setting| {
            let own = other.iter().find(|(name, _)| *name == setting.name);
            setting.drawn(own.map_or(&setting.draw, |(_, draw)| draw), random)
        };
        self.with(&Vec::from_iter(self.settings.space.iter().map(drawn)))
    }

    /// This algorithm with a value, or none, for each of its settings.
    fn with(&'static self, values: &[Option<f64>]) -> &'static Self {
        // Results name learners for the life of the program, so each distinct one is kept once.
        static KEPT: Mutex<BTreeMap<String, &Learner>> = Mutex::new(BTreeMap::new());
        let changed =
            self.settings.space.iter().zip(values).filter(|(setting, value)| **value != setting.default);
        let changed = Vec::from_iter(changed.filter_map(|(setting, value)| Some((setting, (*value)?))));
        if changed.is_empty() {
            return self;
        }
        let written =
            changed.iter().map(|(setting, value)| format!(":{}={}", setting.name, setting.written(*value)));
        let id = self.id.to_owned() + &String::from_iter(written);
        KEPT.lock().unwrap_or_else(PoisonError::into_inner).entry(id.clone()).or_insert_with(|| {
            let given = Vec::from_iter(changed.iter().map(|(setting, value)| (setting.name, *value))).leak();
            let settings = Hyperparameters { given, ..self.settings };
            let encoding = settings.encoding().unwrap_or(self.encoding);
            let (scikit_learn, cut_down) = (None, CutDown::Never);
            Box::leak(Box::new(Self { id: id.leak(), settings, encoding, scikit_learn, cut_down, ..*self }))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_learner_has_one_id() {
        let id = |text| Learner::named(text).unwrap().id;
        assert_eq!(id("extra_trees:features=.50, min_leaf=3.0"), "extra_trees:min_leaf=3:features=0.5");
        assert_eq!(id("extra_trees:min_leaf=1:encoding=plain"), "extra_trees");
        let parts = ["lda", "knn:k=3", "encoding=rich", "boosting"].map(String::from);
        assert_eq!(Learner::rejoined(&parts), ["lda", "knn:k=3:encoding=rich", "boosting"]);
    }

    #[test]
    fn a_bad_setting_is_refused_with_what_is_allowed() {
        for (id, due) in [
            ("extra_trees:min_leaf=0", "min_leaf must be a whole number from 1 to 100000, and is '0'"),
            ("extra_trees:min_leaf=1.5", "a whole number"),
            ("rbf_svm:c=nan", "c must be a number from"),
            ("boosting:shape=oval", "one of symmetric, leafwise"),
            ("boosting:leafs=4", "did you mean 'leaves'?"),
            ("knn:k=3:k=4", "k is set twice"),
        ] {
            let message = Learner::named(id).unwrap_err().to_string();
            assert!(message.contains(due), "{message}");
        }
    }
}
