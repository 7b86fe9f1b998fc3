//! An entry's value as named numbers.

use super::summary::summarise;
use super::{Computed, MetaFeature, Reason, Summary, Value};
use crate::base::{Error, Result};

type Output = (String, std::result::Result<f64, Reason>);

/// An entry's outputs under their full ids.
pub(super) fn outputs(entry: &MetaFeature, computed: &Computed, summaries: &[Summary]) -> Vec<Output> {
    let id = &entry.id;
    let finite = |value: f64| if value.is_finite() { Ok(value) } else { Err("it is too large to compute") };
    let keyed = |values| {
        summarise(values, summaries).into_iter().map(|(key, value)| (format!("{id}.{key}"), value)).collect()
    };
    match computed {
        Ok(Value::One(value)) => vec![(id.clone(), finite(*value))],
        Ok(Value::Many(values)) => keyed(Ok(values)),
        Ok(Value::Numbered(values)) => {
            values.iter().map(|&(number, value)| (format!("{id}_{number}"), finite(value))).collect()
        }
        Ok(Value::Rank { own, among }) => {
            let summarised: Vec<Vec<Output>> =
                among.iter().map(|values| summarise(Ok(values), summaries)).collect();
            let rank = |(index, (key, value)): (usize, &Output)| {
                let others = summarised.iter().filter_map(|outputs| outputs[index].1.ok());
                let above = |value: f64, other: f64| {
                    if (other - value).abs() < 1e-12 { 0.5 } else { f64::from(other < value) }
                };
                let rank = value.map(|value| others.map(|other| above(value, other)).sum::<f64>() + 0.5);
                (id.replace(".relative", &format!(".{key}.relative")), rank)
            };
            summarised[*own].iter().enumerate().map(rank).collect()
        }
        Err(reason) if entry.summarised => keyed(Err(reason)),
        Err(reason) => vec![(id.clone(), Err(*reason))],
    }
}

/// The outputs that an id with a summary or a number names.
pub(super) fn only_output(id: &str, all: Vec<Output>, computed: &Computed) -> Result<Vec<Output>> {
    let is_named = |output: &&Output| {
        output.0.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    match (all.iter().filter(is_named).cloned().collect::<Vec<_>>(), computed) {
        (named, _) if !named.is_empty() => Ok(named),
        (_, Err(reason)) => Ok(vec![(id.to_owned(), Err(*reason))]),
        // pymfe summarises some complexity measures that are single numbers here.
        (_, Ok(_)) => Err(Error::unknown("meta-feature", id, all.iter().map(|output| &*output.0))),
    }
}
