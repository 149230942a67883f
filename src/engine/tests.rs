//! Calls every row of the library on real values, and holds what happens against what the row says.

use std::{fs, path::PathBuf, sync::Arc};

use strum::VariantArray;

use crate::{
    base::{source::SourceMap, symbol::Symbol},
    front::load::load_text,
    ir::{
        declarations::{BoxId, FunctionId},
        library::{Builtin, Effect, Gives, Method, Receiver, Row, SystemBox, Takes},
        op::{Kind, Literal, Op},
        types::Type,
    },
    runtime::{self, Engine, Key, Options, Outcome, Runtime, Unwind, Value, arithmetic::equals},
};

use Effect::*;

/// How to make a value. Each call gets new ones.
#[derive(Clone, Copy, Debug)]
enum Sample {
    Plain(Literal),
    Array(&'static [Literal]),
    ArrayOfInstance,
    Map(&'static [Literal]),
    Instance,
    /// A function value with that many parameters.
    Function(usize),
    /// A weak reference or a future.
    Holder(Builtin),
    System(SystemBox),
    /// The path of a file in the test's folder.
    Path(&'static str),
    /// A FileBox that has opened such a file in a mode.
    File(&'static str, &'static str),
}

const NUMBERS: &[Literal] = &[Literal::Int(3), Literal::Int(1), Literal::Int(2)];
const MIXED: &[Literal] = &[Literal::Int(1), Literal::Null, Literal::Bool(true)];

/// With `are_paths`, every String is a path, so that no file is touched outside the test's folder.
fn arguments(are_paths: bool) -> Vec<Sample> {
    let plain = [Literal::Null, Literal::Bool(true), Literal::Int(-1), Literal::Int(1), Literal::float(2.5)];
    let strings = match are_paths {
        true => ["text", "absent", ""].map(Sample::Path),
        false => ["", "Integer", " é,/a.b"].map(|text| Sample::Plain(Literal::string(text))),
    };
    let objects = [
        Sample::Array(NUMBERS),
        Sample::Map(MIXED),
        Sample::Instance,
        Sample::Function(1),
        Sample::Function(2),
        Sample::Holder(Builtin::Future),
    ];
    plain.map(Sample::Plain).into_iter().chain(strings).chain(objects).collect()
}

/// Those that a receiver's methods need, if they are ever to succeed.
fn arguments_for(owner: Receiver) -> Vec<Sample> {
    const PATH: &[Literal] = &[Literal::Int(0)];
    let text = |text| Sample::Plain(Literal::string(text));
    let mut samples = arguments(owner == Receiver::System(SystemBox::File));
    match owner {
        Receiver::System(SystemBox::Json) => {
            samples.extend([text(r#"[{"a": [1.5, null]}, "b"]"#), Sample::Array(PATH)])
        }
        Receiver::System(SystemBox::Env) => samples.push(text("true")),
        _ => {}
    }
    samples
}

fn receivers() -> Vec<Sample> {
    let mut samples = arguments(false);
    samples.extend([Sample::Array(&[]), Sample::Array(MIXED), Sample::ArrayOfInstance, Sample::Map(&[])]);
    samples.extend([Sample::File("text", "r"), Sample::File("binary", "r"), Sample::File("written", "w")]);
    samples.extend([Sample::Holder(Builtin::Weak), Sample::Plain(Literal::string("7"))]);
    samples.extend(SystemBox::VARIANTS.iter().map(|&system| Sample::System(system)));
    samples
}

/// An engine in which every function gives a String or 1, and that notes what it is asked to do.
struct Bench {
    runtime: Runtime,
    folder: PathBuf,
    /// The `toString` of the only box, and then lambdas of one and two parameters.
    functions: [FunctionId; 3],
    has_run_code: bool,
    has_been_asked_to_collect: bool,
}

// SAFETY: it frees nothing during a call.
unsafe impl Engine for Bench {
    fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    fn call(&mut self, function: FunctionId, _: &[Value]) -> Outcome<Value> {
        self.has_run_code = true;
        Ok(if function == self.functions[0] { text("from user code") } else { Value::int(1) })
    }

    fn depth(&self) -> usize {
        1
    }

    fn collect(&mut self) {
        self.has_been_asked_to_collect = true;
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).unwrap();
    }
}

fn text(text: &str) -> Value {
    Literal::string(text).into()
}

/// What an array or a map holds.
fn contents(value: Value) -> Vec<Value> {
    let elements = value.as_array().into_iter().flat_map(|array| array.elements());
    elements.chain(value.as_map().into_iter().flat_map(|map| map.values())).collect()
}

/// At any depth.
fn holds_only(value: Value, ty: Type) -> bool {
    contents(value).into_iter().all(|held| ty.may_be(held.kind()) && holds_only(held, ty))
}

fn is_same(left: Value, right: Value) -> bool {
    left.meta() == right.meta() && (left.bits() == right.bits() || equals(left, right))
}

fn are_same(left: &[Value], right: &[Value]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&left, &right)| is_same(left, right))
}

impl Bench {
    fn new(name: &str) -> Bench {
        let source = "box Sample { toString() { return 1 } }\nlocal lambdas = [fn(a) { }, fn(a, b) { }]";
        let declarations = load_text("test.hako", source, &mut SourceMap::default()).unwrap().declarations;
        let taking = |count| declarations.functions.position(|it| it.parameter_count == count).unwrap();
        let functions = [declarations.boxes[BoxId(0)].text_method().unwrap(), taking(2), taking(3)];
        let folder = std::env::temp_dir().join(format!("hakorune-{name}-{}", std::process::id()));
        // Under stress, the runtime wants a collection after any allocation.
        let options = Options { captures_output: true, gc_stress: true, ..Options::default() };
        // SAFETY: each test has one bench, which outlives its values.
        let runtime = unsafe { Runtime::new(Arc::new(declarations), options) };
        let bench =
            Bench { runtime, folder, functions, has_run_code: false, has_been_asked_to_collect: false };
        bench.lay_out_files();
        bench
    }

    /// Undoes what earlier calls did to the folder.
    fn lay_out_files(&self) {
        _ = fs::remove_dir_all(&self.folder);
        fs::create_dir(&self.folder).unwrap();
        fs::write(self.folder.join("text"), "é\n").unwrap();
        fs::write(self.folder.join("binary"), [0xFF]).unwrap();
    }

    fn make(&mut self, sample: Sample) -> Value {
        let (op, operands) = match sample {
            Sample::Plain(literal) => return literal.into(),
            Sample::Path(name) => return text(self.folder.join(name).to_str().unwrap()),
            Sample::Array(elements) => (Op::NewArray, elements.iter().map(|&it| it.into()).collect()),
            Sample::ArrayOfInstance => (Op::NewArray, vec![self.make(Sample::Instance)]),
            Sample::Map(values) => {
                let entries = ["1", "Integer", ""].into_iter().zip(values);
                (Op::NewMap, entries.flat_map(|(key, &value)| [text(key), value.into()]).collect())
            }
            Sample::Instance => (Op::Allocate(BoxId(0)), vec![]),
            Sample::Function(count) => (Op::Closure(self.functions[count]), vec![]),
            Sample::Holder(maker) => (Op::Builtin(maker), vec![self.make(Sample::Instance)]),
            Sample::System(SystemBox::Regex) => (Op::Builtin(Builtin::NewRegex), vec![text("(a)|(e)")]),
            Sample::System(system) => {
                (system.row().constructor.map_or(Op::NewSystem(system), Op::Builtin), vec![])
            }
            Sample::File(name, mode) => {
                let operands =
                    [self.make(Sample::System(SystemBox::File)), self.make(Sample::Path(name)), text(mode)];
                let opened = runtime::apply(self, Op::call_method(Symbol::new("open")), &operands).unwrap();
                assert_eq!(opened.as_int(), Some(1));
                return operands[0];
            }
        };
        runtime::apply(self, op, &operands).unwrap()
    }

    /// Makes one call, and says whether it succeeded or ended as its row says that it must.
    fn check(&mut self, op: Op, row: &Row, samples: &[Sample]) -> bool {
        let operands: Vec<Value> = samples.iter().map(|&sample| self.make(sample)).collect();
        // SAFETY: the values of earlier calls are not used again.
        unsafe { self.runtime.collect([&operands[..]]) };
        (self.has_run_code, self.has_been_asked_to_collect) = (false, false);
        let before: Vec<Vec<Value>> = operands.iter().map(|&operand| contents(operand)).collect();
        let outcome = runtime::apply(self, op, &operands);
        if samples.iter().any(|sample| matches!(sample, Sample::Path(_))) {
            self.lay_out_files();
        }

        let call = Call { row, operands: &operands, is_method: matches!(op, Op::CallMethod(..)) };
        let require = |holds: bool, what: &str| assert!(holds, "{op:?} {what} on {samples:?}: {outcome:?}");
        let uses_world = call.may(&[ReadsWorld, ChangesWorld]);
        let is_object = |takes| call.arguments_taken_as(takes).any(Value::is_object);
        let shows_object = is_object(Takes::Text) || is_object(Takes::Key) || call.may(&[ShowsReceiver]);
        let converts =
            [Takes::Text, Takes::Key].iter().any(|&it| call.arguments_taken_as(it).any(|it| !it.is_str()));
        let has_output = self.runtime.take_output() != Default::default();
        let calls_back = call.arguments().any(|(takes, _)| takes.is_callback());
        require(!self.has_run_code || shows_object || calls_back || call.may(&[]), "runs user code");
        require(
            !self.runtime.wants_collection() || uses_world || converts || call.may(&[Allocates, Throws]),
            "allocates",
        );
        require(!self.has_been_asked_to_collect || uses_world, "collects");
        require(!has_output || call.may(&[ChangesWorld]), "prints");
        require(call.explains_writes(&before), "writes what its row does not say");
        match outcome.as_ref().map_err(|unwind| &**unwind) {
            Ok(&result) => {
                require(call.has_fitting_arguments(), "accepts a wrong argument");
                require(call.explains_result(result, &before), "gives another type");
                require(
                    self.depends_only_on_what_it_reads(op, &call, result),
                    "reads what its row does not say",
                );
            }
            Err(Unwind::Error(_)) => {
                let may_fail =
                    uses_world || calls_back || is_object(Takes::Key) || call.may(&[Fails, Checks]);
                require(may_fail || !call.has_fitting_arguments(), "fails");
            }
            Err(Unwind::Throw { value, .. }) => require(value.is_str() && call.may(&[Throws]), "throws"),
            Err(Unwind::Exit(_)) => require(call.may(&[ChangesWorld]), "exits"),
        }
        outcome.is_ok() || row.gives == Gives::Plain(Type::NEVER)
    }

    /// Where the row lets a result be used again, changes all that it does not read, and calls once more.
    fn depends_only_on_what_it_reads(&mut self, op: Op, call: &Call, result: Value) -> bool {
        let reads = [ReadsLength, ReadsElement, ReadsElements, ReadsMap];
        let only_reads = call.row.effects.iter().all(|it| reads.contains(it) || [Fails, Checks].contains(it));
        let shown = [Takes::Text, Takes::Key].into_iter().flat_map(|takes| call.arguments_taken_as(takes));
        if !only_reads || shown.into_iter().any(Value::is_object) {
            return true;
        }
        let other = text("other");
        for (index, operand) in call.operands.iter().enumerate() {
            let reads = |any_of: &[Effect]| (index == 0 || !call.is_method) && call.may(any_of);
            if let Some(array) = operand.as_array().filter(|_| !reads(&[ReadsElement, ReadsElements])) {
                (0..array.length()).for_each(|index| _ = array.overwrite(index as i64, other));
                if !reads(&[ReadsLength]) {
                    array.push(&mut self.runtime, other).unwrap();
                }
            } else if let Some(map) = operand.as_map().filter(|_| !reads(&[ReadsMap])) {
                map.clear();
                map.set(&mut self.runtime, Key::int(-1), runtime::KeySource::Computed, other).unwrap();
            }
        }
        runtime::apply(self, op, call.operands).is_ok_and(|again| is_same(again, result))
    }

    /// With many parameters there are too many combinations, so each gets the samples that fit it, and null.
    fn choices_for(&mut self, row: &Row, parameter: usize, all: &[Sample]) -> Vec<Sample> {
        if row.parameters.len() <= 3 {
            return all.to_vec();
        }
        let accepted = row.parameters[parameter].1.accepted().or_null();
        let more = [Sample::Plain(Literal::Int(0)), Sample::Plain(Literal::Int(3)), Sample::Array(MIXED)];
        all.iter().copied().chain(more).filter(|&it| accepted.may_be(self.make(it).kind())).collect()
    }

    /// Tries every choice of arguments after `first`, and says whether any call succeeded.
    fn check_all(&mut self, op: Op, row: &Row, first: &[Sample], choices: &[Sample]) -> bool {
        let (mut lists, mut has_succeeded) = (vec![first.to_vec()], false);
        for count in 0..=row.parameters.len() {
            if count > 0 {
                let choices = self.choices_for(row, count - 1, choices);
                let longer =
                    lists.iter().flat_map(|list| choices.iter().map(|&it| [&list[..], &[it]].concat()));
                lists = longer.collect();
            }
            if row.arity().contains(&count) {
                lists.iter().for_each(|list| has_succeeded |= self.check(op, row, list));
            }
        }
        has_succeeded
    }
}

struct Call<'a> {
    row: &'a Row,
    operands: &'a [Value],
    is_method: bool,
}

impl Call<'_> {
    /// Whether the row has one of the effects, or one that allows anything.
    fn may(&self, any_of: &[Effect]) -> bool {
        any_of.iter().chain(&[RunsCode, RunsProperty]).any(|&effect| self.row.has(effect))
    }

    fn arguments(&self) -> impl Iterator<Item = (Takes, Value)> {
        self.row.takes().zip(self.operands[usize::from(self.is_method)..].iter().copied())
    }

    fn arguments_taken_as(&self, wanted: Takes) -> impl Iterator<Item = Value> {
        self.arguments().filter(move |&(takes, _)| takes == wanted).map(|(_, argument)| argument)
    }

    fn has_fitting_arguments(&self) -> bool {
        self.arguments().all(|(takes, argument)| takes.accepted().may_be(argument.kind()))
    }

    /// `before` is what each operand held before the call.
    fn explains_result(&self, result: Value, before: &[Vec<Value>]) -> bool {
        // A sample future or weak reference holds an instance.
        let was_held = |value: Value| match self.operands[0].kind() {
            Kind::Host => value.kind() == Kind::Instance,
            _ => before[0].iter().any(|&held| is_same(held, value)),
        };
        let is_array_of =
            |test: &dyn Fn(Value) -> bool| result.as_array().is_some_and(|it| it.elements().all(test));
        let is_new = self.operands.iter().all(|&operand| !is_same(operand, result));
        match self.row.gives {
            Gives::Plain(ty) => ty.may_be(result.kind()),
            Gives::ArrayOf(ty) => is_new && is_array_of(&|element| ty.may_be(element.kind())),
            Gives::Data(outer, inner) => is_new && outer.may_be(result.kind()) && holds_only(result, inner),
            Gives::Results => is_new && is_array_of(&|element| element.as_int() == Some(1)),
            Gives::ArgumentElement => before[1].iter().any(|&held| is_same(held, result)),
            Gives::Subject => result.kind() == self.operands[0].kind() && !(result.is_object() && is_new),
            Gives::Content => was_held(result),
            Gives::ContentOrNull => result.is_null() || was_held(result),
            Gives::Contents => is_new && is_array_of(&was_held),
            Gives::Holder => result.kind() == Kind::Host,
            Gives::ChosenNumber => self.arguments().any(|(_, argument)| argument.kind() == result.kind()),
            Gives::Field | Gives::CallResult => self.may(&[]),
        }
    }

    /// Whether the row tells type inference that the receiver may come to hold such a value.
    fn may_keep(&self, value: Value) -> bool {
        self.arguments().any(|(takes, argument)| match takes {
            Takes::Stored if self.row.has(WritesElements) => argument.kind() == value.kind(),
            Takes::Stored => is_same(argument, value),
            Takes::CopiedMap if value.is_null() => true,
            Takes::CopiedArray | Takes::CopiedMap => contents(argument).iter().any(|&it| is_same(it, value)),
            _ => false,
        })
    }

    fn explains_writes(&self, before: &[Vec<Value>]) -> bool {
        self.operands.iter().zip(before).enumerate().all(|(index, (&operand, before))| {
            let after = contents(operand);
            let may = |any_of: &[Effect]| index == 0 && self.may(any_of);
            let is_known =
                |&value: &Value| self.may_keep(value) || before.iter().any(|&old| is_same(old, value));
            let changed =
                (0..after.len()).filter(|&at| before.get(at).is_none_or(|&old| !is_same(old, after[at])));
            let is_explained = match operand.kind() {
                _ if are_same(before, &after) => true,
                _ if self.arguments_taken_as(Takes::ReorderedArray).any(|it| is_same(it, operand)) => {
                    after.len() == before.len()
                }
                Kind::Map => may(&[WritesMap]),
                _ if after.len() < before.len() => may(&[RemovesElements]),
                _ if may(&[WritesElements]) => true,
                _ if after.len() > before.len() && !may(&[WritesElement]) => false,
                _ => may(&[MovesElements]) || may(&[WritesElement]) && changed.count() == 1,
            };
            is_explained && after.iter().all(is_known)
        })
    }
}

#[test]
fn every_method_does_what_its_row_says() {
    let mut bench = Bench::new("methods");
    for owner in Receiver::ALL {
        for row in owner.own_rows() {
            let op = Op::call_method(Symbol::new(row.names[0]));
            let (method, mut has_succeeded) = (Method::named(row.names[0]), false);
            for sample in receivers() {
                let receiver = bench.make(sample).receiver();
                if receiver.find(method, row.required).is_some_and(|(found, _)| found == owner) {
                    has_succeeded |= bench.check_all(op, row, &[sample], &arguments_for(owner));
                }
            }
            assert!(has_succeeded, "no sample suits `{}` of {owner:?}", row.names[0]);
        }
    }
}

#[test]
fn every_function_does_what_its_row_says() {
    let mut bench = Bench::new("functions");
    for &builtin in Builtin::ALL {
        let has_succeeded = bench.check_all(Op::Builtin(builtin), builtin.row(), &[], &arguments(false));
        assert!(has_succeeded, "no sample suits {builtin:?}");
    }
}

#[test]
fn every_name_finds_its_row_and_refuses_other_numbers_of_arguments() {
    let mut bench = Bench::new("names");
    for sample in receivers() {
        let receiver = bench.make(sample);
        for row in receiver.receiver().own_rows() {
            for &name in row.names {
                let found = receiver.receiver().own_row(Method::named(name));
                assert_eq!(found.map(|found| found.names), Some(row.names));
                for count in (0..4).filter(|count| !row.arity().contains(count)) {
                    let operands = [vec![receiver], vec![Value::int(0); count]].concat();
                    let outcome = runtime::apply(&mut bench, Op::call_method(Symbol::new(name)), &operands);
                    let Err(Unwind::Error(error)) = outcome.map_err(|unwind| *unwind) else {
                        panic!("`{name}` of {sample:?} takes {count} arguments");
                    };
                    assert!(receiver.is_null() || error.message.ends_with(" given"), "{}", error.message);
                }
            }
        }
    }
}

#[test]
fn names_are_one_method_only_if_they_are_aliases_on_every_receiver() {
    assert_eq!(Method::named("size"), Method::named("len"));
    // They are one row of a map's, but an array has only the first.
    assert_ne!(Method::named("remove"), Method::named("delete"));
    assert_eq!(["", "lenght"].map(Method::named), [Method::USER_DEFINED; 2]);
}
