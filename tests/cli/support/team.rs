//! A server with an owner and a teammate who share one page.

use super::{Person, Server, write};

pub const BILLING: &str = "---\ntags: [stripe]\n---\n# Billing\n\n## Trials\n\nTrials last 7 days.\n\n## Notes\n\n- amounts are cents\n";

pub struct Team {
    pub server: Server,
    pub owner: Person,
    pub teammate: Person,
}

impl Team {
    /// Both have the concept page `billing`, in the repo `acme`.
    pub fn new() -> Team {
        let server = Server::start();
        let owner = Person::logged_in("owner", &server, &server.url);
        write(&owner.concept("billing"), BILLING);
        owner.push().ok();
        let teammate = owner.invite("teammate", &server, &server.url);
        Team { server, owner, teammate }
    }
}

impl Person {
    /// Someone with a store that points at the repo `acme`, who reaches `server` at `url`.
    pub fn logged_in(name: &str, server: &Server, url: &str) -> Person {
        let person = Person::with_store(name);
        person.log_in(server, url);
        person.ctx(&["remote", "set-repo", "acme"]).ok();
        person
    }

    pub fn log_in(&self, server: &Server, url: &str) {
        self.ctx(&["login", "--server", url, "--token", &server.token(&self.name)]).ok();
    }

    /// A new member, who has pulled.
    pub fn invite(&self, name: &str, server: &Server, url: &str) -> Person {
        let newcomer = Person::logged_in(name, server, url);
        newcomer.ctx(&["join", self.ctx(&["invite", "mint"]).ok().trim()]).ok();
        newcomer.pull().ok();
        newcomer
    }
}
