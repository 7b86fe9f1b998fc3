//! Finished work, kept line by line so that a long study resumes.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use metakin_core::base::runtime::Progress;
use metakin_core::meta::experience::Part;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Options;

/// `work` of each item, in parallel. An item whose `key` the journal called `name` has is not done again.
///
/// Quick runs keep no journal. A journal's name holds the seed and the algorithms' revisions, so none goes stale.
pub(crate) fn each<I: Sync, T: Serialize + DeserializeOwned + Send>(
    options: &Options,
    name: &'static str,
    items: &[I],
    key: impl Fn(&I) -> String + Sync,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let learners = metakin_core::learners::Portfolio::Paper.learners().iter().map(|learner| learner.revision);
    let revision: u32 = Part::computed(metakin_core::data::TaskKind::Classification)
        .iter()
        .map(|part| part.revision())
        .chain(learners)
        .sum();
    let path = options.journals.join(format!("{}-{}-{revision}.jsonl", name.replace(' ', "-"), options.seed));
    let (mut done, mut file) = (HashMap::<String, serde_json::Value>::new(), None);
    if !options.quick {
        // A line that was cut off does not parse, and its work is done again.
        done.extend(
            std::fs::read_to_string(&path)
                .unwrap_or_default()
                .lines()
                .filter_map(|line| serde_json::from_str::<(_, _)>(line).ok()),
        );
        let opened = std::fs::create_dir_all(&options.journals)
            .and_then(|()| File::options().create(true).append(true).open(&path));
        file = Some(Mutex::new(opened.with_context(|| format!("cannot write {}", path.display()))?));
    }
    let progress = Progress::start(name, items.len() as u64);
    let one = |item: &I| {
        let key = key(item);
        let result = match done.get(&key).and_then(|kept| T::deserialize(kept).ok()) {
            Some(result) => result,
            None => {
                let result = work(item)?;
                if let Some(file) = &file {
                    let line = format!("\n{}", serde_json::to_string(&(&key, &result))?);
                    file.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes())?;
                }
                result
            }
        };
        progress.advance(1);
        Ok(result)
    };
    items.par_iter().with_max_len(1).map(one).collect()
}
