//! The methods of a RandomBox. Its content is the generator's state.

use fastrand::Rng;

use super::Call;
use crate::{
    ir::library::{
        SystemBox,
        methods::RandomMethod::{self, *},
    },
    runtime::{Host, Outcome, Runtime, Value, errors, object::HostKind, string::MAX_STRING_BYTES},
};

pub fn new(runtime: &mut Runtime, seed: Option<Value>) -> Outcome<Value> {
    let seed = seed.unwrap_or_else(|| Value::int(fastrand::i64(..)));
    seed.as_int().ok_or_else(|| runtime.wrong_type("`new RandomBox`", "an Integer", seed))?;
    Ok(runtime.new_host(HostKind::System(SystemBox::Random), seed).value())
}

pub(super) fn call(runtime: &mut Runtime, object: Host, method: RandomMethod, call: &Call) -> Outcome<Value> {
    let mut rng = Rng::with_seed(object.content().bits());
    let result = match method {
        Random => Value::float(rng.f64()),
        RandInt => match (call.int(runtime, 0)?, call.int(runtime, 1)?) {
            (low, high) if low <= high => Value::int(rng.i64(low..=high)),
            (low, high) => return Err(runtime.throw(format!("there is no Integer from {low} to {high}"))),
        },
        NextInt => match call.int(runtime, 0)? {
            bound @ 1.. => Value::int(rng.i64(0..bound)),
            bound => return Err(runtime.throw(format!("there is no Integer from 0 up to {bound}"))),
        },
        RandBool => Value::bool(rng.bool()),
        Choice => match call.array(runtime, 0)? {
            array if array.length() > 0 => array.get(rng.i64(0..array.length() as i64)),
            _ => return Err(runtime.throw("cannot choose from an empty array")),
        },
        Shuffle => {
            call.array(runtime, 0)?.shuffle(&mut rng);
            Value::NULL
        }
        RandString => {
            let length = call.int(runtime, 0)?;
            if length > MAX_STRING_BYTES as i64 {
                return Err(errors::string_too_long());
            }
            runtime.new_string(&String::from_iter((0..length).map(|_| rng.alphanumeric())))?.value()
        }
    };
    object.set_content(Value::int(rng.get_seed() as i64));
    Ok(result)
}
