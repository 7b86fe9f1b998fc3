//! The reader of format 1, which release 0.1.0 wrote. It converts a file's two parts to those of format 2.
//!
//! Format 1 has a JSON header, and then fitted parts in postcard, which names no field: their types and order are the
//! format. So this module has types of its own, and **what they read must never change**. What they write follows
//! format 2, whose loader then makes every check of an index or a size.

mod encoders;
mod header;
mod predictors;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding::encode;
use encoders::Encoder;
use header::Header;
use predictors::{Shape, Transform};

/// The header and the fitted parts of format 2, from those of format 1; or what is wrong with them, in words.
pub(super) fn convert(header: &[u8], fitted: &[u8]) -> Result<(Vec<u8>, Vec<u8>), String> {
    let header: Header =
        serde_json::from_slice(header).map_err(|error| format!("its header cannot be read: {error}"))?;
    let (intervals, members) = if header.is_regression() {
        let ((scale, booster), rest) = postcard::take_from_bytes::<(Scale, Option<&[u8]>)>(fitted)
            .map_err(|_| "its intervals cannot be read")?;
        let booster = booster.map(|bytes| Pipeline::read(bytes, 1)).transpose()?;
        let Scale { constant, factor, quantiles, is_positive } = scale;
        let bounds = [if is_positive { 0.0 } else { f64::MIN }, f64::MAX];
        (Some(Intervals { scale: BoundedScale { constant, factor, quantiles, bounds }, booster }), rest)
    } else {
        (None, fitted)
    };
    let fitted = Fitted { pipeline: Pipeline::read(members, header.n_outputs())?, intervals };
    Ok((serde_json::to_vec(&header).expect("the header has string keys only"), encode(&fitted)))
}

/// The value that these bytes of postcard hold, if they hold one and nothing else.
fn read_whole<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(value, rest)| rest.is_empty().then_some(value))
}

/// A line as 0, slope and offset; or a temperature as floor, exponent and uniform share.
type Calibration = [f64; 3];

#[derive(Deserialize)]
struct Scale {
    constant: f64,
    factor: f64,
    quantiles: Vec<f64>,
    is_positive: bool,
}

/// A member as format 1 holds it.
#[derive(Deserialize)]
struct ReadMember {
    learner: String,
    weight: f64,
    /// An empty one stands for that of the member before.
    encoder: Encoder,
    calibration: Calibration,
    seen_classes: Vec<usize>,
    priors: Vec<f64>,
    /// A regression's predictor is a transform, and then the bytes of the predictor if there is one.
    predictor: Option<Vec<u8>>,
}

// The types below are only written.

#[derive(Serialize)]
struct Fitted {
    pipeline: Pipeline,
    intervals: Option<Intervals>,
}

#[derive(Serialize)]
struct BoundedScale {
    constant: f64,
    factor: f64,
    quantiles: Vec<f64>,
    bounds: [f64; 2],
}

#[derive(Serialize)]
struct Intervals {
    scale: BoundedScale,
    booster: Option<Pipeline>,
}

#[derive(Serialize)]
struct Pipeline {
    parts: Vec<(Encoder, Vec<Member>)>,
    calibration: Option<Calibration>,
    n_outputs: usize,
}

#[derive(Serialize)]
struct Member {
    learner: String,
    weight: f64,
    calibration: Calibration,
    predictor: Predictor,
}

#[derive(Serialize)]
struct Predictor {
    shape: Option<Shape>,
    output: Output,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Output {
    Probabilities { seen: Vec<usize>, priors: Vec<f64>, n_in_task: usize },
    Number(Transform),
}

impl Pipeline {
    /// Reads a list of members, which the calibration of their blend may follow.
    fn read(bytes: &[u8], n_outputs: usize) -> Result<Self, String> {
        let unreadable = "its members cannot be read";
        let (members, rest) = postcard::take_from_bytes::<Vec<ReadMember>>(bytes).map_err(|_| unreadable)?;
        let calibration = if rest.is_empty() { None } else { Some(read_whole(rest).ok_or(unreadable)?) };
        let mut parts: Vec<(Encoder, Vec<Member>)> = Vec::new();
        for ReadMember { learner, weight, encoder, calibration, seen_classes, priors, predictor } in members {
            let misfit = || format!("its {learner} does not fit its columns and classes");
            let (output, bytes) = if n_outputs == 1 {
                let (transform, own) = predictor.and_then(|both| read_whole(&both)).ok_or_else(misfit)?;
                (Output::Number(transform), own)
            } else {
                (Output::Probabilities { seen: seen_classes, priors, n_in_task: n_outputs }, predictor)
            };
            let shape = bytes
                .map(|bytes| Shape::read(&learner, n_outputs == 1, &bytes).ok_or_else(misfit))
                .transpose()?;
            if !encoder.is_empty() {
                parts.push((encoder, Vec::new()));
            }
            let members = &mut parts.last_mut().ok_or_else(misfit)?.1;
            members.push(Member { learner, weight, calibration, predictor: Predictor { shape, output } });
        }
        Ok(Self { parts, calibration, n_outputs })
    }
}
