//! Makes a module image safe to hand to the driver, which is given no length and trusts the sizes in the image.

use cuda4j_abi::*;

use crate::{Error, Result};

const ELF_MAGIC: &[u8] = b"\x7fELF";
const FATBIN_MAGIC: &[u8] = &0xba55_ed50_u32.to_le_bytes();
/// The record that nvcc puts in a host program. It holds a pointer, which the driver would follow.
const FATBIN_WRAPPER_MAGIC: &[u8] = &0x4662_43b1_u32.to_le_bytes();
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Zeros after the image: they end text, and cover the driver's first look at an image shorter than any header.
const PADDING: usize = 64;

/// Our own copy of PTX, a cubin, a fatbin or a linker input: aligned, terminated and whole.
pub(crate) struct Image {
    words: Vec<u64>,
    /// The length to give the linker, which counts the terminator of text.
    pub bytes: usize,
}

impl Image {
    pub fn new(data: &[u8]) -> Result<Self> {
        let needed = if data.starts_with(ELF_MAGIC) {
            elf_extent(data)
        } else if data.starts_with(FATBIN_MAGIC) {
            fatbin_extent(data)
        } else if data.starts_with(FATBIN_WRAPPER_MAGIC) {
            None
        } else {
            return Ok(as_ptx(data).map_or_else(|| Self::copy_of(data), |text| Self::copy_of(&text)));
        };
        match needed {
            Some(needed) if needed <= data.len() as u64 => Ok(Self::copy_of(data)),
            _ => Err(Error::refused(
                CUDA_ERROR_INVALID_IMAGE,
                format_args!("the image is truncated or damaged: its headers point past its {} bytes", data.len()),
            )),
        }
    }

    fn copy_of(data: &[u8]) -> Self {
        let mut words = vec![0; (data.len() + PADDING).div_ceil(8)];
        bytemuck::cast_slice_mut(&mut words)[..data.len()].copy_from_slice(data);
        Self { words, bytes: data.len() }
    }

    pub fn as_mut_ptr(&mut self) -> *mut c_void {
        self.words.as_mut_ptr().cast()
    }
}

