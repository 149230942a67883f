//! Gives the VM the values that a checkpoint lists, from the words that native code has left.

use crate::{
    engine::machine::{Machine, Resumption, VersionId},
    ir::{cfg::BlockId, declarations::BoxId, op::ValueId},
    runtime::{Runtime, Value},
};

/// A number is that of a word above the top of the stack.
#[derive(Clone, Copy)]
pub enum Source {
    Constant(Value),
    Bits {
        meta: u64,
        word: usize,
    },
    BothWords(usize),
    /// An index into [`Exit::instances`].
    Rebuilt(usize),
}

/// The way out for the guards that one checkpoint serves.
pub struct Exit {
    pub version: VersionId,
    pub block: BlockId,
    pub is_from_loop: bool,
    /// Each refers only to earlier ones.
    pub instances: Vec<(BoxId, Vec<Source>)>,
    pub values: Vec<(ValueId, Source)>,
}

impl Exit {
    /// # Safety
    /// `words` are those that the code for this exit has written.
    unsafe fn resumption(&self, runtime: &mut Runtime, words: *const u64) -> Resumption {
        // SAFETY: the caller's promise.
        let read = |source, instances: &[Value]| unsafe {
            match source {
                Source::Constant(value) => value,
                Source::Bits { meta, word } => Value::from_words(meta, *words.add(word)),
                Source::BothWords(word) => Value::from_words(*words.add(word), *words.add(word + 1)),
                Source::Rebuilt(index) => instances[index],
            }
        };
        let mut instances = Vec::new();
        for (of, fields) in &self.instances {
            let instance = runtime.allocate_instance(*of).as_instance().expect("it has just been made");
            // SAFETY: there is a source for each of the box's slots.
            fields
                .iter()
                .zip(0..)
                .for_each(|(&field, slot)| unsafe { instance.set_slot(slot, read(field, &instances)) });
            instances.push(instance.value());
        }
        let values = self.values.iter().map(|&(id, source)| (id, read(source, &instances))).collect();
        Resumption { version: self.version, block: self.block, values }
    }
}

/// Gives what the native code is to return.
///
/// # Safety
/// The exit's words have just been written above the top of the stack.
pub unsafe extern "C" fn deoptimize(machine: &mut Machine, exit: &Exit, depth_left: i64) -> Value {
    let words = machine.top().cast();
    // SAFETY: the caller's promise.
    let resumption = unsafe { exit.resumption(machine.runtime, words) };
    if exit.is_from_loop {
        machine.jit.resumption = Some(resumption);
        return Value::NULL;
    }
    machine.depth_left = depth_left as i32;
    // SAFETY: the native code has lowered the top again, and only returns from here on.
    let outcome = unsafe { machine.finish_in_vm(&resumption) };
    machine.jit.returned(outcome)
}
