//! nvJitLink's C interface, and one safe call over it.

use crate::c_text::{CStrings, c_string, log_text};
use crate::{Error, Format, Result, image, os};
use serde::Serialize;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;
use std::sync::{Mutex, PoisonError};

type Handle = *mut c_void;
type Status = c_int;
type Size = unsafe extern "C" fn(Handle, *mut usize) -> Status;
type Data = unsafe extern "C" fn(Handle, *mut u8) -> Status;

const INPUT_CUBIN: c_int = 1;
const INPUT_PTX: c_int = 2;
const INPUT_LTO_IR: c_int = 3;
const INPUT_LIBRARY: c_int = 6;

#[derive(Debug, Serialize)]
pub struct LinkInput {
    pub name: String,
    pub code: Vec<u8>,
}

pub struct JitLink {
    create: unsafe extern "C" fn(*mut Handle, u32, *const *const c_char) -> Status,
    destroy: unsafe extern "C" fn(*mut Handle) -> Status,
    add_data: unsafe extern "C" fn(Handle, c_int, *const u8, usize, *const c_char) -> Status,
    add_file: unsafe extern "C" fn(Handle, c_int, *const c_char) -> Status,
    complete: unsafe extern "C" fn(Handle) -> Status,
    cubin: (Size, Data),
    ptx: (Size, Data),
    error_log: (Size, Data),
    info_log: (Size, Data),
    /// When nvJitLink refuses machine code it keeps a lock of its own, and every later link would wait for ever.
    is_jammed: Mutex<bool>,
}

impl JitLink {
    /// Every release of a major version exports the symbols of its first release.
    pub fn symbol(function: &str, major: u32) -> String {
        format!("__nvJitLink{function}_{major}_0")
    }

    pub fn load(path: &Path, major: u32) -> Result<Self> {
        let symbol = |function: &str| Self::symbol(function, major);
        // SAFETY: the types are those of nvJitLink.h.
        os::load(path, |library| unsafe {
            let getter = |name: &str| -> Result<(Size, Data)> {
                Ok((os::function(library, &symbol(&format!("{name}Size")))?, os::function(library, &symbol(name))?))
            };
            Ok(Self {
                create: os::function(library, &symbol("Create"))?,
                destroy: os::function(library, &symbol("Destroy"))?,
                add_data: os::function(library, &symbol("AddData"))?,
                add_file: os::function(library, &symbol("AddFile"))?,
                complete: os::function(library, &symbol("Complete"))?,
                cubin: getter("GetLinkedCubin")?,
                ptx: getter("GetLinkedPtx")?,
                error_log: getter("GetErrorLog")?,
                info_log: getter("GetInfoLog")?,
                is_jammed: Mutex::new(false),
            })
        })
    }

    /// Returns the linked image and the log.
    pub fn link(
        &self,
        inputs: &[LinkInput],
        library: Option<&Path>,
        flags: &[String],
        format: Format,
    ) -> Result<(Vec<u8>, String)> {
        os::with_large_stack(|| {
            let library = library.map(|path| c_string(path.as_os_str().as_encoded_bytes())).transpose()?;
            let mut is_jammed = self.is_jammed.lock().unwrap_or_else(PoisonError::into_inner);
            if *is_jammed {
                let cause = "nvJitLink refused a cubin or library earlier, and cannot link again in this process";
                return Err(Error::Rejected(format!("error: {cause}")));
            }
            let mut session = Session::new(self, flags)?;
            for input in inputs {
                session.add(input).inspect_err(|_| *is_jammed = image::format(&input.code) == Format::Cubin)?;
            }
            if let Some(path) = &library {
                // SAFETY: the session is live and the path is a C string that outlives it.
                let status = unsafe { (self.add_file)(session.handle, INPUT_LIBRARY, path.as_ptr()) };
                session.check(status).inspect_err(|_| *is_jammed = true)?;
            }
            // SAFETY: the session is live.
            session.check(unsafe { (self.complete)(session.handle) })?;
            let mut code = session.read(if format == Format::Ptx { self.ptx } else { self.cubin });
            if code.is_empty() {
                return Err(session.failure(format!("produced no {format}")));
            }
            while format == Format::Ptx && code.pop_if(|last| *last == 0).is_some() {}
            Ok((code, session.log()))
        })
    }
}

struct Session<'a> {
    linker: &'a JitLink,
    handle: Handle,
    /// nvJitLink keeps pointers to its options and inputs.
    flags: CStrings,
    inputs: Vec<(CString, Vec<u8>)>,
}

impl<'a> Session<'a> {
    fn new(linker: &'a JitLink, flags: &[String]) -> Result<Self> {
        let mut session = Self { linker, handle: ptr::null_mut(), flags: CStrings::new(flags)?, inputs: Vec::new() };
        let pointers = session.flags.pointers();
        // SAFETY: the array holds that many C strings.
        let status = unsafe { (linker.create)(&mut session.handle, pointers.len() as u32, pointers.as_ptr()) };
        if status != 0 {
            return Err(session.failure(format!("refused the options {}", flags.join(" "))));
        }
        Ok(session)
    }

    fn add(&mut self, input: &LinkInput) -> Result<()> {
        let (kind, bytes) = match image::format(&input.code) {
            Format::Ptx => (INPUT_PTX, [image::clean_ptx(&input.code), vec![0]].concat()),
            Format::Cubin => (INPUT_CUBIN, input.code.clone()),
            Format::LtoIr => (INPUT_LTO_IR, input.code.clone()),
        };
        let name = c_string(&input.name)?;
        // SAFETY: the session is live, text is terminated, and the session keeps the bytes and the name.
        let status = unsafe { (self.linker.add_data)(self.handle, kind, bytes.as_ptr(), bytes.len(), name.as_ptr()) };
        self.inputs.push((name, bytes));
        self.check(status)
    }

    fn check(&self, status: Status) -> Result<()> {
        if status == 0 { Ok(()) } else { Err(self.failure(format!("failed with code {status}"))) }
    }

    fn failure(&self, what: String) -> Error {
        let log = self.log();
        if log.contains("error") || log.contains("fatal") {
            return Error::Rejected(log);
        }
        Error::Rejected(log.lines().fold(format!("error: nvJitLink {what}"), |text, line| text + "\n  " + line))
    }

    fn log(&self) -> String {
        let logs = [self.linker.error_log, self.linker.info_log].map(|log| log_text(&self.read(log)));
        logs.join("\n").trim().to_owned()
    }

    /// One of the session's products, or nothing if it has none.
    fn read(&self, (size_of, copy): (Size, Data)) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the session is live when its handle is not null.
        if self.handle.is_null() || unsafe { size_of(self.handle, &mut size) } != 0 || size == 0 {
            return Vec::new();
        }
        // Not every release counts a text's terminator.
        let mut bytes = vec![0; size + 1];
        // SAFETY: the buffer is larger than the size that nvJitLink asked for.
        let status = unsafe { copy(self.handle, bytes.as_mut_ptr()) };
        bytes.truncate(if status == 0 { size } else { 0 });
        bytes
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the session is live, and is not used again.
            unsafe { (self.linker.destroy)(&mut self.handle) };
        }
    }
}
