//! The four layouts of Chen et al., section 3.3, as the authors' code makes them.

use std::f64::consts::TAU;

use metakin_core::base::random::Stream;
use metakin_core::data::Task;
use metakin_core::numeric::Matrix;
use rand::RngExt;

pub(crate) const LAYOUTS: [&str; 4] = ["2 clusters", "3 clusters", "4 clusters", "2 rings"];

/// The separation falls from 290 to 0 in steps of 10.
pub(crate) const STEPS: usize = 30;

const RADIUS: f64 = 25.0;

/// Integer points, drawn evenly from discs or rings.
pub(crate) fn dataset(layout: usize, step: usize, random: &mut Stream) -> Task {
    let separation = 10.0 * (STEPS - 1 - step) as f64;
    let disc = |turns: f64, distance: f64, class| {
        ([(TAU * turns).cos() * distance, (TAU * turns).sin() * distance], [0.0, RADIUS], class)
    };
    // Each part's centre, its inner and outer radius, and its class.
    let parts: Vec<([f64; 2], [f64; 2], u32)> = match layout {
        0 => vec![disc(0.0, 0.0, 0), disc(0.0, separation, 1)],
        1 => (0..3).map(|index| disc(0.25 + f64::from(index) / 3.0, separation, index.min(1))).collect(),
        2 => (0..4).map(|index| disc(0.125 + f64::from(index) / 4.0, separation, index % 2)).collect(),
        _ => [(separation, 0), (0.0, 1)]
            .map(|(shift, class)| ([0.0; 2], [RADIUS + shift, 2.0 * RADIUS + shift], class))
            .to_vec(),
    };
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for &(centre, [inner, outer], class) in &parts {
        let points = std::iter::repeat_with(|| {
            [0; 2].map(|_| f64::from(random.random_range(-outer as i32..=outer as i32)))
        });
        for [x, y] in points.filter(|[x, y]| (inner..=outer).contains(&x.hypot(*y))).take(1000 / parts.len())
        {
            values.extend([x + centre[0].round(), y + centre[1].round()]);
            labels.push(class);
        }
    }
    Task::from_matrix(&Matrix::new(labels.len(), 2, values), &labels)
}
