//! The orders of the `tuned` portfolio: those that a knowledge base has learned, and those that ship.

use metakin_core::data::TaskKind;
use metakin_core::learners::{Learner, Portfolio};
use metakin_core::meta::experience::{Known, Performance, Performances};
use metakin_core::meta::selectors::orders::{Orders, PARTS};

use crate::{Dataset, Kind, KnowledgeBase, Record, Result};

/// The portfolios under which the orders for small and for large tables are stored, for each kind of task.
pub(crate) const ORDERS: [[&str; 2]; 2] =
    [["tuned", "tuned/large"], ["tuned/regression", "tuned/regression/large"]];

/// What `knowledge export --portfolio tuned` wrote: a header, then lines of size, known tables and learner.
const SHIPPED: [&str; 2] = [include_str!("../tuned.csv"), include_str!("../tuned-regression.csv")];

fn learners<'a>(ids: impl Iterator<Item = &'a str>) -> Result<Vec<&'static Learner>> {
    Ok(ids.map(Learner::named).collect::<metakin_core::base::Result<_>>()?)
}

impl KnowledgeBase {
    /// The orders inside the library.
    pub fn shipped_orders(kind: TaskKind) -> Orders {
        let lines = Vec::from_iter(
            SHIPPED[kind as usize].lines().skip(1).map(|line| Vec::from_iter(line.split(','))),
        );
        let of_size =
            |size: &str| learners(lines.iter().filter(|cells| cells[0] == size).map(|cells| cells[2])).ok();
        let orders = || Orders::new(of_size("small")?, of_size("large")?, lines[0][1].parse().ok()?);
        orders().expect("the shipped orders list built-in learners for both sizes")
    }

    /// The orders that it has learned, if it has any.
    pub fn orders(&self, kind: TaskKind) -> Result<Option<Orders>> {
        let portfolios = self.portfolios()?;
        let [small, large] = ORDERS[kind as usize]
            .map(|name| learners(portfolios.get(name).into_iter().flatten().map(String::as_str)));
        Ok(Orders::new(small?, large?, self.n_predicted(kind)?))
    }

    /// Learns the orders from all its predictions, if it has any.
    pub(crate) fn learn_orders(&mut self) -> Result<()> {
        for (&kind, names) in TaskKind::ALL.iter().zip(ORDERS) {
            let Some(Orders { small, large, .. }) = Orders::learn(&self.performances(kind)?) else {
                continue;
            };
            let ids = [small, large].map(|order| order.iter().map(|learner| learner.id.to_owned()).collect());
            self.put_all([], &names.map(str::to_owned).into_iter().zip(ids).collect())?;
        }
        Ok(())
    }

    /// Each table of this kind that has current predictions, with those parts of its profile that orders can be weighted by.
    pub fn performances(&self, kind: TaskKind) -> Result<Vec<Performances>> {
        if self.n_predicted(kind)? == 0 {
            return Ok(Vec::new());
        }
        let mut records = self.all_records()?;
        let table = |Dataset { name, family, classes, .. }: Dataset| {
            let records =
                records.remove(&name).filter(|_| classes.is_none() == (kind == TaskKind::Regression))?;
            let numbers = |kind: Kind, name: &str| {
                let is_it = |Record { recipe, .. }: &&Record| {
                    recipe.kind == kind && recipe.name == name && recipe.is_current()
                };
                records.iter().find(is_it).map(|record| &record.numbers).filter(|numbers| !numbers.is_empty())
            };
            let profile =
                PARTS.iter().filter_map(|&part| Some((part, numbers(Kind::Profile, part.name())?.clone())));
            let learners = Portfolio::Tuned.of(kind).iter();
            let performances =
                learners.map(|learner| Performance::of(learner, numbers(Kind::Predictions, learner.id)?));
            Performances::new(
                Known { name, family, profile: profile.collect(), outcomes: Vec::new() },
                performances.collect(),
            )
        };
        Ok(self.datasets()?.into_iter().filter_map(table).collect())
    }
}
