//! `com.ibm.cuda.control`

mod budget;
mod core_dumps;
mod device;
mod functions;
mod lease;
mod partition;
mod stream;
