//! The encoding of a model's fitted parts: MessagePack, with the name of every field.
//!
//! A stored struct can thus gain a field with `#[serde(default)]`, and older files still load.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// No stored type is nested nearly so deeply. The limit keeps a damaged file from using up the stack.
const MAX_DEPTH: usize = 64;

/// The bytes of a value. Equal values give equal bytes.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("writing to memory cannot fail")
}

/// The value that these bytes hold, if they hold one and nothing else.
pub(crate) fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Option<T> {
    let mut decoder = rmp_serde::Deserializer::new(&mut bytes);
    decoder.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut decoder).ok().filter(|_| bytes.is_empty())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Grown {
        #[serde(default)]
        added: u8,
        k: u8,
    }

    #[test]
    fn a_struct_that_gained_a_field_reads_its_earlier_form() {
        // By MessagePack's specification: a map of one entry, a string of one byte, and the number 5.
        assert_eq!(decode(b"\x81\xa1k\x05"), Some(Grown { added: 0, k: 5 }));
        assert_eq!(decode::<Grown>(b"\x81\xa1k\x05\x00"), None);
        assert_eq!(encode(&Grown { added: 1, k: 5 }), b"\x82\xa5added\x01\xa1k\x05");
    }

    #[test]
    fn endless_nesting_in_an_unknown_field_is_refused() {
        assert_eq!(decode::<Grown>(&[&b"\x82\xa1k\x05\xa1x"[..], &[0x91; 100_000], &[0]].concat()), None);
    }
}
