//! Collects the enums, records, brands and tables of a file, and finds them by name.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use super::declare::{BodySyntax, Collector, Member, Outline};
use crate::{
    base::{diagnostic::Diagnostic, index::index_type, source::Span, symbol::Symbol},
    front::{
        modules::FileId,
        syntax::{Node, Rule},
    },
    ir::{
        declarations::{BoxId, BoxKind, Field, OrderedMap},
        library::SystemBox,
        op::Kind,
    },
    runtime::kind_names,
};

index_type!(EnumId);

/// The method that tests invariants. A record's gives its receiver back.
pub const INVARIANTS: &str = "<invariant>";
/// The field of a table's shared instance.
pub const ELEMENTS: &str = "<elements>";

/// What a name may stand for, besides a box or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Enum(EnumId),
    Record(BoxId),
    Brand,
    /// The hidden box that holds the elements, and their number.
    Table(BoxId, usize),
}

#[derive(Clone, Copy)]
pub struct DataDeclaration {
    pub file: FileId,
    /// The name in the declaration.
    pub span: Span,
    pub data: Data,
}

pub struct Enum<'a> {
    pub name: &'a str,
    pub variants: OrderedMap<&'a str, Variant<'a>>,
    pub is_built_in: bool,
    /// The box of the first variant, which the others follow. They are declared when the enum is first used.
    pub first_box: Cell<Option<BoxId>>,
}

pub struct Variant<'a> {
    pub span: Span,
    pub payload_count: usize,
    /// Empty unless the payloads have names.
    pub fields: OrderedMap<&'a str, Span>,
}

impl<'a> Collector<'a, '_> {
    pub fn data(&mut self, declaration: Node<'a>) {
        let name = declaration.children().required();
        let data = match declaration.rule {
            Rule::enum_declaration => Data::Enum(self.enumeration(name, declaration)),
            Rule::record_declaration => Data::Record(self.record(name, declaration)),
            Rule::table => self.table(name, declaration),
            _ => Data::Brand,
        };
        let declarations = self.outline.data_named.entry(name.text()).or_default();
        declarations.push(DataDeclaration { file: self.file, span: name.span(), data });
        self.outline.has_brands |= data == Data::Brand;
    }

    fn enumeration(&mut self, name: Node<'a>, declaration: Node<'a>) -> EnumId {
        let written = declaration.child(Rule::variants).into_iter().flat_map(Node::children);
        let mut variants = OrderedMap::default();
        for variant in written.filter(|part| part.rule == Rule::variant) {
            let mut parts = variant.children();
            let (label, payloads) = (parts.required(), parts.next());
            let fields = payloads.map(|list| self.field_names(list)).unwrap_or_default();
            let payload_count = payloads.map_or(0, |list| list.children().count());
            if variants.insert(label.text(), Variant { span: label.span(), payload_count, fields }).is_some()
            {
                self.output.errors.push(repeated("variant", label));
            }
        }
        self.outline.add_enum(Enum {
            name: name.text(),
            variants,
            is_built_in: false,
            first_box: Cell::new(None),
        })
    }

    fn field_names(&mut self, list: Node<'a>) -> OrderedMap<&'a str, Span> {
        let mut fields = OrderedMap::default();
        for field in list.children().filter(|part| part.rule == Rule::typed_field) {
            let name = field.children().required();
            if fields.insert(name.text(), name.span()).is_some() {
                self.output.errors.push(repeated("field", name));
            }
        }
        fields
    }

    fn record(&mut self, name: Node<'a>, declaration: Node<'a>) -> BoxId {
        let (id, members) = (self.add_unnamed_box(name), declaration.child(Rule::record_members));
        self.output.program.declarations.boxes[id].kind = BoxKind::Record;
        for (field, span) in members.map(|list| self.field_names(list)).unwrap_or_default() {
            let field =
                (Symbol::new(field), Member::Field(Field { span, is_weak: false, is_declared: true }));
            self.outline.boxes[id].members.extend([field]);
        }
        self.invariants(id, members);
        self.outline.has_record_invariants |= self.outline.boxes[id].invariants.is_some();
        id
    }

    fn table(&mut self, name: Node<'a>, declaration: Node<'a>) -> Data {
        let id = self.add_unnamed_box(name);
        let field = Field { span: name.span(), is_weak: false, is_declared: false };
        self.outline.boxes[id].members.insert(Symbol::new(ELEMENTS), Member::Field(field));
        let initializer = self.declare_method(id, "<fields>", 0, name.span());
        self.outline.boxes[id].initializer = Some(initializer);
        self.add_body(initializer, BodySyntax::Table(declaration));
        Data::Table(id, declaration.child(Rule::array).map_or(0, Node::expression_count))
    }

    /// Comes after all the file's declarations. A box or a function may replace an earlier one, but these may not.
    pub fn refuse_shared_names(&mut self, items: impl Iterator<Item = Node<'a>>) {
        let mut is_data = FxHashMap::default();
        for item in items {
            let declares_data = declares_data(item);
            if declares_data
                || matches!(item.rule, Rule::box_declaration | Rule::function | Rule::bare_function)
            {
                let name = item.children().required();
                if is_data.insert(name.text(), declares_data).is_some_and(|earlier| earlier || declares_data)
                {
                    let (message, help) = match item
                        .child(Rule::word)
                        .filter(|_| item.rule == Rule::function && item.child(Rule::name).is_some())
                    {
                        Some(_) => (
                            format!("`{}` is no box, so it cannot have a method", name.text()),
                            "write a function that takes the value",
                        ),
                        None => (
                            format!("`{}` is declared twice in this file", name.text()),
                            "an enum, a record, a brand or a table needs a name of its own; rename one of the two",
                        ),
                    };
                    self.output.errors.push(Diagnostic::error(name.span(), message).with_help(help));
                }
            }
        }
    }
}

