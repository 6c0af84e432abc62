//! Respells, for PostgreSQL, the few things that it and SQLite do not share.

/// Parameters are `$1` where SQLite has `?1`.
pub fn statement(text: &str) -> String {
    outside_quotes(text, |code| code.replace('?', "$"))
}

/// Column types, which are written in capitals, and SQLite's table options.
pub fn migration(script: &str) -> String {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with("--"));
    outside_quotes(&lines.collect::<Vec<_>>().join("\n"), |code| {
        let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let respell = |piece: &str| {
            let word = piece.trim_end_matches(is_separator);
            let respelt = match word {
                "INTEGER" => "BIGINT",
                "BLOB" => "BYTEA",
                // Byte order, as in SQLite, whatever the database's locale.
                "TEXT" => "TEXT COLLATE \"C\"",
                "STRICT" => "",
                other => other,
            };
            format!("{respelt}{}", &piece[word.len()..])
        };
        code.replace(", WITHOUT ROWID", "").split_inclusive(is_separator).map(respell).collect()
    })
}

fn outside_quotes(text: &str, change: impl Fn(&str) -> String) -> String {
    let parts = text.split('\'').enumerate();
    let parts = parts.map(|(position, part)| if position % 2 == 0 { change(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn respells_only_what_differs() {
        assert_eq!(
            statement("SELECT 'why?', 'it''s?' WHERE a = ?12"),
            "SELECT 'why?', 'it''s?' WHERE a = $12"
        );
        let cases = [
            ("CREATE TABLE t (a INTEGER, b BLOB) STRICT;", "CREATE TABLE t (a BIGINT, b BYTEA) ;"),
            ("(text TEXT) STRICT, WITHOUT ROWID;", "(text TEXT COLLATE \"C\") ;"),
            ("-- A repo's key\nADD a INTEGER DEFAULT 'TEXT'", "ADD a BIGINT DEFAULT 'TEXT'"),
            ("REFERENCES t ON DELETE RESTRICT", "REFERENCES t ON DELETE RESTRICT"),
        ];
        for (script, expected) in cases {
            assert_eq!(migration(script), expected);
        }
    }
}
