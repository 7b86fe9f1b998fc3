//! A support vector machine with an RBF kernel, as scikit-learn's `SVC`.
//!
//! C is `c` times the row's weight, and γ is `gamma` / (columns × the variance of all cells). Each pair of classes gets
//! a machine, solved by sequential minimal optimisation to a tolerance of 10⁻³, and the class with most votes is
//! predicted.

mod reduced;

use super::centres::{BASIS, uses_means};
use super::settings::{Allowed, Draw, ENCODING, Setting};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, Quirk, TableSize, Training};
use crate::data::classes::ByClass;
use crate::numeric::distance::Panel;
use crate::numeric::simd::{SquaredEuclidean, decay, find_partner, update_and_find_steepest};
use crate::numeric::statistics::{mean, variance};
use crate::predictors::Shape;
use crate::predictors::kernel::{Machine, SupportVectors};

const TOLERANCE: f32 = 1e-3;

/// The memory for kernel rows. It is touched only as far as it is needed.
const CACHE_BYTES: usize = 200 << 20;

const C: Setting = Setting { draw: Draw::Between(0.5, 50.0), ..super::linear::C };
const GAMMA: Setting = Setting {
    name: "gamma",
    allowed: Allowed::Real(1e-4, 1e4),
    default: Some(1.0),
    draw: Draw::Between(0.15, 6.0),
};

pub(super) const RBF_SVM: Learner = Learner {
    id: "rbf_svm",
    revision: 1,
    scikit_learn: Some(("svm", "SVC()")),
    quirks: &[Quirk::Unseeded, Quirk::ScoresOnly],
    boundary: Boundary::Smooth,
    classify: Some(fit),
    settings: Hyperparameters::of(&[C, GAMMA, ENCODING, BASIS]),
    nearest: Some(|settings, shape| {
        format!(
            "sklearn.svm.SVC(C={:?}, gamma={:.2e})",
            settings.real(&C),
            settings.real(&GAMMA) / shape.features
        )
    }),
    cost: |shape, settings, _| {
        if uses_means(settings) { reduced::cost(shape) } else { cost(shape, settings.real(&C)) }
    },
    ..PLAIN
};

fn cost(TableSize { rows, width, classes, .. }: TableSize, c: f64) -> f64 {
    const KERNEL_OF_A_PAIR: f64 = 0.8;
    const DISTANCE_IN_A_COLUMN: f64 = 0.025;
    // Each class meets every other in a machine, for which its rows are copied.
    const STARTING_A_MACHINE: f64 = 3000.0;
    const COPYING_A_CELL: f64 = 8.0;
    // A high C takes more steps, and the more rows there are, the fewer of them find their kernel in memory.
    const ROWS_THAT_SLOW: f64 = 6000.0;
    let slowing = 1.0 + c.max(1.0).ln() * rows / ROWS_THAT_SLOW;
    slowing * rows * rows * (KERNEL_OF_A_PAIR + DISTANCE_IN_A_COLUMN * width)
        + classes * (STARTING_A_MACHINE * classes + COPYING_A_CELL * rows * width)
}

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    let (x, n_classes) = (&training.x, training.n_classes());
    let spread = variance(x.values()) * (x.values().len() - 1) as f64 / x.n_rows() as f64;
    let gamma = settings.real(&GAMMA) as f32 / if spread > 1e-30 { spread as f32 } else { 1.0 };
    if uses_means(settings) {
        return reduced::fit(training, settings, gamma, seed);
    }
    let (by_class, origin) = (ByClass::new(training.labels(), n_classes), vec![0.0; x.n_columns()]);
    let (mut support, mut place_of_row) = (Vec::new(), vec![None; x.n_rows()]);
    let (mut machines, mut memory) = (Vec::new(), Vec::new());
    for classes in (0..n_classes).flat_map(|first| (first + 1..n_classes).map(move |second| [first, second]))
    {
        let rows = classes.map(|class| &by_class.order[by_class.places(class)]).concat();
        let panel = Panel::from_rows(rows.iter().map(|&row| x.row(row)), &origin);
        let limits =
            Vec::from_iter(rows.iter().map(|&row| (settings.real(&C) * training.weight(row)) as f32));
        let (coefficients, intercept) =
            solve(Kernel::new(&panel, gamma, &mut memory), training.class_counts[classes[0]], &limits);
        let mut place = |row: usize| {
            *place_of_row[row].get_or_insert_with(|| {
                support.push(row);
                support.len() as u32 - 1
            })
        };
        let terms = rows
            .iter()
            .zip(coefficients)
            .filter(|term| term.1 != 0.0)
            .map(|(&row, coefficient)| (place(row), coefficient));
        machines.push(Machine { classes, terms: terms.collect(), intercept });
    }
    let support = Panel::from_rows(support.iter().map(|&row| x.row(row)), &origin);
    Ok(Shape::from(SupportVectors { support, gamma, machines, n_classes }))
}

