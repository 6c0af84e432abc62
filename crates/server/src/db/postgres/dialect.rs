//! Respells, for PostgreSQL, the few things that it and SQLite do not share.

/// Parameters are `$1` where SQLite has `?1`.
pub fn statement(text: &str) -> String {
    outside_quotes(text, |code| looked_up(code).replace('?', "$"))
}

/// In SQLite, `CROSS JOIN table ON (key)` looks a key up for each row so far. PostgreSQL would choose an order
/// by the average repo, and read all of a large one's history. `OFFSET 0` leaves it no choice.
fn looked_up(code: &str) -> String {
    let mut joins = code.split("CROSS JOIN ");
    let first = joins.next().unwrap_or_default().to_owned();
    joins.fold(first, |code, join| {
        let (table, rest) = join.split_once(" ON (").expect("a cross join has its key in brackets");
        let (key, rest) = rest.split_once(')').expect("the key ends");
        format!("{code}CROSS JOIN LATERAL (SELECT * FROM {table} WHERE {key} OFFSET 0) {table}{rest}")
    })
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
        assert_eq!(
            statement("FROM a CROSS JOIN b ON (b.id = ?1) WHERE c"),
            "FROM a CROSS JOIN LATERAL (SELECT * FROM b WHERE b.id = $1 OFFSET 0) b WHERE c"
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
