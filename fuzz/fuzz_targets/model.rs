//! Any bytes give a model that predicts, or an error, never a panic. Start it from the fixtures of the model format.

#![no_main]

use metakin_api::{Cells, Declared, Input, Model, Sheet, predict};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With a right checksum, so that changes reach the checks behind it.
    let content = &bytes[..bytes.len().saturating_sub(blake3::OUT_LEN)];
    let Ok(model) = Model::from_bytes(&[content, blake3::hash(content).as_bytes()].concat()) else { return };
    drop(model.describe());
    let column = |feature: &metakin_read::Feature| {
        let mut cells = Cells::new(&feature.name, Declared::Nothing);
        let level = feature.levels.last().map_or("2021-03-04", String::as_str);
        ["", "1,5", "-1e300", level].into_iter().for_each(|cell| cells.push_string(cell));
        cells
    };
    let rows = Input::sheet("rows", Sheet::new(model.schema().features.iter().map(column).collect()));
    if let Ok(predictions) = predict::Request::new(model, rows).run(&|_| ()) {
        assert!(predictions.probabilities.rows().all(|row| row.is_empty() || (row.iter().sum::<f64>() - 1.0).abs() < 1e-6));
        drop(predictions.csv());
    }
});
