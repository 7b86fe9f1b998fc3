//! Rows made up between two rows of one class, for N4 and L3.

use rand::RngExt;

use crate::base::random::Stream;
use crate::data::classes::ByClass;

/// A uniformly drawn point on the segment between two different rows, or the only row of its class.
pub(super) struct Interpolation {
    rows: [usize; 2],
    share: f64,
}

impl Interpolation {
    pub(super) fn draw(by_class: &ByClass, class: u32, random: &mut Stream) -> Self {
        let members = &by_class.order[by_class.places(class as usize)];
        let first = random.random_range(0..members.len());
        let second = (first + random.random_range(1..members.len().max(2))) % members.len();
        Self { rows: [members[first], members[second]], share: random.random() }
    }

    /// The point's value of something that varies linearly between rows.
    pub(super) fn of(&self, value: impl Fn(usize) -> f64) -> f64 {
        let [from, to] = self.rows.map(value);
        from + self.share * (to - from)
    }
}
