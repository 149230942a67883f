//! The methods of every value, and of numbers, instances, functions and weak references.

use crate::ir::library::row::table;

table! {
    enum AnyMethod;

    /// Whether the value has the type of that name.
    Is: "is" (name: String) -> BOOL, [];
    /// The value, which must have the type of that name.
    As: "as" (name: String) -> Subject, [Checks];
}

table! {
    enum NonNullMethod;

    /// The text form.
    ToString: "toString" | "str" () -> STR, [ShowsReceiver, Allocates];
    /// The name of the value's type.
    TypeName: "type_name" | "typeName" () -> STR, [Allocates];
    /// `me == x`
    Equals: "equals" (x: Any) -> BOOL, [];
}

table! {
    enum NumberMethod;

    /// Truncates toward zero and saturates; NaN gives 0.
    ToInteger: "toInteger" () -> INT, [];
    /// The nearest Float.
    ToFloat: "toFloat" () -> FLOAT, [];
    /// The number without its sign. An Integer wraps.
    Abs: "abs" () -> Subject, [];
    /// The number with that many decimals, rounded to the nearest; an exact tie goes to the even digit. Throws unless
    /// `decimals` is from 0 to 1,000.
    ToFixed: "toFixed" (decimals: Integer) -> STR, [Allocates, Throws];
}

table! {
    enum InstanceMethod;

    /// Reads the field or property of that name.
    GetField: "getField" (name: String) -> Field, [RunsProperty];
    /// Assigns to the field of that name.
    SetField: "setField" (name: String, value: Stored) -> NULL, [RunsCode];
    /// Finalises the instance, and then those in its declared fields.
    Fini: "fini" () -> NULL, [RunsCode];
}

table! {
    enum FunctionMethod;

    /// Calls the function.
    Call: "call" () [arguments: Many] -> CallResult, [RunsCode];
}

table! {
    enum WeakMethod;

    /// The target; null if it is unreachable or finalised.
    WeakToStrong: "weak_to_strong" () -> ContentOrNull, [ReadsWorld];
}
