//! `com.ibm.cuda.internal.CppNames`

use cuda4j_compiler::names;
use jni::objects::{JObjectArray, JString};

use crate::text::{new_strings, strings};

natives! { internal_CppNames, Driver;
    fn matching(env, name: JString<'local>, symbols: JObjectArray<'local, JString<'local>>) -> JObjectArray<'local, JString<'local>> {
        let (name, symbols) = (name.try_to_string(env)?, strings(env, &symbols)?);
        new_strings(env, &names::matching(&name, symbols.iter().map(String::as_str)))
    }

    fn sourceName(env, symbol: JString<'local>) -> JString<'local> {
        Ok(env.new_string(names::source_name(&symbol.try_to_string(env)?))?)
    }

    fn signature(env, symbol: JString<'local>) -> JString<'local> {
        Ok(env.new_string(names::signature(&symbol.try_to_string(env)?))?)
    }
}
