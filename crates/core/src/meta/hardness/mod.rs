//! Single rows: how hard each is, and which are probably mislabelled.

mod map;
mod nearest;
mod suspects;
mod verdict;
mod wrong_numbers;

pub use map::map;
pub use nearest::nearest_rows;
pub use suspects::suspects;
pub use verdict::Suspect;

use serde::Serialize;

use crate::base::Result;
use crate::base::runtime::Progress;
use crate::data::classes::ByClass;
use crate::data::{Scale, Task};
use crate::meta::features::View;
use crate::meta::features::complexity::neighbourhood::{Borderline, GowerRows, survey};
use crate::numeric::distance::{Nearest, Pairs, Panel};
use crate::numeric::simd::Gower;

/// The neighbours of kDN (Smith, Martinez and Giraud-Carrier, 2014).
const DISAGREEING: usize = 5;

/// What the complexity measures see of one row, by Gower's distance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbourhood {
    /// The share of its five nearest rows that are of another class.
    pub kdn: f64,
    /// 1 if a minimum spanning tree joins it to another class, else 0.
    pub n1: u8,
    /// Its distance to the nearest row of its class, as a share of that and the one to another class; `None` if
    /// both are zero.
    pub n2: Option<f64>,
    /// The rows that are nearer to it than any of another class, itself included.
    pub local_set: usize,
}

/// Each row's neighbourhood, in which the fifths of a regression's target stand for classes.
///
/// It is exact, and takes time that grows with the square of the rows.
pub fn neighbourhoods(task: &Task) -> Result<Vec<Neighbourhood>> {
    task.require(2, "a row's neighbourhood")?;
    let task = &*task.by_classes();
    let (view, progress) = (View::new(task, Scale::MinMax, 1, 0)?, Progress::start("neighbourhoods", 3));
    let (by_class, rows) = (view.get::<ByClass>(), survey(&view, None));
    progress.advance(1);
    let nearest =
        Pairs::within(&Panel::of(&view.get::<GowerRows>().x)).reduce::<Gower, _>(&Nearest { k: DISAGREEING });
    progress.advance(1);
    let (borderline, labels) = (view.get::<Borderline>(), task.labels());
    let of_place = rows.iter().zip(&by_class.order).map(|(surroundings, &row)| Neighbourhood {
        kdn: nearest[row].iter().filter(|(_, other)| labels[*other] != labels[row]).count() as f64
            / nearest[row].len() as f64,
        n1: borderline.0[row].into(),
        n2: Some(1.0 / (1.0 + surroundings.enemy / surroundings.friend)).filter(|share| !share.is_nan()),
        local_set: surroundings.local_set,
    });
    Ok(by_class.by_row(of_place))
}

#[cfg(test)]
mod tests {
    use super::nearest::nearest_rows;
    use super::*;
    use crate::numeric::Matrix;

    #[test]
    fn a_hand_worked_line() {
        let x = Matrix::new(7, 1, vec![0.0, 10.0, 1.0, 3.0, 7.0, 12.0, 15.0]);
        let found = neighbourhoods(&Task::from_matrix(&x, &[0, 1, 0, 0, 1, 1, 1])).unwrap();
        // From 3: its own class at 2 and 3, the other at 4, 7 and 9.
        assert_eq!((found[3].kdn, found[3].n1, found[3].local_set), (0.6, 1, 3));
        assert!((found[3].n2.unwrap() - 2.0 / 6.0).abs() < 1e-12);
        assert_eq!((found[6].kdn, found[6].n1, found[6].local_set), (0.4, 0, 4));
        assert_eq!(nearest_rows(&x, &[3], 2), [[2, 0]]);
    }
}
