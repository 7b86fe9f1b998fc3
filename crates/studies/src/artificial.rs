//! Chen et al., sections 4.3.1 and 5.1: allNN on 25×25 grids that the three learners label.

use std::cmp::Ordering;

use anyhow::Result;
use metakin_core::base::random::{Stream, stream};
use metakin_core::data::Task;
use metakin_core::learners::Portfolio;
use metakin_core::learners::{Learner, Training};
use metakin_core::meta::features::imbalance;
use metakin_core::numeric::Matrix;
use metakin_core::validation::TTest;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde_json::json;

use crate::findings::Findings;
use crate::meta_dataset::{
    Instance, LABELS, MODELS, Repeat, average, cost_row, frequency_rows, label_counts, meta_label, weighted,
};
use crate::{Options, journal};

const SIDE: usize = 25;

/// One iteration makes a dataset for each learner and each of nine depths of division.
const PER_ITERATION: usize = 27;

const TABLE_4: [usize; LABELS] = [28, 173, 157, 166, 10, 104, 34];

/// Table 6: for each interval of C2, the weighted and unweighted accuracy of β, then of the conventional set.
const TABLE_6: [[[f64; 2]; 2]; 8] = [
    [[0.3476, 0.5258], [0.4326, 0.6631]],
    [[0.3358, 0.5957], [0.3820, 0.7133]],
    [[0.2982, 0.6275], [0.3378, 0.7243]],
    [[0.2560, 0.6350], [0.2856, 0.6954]],
    [[0.2500, 0.6817], [0.2628, 0.7176]],
    [[0.2208, 0.7073], [0.2043, 0.7276]],
    [[0.2225, 0.7659], [0.2087, 0.7761]],
    [[0.2115, 0.8182], [0.2113, 0.8269]],
];

/// The plane is halved `depth` times, each time along a random axis. The learner fits the cells' centres under
/// random labels, and labels the grid. `None` if twenty tries all leave one class.
fn grid(learner: &Learner, depth: u32, random: &mut Stream) -> Option<Task> {
    let points = Matrix::from_fn(SIDE * SIDE, 2, |row, axis| {
        ([row / SIDE, row % SIDE][axis] as f64 + 0.5) / SIDE as f64
    });
    (0..20).find_map(|_| {
        let across = 1usize << (0..depth).filter(|_| random.random()).count();
        let cells = [across, (1 << depth) / across];
        let centres = Matrix::from_fn(1 << depth, 2, |cell, axis| {
            ([cell % across, cell / across][axis] as f64 + 0.5) / cells[axis] as f64
        });
        let labels: Vec<u32> = (0..1 << depth).map(|_| random.random_range(0..2)).collect();
        let predicted = learner.fit(&Training::new(centres, &labels, 2), 0).ok()?.predict(&points);
        Some(Task::from_matrix(&points, &predicted)).filter(|task| task.n_classes() == 2)
    })
}

/// Ten iterations, then oversampling: further ones, of which a dataset is kept while its label has under a quarter
/// of the published total.
fn corpus(options: &Options) -> Result<Vec<Instance>> {
    let (first, all, total) = options.size((10, 60, 672), (3, 8, 170));
    let task = |index: usize| {
        grid(
            &Portfolio::Paper.learners()[index % 3],
            1 + (index / 3 % 9) as u32,
            &mut stream(options.seed, "grids", index),
        )
    };
    let labels = journal::each(
        options,
        "grid labels",
        &Vec::from_iter(0..all * PER_ITERATION),
        usize::to_string,
        |&index| task(index).map_or(Ok(None), |task| meta_label(&task, options.seed)),
    )?;
    let (mut kept, mut counts) = (Vec::new(), [0; LABELS]);
    for (index, label) in labels.into_iter().enumerate().filter_map(|(index, label)| Some((index, label?))) {
        if index < first * PER_ITERATION || (kept.len() < total && 4 * counts[label as usize] < total) {
            counts[label as usize] += 1;
            kept.push((index, label));
        }
    }
    journal::each(
        options,
        "grid features",
        &kept,
        |(index, _)| index.to_string(),
        |&(index, label)| Instance::new(&task(index).expect("it has a label"), label, options.seed),
    )
}

