//! The targets of some rows, as learners and encoders get them.

/// Each row's class or number.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Targets {
    /// Positions among some classes.
    Labels(Vec<u32>),
    /// Numbers, of which outliers are clipped to the others.
    Numbers(Vec<f64>),
}

impl Targets {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Labels(labels) => labels.len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    /// The targets at these positions.
    pub(crate) fn select(&self, places: &[usize]) -> Self {
        match self {
            Self::Labels(labels) => Self::Labels(places.iter().map(|&place| labels[place]).collect()),
            Self::Numbers(numbers) => Self::Numbers(places.iter().map(|&place| numbers[place]).collect()),
        }
    }

    /// What a perfect model gives a row as one of its outputs: 1 or 0 for a class, or the row's number.
    pub(crate) fn ideal_output(&self, place: usize, output: usize) -> f64 {
        match self {
            Self::Labels(labels) => f64::from(labels[place] as usize == output),
            Self::Numbers(numbers) => numbers[place],
        }
    }
}
