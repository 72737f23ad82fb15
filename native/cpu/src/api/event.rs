use super::*;
use crate::event::Event;
use crate::graph::Action;

pub fn cuEventCreate(event: Out<CUevent>, flags: c_uint) -> Result {
    let context = healthy_context()?;
    check_flags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS)?;
    let timed = flags & CU_EVENT_DISABLE_TIMING == 0;
    if timed && flags & CU_EVENT_INTERPROCESS != 0 {
        return Err(Error::invalid_value("an interprocess event must have timing disabled"));
    }
    event.set_with(|| Ok(CUevent(driver()?.events.insert(Event::new(context, timed)))))
}

pub fn cuEventDestroy_v2(event: CUevent) -> Result {
    driver()?.events.remove(event.0)?.context.check()
}

pub fn cuEventRecord(event: CUevent, stream: CUstream) -> Result {
    driver()?.events.get(event.0)?.record(&*driver()?.stream(stream)?)
}

pub fn cuEventRecordWithFlags(event: CUevent, stream: CUstream, flags: c_uint) -> Result {
    check_flags(flags, CU_EVENT_RECORD_EXTERNAL)?;
    if flags == 0 {
        return cuEventRecord(event, stream);
    }
    let (event, stream) = (driver()?.events.get(event.0)?, driver()?.stream(stream)?);
    stream.context.check_owns("event", event.context)?;
    super::stream::add_event_node(&stream, Action::Record(event))
}

pub fn cuEventQuery(event: CUevent) -> Result {
    driver()?.events.get(event.0)?.query()
}

pub fn cuEventSynchronize(event: CUevent) -> Result {
    driver()?.events.get(event.0)?.synchronize()
}

pub fn cuEventElapsedTime(milliseconds: Out<f32>, start: CUevent, end: CUevent) -> Result {
    let events = &driver()?.events;
    milliseconds.set(events.get(end.0)?.milliseconds_since(&*events.get(start.0)?)?)
}