/// Rows of the kernel matrix, computed when first asked for. When memory is full, the oldest makes way.
struct Kernel<'a> {
    panel: &'a Panel<f32>,
    gamma: f32,
    memory: &'a mut Vec<f32>,
    slot_of_row: Vec<Option<usize>>,
    row_of_slot: Vec<usize>,
    n_computed: usize,
}

impl<'a> Kernel<'a> {
    fn new(panel: &'a Panel<f32>, gamma: f32, memory: &'a mut Vec<f32>) -> Self {
        memory.clear();
        Self {
            panel,
            gamma,
            memory,
            slot_of_row: vec![None; panel.n_rows()],
            row_of_slot: Vec::new(),
            n_computed: 0,
        }
    }

    /// Makes `row` ready without displacing `kept`.
    fn prepare(&mut self, row: usize, kept: usize) {
        if self.slot_of_row[row].is_some() {
            return;
        }
        let length = self.panel.padded_rows();
        let n_slots = (CACHE_BYTES / (4 * length)).max(2);
        self.n_computed += usize::from(self.slot_of_row[kept] == Some(self.n_computed % n_slots));
        let slot = self.n_computed % n_slots;
        self.n_computed += 1;
        if slot == self.row_of_slot.len() {
            self.row_of_slot.push(row);
            self.memory.resize((slot + 1) * length, 0.0);
        }
        self.slot_of_row[std::mem::replace(&mut self.row_of_slot[slot], row)] = None;
        self.slot_of_row[row] = Some(slot);
        let values = &mut self.memory[slot * length..][..length];
        self.panel.distances_from::<SquaredEuclidean>(row, values);
        decay(values, self.gamma);
    }

    fn row(&self, row: usize) -> &[f32] {
        let length = self.panel.padded_rows();
        &self.memory[self.slot_of_row[row].expect("the row was prepared") * length..][..length]
    }
}

/// The signed coefficients and the intercept, where the first `n_positive` rows are of the positive class. `limits` has
/// each row's C.
fn solve(mut kernel: Kernel<'_>, n_positive: usize, limits: &[f32]) -> (Vec<f32>, f32) {
    const CLOSED: f32 = f32::NEG_INFINITY;
    let (n_rows, length) = (kernel.panel.n_rows(), kernel.panel.padded_rows());
    let bounds = |row: usize| if row < n_positive { (0.0, limits[row]) } else { (-limits[row], 0.0) };
    let mut coefficients = vec![0.0f32; n_rows];
    let mut gradient: Vec<f32> = (0..length).map(|row| if row < n_positive { 1.0 } else { -1.0 }).collect();
    // Zero where a coefficient can still rise, or fall; else a barrier that no scan passes.
    let open_for = |rows: std::ops::Range<usize>| {
        (0..length).map(|row| if rows.contains(&row) { 0.0 } else { CLOSED }).collect()
    };
    let (mut can_rise, mut can_fall): (Vec<f32>, Vec<f32>) =
        (open_for(0..n_positive), open_for(n_positive..n_rows));
    let (mut rising, mut steepest) = (0, 1.0);
    for _ in 0..200 * n_rows {
        crate::base::runtime::checkpoint();
        kernel.prepare(rising, rising);
        let (falling, violation) = find_partner(&gradient, steepest, kernel.row(rising), &can_fall);
        if violation < TOLERANCE {
            break;
        }
        kernel.prepare(falling, rising);
        let curvature = (2.0 - 2.0 * kernel.row(rising)[falling]).max(1e-12);
        let (room_up, room_down) =
            (bounds(rising).1 - coefficients[rising], coefficients[falling] - bounds(falling).0);
        let step = ((steepest - gradient[falling]) / curvature).min(room_up).min(room_down);
        coefficients[rising] = if step == room_up { bounds(rising).1 } else { coefficients[rising] + step };
        coefficients[falling] =
            if step == room_down { bounds(falling).0 } else { coefficients[falling] - step };
        for row in [rising, falling] {
            can_rise[row] = if coefficients[row] < bounds(row).1 { 0.0 } else { CLOSED };
            can_fall[row] = if coefficients[row] > bounds(row).0 { 0.0 } else { CLOSED };
        }
        (rising, steepest) =
            update_and_find_steepest(&mut gradient, step, kernel.row(rising), kernel.row(falling), &can_rise);
    }
    let among = |wanted: &dyn Fn(usize) -> bool| {
        (0..n_rows).filter(|&row| wanted(row)).map(|row| f64::from(gradient[row])).collect::<Vec<_>>()
    };
    let free = among(&|row| can_rise[row] == 0.0 && can_fall[row] == 0.0);
    let lowest = among(&|row| can_fall[row] == 0.0).into_iter().fold(f64::INFINITY, f64::min);
    (coefficients, if free.is_empty() { f64::from(steepest).midpoint(lowest) } else { mean(&free) } as f32)
}
