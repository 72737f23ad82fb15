//! Where a trace's text goes: a file, or a queue of compressed pieces that Java takes.

use std::collections::VecDeque;
use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use miniz_oxide::{deflate, inflate};
use parking_lot::{Condvar, Mutex};

use crate::{Error, Result};

/// A file that is a whole trace after every write, since each puts a trailer for the next to overwrite.
pub(super) struct TraceFile {
    file: File,
    path: PathBuf,
    text_bytes: u64,
    is_broken: bool,
}

impl TraceFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        // Opening a pipe that has no reader would wait for ever.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another process is writing it; %p in the name stands for the process"));
        }
        file.set_len(0)?;
        Ok(Self { file, path: path.to_owned(), text_bytes: 0, is_broken: false })
    }

    /// False if the text was not written. After one failure none is, so that the trace has no holes.
    pub fn append(&mut self, text: &mut String, trailer: &str) -> bool {
        if self.is_broken {
            return false;
        }
        let bytes = text.len() as u64;
        text.push_str(trailer);
        match self.write_after_text(text) {
            Ok(()) => self.text_bytes += bytes,
            Err(error) => {
                log::warn!("cannot write more of the trace {}: {error}", self.path.display());
                self.is_broken = true;
                self.end_with(trailer);
            }
        }
        !self.is_broken
    }

    fn write_after_text(&mut self, more: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.text_bytes))?;
        self.file.write_all(more.as_bytes())
    }

    pub fn end_with(&mut self, trailer: &str) {
        let written = self.write_after_text(trailer);
        // A failure here has been reported by `append`.
        let _ = written.and_then(|()| self.file.set_len(self.text_bytes + trailer.len() as u64));
    }
}

pub(super) struct Pieces {
    most_bytes: usize,
    queue: Mutex<Queue>,
    changed: Condvar,
    pub dropped: AtomicU64,
}

#[derive(Default)]
struct Queue {
    pieces: VecDeque<Box<[u8]>>,
    bytes: usize,
    has_ended: bool,
}

impl Pieces {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, queue: Mutex::default(), changed: Condvar::new(), dropped: AtomicU64::new(0) }
    }

    /// False if there was no room.
    pub fn append(&self, text: &str) -> bool {
        let has_room = self.queue.lock().bytes < self.most_bytes;
        if has_room {
            self.push(text, false);
        }
        has_room
    }

    pub fn end_with(&self, trailer: &str) {
        self.push(trailer, true);
    }

    fn push(&self, text: &str, is_last: bool) {
        // LZ4 removes what each record repeats, and Deflate packs the digits that are left. Together they are both
        // quicker and smaller than Deflate alone.
        let packed = deflate::compress_to_vec(&lz4_flex::compress_prepend_size(text.as_bytes()), 1);
        // A copy of the exact size, since shrinking in place would leave the heap full of holes.
        let piece = Box::<[u8]>::from(&*packed);
        let mut queue = self.queue.lock();
        queue.bytes += piece.len();
        queue.pieces.push_back(piece);
        queue.has_ended = is_last;
        self.changed.notify_all();
    }

    /// Waits for the next piece. None after the last.
    pub fn take(&self) -> Option<Box<[u8]>> {
        let mut queue = self.queue.lock();
        self.changed.wait_while(&mut queue, |queue| queue.pieces.is_empty() && !queue.has_ended);
        queue.pieces.pop_front().inspect(|piece| queue.bytes -= piece.len())
    }
}

/// The text in a piece.
pub fn expand(piece: &[u8]) -> Result<Vec<u8>> {
    let inflated = inflate::decompress_to_vec(piece).map_err(Error::invalid)?;
    lz4_flex::decompress_size_prepended(&inflated).map_err(Error::invalid)
}
