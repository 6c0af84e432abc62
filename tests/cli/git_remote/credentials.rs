//! Git's credentials are used, never kept, and never asked of an agent.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use serde_json::json;

use super::{Pair, program, script};
use crate::support::{CTX, Mcp, Person, assert_has, assert_lacks, is_anywhere_in, read, write};

/// A web server that wants a password, and reports the ones that it is sent.
fn locked_server() -> (String, mpsc::Receiver<String>) {
    let (listener, (sender, receiver)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let headers =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            headers.filter(|line| line.starts_with("Authorization")).for_each(|line| drop(sender.send(line)));
            let reply = "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"x\"\r\nConnection: close\r\n\r\n";
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    (address, receiver)
}

/// `me:hunter2`, as HTTP sends it.
const SENT: &str = "Authorization: Basic bWU6aHVudGVyMg==";

#[test]
fn credentials_in_an_address_are_neither_stored_nor_printed() {
    let (address, passwords) = locked_server();
    for credentials in ["me:hunter2", "hunter2"] {
        let (person, url) =
            (Person::with_store("owner"), format!("http://{credentials}@{address}/pages.git"));
        write(&person.concept("billing"), "Text.\n");
        let commands =
            [&["remote", "set", &url][..], &["push"], &["status"], &["doctor"], &["remote", "share"]];
        let printed = commands.map(|command| format!("{:?}", person.ctx(command))).concat();
        assert_has(&printed, "credentials in that address are not kept");
        assert_lacks(&printed, "hunter2");
        assert!(!is_anywhere_in(&person.home, "hunter2") && !is_anywhere_in(&person.project, "hunter2"));
    }
    assert_eq!(passwords.try_iter().count(), 0);
}

#[test]
fn the_checkouts_own_credentials_are_used() {
    let (address, passwords) = locked_server();
    let (plain, full) =
        (format!("http://{address}/shop.git"), format!("http://me:hunter2@{address}/shop.git"));
    let helper = "!f() { echo username=me; echo password=hunter2; }; f";
    for (key, value) in
        [("remote.origin.url", &*full), ("credential.helper", helper), ("http.extraHeader", SENT)]
    {
        let person = Person::with_store("owner");
        person.git(&["remote", "add", "origin", &plain]);
        person.git(&["config", key, value]);
        let printed = person.ctx(&["remote", "set", "origin", "--yes"]).ok() + &person.pull().failed();
        assert!(passwords.try_iter().filter(|sent| sent == SENT).count() > 0, "{key}");
        assert_lacks(&printed, "hunter2");
        assert!(!is_anywhere_in(&person.home, "hunter2") && !is_anywhere_in(&person.store(""), "hunter2"));
    }
}

#[test]
fn an_ssh_command_that_is_included_for_the_checkouts_folder_is_used() {
    let (pair, person) = (Pair::new(), Person::with_store("worker"));
    person.fake_ssh("case \"$*\" in *'-i work-key'*BatchMode=yes*) ;; *) exit 255 ;; esac");
    write(&person.home.join("work"), "[core]\nsshCommand = ssh -i work-key\n");
    person.git(&[
        "config",
        "--global",
        &format!("includeIf.gitdir:{}/.path", person.project.display()),
        "~/work",
    ]);
    person.ctx(&["remote", "set", &format!("git@pages.test:{}", pair.url)]).ok();
    assert_has(&person.pull().ok(), "Pulled 1 page(s)");
}

#[test]
fn an_agents_call_is_never_asked_for_a_password() {
    let (person, (address, _passwords)) = (Person::with_store("owner"), locked_server());
    person.ctx(&["remote", "set", &format!("http://{address}/pages.git")]).ok();
    let askpass = person.home.join("askpass");
    script(&askpass, ": > \"$HOME/asked\"");
    person.git(&["config", "--global", "core.askPass", askpass.to_str().unwrap()]);
    let mut agent =
        Mcp::launch(person.command(CTX).env("GIT_ASKPASS", &askpass).env("SSH_ASKPASS", &askpass), None);
    assert_has(&agent.refused("ctx_pull", json!({})), "nobody can be asked for a password");
    assert!(!person.home.join("asked").exists());
}

/// `script` lends a terminal, as an agent that is run in one does.
#[cfg(target_os = "linux")]
#[test]
fn only_a_command_typed_at_a_terminal_lets_ssh_ask_on_it() {
    use crate::support::run;

    let (pair, person) = (Pair::new(), Person::with_store("owner"));
    person.fake_ssh("");
    person.ctx(&["remote", "set", &format!("pages.test:{}", pair.url)]).ok();
    person.fake_ssh("(: < /dev/tty) 2>&- || { echo 'Host key verification failed.' >&2; exit 255; }");
    let in_terminal = |rest: &str| {
        run(person.command(program("script")).args(["-qec", &format!("'{CTX}' {rest}"), "/dev/null"]), b"")
    };
    assert_has(&in_terminal("pull < /dev/null").failed(), "nobody can be asked");
    assert_has(&in_terminal("pull").ok(), "Pulled 1 page(s)");
}

#[test]
fn a_read_does_not_wait_for_a_slow_remote_and_the_next_has_its_news() {
    let Pair { owner, teammate, url } = Pair::new();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    let (gate, sleep) = (teammate.home.join("gate"), program("sleep"));
    teammate
        .fake_ssh(&format!("until [ -e '{}' ] || [ ! -e \"$HOME\" ]; do {sleep} 0.05; done", gate.display()));
    teammate.git(&["config", &format!("url.pages.test:{url}.insteadOf"), &url]);

    let mut agent = Mcp::start(&teammate);
    assert!(agent.resource("ctx://wiki/billing").starts_with("<ctx-page"));
    fs::write(gate, "").unwrap();
    // This waits its turn behind the fetch that the read began.
    teammate.ctx(&["log"]).ok();
    assert_has(&agent.resource("ctx://wiki/billing"), "owner: ~ ## Trials");
    assert_has(&read(&teammate.concept("billing")), "7 days");
}
