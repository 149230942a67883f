//! The methods of an ArrayBox and of a MapBox.

use crate::ir::library::row::table;

table! {
    enum ArrayMethod;

    /// The number of elements.
    Length: "length" | "size" | "len" () -> INT, [ReadsLength];
    /// Whether the length is 0.
    IsEmpty: "isEmpty" () -> BOOL, [ReadsLength];
    /// The element; null outside the array.
    Get: "get" (index: Integer) -> ContentOrNull, [ReadsElement];
    /// Replaces the element. An index equal to the length appends, and any other outside the array is an error.
    Set: "set" (index: Integer, value: Stored) -> NULL, [WritesElement, Allocates, Fails];
    /// Appends `value`.
    Push: "push" (value: Stored) -> NULL, [WritesElement, Allocates];
    /// Appends the elements that `other` has at the call.
    PushAll: "pushAll" (other: CopiedArray) -> NULL, [ReadsElements, WritesElements, Allocates];
    /// Removes the last element and gives it; null if there is none.
    Pop: "pop" () -> ContentOrNull, [RemovesElements];
    /// Removes the element and gives it; null outside the array.
    Remove: "remove" (index: Integer) -> ContentOrNull, [RemovesElements];
    /// Inserts `value` before `index`, which must be from 0 to the length.
    Insert: "insert" (index: Integer, value: Stored) -> NULL, [WritesElement, MovesElements, Allocates, Fails];
    /// The first position whose element `== sought`, or −1.
    IndexOf: "indexOf" (sought: Any) -> INT, [ReadsElements];
    /// Whether some element `== sought`.
    Contains: "contains" (sought: Any) -> BOOL, [ReadsElements];
    /// The text forms of the elements, with `separator` between them.
    Join: "join" (separator: Text) -> STR, [ReadsElements, ShowsReceiver, Allocates];
    /// A new array, clamped as `substring` is, except that a negative `to` means the length.
    Slice: "slice" (from: Integer) [to: Integer] -> Contents, [ReadsElements, Allocates];
    /// Reverses it in place.
    Reverse: "reverse" () -> NULL, [MovesElements];
    /// Sorts it in place, keeping equal elements in order. `f(a, b)` gives a number below, at or above 0. Without `f`,
    /// the order is ascending with NaN last, and the elements must be all numbers or all Strings.
    Sort: "sort" () [f: Comparator] -> NULL, [MovesElements, Fails];
    /// Calls `f(x)` for each element `x`.
    ForEach: "forEach" (f: Visitor) -> NULL, [ReadsElements, Allocates];
    /// A new array of `f(x)` for each element `x`.
    Map: "map" (f: Visitor) -> Results, [ReadsElements, Allocates];
    /// A new array of the elements `x` for which `f(x)` is true.
    Filter: "filter" (f: Visitor) -> Contents, [ReadsElements, Allocates];
    /// Empties it.
    Clear: "clear" () -> NULL, [RemovesElements];
}

table! {
    enum MapMethod;

    /// The number of entries.
    Length: "length" | "size" | "len" () -> INT, [ReadsMap];
    /// Whether it has no entry.
    IsEmpty: "isEmpty" () -> BOOL, [ReadsMap];
    /// The value; null if the key is absent.
    Get: "get" | "getField" (key: Key) -> ContentOrNull, [ReadsMap];
    /// Stores `value`, even null.
    Set: "set" | "setField" (key: Key, value: Stored) -> NULL, [WritesMap, Allocates];
    /// Whether the key is present.
    Has: "has" (key: Key) -> BOOL, [ReadsMap];
    /// Removes the entry, and says whether there was one.
    Delete: "delete" | "remove" (key: Key) -> BOOL, [WritesMap, Allocates];
    /// The keys, sorted as `<` sorts Strings: `"10"` comes before `"9"`.
    Keys: "keys" () -> ArrayOf(STR), [ReadsMap, Allocates];
    /// The values, in the order of `keys()`.
    Values: "values" () -> Contents, [ReadsMap, Allocates];
    /// Empties it.
    Clear: "clear" () -> NULL, [WritesMap];
}
