//! What can go wrong between a table and an answer.

/// The result of anything in this crate that bad input can stop.
pub type Result<T> = std::result::Result<T, Error>;

/// A refusal, with its cause and, where there is one, the way out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("no {what} is named '{name}'; {hint}")]
    Unknown { what: &'static str, name: String, hint: String },
    #[error("too few rows: {rows} usable, and {purpose} needs at least {needed}")]
    TooFewRows { rows: usize, needed: usize, purpose: &'static str },
    #[error("the target '{target}' has only one class ('{class}'); name another column with --target")]
    OneClass { target: String, class: String },
    #[error(
        "the target '{target}' looks continuous ({distinct} distinct numbers in {rows} rows), which calls for \
         regression, and classes were asked for; name another column with --target, or pass --task classification if \
         they are classes"
    )]
    ContinuousTarget { target: String, distinct: usize, rows: usize },
    #[error(
        "the {distinct} whole numbers of the target '{target}' may be codes of classes or a quantity, and the table \
         does not show which; pass --task classification or --task regression"
    )]
    AmbiguousTarget { target: String, distinct: usize },
    #[error(
        "the target '{target}' has {classes} classes, above the limit of {limit}; check --target, pass --task \
         regression if it is a quantity, or raise --max-classes"
    )]
    TooManyClasses { target: String, classes: usize, limit: usize },
    #[error("no usable feature column is left ({dropped}); --keep restores an identifier")]
    NoFeatures { dropped: String },
    #[error("column '{column}' has values beyond 1e100, whose powers overflow; use --scale minmax")]
    TooLarge { column: String },
    #[error("{0}")]
    Setting(String),
    #[error("{0}")]
    LacksKnowledge(String),
    #[error("interrupted")]
    Cancelled,
    #[error("column '{column}': {problem}")]
    Column { column: String, problem: String },
}

impl Error {
    /// The error for a name that is not among `known`. It suggests the nearest one.
    pub fn unknown<'a>(what: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 12;
        let known: Vec<&str> = known.into_iter().collect();
        let wanted = name.to_lowercase();
        let nearest = known
            .iter()
            .rev()
            .map(|known| (strsim::jaro_winkler(&wanted, &known.to_lowercase()), known))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = match nearest {
            None => "there are none".to_owned(),
            Some((likeness, nearest)) if likeness >= 0.7 => format!("did you mean '{nearest}'?"),
            _ if known.len() <= LISTED => format!("choose from {}", known.join(", ")),
            _ => format!("choose from {} and {} more", known[..LISTED].join(", "), known.len() - LISTED),
        };
        Self::Unknown { what, name: name.to_owned(), hint }
    }
}
