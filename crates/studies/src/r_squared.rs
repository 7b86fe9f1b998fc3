//! Chen et al., section 3.3: how much of each complexity measure the β-frequencies explain.

use anyhow::Result;
use metakin_core::base::random::stream;
use metakin_core::data::Scale;
use metakin_core::meta::beta::{DEFAULT_BINS, beta, frequencies};
use metakin_core::meta::features::Query;
use metakin_core::numeric::Matrix;
use metakin_core::numeric::statistics::{extremes, mean, r_squared};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::findings::Findings;
use crate::layouts::{LAYOUTS, STEPS, dataset};
use crate::{Options, journal};

/// Table 1, without the measures that are constant within a layout.
const TABLE_1: [(&str, [f64; 4]); 17] = [
    ("f1", [0.9995, 0.9996, 0.4124, 0.0075]),
    ("f1v", [0.9988, 0.9969, 0.4348, 0.0819]),
    ("f2", [0.9933, 0.9948, 0.5489, 0.9958]),
    ("f3", [0.9982, 0.9992, 0.0074, 0.9952]),
    ("f4", [0.9993, 0.9992, 0.0098, 0.9904]),
    ("n1", [0.9993, 0.9980, 0.9977, 0.9947]),
    ("n2", [0.9988, 0.9959, 0.9876, 0.9983]),
    ("n3", [0.9976, 0.9977, 0.9959, 0.9947]),
    ("n4", [0.9947, 0.9969, 0.9927, 0.9832]),
    ("t1", [0.9985, 0.9981, 0.9971, 0.9965]),
    ("lsc", [0.9946, 0.9992, 0.9993, 0.9956]),
    ("l1", [0.9976, 0.9986, 0.6373, 0.9630]),
    ("l2", [0.9989, 0.9993, 0.1961, 0.9395]),
    ("l3", [0.9945, 0.9967, 0.1917, 0.8466]),
    ("density", [0.9978, 0.9961, 0.9984, 0.9976]),
    ("cls_coef", [0.9730, 0.9876, 0.9857, 0.9468]),
    ("hubs", [0.5726, 0.8621, 0.4506, 0.7202]),
];

const BIN_COUNTS: [usize; 5] = [2, 5, DEFAULT_BINS, 20, 40];

/// An R² farther than this from the published one is marked.
const CLOSE: f64 = 0.05;

/// What is measured of one dataset.
#[derive(Serialize, Deserialize)]
struct Observed {
    /// In the order of [`TABLE_1`].
    measures: Vec<Option<f64>>,
    silhouette: Option<f64>,
    /// For each of the [`BIN_COUNTS`].
    frequencies: Vec<Vec<f64>>,
}

fn observe(layout: usize, index: usize, seed: u64) -> Result<Observed> {
    let (task, mut query) =
        (dataset(layout, index % STEPS, &mut stream(seed, LAYOUTS[layout], index)), Query::default());
    query.features = TABLE_1.iter().map(|&(id, _)| id).chain(["sil"]).map(str::to_owned).collect();
    (query.scale, query.seed) = (Scale::None, seed);
    let (values, betas) = (query.describe(&task)?.features, beta(&task.matrix(Scale::None)?, task.labels()));
    let value = |id: &str| *values.get(id).unwrap_or_else(|| &values[&format!("{id}.mean")]);
    Ok(Observed {
        measures: TABLE_1.iter().map(|(id, _)| value(id)).collect(),
        silhouette: value("sil"),
        frequencies: BIN_COUNTS.map(|bins| frequencies(&betas, bins)).into(),
    })
}

/// The R² of one measure, over the datasets on which it is defined.
fn explained(datasets: &[Observed], measure: usize, bins: usize) -> Option<f64> {
    let histogram = BIN_COUNTS.iter().position(|&count| count == bins)?;
    let (rows, values): (Vec<&Vec<f64>>, Vec<f64>) =
        datasets.iter().filter_map(|one| Some((&one.frequencies[histogram], one.measures[measure]?))).unzip();
    r_squared(&Matrix::from_fn(rows.len(), bins, |row, bin| rows[row][bin]), &values)
}

pub(crate) fn run(options: &Options) -> Result<Findings> {
    let per_layout = STEPS * options.size(20, 2);
    let items: Vec<(usize, usize)> =
        (0..LAYOUTS.len() * per_layout).map(|item| (item / per_layout, item % per_layout)).collect();
    let observed = journal::each(
        options,
        "layouts",
        &items,
        |item| format!("{item:?}"),
        |&(layout, index)| observe(layout, index, options.seed),
    )?;
    let layouts = || LAYOUTS.iter().zip(observed.chunks(per_layout));

    let results = layouts().enumerate().flat_map(|(column, (layout, datasets))| {
        TABLE_1.iter().enumerate().map(move |(measure, (id, published))| {
            let (ours, published) = (explained(datasets, measure, DEFAULT_BINS), published[column]);
            let differs = ours.is_none_or(|ours| (ours - published).abs() > CLOSE);
            json!({"layout": layout, "measure": id, "r_squared": ours, "published": published, "differs": differs})
        })
    });
    let silhouettes = layouts().map(|(layout, datasets)| {
        let (least, greatest) = extremes(datasets.iter().filter_map(|one| one.silhouette));
        json!({"layout": layout, "least": least, "greatest": greatest})
    });
    let by_bins = BIN_COUNTS.map(|bins| {
        let cells = layouts().flat_map(|(_, datasets)| {
            (0..TABLE_1.len()).filter_map(move |measure| explained(datasets, measure, bins))
        });
        json!({"bins": bins, "mean_r_squared": mean(&cells.collect::<Vec<_>>())})
    });
    Ok(Findings::default()
        .with(
            "results",
            format!("Table 1: R² on the 10 β-frequencies, over {per_layout} datasets a layout"),
            results,
        )
        .with("silhouettes", "The range of the silhouette (published: −0.0008 to 0.9)", silhouettes)
        .with("bins", "The effect of the bin count", by_bins))
}
