//! A task as meta-features see it.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::base::Result;
use crate::data::classes::ByClass;
use crate::data::{Encoder, Scale, Task};
use crate::numeric::Matrix;

/// Something that several meta-features need, computed when the first asks for it.
pub(crate) trait Intermediate: 'static {
    fn compute(view: &View<'_>) -> Self;
}

/// An intermediate's type, and what tells it from others of that type.
type Key = (TypeId, &'static str);

/// A task with its intermediates. Entries use it one after another; the work within each is parallel.
pub(crate) struct View<'a> {
    pub task: &'a Task,
    pub seed: u64,
    pub bins: usize,
    pub encoder: Encoder,
    matrix: OnceCell<Matrix>,
    intermediates: RefCell<BTreeMap<Key, Rc<dyn Any>>>,
    notes: RefCell<Vec<String>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(task: &'a Task, scale: Scale, bins: usize, seed: u64) -> Result<Self> {
        let encoder = task.whole_encoder(scale)?;
        Ok(Self {
            task,
            seed,
            bins,
            encoder,
            matrix: OnceCell::new(),
            intermediates: RefCell::default(),
            notes: RefCell::default(),
        })
    }

    /// The rows as numbers.
    pub(crate) fn x(&self) -> &Matrix {
        self.matrix
            .get_or_init(|| self.encoder.encode(self.task.features(), &Vec::from_iter(0..self.task.n_rows())))
    }

    pub(crate) fn n_rows(&self) -> f64 {
        self.task.n_rows() as f64
    }

    pub(crate) fn get<T: Intermediate>(&self) -> Rc<T> {
        self.get_keyed("", || T::compute(self))
    }

    /// An intermediate of which there is one for each key.
    pub(crate) fn get_keyed<T: 'static>(&self, key: &'static str, compute: impl FnOnce() -> T) -> Rc<T> {
        let key = (TypeId::of::<T>(), key);
        let known = self.intermediates.borrow().get(&key).cloned();
        let value = known.unwrap_or_else(|| Rc::new(compute()));
        self.intermediates.borrow_mut().insert(key, value.clone());
        value.downcast().expect("the key holds the type")
    }

    /// Records that a value rests on less than the whole task.
    pub(super) fn note(&self, note: String) {
        self.notes.borrow_mut().push(note);
    }

    pub(super) fn into_notes(self) -> Vec<String> {
        self.notes.into_inner()
    }
}

impl Intermediate for ByClass {
    fn compute(view: &View<'_>) -> Self {
        Self::new(view.task.strata().of_rows(), view.task.strata().count())
    }
}
