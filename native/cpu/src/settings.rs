//! The `cuda4j.cpu.*` settings: given through `cuda4jSetOption`, else by a `CUDA4J_CPU_*` variable.

use crate::error::{Error, Result};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::time::Duration;

const NAMES: [&str; 5] = ["capability", "checks", "devices", "memory", "timeout"];
const MAX_DEVICES: u32 = 64;

/// The compute capabilities that the device can report, as 10 × major + minor.
pub const CAPABILITIES: [u32; 11] = [75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121];

static GIVEN: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

pub struct Settings {
    pub devices: u32,
    pub capability: u32,
    pub memory_bytes: u64,
    pub time_limit: Option<Duration>,
    pub checks: Checks,
}

#[derive(Default)]
pub struct Checks {
    pub races: bool,
    pub uninitialized: bool,
}

pub fn set(name: String, value: String) -> Result {
    if !NAMES.contains(&name.as_str()) {
        let known = NAMES.join(", ");
        return Err(Error::invalid_value(format!("cuda4j.cpu.{name} is not a setting; the CPU device has {known}")));
    }
    GIVEN.lock().insert(name, value);
    Ok(())
}

impl Settings {
    pub fn read() -> Result<Self> {
        let capabilities = CAPABILITIES.map(dotted).join(", ");
        Ok(Settings {
            devices: read("devices", "1", &format!("a number from 0 to {MAX_DEVICES}"), |text| {
                text.parse().ok().filter(|count| *count <= MAX_DEVICES)
            })?,
            capability: read("capability", "7.5", &format!("one of {capabilities}"), |text| {
                CAPABILITIES.into_iter().find(|capability| dotted(*capability) == text)
            })?,
            memory_bytes: read("memory", "8192", "a positive number of MiB", |text| {
                text.parse::<u32>().ok().filter(|size| *size > 0).map(|size| u64::from(size) << 20)
            })?,
            time_limit: read("timeout", "0", "a number of seconds, or 0 for no limit", |text| {
                let limit = Duration::try_from_secs_f64(text.parse().ok()?).ok()?;
                Some((!limit.is_zero()).then_some(limit))
            })?,
            checks: read("checks", "", "a comma-separated list of races and uninitialized", parse_checks)?,
        })
    }
}

fn parse_checks(text: &str) -> Option<Checks> {
    let mut checks = Checks::default();
    for name in text.split(',').map(str::trim) {
        match name {
            "races" => checks.races = true,
            "uninitialized" => checks.uninitialized = true,
            "" => {}
            _ => return None,
        }
    }
    Some(checks)
}

fn dotted(capability: u32) -> String {
    format!("{}.{}", capability / 10, capability % 10)
}

fn read<T>(name: &str, default: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
    let variable = format!("CUDA4J_CPU_{}", name.to_uppercase());
    let (source, text) = match GIVEN.lock().get(name) {
        Some(text) => (format!("cuda4j.cpu.{name}"), text.clone()),
        None => (variable.clone(), std::env::var_os(variable).unwrap_or_default().to_string_lossy().into_owned()),
    };
    let text = Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or(default);
    parse(text).ok_or_else(|| Error::invalid_value(format!("{source} is \"{text}\", but must be {expected}")))
}
