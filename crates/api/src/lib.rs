//! metakin for Rust programs: a typed request and answer for each command.
//!
//! Each command is a module with a `Request` and an `Answer`. A new request has the command's defaults; set its
//! fields, then call `run` with a [`Listener`] for the notes. An answer serialises as the command's JSON, and its
//! [`rows`](Tabular::rows) are those of the command's CSV. Nothing here prints.
//!
//! ```
//! use metakin_api::{Input, Measure, recommend};
//!
//! # std::env::set_current_dir("../..")?;
//! let mut request = recommend::Request::new(Input::file("examples/penguins.csv").with_target("species"));
//! request.measure = Measure::BalancedAccuracy;
//! let answer = request.run(&|note| eprintln!("note: {note}"))?;
//!
//! let first = &answer.recommendation.ranking[0];
//! println!("Use {} for these {} rows.", first.learner, answer.task.rows);
//! assert!(first.forecast.is_some_and(|forecast| forecast.expected_score > 0.95));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`fit`] gives a [`Model`], which predicts new rows and is saved as a file:
//!
//! ```
//! use metakin_api::{Input, Model, fit, predict};
//!
//! # std::env::set_current_dir("../..")?;
//! let penguins = || Input::file("examples/penguins.csv").with_target("species");
//! let bytes = fit::Request::new(penguins()).run(&|_| ())?.model.to_bytes();
//! let model = Model::from_bytes(&bytes)?;
//! let predictions = predict::Request::new(model, penguins()).run(&|_| ())?;
//! assert_eq!(predictions.labels().next(), Some("Adelie"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An [`Input`] is a file, or a [`Sheet`] of columns in memory, with the [`Options`] for reading it. Every failure is
//! an [`Error`], whose [`kind`](Error::kind) tells wrong usage from bad input from trouble with a knowledge base.
//!
//! Work runs on rayon's global pool. Run it in a [`Runtime`] to choose its threads, watch its progress or cancel it:
//!
//! ```
//! use metakin_api::{Input, Runtime, hardness};
//!
//! # std::env::set_current_dir("../..")?;
//! let request = hardness::Request::new(Input::file("examples/penguins.csv").with_target("species"));
//! let runtime = Runtime::new(1).observed_by(|stage, done, total| eprintln!("{stage}: {done} of {total}"));
//! assert_eq!(runtime.run(|| request.run(&|_| ()))??.rows.len(), 344);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod benchmark;
pub mod compare;
pub mod describe;
pub mod evaluate;
pub mod explain;
pub mod export;
pub mod fit;
pub mod hardness;
pub mod inspect;
pub mod knowledge;
pub mod learn;
pub mod model;
pub mod predict;
pub mod recommend;
pub mod report;
pub mod similar;

pub mod escape;
pub mod listed;
pub mod ranges;
pub mod reading;
#[doc(hidden)]
pub mod scikit_learn;
pub mod tabular;
#[doc(hidden)]
pub mod transformer;

mod destination;
mod error;
mod estimators;
mod input;
mod recall;
mod summary;

pub use destination::Destination;
pub use error::{Error, ErrorKind, ModelError, Result};
pub use estimators::Estimators;
pub use input::{Input, Listener};
pub use model::Model;
pub use summary::{Feature, TaskSummary};
pub use tabular::Tabular;

#[doc(hidden)]
pub use metakin_core::base::digits::significant;
pub use metakin_core::base::{Error as CoreError, Runtime};
pub use metakin_core::data::{Imputation, Preparation, Scale, TaskKind};
pub use metakin_core::learners::Portfolio;
pub use metakin_core::measures::Measure;
pub use metakin_core::meta::dissimilarity::Matching;
pub use metakin_core::meta::experience::Quantity;
pub use metakin_core::meta::selectors::Selector;
pub use metakin_core::numeric::Matrix;
pub use metakin_core::validation::{Estimates, Estimator, FoldRows, TTest};
pub use metakin_knowledge::Error as KnowledgeError;
pub use metakin_read::{
    BadRows, Cause, Cells, DateOrder, DecimalMark, Declared, Error as ReadError, Limits, Options, Rule,
    Schema, Sheet, Target, date_as_text,
};
