//! What a name that means nothing may have been meant as: a misspelling, or a habit from another language.

/// A name that other languages have, and ours for the same thing.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("nil", "null"), ("None", "null"), ("undefined", "null"),
    ("List", "ArrayBox"), ("Vec", "ArrayBox"), ("Dict", "MapBox"), ("HashMap", "MapBox"), ("Object", "MapBox"),
    ("constructor", "birth"), ("__init__", "birth"), ("new", "birth"),
    ("append", "push"), ("add", "push"), ("put", "set"), ("count", "length"),
    ("includes", "contains"), ("containsKey", "has"), ("contains", "has"), ("contains_key", "has"),
    ("strip", "trim"), ("slice", "substring"), ("index", "indexOf"),
    ("to_string", "toString"), ("toInt", "toInteger"), ("parse", "toInteger"), ("puts", "print"),
    ("parseInt", "parseInteger"), ("parseFloat", "toFloat"), ("extend", "pushAll"), ("chr", "fromCharCode"),
    ("lstrip", "trimStart"), ("rstrip", "trimEnd"), ("rjust", "padStart"), ("ljust", "padEnd"), ("splitlines", "lines"),
];

/// The words that start a statement or a declaration.
#[rustfmt::skip]
pub const KEYWORDS: [&str; 17] = [
    "box", "break", "catch", "cleanup", "continue", "else", "function", "if", "local", "loop", "match", "new",
    "return", "static", "throw", "using", "while",
];

/// Up to three of `candidates` that `name` may stand for, the closest first.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let lowercase = name.to_lowercase();
    // Names are not alike for sharing a module prefix, or the customary suffix of a box.
    let own_part = name.rsplit(['.', '/']).next().unwrap_or(name).trim_end_matches("Box");
    let tolerance = (own_part.chars().count() / 3).clamp(1, 8);
    let synonyms = Vec::from_iter(SYNONYMS.iter().filter(|pair| pair.0 == name).map(|pair| pair.1));
    let distance = |candidate: &str| {
        if synonyms.contains(&candidate) || candidate.strip_suffix("Box") == Some(name) {
            return Some(0);
        }
        let is_comparable = candidate != name
            && candidate.len() <= 200
            && candidate.len().abs_diff(name.len()) <= tolerance * 4;
        let distance = is_comparable.then(|| strsim::osa_distance(&lowercase, &candidate.to_lowercase()));
        distance.filter(|&distance| distance <= tolerance && distance < name.len())
    };
    let mut scored: Vec<(usize, &str)> =
        candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate))).collect();
    scored.sort_unstable();
    scored.dedup();
    scored.into_iter().take(3).map(|(_, candidate)| candidate).collect()
}

/// What to write instead of another language's word that starts a statement.
pub fn foreign_keyword(word: &str) -> Option<&'static str> {
    Some(match word {
        "let" | "var" | "const" | "val" | "mut" | "auto" => "to declare a variable, write `local x = …`",
        "def" | "func" | "fun" => "to declare a function, write `function f(x) { … }`",
        "class" | "struct" => "to declare a type, write `box Name { … }`",
        "elif" | "elsif" | "elseif" => "write `else if`",
        "switch" | "case" | "default" => "write `match x { 1 => …, _ => … }`",
        "do" | "repeat" | "until" => "write `loop(condition) { … }`",
        "unless" => "write `if !condition { … }`",
        "raise" => "write `throw`",
        "except" | "rescue" => "write `catch (e) { … }`",
        "finally" | "ensure" => "write `cleanup { … }`",
        "use" | "require" => "to load a file, write `using \"file.hako\" as Name`",
        _ => return None,
    })
}

/// The same for any word of another language.
pub fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "lambda" => "a lambda is written `fn(x) { … }`",
        "extends" => "write `box Child from Parent`",
        "super" => "to call a parent's method, write `from Parent.method(…)`",
        "then" | "end" | "pass" => "a body is written in braces, and may be empty: `{ }`",
        "in" => "write `text.contains(x)`, `array.contains(x)` or `map.has(x)`",
        "is" | "typeof" | "instanceof" => "write `x == null`, `x.is(\"Type\")` or `x.type_name()`",
        "len" => "write `x.length()`",
        "int" | "parseInt" | "tonumber" => "`x.toInteger()` converts, and `local x = …` declares a variable",
        "Math" | "math" => "write `new MathBox()`",
        _ => return foreign_keyword(word),
    })
}
