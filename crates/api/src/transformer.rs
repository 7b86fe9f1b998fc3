//! A schema and a fitted encoder without a learner, to stand before estimators that are not metakin's.

use metakin_core::data::table::Column;
use metakin_core::data::{Encoder, Imputation, Scaling};
use metakin_core::numeric::Matrix;
use metakin_read::{Applier, Cause, DecimalMark, Feature, Joining, Options, Rule, Schema, Sheet, Unused};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::input::{Listener, pass_on};

/// What messages call the rows.
pub const NAME: &str = "the table";

/// What a transformer is told before it sees any rows.
#[derive(Debug, Deserialize)]
pub struct TransformerSettings {
    features: Vec<Wanted>,
    /// The names of all columns, by which those of an array are known.
    columns: Vec<String>,
    has_names: bool,
    missing: Vec<String>,
    not_missing: Vec<String>,
    robust: bool,
    impute: Imputation,
}

#[derive(Debug, Deserialize)]
struct Wanted {
    name: String,
    is_categorical: bool,
    /// If `None`, the training rows decide it.
    rule: Option<Rule>,
    repeats: Option<(String, usize)>,
}

/// It reads and encodes rows exactly as a model does.
#[derive(Debug)]
pub struct Transformer {
    applier: Applier,
    encoder: Encoder,
}

/// All that a transformer holds.
#[derive(Serialize, Deserialize)]
pub struct State {
    schema: Schema,
    encoder: Encoder,
}

impl TransformerSettings {
    /// The schema so far. It finds the columns, but has no levels, and guesses at some rules.
    pub fn schema(&self) -> Schema {
        let feature = |wanted: &Wanted| {
            let usual = match wanted.is_categorical {
                true => Rule::Categories { joining: Joining::Words },
                false => Rule::Numbers { decimal: DecimalMark::Point, unit: None },
            };
            let mut feature = Feature::new(&wanted.name, wanted.rule.clone().unwrap_or(usual));
            feature.repeats.clone_from(&wanted.repeats);
            feature
        };
        let mut schema = Schema::default();
        (schema.features, schema.columns) =
            (self.features.iter().map(feature).collect(), self.columns.clone());
        (schema.missing, schema.not_missing, schema.has_names) =
            (self.missing.clone(), self.not_missing.clone(), self.has_names);
        schema
    }

    /// Learns the levels and the scales, and whatever rule it was not told, from these rows.
    pub fn fit(&self, sheet: Sheet) -> Result<Transformer> {
        let (mut schema, n_rows) = (self.schema(), sheet.n_rows());
        let undecided = Vec::from_iter(self.features.iter().map(|wanted| wanted.rule.is_none()));
        let columns = schema.learn(sheet, &undecided).map_err(|cause| cause.of(NAME))?;
        let scaling = if self.robust { Scaling::Robust } else { Scaling::Standard };
        Ok(Transformer {
            encoder: Encoder::fit(&columns, 0..n_rows, scaling, self.impute),
            applier: Applier::new(schema),
        })
    }
}

impl Transformer {
    /// How it reads rows.
    pub fn schema(&self) -> &Schema {
        self.applier.schema()
    }

    /// The rows as numbers.
    pub fn transform(&self, sheet: Sheet, listener: Listener<'_>) -> Result<Matrix> {
        let (rows, mut unused) = (Vec::from_iter(0..sheet.n_rows()), Unused::default());
        let read = self
            .applier
            .apply(sheet, &Options::default(), &[], &mut unused)
            .map_err(|cause: Cause| cause.of(NAME))?;
        pass_on(&self.applier.notes(&unused), listener);
        Ok(self.encoder.encode(&read.features, &rows))
    }

    /// The name of each column that it makes.
    pub fn names(&self) -> Vec<String> {
        self.encoder.names(&empty_columns(self.schema()))
    }

    /// All that it holds.
    pub fn state(&self) -> State {
        State { schema: self.schema().clone(), encoder: self.encoder.clone() }
    }

    /// The transformer that held this.
    pub fn restore(State { schema, encoder }: State) -> Result<Self> {
        if !encoder.is_sound(&empty_columns(&schema)) {
            return Err(Error::Usage("the transformer's encoder does not fit its columns".to_owned()));
        }
        Ok(Self { applier: Applier::new(schema), encoder })
    }
}

fn empty_columns(schema: &Schema) -> Vec<Column> {
    schema.features.iter().map(Feature::empty_column).collect()
}
