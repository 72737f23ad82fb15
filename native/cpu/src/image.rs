//! Tells what kind of code an image holds, and finds the PTX in it.
//!
//! The linker's output is an image of our own: ASCII text that holds each input whole, under a heading.

use crate::error::{Error, Result};
use crate::fatbin;
use cuda4j_abi::*;
use cuda4j_machine::{LoadError, LoadErrorKind, Unit};
use std::ffi::CStr;

const ELF_MAGIC: &[u8] = b"\x7fELF";
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const LINKED_HEADING: &str = "// cuda4j CPU device, linked input: ";

/// One PTX text, and the name that its errors cite.
pub struct Source {
    name: String,
    text: Vec<u8>,
}

impl Source {
    fn new(name: &str, text: &[u8]) -> Self {
        Source { name: name.into(), text: until_nul(text).to_vec() }
    }

    pub fn parse(&self, capability: u32) -> Result<Unit> {
        Ok(Unit::parse(&self.name, &self.text, capability)?)
    }
}

/// As much of the image at `start` as [`sources`] needs.
///
/// # Safety
/// `start` must point to a whole fat binary, or to other bytes with a NUL among them, that last for `'a`.
pub unsafe fn at<'a>(start: *const c_void) -> Result<&'a [u8]> {
    // SAFETY: a fat binary has a NUL too, just after its magic number.
    let text = unsafe { CStr::from_ptr(start.cast()) }.to_bytes();
    if !text.starts_with(fatbin::MAGIC) {
        return Ok(text);
    }
    // SAFETY: the caller promises that a fat binary is as long as its header says.
    let prefix = |bytes| unsafe { std::slice::from_raw_parts(start.cast::<u8>(), bytes) };
    Ok(prefix(fatbin::length(prefix(fatbin::HEADER_BYTES))?))
}

pub fn sources(name: &str, image: &[u8], capability: u32) -> Result<Vec<Source>> {
    let invalid = |detail: &str| Err(Error::new(CUDA_ERROR_INVALID_IMAGE, detail));
    if image.starts_with(fatbin::MAGIC) {
        Ok(vec![Source::new(name, &fatbin::best_ptx(image, capability)?)])
    } else if image.starts_with(ELF_MAGIC) || image.starts_with(ARCHIVE_MAGIC) {
        let detail = format!(
            "this is machine code (a cubin, an object or a library), and the CPU device runs only PTX: \
             compile with -ptx or -fatbin, and -arch=compute_{capability}"
        );
        Err(Error::new(CUDA_ERROR_NO_BINARY_FOR_GPU, detail))
    } else if image.starts_with(LINKED_HEADING.as_bytes()) {
        split_linked(until_nul(image)).map_or_else(|| invalid("the linker's output is truncated or damaged"), Ok)
    } else if is_ptx(image) {
        Ok(vec![Source::new(name, image)])
    } else if image.starts_with(BYTE_ORDER_MARK) {
        invalid("the image starts with a byte order mark")
    } else if until_nul(image).is_empty() {
        invalid("the image is empty")
    } else {
        invalid("the image is not PTX, which starts with .version, nor a cubin or a fat binary")
    }
}

/// Like [`sources`], for an input that the linker was told is of this `kind`.
pub fn linker_sources(kind: CUjitInputType, name: &str, image: &[u8], capability: u32) -> Result<Vec<Source>> {
    let sources = sources(name, image, capability);
    match kind {
        _ if sources.as_ref().is_err_and(|error| error.status == CUDA_ERROR_NO_BINARY_FOR_GPU) => sources,
        CU_JIT_INPUT_OBJECT | CU_JIT_INPUT_LIBRARY => {
            Err(Error::new(CUDA_ERROR_UNKNOWN, format!("{name} is not an object file or a library")))
        }
        CU_JIT_INPUT_CUBIN | CU_JIT_INPUT_FATBINARY
            if is_ptx(image) && !image.starts_with(LINKED_HEADING.as_bytes()) =>
        {
            Err(Error::new(CUDA_ERROR_INVALID_IMAGE, format!("{name} is PTX, but was given as a binary")))
        }
        _ => sources,
    }
}

/// The linker's output, with a closing NUL.
pub fn join_linked(sources: &[Source]) -> Vec<u8> {
    let mut image = Vec::new();
    for Source { name, text } in sources {
        let name = name.replace(|c: char| !c.is_ascii() || c.is_control(), "?");
        image.extend(format!("{LINKED_HEADING}{} {name}\n", text.len()).bytes());
        image.extend(text);
        image.push(b'\n');
    }
    image.push(0);
    image
}

fn split_linked(image: &[u8]) -> Option<Vec<Source>> {
    let mut rest = str::from_utf8(image).ok()?;
    let mut sources = Vec::new();
    while !rest.is_empty() {
        let (heading, body) = rest.strip_prefix(LINKED_HEADING)?.split_once('\n')?;
        let (length, name) = heading.split_once(' ')?;
        let (text, after) = body.split_at_checked(length.parse().ok()?)?;
        sources.push(Source::new(name, text.as_bytes()));
        rest = after.trim_ascii_start();
    }
    Some(sources)
}

/// Whether the first thing after comments and spaces is `.version`.
fn is_ptx(mut text: &[u8]) -> bool {
    loop {
        text = text.trim_ascii_start();
        let (body, end): (_, &[u8]) = match text {
            [b'/', b'/', body @ ..] => (body, b"\n"),
            [b'/', b'*', body @ ..] => (body, b"*/"),
            _ => return text.starts_with(b".version"),
        };
        text = body.windows(end.len()).position(|window| window == end).map_or(&[], |at| &body[at + end.len()..]);
    }
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let (status, hint) = match error.kind {
            LoadErrorKind::VersionTooNew => (CUDA_ERROR_UNSUPPORTED_PTX_VERSION, ""),
            LoadErrorKind::OutOfMemory => (CUDA_ERROR_OUT_OF_MEMORY, ""),
            LoadErrorKind::TargetTooNew => (CUDA_ERROR_INVALID_PTX, "; the setting cuda4j.cpu.capability raises it"),
            _ => (CUDA_ERROR_INVALID_PTX, ""),
        };
        Error::new(status, format!("{error}{hint}"))
    }
}
