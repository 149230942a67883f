//! Calls of a bare name, `new` and `from`.

use super::{
    body::{Resolver, fail},
    data::Data,
    expression::call,
    mentions::Meaning,
};
use crate::{
    base::{
        diagnostic::{closest, wrong_argument_count},
        source::Span,
        symbol::Symbol,
    },
    front::syntax::{Node, Rule, unsupported, words},
    ir::{
        declarations::BoxId,
        library::{Builtin, BuiltinBox, Construction},
        op::Op,
        steptree::Expr,
    },
};

impl<'a> Resolver<'a, '_> {
    pub fn method_call(&mut self, name: &'a str) -> Op {
        *self.method_calls.entry(name).or_insert_with(|| Op::call_method(Symbol::new(name)))
    }

    /// `name(arguments)`
    pub fn call_name(&mut self, node: Node<'a>, arguments: Vec<Expr>) -> Expr {
        let (name, span, count) = (node.text(), node.span(), arguments.len());
        let builtin = Builtin::named(name);
        let is_free_in_snippet = self.is_snippet() && builtin.is_none();
        if words::is_value(name) || is_free_in_snippet || self.scopes.find(name).is_some() {
            return call(Op::CallValue, self.name_value(node), arguments, span);
        }
        if (name, count) == ("print", 1) {
            self.mention(span, Meaning::Builtin(Builtin::Print));
            return Expr::op(Op::Builtin(Builtin::Print), arguments, span);
        }
        let owner = self.owner.map(|owner| &self.output.program.declarations.boxes[owner]);
        if owner.is_some_and(|owner| owner.method(Symbol::new(name), count).is_some()) {
            return call(self.method_call(name), self.me(span), arguments, span);
        }
        let functions = self.outline.find_functions(self.file, name);
        if let Some(function) = functions.iter().find(|function| function.parameter_count == count) {
            self.mention(span, Meaning::Function(function.id));
            return Expr::op(Op::Call(function.id), arguments, span);
        }
        if let Some(builtin) = builtin.filter(|builtin| builtin.row().arity().contains(&count)) {
            self.mention(span, Meaning::Builtin(builtin));
            return Expr::op(Op::Builtin(builtin), arguments, span);
        }
        let counts: Vec<usize> = (self.own_methods().filter(|(method, _)| *method == name))
            .map(|(_, count)| count)
            .chain(functions.iter().map(|function| function.parameter_count))
            .chain(builtin.into_iter().flat_map(|builtin| builtin.row().arity()))
            .collect();
        if counts.is_empty() && name == "some" {
            return self.option("Some", arguments, span);
        }
        if counts.is_empty() {
            return self.unknown_function(name, arguments, span);
        }
        self.mention_overloads(name, span);
        fail(&wrong_argument_count(&format!("`{name}`"), counts, count), arguments, span)
    }

    /// A call with the wrong number of arguments is often one that is still being typed.
    fn mention_overloads(&mut self, name: &str, span: Span) {
        let boxes = &self.output.program.declarations.boxes;
        let methods = self.owner.into_iter().flat_map(|owner| &boxes[owner].methods);
        let methods = methods.filter(|((method, _), _)| method.as_str() == name).map(|(_, &id)| id);
        let functions = self.outline.find_functions(self.file, name).into_iter().map(|function| function.id);
        let meanings = methods.chain(functions).map(Meaning::Function);
        for meaning in Vec::from_iter(meanings.chain(Builtin::named(name).map(Meaning::Builtin))) {
            self.mention(span, meaning);
        }
    }

    pub fn has_own_method(&self, name: &str) -> bool {
        self.own_methods().any(|(method, _)| method == name)
    }

    /// The names and argument counts of the enclosing box's methods.
    fn own_methods(&self) -> impl Iterator<Item = (&str, usize)> {
        let methods = self
            .owner
            .into_iter()
            .flat_map(|owner| self.output.program.declarations.boxes[owner].methods.keys());
        methods.map(|&(name, count)| (name.as_str(), count as usize))
    }

    fn unknown_function(&mut self, name: &str, arguments: Vec<Expr>, span: Span) -> Expr {
        let message = match unsupported::word(name) {
            Some(message) => message.into(),
            None => self.outline.blame_lost_imports(self.file, format!("unknown function `{name}`"), name),
        };
        self.name_error(message, arguments, span, |this, error| {
            if this.outline.find_box(this.file, name).is_some() || BuiltinBox::named(name).is_some() {
                return error.with_help(format!("to make an instance, write `new {name}(…)`"));
            }
            if let Some(advice) = this.outline.variant_advice(name) {
                return error.with_help(advice);
            }
            let known = (this.own_methods().map(|(method, _)| method))
                .chain(this.scopes.names().map(|name| -> &str { name }))
                .chain(this.outline.functions_named.keys().copied())
                .chain(Builtin::names())
                .chain(["if", "loop", "while", "match", "return"]);
            error.with_advice_on(name, known)
        })
    }

    /// `new B(…)` or `from A.m(…)`, with `first` before the written arguments.
    pub fn keyword_call(&mut self, node: Node<'a>, first: Option<Expr>) -> Expr {
        let mut parts = node.children();
        let (name, method) = (parts.required(), parts.accept(Rule::word));
        let arguments = self.list(first, parts.required());
        match method {
            Some(method) => self.parent_call(node.first_token(), name, method, arguments),
            None => self.instantiate(name, arguments),
        }
    }

    fn instantiate(&mut self, type_name: Node<'a>, arguments: Vec<Expr>) -> Expr {
        let span = type_name.span();
        let name = type_name.text().split(['<', '[']).next().unwrap_or_default().trim_end();
        let builtin = self.outline.builtin_box(self.file, name);
        match self.outline.data_of_type(self.file, type_name) {
            Some(Data::Record(record))
                if self.outline.boxes[record].file == self.file || builtin.is_none_or(|it| it.comes_last) =>
            {
                return self.record(record, arguments, span);
            }
            Some(Data::Enum(_))
                if builtin.is_none() && self.outline.box_of_type(self.file, type_name).is_none() =>
            {
                let message = format!("`{name}` is an enum: write `{name}::Variant(…)`, without `new`");
                return self.name_error(message, arguments, span, |_, error| error);
            }
            _ => {}
        }
        match (builtin.map(|builtin| builtin.construction), arguments.len()) {
            (Some(Construction::Object(op)), 0) => Expr::op(op, arguments, span),
            (Some(Construction::Value(default, _)), 0) => Expr::literal(default(), span),
            (Some(Construction::Value(_, Some(convert))), 1) => Expr::op(convert(), arguments, span),
            (Some(Construction::Function(builtin)), count) if builtin.row().arity().contains(&count) => {
                Expr::op(Op::Builtin(builtin), arguments, span)
            }
            (Some(construction), count) => fail(
                &wrong_argument_count(&format!("`new {name}`"), construction.arity(), count),
                arguments,
                span,
            ),
            (None, _) => match self.outline.box_of_type(self.file, type_name) {
                Some(id) => self.checked_instance(id, arguments, span),
                None => fail(&self.unknown_box(name), arguments, span),
            },
        }
    }

    fn unknown_box(&mut self, name: &'a str) -> String {
        let (outline, file) = (self.outline, self.file);
        let message = self.unknown_boxes.entry(name).or_insert_with(|| {
            let message =
                format!("the box `{name}` is not supported: nothing declares it and it is not built in");
            let known = outline.box_names(file).chain(BuiltinBox::all().map(|builtin| builtin.name));
            match closest(name, known.take(1_000)).first() {
                Some(close) => format!("{message}; did you mean `{close}`?"),
                None => message,
            }
        });
        let message = message.clone();
        self.outline.blame_lost_imports(self.file, message, name)
    }

    fn parent_call(
        &mut self,
        keyword: Span,
        parent: Node<'a>,
        method: Node<'a>,
        arguments: Vec<Expr>,
    ) -> Expr {
        let Some(owner) = self.owner else {
            return self
                .name_error("`from` is used outside a box".into(), arguments, keyword, |_, error| error);
        };
        let (name, span, count) = (method.text(), method.span(), arguments.len());
        let Some(start) = self.outline.find_box(self.file, parent.text()) else {
            let message =
                format!("`from {0}.{name}()` is not supported: `{0}` is not a user's box", parent.text());
            return fail(
                &self.outline.blame_lost_imports(self.file, message, parent.text()),
                arguments,
                parent.span(),
            );
        };
        self.mention(parent.span(), Meaning::Box(start));
        let boxes = &self.output.program.declarations.boxes;
        let is_constructor = matches!(name, "birth" | "pack" | "init");
        let find = |id: BoxId| boxes[id].method(Symbol::new(name), count);
        let found = find(start).or_else(|| match is_constructor {
            true => boxes[start].constructor(count),
            false => boxes[owner].lookup_order.iter().skip_while(|&&id| id != start).find_map(|&id| find(id)),
        });
        match found {
            Some(function) => {
                self.mention(span, Meaning::Function(function));
                call(Op::Call(function), self.me(keyword), arguments, span)
            }
            None if is_constructor && count == 0 => Expr::null(span),
            None => fail(&self.missing_parent_method(start, name, count), arguments, span),
        }
    }

    fn missing_parent_method(&self, parent: BoxId, name: &str, count: usize) -> String {
        let declared = &self.output.program.declarations.boxes[parent];
        let overloads = declared.methods.keys().filter(|(method, _)| method.as_str() == name);
        let counts: Vec<usize> = overloads.map(|&(_, count)| count as usize).collect();
        if counts.is_empty() {
            return format!("`{}` has no method `{name}`", declared.name);
        }
        wrong_argument_count(&format!("`{}.{name}`", declared.name), counts, count)
    }
}
