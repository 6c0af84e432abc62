//! Reads a TOML file, and adds, changes or removes one table in it.

use std::ops::Range;

use toml_edit::{InlineTable, Item, Key, Table, Value};

use super::{Document, Flaw, joined};

/// The item that `keys` lead to. Its spans are offsets in the document.
pub fn get(document: &Document, keys: &[impl AsRef<str>]) -> Result<Option<Item>, Flaw> {
    let text = document.text.as_str();
    let flaw =
        |span: Option<Range<usize>>, problem: &str| Flaw::at(text, span.unwrap_or_default().start, problem);
    let parsed = toml_edit::Document::parse(text).map_err(|error| flaw(error.span(), error.message()))?;
    let mut item = parsed.as_item();
    for key in keys {
        let table = item.as_table_like().ok_or_else(|| flaw(item.span(), "expected a table"))?;
        let Some(child) = table.get(key.as_ref()) else { return Ok(None) };
        item = child;
    }
    Ok(Some(item.clone()))
}

/// Adds `table` under `parent`, which must not have that `name` yet.
pub fn add_table(
    document: &mut Document,
    parent: &[String],
    name: &str,
    table: InlineTable,
) -> Result<(), Flaw> {
    // Only for its check that the parent is a table.
    get(document, &joined(parent, name))?;
    if !edit_inline(document, parent, |inline| drop(inline.insert(name, table.clone().into())))? {
        let header: Vec<_> = joined(parent, name).into_iter().map(|key| Key::new(key).to_string()).collect();
        document.append_paragraph(&format!(
            "[{}]\n{}",
            header.join("."),
            table.into_table().to_string().trim_end()
        ));
    }
    Ok(())
}

/// Replaces the value that `keys` lead to, if there is one.
pub fn replace(document: &mut Document, keys: &[&str], value: &str) -> Result<(), Flaw> {
    if let Some(span) = get(document, keys)?.and_then(|item| item.span()) {
        document.text.replace_range(span, &Value::from(value).to_string());
    }
    Ok(())
}

/// Removes a table and the tables under it, wherever in the file they are. Comments on lines of their own stay.
pub fn remove_table(document: &mut Document, parent: &[String], name: &str) -> Result<(), Flaw> {
    if edit_inline(document, parent, |inline| drop(inline.remove(name)))? {
        return Ok(());
    }
    let mut statements = Vec::new();
    if let Some(item) = get(document, &joined(parent, name))? {
        collect_statements(&item, &mut statements);
    }
    statements.sort_by_key(|statement| statement.span.start);
    for statement in statements.into_iter().rev() {
        document.remove_lines(statement.span, statement.is_header);
    }
    Ok(())
}

/// Edits the table at `keys` if it is written between braces, where no header can add to it.
fn edit_inline(
    document: &mut Document,
    keys: &[String],
    edit: impl FnOnce(&mut InlineTable),
) -> Result<bool, Flaw> {
    let Some(span) = get(document, keys)?.filter(Item::is_inline_table).and_then(|item| item.span()) else {
        return Ok(false);
    };
    let Ok(Value::InlineTable(mut inline)) = document.text[span.clone()].parse() else {
        return Err(Flaw::at(&document.text, span.start, "expected a table with a header of its own"));
    };
    edit(&mut inline);
    document.text.replace_range(span, &inline.to_string());
    Ok(true)
}

/// A header or a value. Each has its lines to itself.
struct Statement {
    span: Range<usize>,
    is_header: bool,
}

fn collect_statements(item: &Item, found: &mut Vec<Statement>) {
    let collect_table = |table: &Table, found: &mut Vec<Statement>| {
        if !table.is_implicit() && !table.is_dotted() {
            found
                .extend(table.span().map(|span| Statement { span: span.start..span.start, is_header: true }));
        }
        table.iter().for_each(|(_, child)| collect_statements(child, found));
    };
    match item {
        Item::Value(value) => found.extend(value.span().map(|span| Statement { span, is_header: false })),
        Item::Table(table) => collect_table(table, found),
        Item::ArrayOfTables(tables) => tables.iter().for_each(|table| collect_table(table, found)),
        Item::None => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parent() -> [String; 1] {
        ["a".to_owned()]
    }

    #[test]
    fn an_addition_leaves_no_trace() {
        // Columns: name, before, after adding a.b.
        let cases = [
            ("empty", "", "[a.b]\nx = 1\n"),
            ("comment last", "z = 0\n# end\n", "z = 0\n# end\n\n[a.b]\nx = 1\n"),
            (
                "BOM, CRLF, no last newline",
                "\u{feff}[a.z]\r\ny=0",
                "\u{feff}[a.z]\r\ny=0\r\n\r\n[a.b]\r\nx = 1",
            ),
            ("dotted keys", "a.z.y = 0\nq = 1\na.y.y = 0\n", "a.z.y = 0\nq = 1\na.y.y = 0\n\n[a.b]\nx = 1\n"),
            ("inline", "a = {z = 0} # c\n", "a = {z = 0, b = { x = 1 } } # c\n"),
            ("empty inline", "a = {}\n", "a = { b = { x = 1 } }\n"),
        ];
        for (name, before, after) in cases {
            let mut document = Document::of(before);
            add_table(&mut document, &parent(), "b", InlineTable::from_iter([("x", 1)])).unwrap();
            assert_eq!(document.text().unwrap(), after, "{name}");
            remove_table(&mut document, &parent(), "b").unwrap();
            assert_eq!(document.text().unwrap(), before, "{name}");
        }
    }

    #[test]
    fn removal_finds_every_part_of_a_table() {
        let cases = [
            (
                "z = 0\n\n[a.b]\nx = [\n 1,\n]\n\n# mine\n[q]\n\n[a.b.env]\nK = 'v'\n",
                "z = 0\n\n# mine\n[q]\n",
            ),
            ("[a]\nb.x = 1\nz = 0\nb.y = 2\n", "[a]\nz = 0\n"),
            ("[a]\nb = { x = 1 }\nz = 0\n", "[a]\nz = 0\n"),
        ];
        for (before, after) in cases {
            let mut document = Document::of(before);
            remove_table(&mut document, &parent(), "b").unwrap();
            assert_eq!(document.text().unwrap(), after);
        }
    }

    #[test]
    fn a_flaw_names_its_place() {
        for (text, place) in [("z = 0\n[a\n", "line 2, column 3"), ("a = 3", "line 1, column 5")] {
            let flaw = add_table(&mut Document::of(text), &parent(), "b", InlineTable::new()).unwrap_err();
            assert!(flaw.to_string().starts_with(place), "{flaw}");
        }
    }
}
