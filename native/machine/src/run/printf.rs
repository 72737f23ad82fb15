//! A kernel's `printf`. As with a GPU, the host's C library formats each value.

use super::runtime::Reader;
use crate::program::Outcome;
use std::ffi::{CString, c_char, c_int};

/// Wider fields, and longer precisions, are cut to this.
const MAX_WIDTH: i32 = 1 << 16;
/// A call stops printing once it has made this much text.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// The packed arguments of one call.
struct Arguments<'r, 'a, 'b> {
    reader: &'r mut Reader<'a, 'b>,
    address: u64,
    taken: u64,
}

impl Arguments<'_, '_, '_> {
    fn next(&mut self, size: u32) -> Outcome<u64> {
        let address = self.address.checked_next_multiple_of(size.into()).unwrap_or(0);
        self.address = address.wrapping_add(size.into());
        self.taken += 1;
        self.reader.read(address, size)
    }

    /// A width or precision: `*`, digits or nothing.
    fn number(&mut self, format: &mut &[u8]) -> Outcome<c_int> {
        if let Some(rest) = format.strip_prefix(b"*") {
            *format = rest;
            return Ok((self.next(4)? as i32).clamp(-MAX_WIDTH, MAX_WIDTH));
        }
        let digits = take_any(format, b"0123456789");
        Ok(digits.iter().fold(0, |number, digit| (number * 10 + i32::from(digit - b'0')).min(MAX_WIDTH)))
    }
}

fn take_any<'a>(format: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *format) = format.split_at(format.iter().take_while(|byte| allowed.contains(byte)).count());
    taken
}

/// Returns the text, and the number of arguments that it used.
pub fn format(reader: &mut Reader, format: u64, arguments: u64) -> Outcome<(Vec<u8>, u64)> {
    let format = reader.string(format, u64::MAX)?;
    let mut arguments = Arguments { reader, address: arguments, taken: 0 };
    let (mut rest, mut text) = (&format[..], Vec::new());
    while let Some((&byte, tail)) = rest.split_first().filter(|_| text.len() < MAX_TEXT_BYTES) {
        rest = tail;
        if byte != b'%' {
            text.push(byte);
        } else if !convert(&mut rest, &mut arguments, &mut text)? {
            text.push(b'%');
            rest = tail;
        }
    }
    Ok((text, arguments.taken))
}

/// Formats the conversion at the start of `format`, or says that there is none.
fn convert(format: &mut &[u8], arguments: &mut Arguments, text: &mut Vec<u8>) -> Outcome<bool> {
    let flags = take_any(format, b"-+ #0");
    let width = arguments.number(format)?;
    let precision = if take_any(format, b".").is_empty() { -1 } else { arguments.number(format)? };
    let length = take_any(format, b"hlLjzt");
    let Some(&conversion) = format.split_off_first() else { return Ok(false) };
    macro_rules! print_as {
        ($length:expr, $value:expr) => {{
            let value = $value;
            let specification = [b"%", flags, b"*.*", $length, &[conversion, 0]].concat();
            // SAFETY: the specification is rebuilt from known characters. It takes two `int`s and a value of the
            // type that the caller matched to the conversion, and `snprintf` writes at most `size` bytes.
            let print = |buffer: *mut c_char, size: usize| unsafe {
                libc::snprintf(buffer, size, specification.as_ptr().cast(), width, precision, value)
            };
            let (start, size) = (text.len(), print(std::ptr::null_mut(), 0).max(0) as usize);
            text.resize(start + size + 1, 0);
            print(text[start..].as_mut_ptr().cast(), size + 1);
            text.pop();
        }};
    }
    match conversion {
        b'%' => text.push(b'%'),
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => match length {
            b"" | b"h" | b"hh" => print_as!(length, arguments.next(4)? as c_int),
            _ => print_as!(b"ll", arguments.next(8)?),
        },
        b'c' => print_as!(b"", arguments.next(4)? as c_int),
        b'p' => print_as!(b"", arguments.next(8)? as usize),
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => print_as!(b"", f64::from_bits(arguments.next(8)?)),
        b's' => {
            let address = arguments.next(8)?;
            let string = CString::new(arguments.reader.string(address, precision as u64)?).unwrap_or_default();
            print_as!(b"", string.as_ptr());
        }
        _ => return Ok(false),
    }
    Ok(true)
}
