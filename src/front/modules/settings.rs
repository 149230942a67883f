//! Reads a TOML file as a flat list of settings.

use toml::de::{DeTable, DeValue};

use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceFile, Span},
    },
    front::syntax::data_files::toml_error,
};

/// A value, under the dotted path of the tables that hold it.
pub struct Setting {
    pub key: String,
    value: Value,
    pub span: Span,
}

enum Value {
    String(String),
    Strings(Vec<(String, Span)>),
    Other,
}

impl Setting {
    pub fn under(&self, table: &str) -> Option<String> {
        self.key.strip_prefix(table).map(str::to_owned)
    }

    pub fn string(self) -> Result<String, Diagnostic> {
        match self.value {
            Value::String(text) => Ok(text),
            _ => Err(Diagnostic::error(self.span, format!("`{}` must be a string", self.key))),
        }
    }

    pub fn strings(self) -> Result<Vec<(String, Span)>, Diagnostic> {
        match self.value {
            Value::Strings(texts) => Ok(texts),
            _ => Err(Diagnostic::error(self.span, format!("`{}` must be an array of strings", self.key))),
        }
    }
}

/// The settings in the top-level `tables` of a TOML file.
pub fn settings(file: &SourceFile, tables: &[&str]) -> Result<Vec<Setting>, Diagnostic> {
    let document = DeTable::parse(&file.text).map_err(|error| toml_error(&file.text, file.span, &error))?;
    let mut settings = Vec::new();
    for (key, value) in document.get_ref() {
        if key.get_ref().split('.').next().is_some_and(|table| tables.contains(&table)) {
            flatten(key.get_ref().to_string(), value, file.span, &mut settings);
        }
    }
    Ok(settings)
}

fn flatten(key: String, value: &toml::Spanned<DeValue>, file: Span, settings: &mut Vec<Setting>) {
    let span = file.part(value.span());
    let value = match value.get_ref() {
        DeValue::Table(table) => {
            return table.iter().for_each(|(inner, value)| {
                flatten(format!("{key}.{}", inner.get_ref()), value, file, settings)
            });
        }
        DeValue::String(text) => Value::String(text.to_string()),
        DeValue::Array(items) => {
            let texts =
                items.iter().map(|item| Some((item.get_ref().as_str()?.to_owned(), file.part(item.span()))));
            texts.collect::<Option<_>>().map_or(Value::Other, Value::Strings)
        }
        _ => Value::Other,
    };
    settings.push(Setting { key, value, span });
}
