//! Finds the PTX in a fat binary, nvcc's container for one program built for several GPUs.

use crate::error::{Error, Result};
use cuda4j_abi::*;
use cuda4j_machine::MAX_TEXT_BYTES;
use std::borrow::Cow;
use std::io::Read;

pub const MAGIC: &[u8] = &0xBA55_ED50_u32.to_le_bytes();
pub const HEADER_BYTES: usize = 16;

const ENTRY_HEADER_BYTES: usize = 64;
const KIND_PTX: usize = 1;
const FLAG_LZ4: usize = 0x2000;
const FLAG_ZSTD: usize = 0x8000;
/// A message lists no more entries than this.
const MAX_LISTED: usize = 64;

struct Entry<'a> {
    header: &'a [u8],
    payload: &'a [u8],
}

/// The length of the fat binary that starts with `header`.
pub fn length(header: &[u8]) -> Result<usize> {
    field(header, 6, 2)?.checked_add(field(header, 8, 8)?).ok_or_else(damaged)
}

/// The PTX for the newest architecture up to `architecture`.
pub fn best_ptx(image: &[u8], architecture: u32) -> Result<Cow<'_, [u8]>> {
    let mut rest = image.get(field(image, 6, 2)?..length(image)?).ok_or_else(damaged)?;
    let mut best: Option<(usize, Entry)> = None;
    let mut contents = Vec::new();
    while !rest.is_empty() {
        let (header, after) = rest.split_at_checked(field(rest, 4, 4)?.max(ENTRY_HEADER_BYTES)).ok_or_else(damaged)?;
        let (payload, after) = after.split_at_checked(field(header, 8, 8)?).ok_or_else(damaged)?;
        rest = after;
        let (is_ptx, target) = (field(header, 0, 2)? == KIND_PTX, field(header, 28, 4)?);
        if contents.len() < MAX_LISTED {
            contents.push(format!("{} for sm_{target}", if is_ptx { "PTX" } else { "a binary" }));
        }
        if is_ptx && target <= architecture as usize && best.as_ref().is_none_or(|(other, _)| target > *other) {
            best = Some((target, Entry { header, payload }));
        }
    }
    let (_, entry) = best.ok_or_else(|| {
        let held = if contents.is_empty() { "nothing".into() } else { contents.join(", ") };
        let detail = format!(
            "the CPU device runs PTX for up to sm_{architecture} (see the setting cuda4j.cpu.capability), \
             and this fat binary holds {held}"
        );
        Error::new(CUDA_ERROR_NO_BINARY_FOR_GPU, detail)
    })?;
    entry.unpack()
}

impl<'a> Entry<'a> {
    fn unpack(&self) -> Result<Cow<'a, [u8]>> {
        let flags = field(self.header, 40, 8)?;
        if flags & (FLAG_LZ4 | FLAG_ZSTD) == 0 {
            return Ok(self.payload.into());
        }
        let packed = self.payload.get(..field(self.header, 16, 4)?).ok_or_else(damaged)?;
        let bytes = field(self.header, 56, 8)?;
        if bytes > MAX_TEXT_BYTES {
            let detail = format!("the fat binary's PTX has {bytes} bytes, and the limit is {MAX_TEXT_BYTES}");
            return Err(Error::new(CUDA_ERROR_INVALID_IMAGE, detail));
        }
        if flags & FLAG_LZ4 != 0 {
            return lz4_flex::block::decompress(packed, bytes).map(Cow::Owned).map_err(|_| damaged());
        }
        let mut text = Vec::new();
        let decoder = ruzstd::decoding::StreamingDecoder::new(packed).map_err(|_| damaged())?;
        decoder.take(bytes as u64).read_to_end(&mut text).map_err(|_| damaged())?;
        Ok(text.into())
    }
}

/// The little-endian number of `width` bytes at `offset`.
fn field(bytes: &[u8], offset: usize, width: usize) -> Result<usize> {
    let digits = bytes.get(offset..offset + width).ok_or_else(damaged)?;
    Ok(digits.iter().rfold(0, |number, &digit| number << 8 | usize::from(digit)))
}

fn damaged() -> Error {
    Error::new(CUDA_ERROR_INVALID_IMAGE, "the fat binary is truncated or damaged")
}
