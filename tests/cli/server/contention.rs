//! Many clients at once, and a server that dies under them.

use std::sync::{Barrier, mpsc};
use std::thread;

use super::*;

const CLIENTS: usize = 8;

/// Runs `work` for every client, all starting together.
fn at_once<T: Send>(clients: &[Client], work: impl Fn(usize, &Client) -> T + Sync) -> Vec<T> {
    let (start, work) = (&Barrier::new(clients.len()), &work);
    thread::scope(|scope| {
        let spawn = |(number, client)| {
            scope.spawn(move || {
                start.wait();
                work(number, client)
            })
        };
        let threads: Vec<_> = clients.iter().enumerate().map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn clients_that_edit_one_page_at_once_lose_nothing() {
    let (server, owner) = start();
    owner.write("notes", "", "");
    let team =
        Vec::from_iter((0..CLIENTS).map(|number| owner.invite(&server, &format!("teammate-{number}"))));
    let added = at_once(&team, |number, client| {
        // Another process writes to the database in the meantime.
        server.token("bystander");
        let lines = Vec::from_iter((0..10).map(|note| format!("{number}.{note}")));
        for line in &lines {
            loop {
                let page = client.page("notes");
                let parent = page.headers["x-page-sha"].to_str().unwrap().to_owned();
                let reply =
                    client.push(&[file("notes", &format!("{}{line}\n", page.text(200)), &parent)], &[]);
                if reply.status != 409 {
                    reply.json(200);
                    break;
                }
            }
        }
        lines
    });
    let mut kept = Vec::from_iter(owner.page("notes").text(200).lines().map(str::to_owned));
    kept.sort();
    assert_eq!(kept, added.concat());
}

#[test]
fn a_race_to_create_a_repo_has_one_owner() {
    let server = Server::start();
    let rivals = Vec::from_iter((0..CLIENTS).map(|number| Client::new(&server, &format!("rival-{number}"))));
    let statuses =
        at_once(&rivals, |number, client| client.push(&[file(&number.to_string(), "Text", "")], &[]).status);
    assert_eq!(statuses.iter().filter(|status| **status == 403).count(), CLIENTS - 1, "{statuses:?}");
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    assert_eq!(rivals[winner].paths(), [path(&winner.to_string())]);
    assert_eq!(
        column(&rivals[winner].get("members").json(200)["members"], "name"),
        [format!("rival-{winner}")]
    );
}

#[test]
fn reads_and_checks_do_not_wait_for_a_writer() {
    let (server, owner) = start();
    let head = owner.write("trials", "Text", "");
    let mut writer = server.database();
    writer.begin_writing();
    thread::scope(|scope| {
        let waiting = scope.spawn(|| owner.write("later", "Text", ""));
        assert_eq!(owner.get("sync/pull").json(200)["new_head"], head);
        assert_eq!(owner.post("sync/push", json!({"known_head": head})).json(200)["new_head"], head);
        writer.run("COMMIT");
        waiting.join().unwrap();
    });
    assert_eq!(owner.paths(), [path("later"), path("trials")]);
}

#[test]
fn a_killed_server_keeps_every_acknowledged_push_and_no_half_of_one() {
    let (mut server, owner) = start();
    let (acknowledge, acknowledgements) = mpsc::channel();
    let mut acknowledged: Vec<String> = Vec::new();
    thread::scope(|scope| {
        for number in 0..CLIENTS {
            let (owner, acknowledge) = (&owner, acknowledge.clone());
            scope.spawn(move || {
                for name in (0..).map(|round| format!("{number}-{round}")) {
                    let files = ["a", "b"].map(|half| file(&format!("{name}-{half}"), "Text", ""));
                    let body = json!({"files": files}).to_string();
                    let Ok(reply) = owner.try_send("POST", "sync/push", body.as_bytes()) else { return };
                    reply.json(200);
                    acknowledge.send(name).unwrap();
                }
            });
        }
        drop(acknowledge);
        acknowledged.extend(acknowledgements.iter().take(100));
        server.kill();
    });
    acknowledged.extend(acknowledgements);
    server.restart();

    let stored = Client::with_token(&server, owner.token.as_deref()).paths();
    let halves = |ending| Vec::from_iter(stored.iter().filter_map(|path| path.strip_suffix(ending)));
    assert_eq!(halves("-a.md"), halves("-b.md"));
    for name in acknowledged {
        assert!(stored.contains(&path(&format!("{name}-a"))), "{name} was lost");
    }
}
