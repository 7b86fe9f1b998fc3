//! Which known tasks are held out together.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::base::random::{permutation, stream};
use crate::base::{Error, Result};
use crate::meta::experience::Case;

/// Each case's fold, with whole families dealt out at random; and the number of families.
pub fn family_folds(cases: &[&Case<'_>], n_folds: usize, seed: u64) -> Result<(Vec<usize>, usize)> {
    let families: BTreeSet<&str> = cases.iter().map(|case| &*case.known.family).collect();
    if n_folds < 2 {
        return Err(Error::Setting("an evaluation needs at least 2 folds".to_owned()));
    }
    if families.len() < 2 {
        let message =
            "holding families out needs at least 2, and the knowledge base has 1; learn more tables";
        return Err(Error::LacksKnowledge(message.to_owned()));
    }
    let places = permutation(families.len(), &mut stream(seed, "families", 0));
    let place_of: BTreeMap<&str, usize> = families.into_iter().zip(places).collect();
    Ok((cases.iter().map(|case| place_of[&*case.known.family] % n_folds).collect(), place_of.len()))
}

/// Each case's fold as `split` names it; `None` for the fold `train`, which is never held out.
pub(crate) fn named_folds(
    cases: &[&Case<'_>],
    split: &BTreeMap<String, String>,
) -> Result<Vec<Option<usize>>> {
    let named = |case: &&Case<'_>| {
        split
            .get(&case.known.name)
            .ok_or_else(|| Error::Setting(format!("the split lacks '{}'", case.known.name)))
    };
    let names: Vec<&String> = cases.iter().map(named).collect::<Result<_>>()?;
    let distinct: Vec<&String> = BTreeSet::from_iter(names.iter().copied()).into_iter().collect();
    if distinct.len() < 2 {
        return Err(Error::Setting("the split puts every dataset in one fold".to_owned()));
    }
    Ok(names
        .iter()
        .map(|name| distinct.binary_search(name).ok().filter(|_| !name.eq_ignore_ascii_case("train")))
        .collect())
}

/// For each case that has a fold, in order: what `answer(training, tests)` gives for it when that fold is held out.
pub fn held_out<'a, T: Send>(
    cases: &[&'a Case<'a>],
    folds: &[Option<usize>],
    answer: impl for<'b> Fn(&'b [&'b Case<'b>], &[&Case<'_>]) -> Vec<T> + Sync,
) -> Vec<T> {
    let distinct: BTreeSet<usize> = folds.iter().flatten().copied().collect();
    let mut answers: Vec<(usize, T)> = (distinct.into_par_iter())
        .flat_map_iter(|fold| {
            crate::base::runtime::checkpoint();
            let (tests, training): (Vec<usize>, Vec<usize>) =
                (0..cases.len()).partition(|&case| folds[case] == Some(fold));
            let pick = |indices: &[usize]| indices.iter().map(|&case| cases[case]).collect::<Vec<_>>();
            let answers = answer(&pick(&training), &pick(&tests));
            tests.into_iter().zip(answers)
        })
        .collect();
    answers.sort_by_key(|(case, _)| *case);
    answers.into_iter().map(|(_, answer)| answer).collect()
}
