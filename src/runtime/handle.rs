//! Handles: values whose tag has been checked, and through which the heap is read and written.

/// Declares a handle, and the method of [`Value`](super::Value) that makes one where the test holds. Only the
/// declaring module sees the field. Like its value, a handle is good until a collection that does not reach it.
macro_rules! handle {
    ($name:ident, $checked:ident, |$value:ident| $test:expr) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(Value);

        impl $name {
            /// # Safety
            /// `value` is of this kind.
            #[inline(always)]
            #[allow(dead_code, reason = "not every kind is ever proved")]
            pub unsafe fn new_unchecked(value: Value) -> $name {
                $name(value)
            }

            #[inline(always)]
            #[allow(dead_code, reason = "not every handle is turned back")]
            pub fn value(self) -> Value {
                self.0
            }
        }

        impl Value {
            /// `None` for a value of another kind.
            #[inline]
            pub fn $checked(self) -> Option<$name> {
                let $value = self;
                $test.then_some($name(self))
            }
        }
    };
}

pub(super) use handle;
