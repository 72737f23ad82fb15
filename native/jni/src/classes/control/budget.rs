//! `com.ibm.cuda.control.BudgetWatch`

use cuda4j_driver::Device;
use cuda4j_driver::control::BudgetWatch;
use jni::objects::JObject;
use jni::sys::{jint, jlong};

use crate::handles::Handles;
use crate::runnable;

static WATCHES: Handles<BudgetWatch> = Handles::new("budget watch");

natives! { control_BudgetWatch, Runtime;
    fn register(env, device: jint, listener: JObject<'local>) -> jlong {
        Ok(WATCHES.add(BudgetWatch::new(Device::get(device)?, runnable::to_consumer(env, &listener)?)?))
    }

    fn unregister(_, _device: jint, watch: jlong) {
        Ok(WATCHES.close(watch)?)
    }
}