/// A sample of at least 100 datasets, with at least 10 of each single winner, whose C2 is in this tenth.
fn draw<'a>(
    by_label: &[Vec<&'a Instance>],
    interval: usize,
    random: &mut Stream,
) -> Option<Vec<&'a Instance>> {
    let counts = (0..200_000).find_map(|_| {
        let skew = random.random_range(0.2..8.0);
        let count = |(label, available): (usize, &Vec<_>)| {
            let least = if (1..=3).contains(&label) { 10 } else { 0 }.min(available.len());
            least + ((available.len() - least) as f64 * random.random::<f64>().powf(skew)).round() as usize
        };
        let counts: Vec<usize> = by_label.iter().enumerate().map(count).collect();
        let present: Vec<usize> = counts.iter().copied().filter(|&count| count > 0).collect();
        (counts.iter().sum::<usize>() >= 100
            && present.len() > 1
            && (10.0 * imbalance(&present)) as usize == interval)
            .then_some(counts)
    })?;
    Some(
        by_label
            .iter()
            .zip(counts)
            .flat_map(|(available, count)| available.sample(random, count).copied().collect::<Vec<_>>())
            .collect(),
    )
}

pub(crate) fn run(options: &Options) -> Result<Findings> {
    let instances = corpus(options)?;
    let by_label: Vec<Vec<&Instance>> = (0..LABELS)
        .map(|label| instances.iter().filter(|one| usize::from(one.label) == label).collect())
        .collect();
    let (mut table_6, mut figure_4) = (Vec::new(), Vec::new());
    for (interval, published) in TABLE_6.into_iter().enumerate() {
        let results = |index: usize| {
            let sample = draw(
                &by_label,
                interval,
                &mut stream(options.seed, "meta-datasets", 100 * interval + index),
            )?;
            Some(MODELS.map(|(model, _)| model.as_published(&sample, options.size(10, 2), options.seed)))
        };
        let results: Vec<[Vec<Repeat>; 3]> =
            (0..options.size(25, 2)).into_par_iter().filter_map(results).collect();
        let range = format!("[0.{interval}, 0.{})", interval + 1);
        table_6.extend(MODELS.iter().enumerate().map(|(model, (_, name))| {
            let mean = |figure: &dyn Fn(&Repeat) -> f64| average(results.iter().flat_map(|result| &result[model]), figure);
            json!({
                "c2": range, "model": name, "weighted": mean(&|repeat| repeat.weighted),
                "unweighted": mean(&|repeat| repeat.unweighted),
                "published": published.get(model),
                "by_label": (0..LABELS).map(|label| mean(&|repeat| repeat.by_label[label])).collect::<Vec<_>>(),
            })
        }));
        let outcomes: Vec<Ordering> = results
            .iter()
            .map(|[beta, conventional, _]| TTest::Paper.compare(&weighted(beta), &weighted(conventional), 1))
            .collect();
        let [wins, draws, losses] = [Ordering::Greater, Ordering::Equal, Ordering::Less]
            .map(|wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count());
        let bar = "█".repeat(wins) + &"·".repeat(draws) + &"░".repeat(losses);
        figure_4.push(
            json!({"c2": range, "beta_wins": wins, "draws": draws, "conventional_wins": losses, "bar": bar}),
        );
    }
    let title =
        format!("Table 4: the meta-labels of {} datasets", label_counts(&instances).iter().sum::<usize>());
    Ok(Findings::default()
        .with("labels", title, frequency_rows(&instances, TABLE_4))
        .with("results", "Table 6: the accuracy of allNN, by the imbalance of the meta-dataset", table_6)
        .with("wins", "Figure 4: meta-datasets by the t-test on weighted accuracy", figure_4)
        .with("cost", "The time that the meta-features take", [cost_row(&instances, [21.0, 35.0 * 60.0])]))
}