/// Text as the driver wants it, which is plain ASCII even in comments and file names. `None` if `data` is not text.
fn as_ptx(data: &[u8]) -> Option<Vec<u8>> {
    let data = data.strip_prefix(BYTE_ORDER_MARK).unwrap_or(data);
    let text = &data[..data.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let ascii = text.iter().map(|&byte| if byte.is_ascii() { byte } else { b'?' });
    (!text.contains(&0)).then(|| ascii.chain([0]).collect())
}

fn field(data: &[u8], offset: u64, width: usize) -> Option<u64> {
    let bytes = data.get(usize::try_from(offset).ok()?..)?.get(..width)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// How far the tables of a 64-bit ELF file, and the contents that they describe, reach.
fn elf_extent(data: &[u8]) -> Option<u64> {
    const CLASS_64: u64 = 2;
    const SECTION_WITHOUT_CONTENTS: u64 = 8;
    /// NVIDIA's first type, which describes kernels. Some later ones (shared and global memory) have a size but no
    /// contents.
    const INFO_SECTION: u64 = 0x7000_0000;

    let table = |start: u64, size: u64, count: u64, least_size| {
        let end = start.checked_add(size.checked_mul(count)?).filter(|&end| end <= data.len() as u64)?;
        (count == 0 || size >= least_size).then_some((end, (0..count).map(move |index| start + index * size)))
    };
    if field(data, 4, 1)? != CLASS_64 {
        return None;
    }
    let (segments_end, segments) = table(field(data, 32, 8)?, field(data, 54, 2)?, field(data, 56, 2)?, 56)?;
    let first_section = field(data, 40, 8)?;
    let section_count = match field(data, 60, 2)? {
        // A count that the header has no room for stands in the first section.
        0 if first_section != 0 => field(data, first_section.checked_add(32)?, 8)?,
        count => count,
    };
    let (sections_end, sections) = table(first_section, field(data, 58, 2)?, section_count, 64)?;
    let mut extent = segments_end.max(sections_end);
    for segment in segments {
        extent = extent.max(field(data, segment + 8, 8)?.checked_add(field(data, segment + 32, 8)?)?);
    }
    for section in sections {
        let (kind, start) = (field(data, section + 4, 4)?, field(data, section + 24, 8)?);
        if kind != SECTION_WITHOUT_CONTENTS {
            let size = if (1..=INFO_SECTION).contains(&kind) { field(data, section + 32, 8)? } else { 0 };
            extent = extent.max(start.checked_add(size)?);
        }
    }
    Some(extent)
}

/// How far a fatbin and each image in it reach.
fn fatbin_extent(data: &[u8]) -> Option<u64> {
    let mut entry = field(data, 6, 2)?;
    let end = entry.checked_add(field(data, 8, 8)?)?;
    while entry < end {
        let size = field(data, entry.checked_add(4)?, 4)?.checked_add(field(data, entry + 8, 8)?)?;
        entry = entry.checked_add(size).filter(|_| size > 0)?;
    }
    Some(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(data: &[u8]) -> Vec<u8> {
        let image = Image::new(data).unwrap();
        bytemuck::cast_slice(&image.words)[..image.bytes].to_vec()
    }

    fn put(image: &mut [u8], offset: usize, value: u64) {
        image[offset..offset + 2].copy_from_slice(&value.to_le_bytes()[..2]);
    }

    fn assert_refused_when_cut(image: &[u8]) {
        assert_eq!(contents(image), image);
        for length in 4..image.len() {
            assert_eq!(Image::new(&image[..length]).err().map(|error| error.status()), Some(CUDA_ERROR_INVALID_IMAGE));
        }
    }

    #[test]
    fn text_loses_its_byte_order_mark_and_accents_and_gains_one_terminator() {
        assert_eq!(contents("\u{feff}// é\r\nret;".as_bytes()), b"// ??\r\nret;\0");
        assert_eq!(contents(b"ret;\0\0"), b"ret;\0");
        assert_eq!(contents(b""), b"\0");
    }

    #[test]
    fn other_binary_data_is_untouched() {
        assert_eq!(contents(b"!<arch>\n\0\xff\0"), b"!<arch>\n\0\xff\0");
    }

    #[test]
    fn a_cubin_cut_anywhere_is_refused() {
        let section = [(40, 64), (58, 64), (60, 1), (64 + 4, 1), (64 + 24, 128), (64 + 32, 64)];
        let info_section = [(40, 64), (58, 64), (60, 1), (64 + 6, 0x7000), (64 + 24, 128), (64 + 32, 64)];
        let segment = [(32, 64), (54, 56), (56, 1), (64 + 8, 128), (64 + 32, 64)];
        let sections_counted_in_the_first = [(40, 64), (58, 64), (64 + 32, 2)];
        for fields in [&section[..], &info_section, &segment, &sections_counted_in_the_first] {
            let mut elf = [b"\x7fELF\x02".as_slice(), &[0; 187]].concat();
            fields.iter().for_each(|&(offset, value)| put(&mut elf, offset, value));
            assert_refused_when_cut(&elf);
        }
    }

    #[test]
    fn a_fatbin_cut_anywhere_is_refused() {
        let mut fatbin = [FATBIN_MAGIC, &[0; 92]].concat();
        for (offset, value) in [(6, 16), (8, 80), (16 + 4, 64), (16 + 8, 16)] {
            put(&mut fatbin, offset, value);
        }
        assert_refused_when_cut(&fatbin);
    }

    #[test]
    fn a_record_holding_a_pointer_is_refused() {
        assert!(Image::new(&[FATBIN_WRAPPER_MAGIC, &[1; 20]].concat()).is_err());
    }
}
