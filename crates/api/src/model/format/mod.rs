//! The model file, as docs/reference/model-file.md describes it.

pub(crate) mod encoding;
mod v1;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use metakin_core::model::blend::Blend;
use metakin_read::{Applier, Feature, Schema};
use serde::{Deserialize, Serialize};

use super::labels::{LabelType, Labels};
use super::{Model, Provenance};
use crate::destination::Destination;
use crate::error::{Error, ModelError, Result};

/// The format that this release writes. It reads this one and all earlier ones.
pub const FORMAT: u32 = 2;

/// The first byte is no ASCII, so that no table starts so.
const MAGIC: &[u8; 8] = b"\x89METAKIN";

#[derive(Serialize, Deserialize)]
struct Header {
    /// In the order of the members' outputs; none for a regression.
    classes: Vec<String>,
    label_type: LabelType,
    training: Provenance,
    schema: Schema,
}

/// Whether this is a file that starts as a model does. A pipe is none, since looking would use it up.
pub fn is_model_file(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *MAGIC
}

impl Model {
    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            classes: self.labels.unsorted(&self.labels.sorted),
            label_type: self.labels.of_type,
            training: self.training.clone(),
            schema: self.schema().clone(),
        };
        let header = serde_json::to_vec(&header).expect("the header has string keys only");
        let length = (header.len() as u64).to_le_bytes();
        let mut bytes =
            [MAGIC, &FORMAT.to_le_bytes()[..], &length, &header, &encoding::encode(&*self.blend)].concat();
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        bytes
    }

    /// The model that these bytes hold. Every index and size in them is checked, so any bytes are safe to try.
    pub fn from_bytes(bytes: &[u8]) -> std::result::Result<Self, ModelError> {
        let damaged = |problem: &str| ModelError::Damaged(problem.to_owned());
        let cut_off = || damaged("it is cut off");
        let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::NotAModel)?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(cut_off)?;
        let (rest, checksum) = rest.split_last_chunk::<{ blake3::OUT_LEN }>().ok_or_else(cut_off)?;
        // A later format may keep its checksum otherwise, so the format is looked at first.
        let format = u32::from_le_bytes(*format);
        match format {
            0 => return Err(damaged("it states no format")),
            1..=FORMAT => {}
            _ => return Err(ModelError::Newer { format, newest: FORMAT }),
        }
        if blake3::hash(&bytes[..bytes.len() - checksum.len()]) != *checksum {
            return Err(damaged("its checksum does not match, so it was cut off or changed"));
        }
        let (length, rest) = rest.split_first_chunk().ok_or_else(cut_off)?;
        let length = usize::try_from(u64::from_le_bytes(*length)).ok();
        let (header, fitted) = length.and_then(|length| rest.split_at_checked(length)).ok_or_else(cut_off)?;
        if format == 1 {
            let (header, fitted) = v1::convert(header, fitted).map_err(ModelError::Damaged)?;
            return Self::from_parts(&header, &fitted);
        }
        Self::from_parts(header, fitted)
    }

    /// The model of this header and these fitted parts, both in the newest format.
    fn from_parts(header: &[u8], fitted: &[u8]) -> std::result::Result<Self, ModelError> {
        let damaged = |problem: &str| ModelError::Damaged(problem.to_owned());
        let Header { classes, label_type, training, schema } = serde_json::from_slice(header)
            .map_err(|error| damaged(&format!("its header cannot be read: {error}")))?;
        if schema.features.is_empty() {
            return Err(damaged("it has no features"));
        }
        let is_regression = classes.is_empty() && training.expectation.measure.is_regression();
        let labels = if is_regression {
            Labels::none()
        } else {
            Labels::checked(&classes, label_type).map_err(damaged)?
        };
        if !training.decision.is_sound(classes.len())
            || (is_regression && training.decision != Default::default())
            || training.positive.max(training.interest) >= Some(classes.len())
        {
            return Err(damaged("its threshold does not fit its classes"));
        }
        let columns = Vec::from_iter(schema.features.iter().map(Feature::empty_column));
        if training.summary.as_ref().is_some_and(|summary| !summary.is_sound(&columns)) {
            return Err(damaged("its summary of the training rows does not fit its columns"));
        }
        let blend: Blend = encoding::decode(fitted).ok_or_else(|| damaged("its members cannot be read"))?;
        blend.check(&columns, classes.len().max(1)).map_err(ModelError::Damaged)?;
        Ok(Self { applier: Arc::new(Applier::new(schema)), blend: Arc::new(blend), labels, training })
    }

    /// Reads a model's file.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            // The rest of some other file, which may be huge, is never read.
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            if bytes == MAGIC {
                file.read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let model = read().map_err(ModelError::Open).and_then(|bytes| Self::from_bytes(&bytes));
        model.map_err(|problem| Error::Model { path: path.to_owned(), problem })
    }

    /// Writes its file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        Destination::new(path, &[])?.write(&self.to_bytes())
    }
}
