//! Takes numbers and runs of bytes from the start of a file, in its byte order.

use crate::error::{Cause, Result};

#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Bytes<'a> {
    pub(super) fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| Cause::damaged("a record of the SPSS file ends early"))
    }

    fn little_endian<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(N)?);
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    pub(super) fn integer(&mut self) -> Result<i32> {
        self.little_endian().map(i32::from_le_bytes)
    }

    pub(super) fn long(&mut self) -> Result<u64> {
        self.little_endian().map(u64::from_le_bytes)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        usize::try_from(self.integer()?).map_err(|_| Cause::damaged("a count in the SPSS file is negative"))
    }

    pub(super) fn number(&mut self) -> Result<f64> {
        self.little_endian().map(f64::from_le_bytes)
    }

    /// A run of bytes that follows its length.
    pub(super) fn counted(&mut self) -> Result<&'a [u8]> {
        self.count().and_then(|length| self.take(length))
    }

    /// Other bytes, in the same order.
    pub(super) fn of<'b>(self, rest: &'b [u8]) -> Bytes<'b> {
        Bytes { rest, is_big_endian: self.is_big_endian }
    }
}