pub fn declares_data(item: Node) -> bool {
    matches!(item.rule, Rule::enum_declaration | Rule::record_declaration | Rule::brand | Rule::table)
}

pub fn repeated(what: &str, name: Node) -> Diagnostic {
    Diagnostic::error(name.span(), format!("the {what} `{}` is given twice", name.text()))
        .with_help("remove or rename one of the two")
}

impl<'a> Outline<'a> {
    fn add_enum(&mut self, declared: Enum<'a>) -> EnumId {
        let id = self.enums.next_idx();
        declared
            .variants
            .keys()
            .for_each(|&variant| self.enums_with_variant.entry(variant).or_default().push(id));
        self.enums.push(declared)
    }

    /// Comes after all files.
    pub(super) fn add_built_in_enums(&mut self) {
        for (name, variants) in [("Option", [("None", 0), ("Some", 1)]), ("Result", [("Ok", 1), ("Err", 1)])]
        {
            let variant = |(name, payload_count)| {
                (name, Variant { span: Span::NONE, payload_count, fields: OrderedMap::default() })
            };
            let variants = variants.into_iter().map(variant).collect();
            self.add_enum(Enum { name, variants, is_built_in: true, first_box: Cell::new(None) });
        }
    }

    fn built_in_enum(&self, name: &str) -> Option<EnumId> {
        let mut built_in = self.enums.iter_enumerated().rev().take_while(|(_, it)| it.is_built_in);
        built_in.find(|(_, it)| it.name == name).map(|(id, _)| id)
    }

    /// `found`, unless it only shares a built-in enum's name, and lacks its variants.
    fn built_in_unless_alike(&self, found: EnumId) -> EnumId {
        let declared = &self.enums[found];
        let shape = |variant: &Variant| (variant.payload_count, variant.fields.len());
        let has = |(name, variant)| declared.variants.get(name).map(shape) == Some(shape(variant));
        self.built_in_enum(declared.name)
            .filter(|&it| !self.enums[it].variants.iter().all(has))
            .unwrap_or(found)
    }

    /// The enum that `none`, `some(x)` and `if some` mean. A rule has none.
    pub fn option(&self, file: FileId) -> Option<EnumId> {
        self.find_enum(file, "Option").map(|found| self.built_in_unless_alike(found))
    }

    /// The enum of `Name::Variant`. One that the file does not import cannot take a built-in enum's variants from it.
    pub fn enum_of_variant(&self, file: FileId, name: &str, variant: &str) -> Option<EnumId> {
        let Some((declared, found)) = self.nearest_enum(file, name) else { return self.built_in_enum(name) };
        let is_near = declared.file == file || self.files[file].module.imports.contains(&declared.file);
        let has_variant = |id: &EnumId| self.enums[*id].variants.contains_key(variant);
        Some(
            self.built_in_enum(name)
                .filter(|it| !is_near && has_variant(it) && !has_variant(&found))
                .unwrap_or(found),
        )
    }

