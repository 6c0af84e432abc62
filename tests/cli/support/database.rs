//! A test's own PostgreSQL database, and direct access to a server's database of either kind.

use postgres::{Client, NoTls, SimpleQueryMessage};

/// A role that may create databases, as `postgres://USER@HOST:PORT/DATABASE`. When it is set, every
/// `Server` keeps its data in PostgreSQL.
const VARIABLE: &str = "CTX_TEST_DATABASE_URL";

/// Dropped with the test.
pub struct ScratchDatabase {
    pub url: String,
    name: String,
    parent_url: String,
}

impl ScratchDatabase {
    pub fn if_wanted() -> Option<ScratchDatabase> {
        let parent_url = std::env::var(VARIABLE).ok().filter(|url| !url.is_empty())?;
        Some(ScratchDatabase::beside(&parent_url, ""))
    }

    /// `options` are those of CREATE DATABASE.
    pub fn beside(parent_url: &str, options: &str) -> ScratchDatabase {
        let name = format!("ctx_test_{:x}", fastrand::u64(..));
        Session::postgres(parent_url).run(&format!("CREATE DATABASE {name} {options}"));
        let (server, _) = parent_url.rsplit_once('/').unwrap();
        ScratchDatabase { url: format!("{server}/{name}"), name, parent_url: parent_url.to_owned() }
    }
}

impl Drop for ScratchDatabase {
    fn drop(&mut self) {
        if let Ok(mut parent) = Client::connect(&self.parent_url, NoTls) {
            let _ = parent.batch_execute(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
        }
    }
}

pub enum Session {
    Sqlite(rusqlite::Connection),
    Postgres(Box<Client>),
}

impl Session {
    pub fn postgres(url: &str) -> Session {
        Session::Postgres(Client::connect(url, NoTls).unwrap().into())
    }

    #[track_caller]
    pub fn run(&mut self, statements: &str) {
        self.run_either(statements, statements);
    }

    #[track_caller]
    pub fn run_either(&mut self, on_sqlite: &str, on_postgres: &str) {
        match self {
            Session::Sqlite(connection) => connection.execute_batch(on_sqlite).unwrap(),
            Session::Postgres(client) => client.batch_execute(on_postgres).unwrap(),
        }
    }

    /// The first column of each row, which must be text or a number.
    #[track_caller]
    pub fn column(&mut self, query: &str) -> Vec<String> {
        match self {
            Session::Sqlite(connection) => {
                let read =
                    |row: &rusqlite::Row| row.get(0).or_else(|_| row.get(0).map(|n: i64| n.to_string()));
                connection.prepare(query).unwrap().query_map([], read).unwrap().map(Result::unwrap).collect()
            }
            Session::Postgres(client) => {
                let read = |message| match message {
                    SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
                    _ => None,
                };
                client.simple_query(query).unwrap().into_iter().filter_map(read).collect()
            }
        }
    }

    /// Keeps every writer waiting until `COMMIT`.
    pub fn begin_writing(&mut self) {
        let lock = i64::from_be_bytes(*b"ctx-lock");
        self.run_either("BEGIN IMMEDIATE", &format!("BEGIN; SELECT pg_advisory_xact_lock({lock})"));
    }
}
