//! Settings. The setting `x.y` is the Java property `cuda4j.x.y`, else the variable `CUDA4J_X_Y`.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::OnceLock;

static PROPERTIES: OnceLock<BTreeMap<String, String>> = OnceLock::new();

/// Supplies the Java properties, named without their `cuda4j.` prefix. Only the first call counts.
pub fn set_properties(properties: BTreeMap<String, String>) {
    let _ = PROPERTIES.set(properties);
}

/// The value of a setting. An empty one counts as unset.
pub fn get(name: &str) -> Option<String> {
    let property = PROPERTIES.get().and_then(|properties| properties.get(name)).cloned();
    let variable = || std::env::var(format!("CUDA4J_{}", name.to_uppercase().replace('.', "_"))).ok();
    property.filter(|value| !value.is_empty()).or_else(variable).filter(|value| !value.is_empty())
}

/// A setting that is a whole number. Anything else is reported and ignored.
pub(crate) fn number<T: FromStr>(name: &str) -> Option<T> {
    let text = get(name)?;
    text.trim().parse().inspect_err(|_| log::warn!("ignoring cuda4j.{name}={text}: expected a whole number")).ok()
}

/// A setting that is `true` or `false`, in any case. Anything else is reported and counts as `false`.
pub(crate) fn is_on(name: &str) -> bool {
    let Some(text) = get(name) else { return false };
    let parsed = text.trim().to_ascii_lowercase().parse();
    parsed.inspect_err(|_| log::warn!("ignoring cuda4j.{name}={text}: expected true or false")).unwrap_or(false)
}

/// The Java properties under `prefix`, named without it.
pub(crate) fn properties_under(prefix: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let properties = PROPERTIES.get().into_iter().flatten();
    properties.filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.as_str())))
}
