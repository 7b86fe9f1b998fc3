//! A schema: everything that reading decided about a table, so that new rows are read in the same way.

use std::ops::Not;

use metakin_core::data::table::{Column, ColumnKind, Dropped, Values};
use serde::{Deserialize, Serialize};

use crate::{DateOrder, DecimalMark, Digits};

/// How a table's cells were understood. It is inferred once, and then applied to new rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The columns that are features, in the task's order.
    pub features: Vec<Feature>,
    /// The column of labels.
    pub target: Option<String>,
    /// How the cells of a regression's target are read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_rule: Option<Rule>,
    /// The columns that are no features, and why.
    pub dropped: Vec<Dropped>,
    /// Every column but the target, in the source's order. New rows whose columns have no names must have these.
    pub columns: Vec<String>,
    /// Where the target stood among them.
    pub target_position: Option<usize>,
    /// Whether the source named its columns.
    pub has_names: bool,
    /// Cells that mean "missing", besides the usual ones.
    pub missing: Vec<String>,
    /// Cells that are values although they usually mean "missing".
    pub not_missing: Vec<String>,
    /// Whether a target of dates had times of day.
    #[serde(default)]
    pub target_has_times: bool,
    /// Whether it is that of a model of format 1. Such a model learned from times in UTC, took infinities as missing and
    /// knew fewer spellings, so its new rows are read likewise.
    #[serde(default = "is_so_unless_stated")]
    pub is_of_format_1: bool,
}

fn is_so_unless_stated() -> bool {
    true
}

/// One column that is a feature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// Its name, which is unique.
    pub name: String,
    /// If the source repeats its name or gives none: what was written, and how many columns before it had the same.
    pub repeats: Option<(String, usize)>,
    /// How its cells are read.
    pub rule: Rule,
    /// Its categories, if it has any.
    pub levels: Vec<String>,
    /// How the training rows wrote it.
    #[serde(default)]
    pub habits: Habits,
}

/// How the training rows wrote a column, as far as that decides what a new cell means.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Habits {
    /// Words that several rows had in place of a number, such as `refused`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blanks: Vec<String>,
    /// The least and the greatest finite value. They place infinities and years of two digits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<[f64; 2]>,
    /// Whether numbers had percent signs.
    #[serde(skip_serializing_if = "Not::not")]
    pub has_percent_signs: bool,
    /// The form of dates that were whole numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digits: Option<Digits>,
    /// Codes and other spellings, each with the level that it stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<(String, String)>,
    /// Whether levels were often misspelt, so that an unknown one counts as the level that it nearly is.
    #[serde(skip_serializing_if = "Not::not")]
    pub has_misspellings: bool,
}

impl Habits {
    /// The numbers that minus and plus infinity count as: a quarter of the span beyond its ends.
    pub fn infinities(&self) -> Option<[f64; 2]> {
        let [least, greatest] = self.span?;
        let step = if least < greatest { greatest / 4.0 - least / 4.0 } else { least.abs().max(1.0) };
        Some([(least - step).max(f64::MIN), (greatest + step).min(f64::MAX)])
    }
}

/// How the cells of a column are read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Rule {
    /// As numbers.
    Numbers {
        /// The decimal mark, which decides what `1,234` and `1.234` are.
        decimal: DecimalMark,
        /// The unit that may close a cell.
        unit: Option<String>,
    },
    /// As days since 1970.
    Dates {
        /// The order in `01/02/2024`; `None` if no cell showed it.
        order: Option<DateOrder>,
    },
    /// As a number of days.
    Durations {
        /// Whether `12:30` is minutes and seconds, and not hours and minutes.
        #[serde(default, skip_serializing_if = "Not::not")]
        pairs_are_minutes: bool,
    },
    /// As categories.
    Categories {
        /// Which spellings are one level.
        joining: Joining,
    },
    /// As free text.
    Text,
}

/// Which spellings of a category are one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Joining {
    /// None.
    Exact,
    /// The spellings of "true" and of "false". The source declared its levels, and means each of them.
    Booleans,
    /// The spellings of plain words too, but not of short or mixed-case codes.
    Words,
    /// All that differ only in letter case, padding or a closing dot.
    All,
}

impl Rule {
    /// The kind of column that it reads.
    pub fn kind(&self) -> ColumnKind {
        match self {
            Self::Numbers { .. } => ColumnKind::Number,
            Self::Dates { .. } => ColumnKind::Date,
            Self::Durations { .. } => ColumnKind::Duration,
            Self::Categories { .. } => ColumnKind::Category,
            Self::Text => ColumnKind::Text,
        }
    }
}

impl Schema {
    /// Whether the target holds dates, which predictions then are too.
    pub fn predicts_dates(&self) -> bool {
        !self.is_of_format_1 && matches!(self.target_rule, Some(Rule::Dates { .. }))
    }

    /// The schema that also reads these columns of text, after its features.
    pub fn with_texts(mut self, texts: Vec<Feature>) -> Self {
        self.dropped.retain(|dropped| texts.iter().all(|text| text.name != dropped.name));
        self.features.extend(texts);
        self
    }

    /// The schema that also reads the target, under this name, after its features: as these classes, or as a number.
    pub fn with_target(mut self, name: &str, classes: &[String]) -> Self {
        let numbers = || self.target_rule.clone().filter(|rule| !matches!(rule, Rule::Categories { .. }));
        let rule = match classes {
            [] => numbers().unwrap_or_else(|| self.rule_of_numbers()),
            _ => Rule::Categories { joining: Joining::All },
        };
        self.features.push(Feature { levels: classes.to_vec(), ..Feature::new(name, rule) });
        self.columns.insert(
            self.target_position.take().unwrap_or(usize::MAX).min(self.columns.len()),
            name.to_owned(),
        );
        self.target = None;
        self
    }

    /// The schema that also reads this column of numbers, after all others.
    pub fn with_numbers(mut self, name: &str) -> Self {
        self.features.push(Feature::new(name, self.rule_of_numbers()));
        self
    }

    /// Plain numbers, with the decimal comma if any feature has it.
    fn rule_of_numbers(&self) -> Rule {
        let has_comma = |own: &Feature| matches!(own.rule, Rule::Numbers { decimal: DecimalMark::Comma, .. });
        let decimal =
            if self.features.iter().any(has_comma) { DecimalMark::Comma } else { DecimalMark::Point };
        Rule::Numbers { decimal, unit: None }
    }
}

impl Feature {
    /// A feature of this name that is read by this rule. It has no levels yet.
    pub fn new(name: impl Into<String>, rule: Rule) -> Self {
        Self { name: name.into(), repeats: None, rule, levels: Vec::new(), habits: Habits::default() }
    }

    /// Gives it these levels, and forgets the other spellings of any that is not among them.
    pub fn set_levels(&mut self, levels: Vec<String>) {
        let kept = std::collections::HashSet::<&String>::from_iter(&levels);
        self.habits.aliases.retain(|(_, level)| kept.contains(level));
        self.levels = levels;
    }

    /// A column of its kind and levels, without rows.
    pub fn empty_column(&self) -> Column {
        let values = match self.rule {
            Rule::Categories { .. } | Rule::Text => {
                Values::Categorical { codes: Vec::new(), levels: self.levels.clone() }
            }
            _ => Values::Numeric(Vec::new()),
        };
        Column::new(&self.name, values).of_kind(self.rule.kind())
    }
}