    fn nearest_enum(&self, file: FileId, name: &str) -> Option<(DataDeclaration, EnumId)> {
        self.nearest_data(file, name, |data| if let Data::Enum(id) = data { Some(id) } else { None })
    }

    /// Whether some value may answer to the name in `is`.
    pub fn is_type_name(&self, name: &str) -> bool {
        let is_type = |declared: &DataDeclaration| matches!(declared.data, Data::Enum(_) | Data::Record(_));
        name.ends_with("Box")
            || matches!(name, "WeakRef" | "Option" | "Result")
            || SystemBox::predefined(name).is_some()
            || Kind::iter().any(|kind| kind_names(kind).contains(&name))
            || self.boxes_named.contains_key(name)
            || self.data_named.get(name).is_some_and(|all| all.iter().any(is_type))
    }

    /// What to write instead of the bare name of a variant.
    pub fn variant_advice(&self, name: &str) -> Option<String> {
        let of = &self.enums[*self.enums_with_variant.get(name)?.first()?];
        let spelling = of.variants[name].spelling(&format!("{}::{name}", of.name));
        Some(format!("a variant is written with its enum: `{spelling}`"))
    }

    /// The nearest declaration of that name that `pick` takes.
    pub fn nearest_data<T>(
        &self,
        file: FileId,
        name: &str,
        pick: impl Fn(Data) -> Option<T>,
    ) -> Option<(DataDeclaration, T)> {
        let fitting = self.data_named.get(name)?.iter().filter_map(|&it| Some((it, pick(it.data)?)));
        fitting.min_by_key(|(declared, _)| self.distance(file, declared.file))
    }

    pub fn find_enum(&self, file: FileId, name: &str) -> Option<EnumId> {
        self.nearest_enum(file, name).map(|(_, id)| id).or_else(|| self.built_in_enum(name))
    }

    /// `Name` or `Alias.Name`, before a `::`.
    pub fn enum_named(&self, file: FileId, alias: Option<&str>, name: &str) -> Option<EnumId> {
        match alias.map(|alias| self.data_under_alias(file, alias, name)) {
            Some(Some(Data::Enum(id))) => Some(id),
            Some(_) => None,
            None => self.find_enum(file, name),
        }
    }

    /// What a name means where a box or a function could stand too, unless one of those is nearer.
    pub fn find_data(&self, file: FileId, name: &str) -> Option<Data> {
        if let Some(data) = self.data_under_alias(file, name, name) {
            return Some(data).filter(|_| !self.files[file].boxes.contains_key(name));
        }
        let (declared, data) = self.nearest_data(file, name, Some)?;
        let boxes = self.boxes_named.get(name).into_iter().flatten().map(|&(home, _)| home);
        let functions = self.functions_named.get(name).into_iter().flatten().map(|function| function.file);
        let is_nearer = |home| self.distance(file, home) < self.distance(file, declared.file);
        let is_hidden =
            self.own_or_aliased_box(file, name).is_some() || boxes.chain(functions).any(is_nearer);
        (declared.file == file || !is_hidden).then_some(data)
    }

    /// The names in the declarations of what `name` stands for. Only a brand can have several.
    pub fn declarations_of(&self, name: &str, data: Data) -> impl Iterator<Item = Span> {
        self.data_named.get(name).into_iter().flatten().filter(move |it| it.data == data).map(|it| it.span)
    }

    /// `Alias.Name`
    pub fn data_under_alias(&self, file: FileId, alias: &str, name: &str) -> Option<Data> {
        let declarations = self.data_named.get(name)?;
        let aliased = self.files.get(file)?.module.aliases.get(alias)?.file;
        declarations.iter().find(|declared| declared.file == aliased).map(|declared| declared.data)
    }

    /// What a type names, after `new` or in an annotation.
    pub fn data_of_type(&self, file: FileId, type_name: Node) -> Option<Data> {
        let mut words = type_name.children().filter(|part| part.rule == Rule::word).map(Node::text);
        match (words.next()?, words.next(), words.next()) {
            (name, None, _) => self.find_data(file, name),
            (alias, Some(name), None) => self.data_under_alias(file, alias, name),
            _ => None,
        }
    }
}
