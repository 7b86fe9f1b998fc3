//! From the names that users type to entries of the catalogue.

use super::{Group, MetaFeature, Summary, catalogue};
use crate::base::{Error, Result};
use crate::data::TaskKind;

/// The 55 meta-features of Chen et al.: 22 of complexity, 19 classical, and 14 from a decision tree.
#[rustfmt::skip]
pub const CONVENTIONAL: [&str; 55] = [
    "f1", "f1v", "f2", "f3", "f4", "n1", "n2", "n3", "n4", "t1", "lsc", "l1", "l2", "l3", "t2", "t3", "t4", "c1", "c2",
    "density", "cls_coef", "hubs",
    "class_ent", "attr_ent.min", "attr_ent.mean", "attr_ent.max", "joint_ent.mean", "mut_inf.min", "mut_inf.mean",
    "mut_inf.max", "eq_num_attr", "ns_ratio", "sd.min", "sd.mean", "sd.max", "skewness.min", "skewness.mean",
    "skewness.max", "kurtosis.min", "kurtosis.mean", "kurtosis.max",
    "tree_width", "tree_depth.max", "nodes", "leaves", "nodes_per_level.max", "nodes_per_level.mean",
    "nodes_per_level.sd", "leaves_branch.min", "leaves_branch.mean", "leaves_branch.sd", "nodes_repeated.max",
    "nodes_repeated.min", "nodes_repeated.mean", "nodes_repeated.sd",
];

/// Names that stand for several groups: pymfe's default ones, [`CONVENTIONAL`], and every group.
const PRESETS: [&str; 3] = ["default", "conventional", "all"];

const PYMFE_DEFAULT: [Group; 5] =
    [Group::General, Group::Statistical, Group::InfoTheory, Group::ModelBased, Group::Landmarking];

/// An entry that was asked for.
pub(super) struct Wanted {
    pub entry: &'static MetaFeature,
    /// The one output that was named, and the summary that gives it. `None` asks for all.
    pub only: Option<(String, Option<Summary>)>,
}

/// The entries of these groups and these ids, for a task of one of these kinds. Without any, and so without a target,
/// groups give only what needs none.
pub(super) fn select(groups: &[String], ids: &[String], kinds: &[TaskKind]) -> Result<Vec<Wanted>> {
    let of_groups = |groups: &[Group]| -> Vec<Wanted> {
        let entries = catalogue().iter().filter(|entry| entry.in_group && groups.contains(&entry.group));
        entries.map(|entry| Wanted { entry, only: None }).collect()
    };
    let with_regression = |groups: &[Group]| {
        let is_of_use = |group: &Group| *group != Group::Regression || kinds.contains(&TaskKind::Regression);
        of_groups(&Vec::from_iter(groups.iter().copied().filter(is_of_use)))
    };
    let mut wanted = Vec::new();
    if groups.is_empty() && ids.is_empty() {
        wanted = with_regression(
            &[&PYMFE_DEFAULT[..], &[Group::Complexity, Group::Beta, Group::Regression]].concat(),
        );
    }
    for name in groups {
        wanted.extend(match name.as_str() {
            "default" => of_groups(&PYMFE_DEFAULT),
            "all" => with_regression(Group::ALL),
            "conventional" => CONVENTIONAL.into_iter().map(by_id).collect::<Result<_>>()?,
            name => of_groups(&[name
                .parse()
                .map_err(|_| Error::unknown("group", name, Group::NAMES.iter().copied().chain(PRESETS)))?]),
        });
    }
    wanted.retain(|wanted| !kinds.is_empty() || !wanted.entry.needs_target);
    for id in ids {
        wanted.push(by_id(id)?);
    }
    if wanted.is_empty() {
        return Err(Error::Setting(format!("every meta-feature of '{}' needs a target", groups.join(", "))));
    }
    Ok(wanted)
}

/// The entry of an id such as `n1`, `sd`, `sd.max`, `sd.quantiles.1`, `beta.bin_3` or `one_nn.mean.relative`.
fn by_id(id: &str) -> Result<Wanted> {
    let find = |name: &str| catalogue().iter().find(|entry| entry.id == name);
    let only = |entry, summary| Wanted { entry, only: Some((id.to_owned(), summary)) };
    let without_number = |text: &'_ str, separator| match text.rsplit_once(separator) {
        Some((stem, number)) if number.parse::<usize>().is_ok() => stem.len(),
        _ => text.len(),
    };
    let summarised = || {
        let (stem, suffix) = id.strip_suffix(".relative").map_or((id, ""), |stem| (stem, ".relative"));
        let (name, summary) = stem[..without_number(stem, '.')].rsplit_once('.')?;
        Some(only(find(&format!("{name}{suffix}"))?, Some(summary.parse().ok()?)))
    };
    (find(id).map(|entry| Wanted { entry, only: None }))
        .or_else(|| Some(only(find(&id[..without_number(id, '_')])?, None)))
        .or_else(summarised)
        .ok_or_else(|| Error::unknown("meta-feature", id, catalogue().iter().map(|entry| &*entry.id)))
}
