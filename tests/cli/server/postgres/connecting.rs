//! TLS, passwords, and databases that will not do.

use std::net::TcpListener;

use super::cluster::Cluster;
use super::*;
use crate::support::{CTX, Person, Run, assert_lacks, run, write};

fn mint_token(url: &str, variables: &[(&str, &str)]) -> Run {
    let administrator = Person::new("administrator");
    let mut ctx = administrator.command(CTX);
    ctx.env("CONTEXO_DATABASE_URL", url).envs(variables.iter().copied());
    run(ctx.args(["admin", "token", "--email", "owner@example.com"]), b"")
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn tls_checks_the_authority_and_the_name() {
    let cluster = Cluster::new(
        "ssl = on\nssl_cert_file = '../db.crt'\nssl_key_file = '../db.key'\nssl_ca_file = '../ca.crt'",
    );
    let issue = |name: &str, extra: &str| {
        let key = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        cluster
            .run("openssl", &format!("{key} -subj /CN={name} -keyout {name}.key -out {name}.crt{extra}"))
            .ok();
        cluster.file(&format!("{name}.crt")).display().to_string()
    };
    let signed = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    let (ca, other_ca, client) = (issue("ca", ""), issue("other", ""), issue("ctx", signed));
    issue("db", &format!("{signed} -addext subjectAltName=DNS:db.example.com"));
    let rules = "hostssl template1 all 127.0.0.1/32 cert\nhostssl all all 127.0.0.1/32 trust\n";
    write(&cluster.file("data/pg_hba.conf"), rules);
    cluster.start();

    // With hostaddr the name is only checked, and never looked up.
    let url = |host: &str, database: &str, query: &str| {
        format!("postgres://ctx@{host}:{}/{database}?hostaddr=127.0.0.1&{query}", cluster.port)
    };
    let (host, trusting) = ("db.example.com", format!("sslrootcert={ca}"));
    let identified = format!("{trusting}&sslcert={client}&sslkey={}", cluster.file("ctx.key").display());
    let cases = [
        (url(host, "postgres", &trusting), None),
        (url(host, "postgres", &format!("sslmode=verify-full&{trusting}")), None),
        (url(host, "postgres", ""), Some("UnknownIssuer")),
        (url(host, "postgres", "sslmode=require"), Some("UnknownIssuer")),
        (url(host, "postgres", &format!("sslrootcert={other_ca}")), Some("UnknownIssuer")),
        (url("other.example.com", "postgres", &trusting), Some("not valid for name")),
        (url(host, "postgres", "sslmode=disable"), Some("no encryption")),
        (url(host, "template1", &trusting), Some("client certificate")),
        (url(host, "template1", &identified), None),
    ];
    for (url, refusal) in cases {
        let outcome = mint_token(&url, &[("SSL_CERT_FILE", &other_ca)]);
        match refusal {
            Some(words) => assert_has(&outcome.failed(), words),
            None => assert_has(&outcome.ok(), "ctxp_"),
        }
    }
    // An authority that the machine trusts needs no setting.
    mint_token(&url(host, "postgres", ""), &[("SSL_CERT_FILE", &ca)]).ok();

    let server = Server::on_with(None, &[("CONTEXO_DATABASE_URL", &url(host, "postgres", &trusting))]);
    let (owner, page) = (Client::new(&server, "owner"), "Text\n".repeat(200_000));
    owner.write("trials", &page, "");
    assert_eq!(owner.page("trials").text(200), page);
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn what_cannot_be_used_is_refused_without_showing_the_password() {
    let database = scratch_database();
    let (credentials, place) = database.url.rsplit_once('@').unwrap();
    let (address, _) = place.split_once('/').unwrap();
    let latin = ScratchDatabase::beside(
        &database.url,
        "ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0",
    );
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let cases = [
        (format!("postgres://ctx:hunter2@{place}"), "password authentication failed"),
        (format!("{credentials}@{address}/absent"), "does not exist"),
        (latin.url.clone(), "create it with ENCODING 'UTF8'"),
        (
            format!("{}?options=-c%20default_transaction_read_only%3Don", database.url),
            "does not allow writes",
        ),
        // A database beyond this machine is never spoken to in plain text by default.
        (
            database.url.replace("127.0.0.1", "db.example.com") + "?hostaddr=127.0.0.1&sslmode=prefer",
            "does not support TLS",
        ),
        (format!("{credentials}@{}/ctx?connect_timeout=1", silent.local_addr().unwrap()), "no answer"),
    ];
    let (_, password) = credentials.rsplit_once(':').unwrap();
    for (url, words) in cases {
        let refusal = mint_token(&url, &[]).failed();
        assert_has(&refusal, words);
        assert_lacks(&refusal, "hunter2");
        assert_lacks(&refusal, password);
    }

    let password = password.to_owned();
    let mut server = Server::on(Some(database));
    let help = run(server.ctx().args(["serve", "--help"]), b"").ok();
    server.stop();
    assert_has(&server.log(), "data is in PostgreSQL database ctx_test_");
    assert_lacks(&(server.log() + &help), &password);
    assert!(!server.data_root.exists());
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn replicas_that_start_together_migrate_once() {
    let database = scratch_database();
    let outcomes = std::thread::scope(|scope| {
        let mut holder = crate::support::database::Session::postgres(&database.url);
        holder.begin_writing();
        let starting = [(); 6].map(|()| scope.spawn(|| mint_token(&database.url, &[])));
        let waiting = "SELECT pid FROM pg_locks JOIN pg_database ON oid = database WHERE datname = current_database() AND NOT granted";
        eventually(|| holder.column(waiting).len() == starting.len());
        holder.run("COMMIT");
        starting.map(|thread| thread.join().unwrap())
    });
    assert_eq!(
        outcomes.iter().filter(|outcome| outcome.stderr.contains("started a new database")).count(),
        1
    );
    outcomes.into_iter().for_each(|outcome| assert_has(&outcome.ok(), "ctxp_"));
}
