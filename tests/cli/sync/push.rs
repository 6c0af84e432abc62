//! What `ctx push` sends, and what it keeps back.

use std::sync::mpsc;

use crate::support::relay::{Relay, Treatment};
use crate::support::team::BILLING;
use crate::support::{Team, assert_has, assert_lacks, made_up_secret, read, write};

#[test]
fn previews_and_asks_before_changing_the_teams_pages() {
    let Team { owner, teammate, server: _server } = Team::new();
    assert_eq!(owner.ctx(&["push"]).ok(), "Nothing to push (no changes to send)\n");
    write(&owner.concept("tax"), "VAT.\n");
    assert_eq!(
        owner.ctx(&["push", "--dry-run"]).ok(),
        "About to push 1 page(s) to acme:\n  [NEW]   wiki/concepts/tax.md\n(dry-run; no changes sent)\n"
    );
    assert_has(&teammate.pull().ok(), "Pulled 0 page(s)");
    assert_has(&owner.ctx(&["push", "-m", "Add tax"]).ok(), "Pushed 1 page(s); HEAD=");

    write(
        &owner.concept("billing"),
        "---\ntags: [x]\n---\n# Billing\n\n## Trials\n\nNo trials.\n\n## Webhooks\n\nSigned.\n",
    );
    let refusal = owner.ctx(&["push"]).failed();
    assert_has(
        &refusal,
        "  [EDIT]  wiki/concepts/billing.md  (frontmatter, ~ Trials, + Webhooks, - Notes)\n",
    );
    assert_has(&refusal, "--yes");
    assert_has(
        &owner.ctx(&["push", "--dry-run", "--show-diff"]).ok(),
        "- Trials last 7 days.\n          + No trials.\n",
    );
    assert!(owner.ctx(&["push", "--no-preview"]).ok().starts_with("Pushed 1 page(s)"));
    let log = teammate.ctx(&["log", "--json"]).json();
    assert_eq!(
        [&log[0]["message"], &log[1]["message"], &log[0]["author"]],
        ["ctx push (1 pages)", "Add tax", "owner"]
    );
}

#[test]
fn filters_choose_by_tag_and_type() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.concept("trials"), "---\ntags: Stripe, trials\n---\nText.\n");
    write(&owner.store("wiki/entities/stripe.md"), "---\ntags: [stripe]\n---\nText.\n");
    write(&owner.concept("tax"), "Text.\n");
    let chosen =
        |flags: &[&str]| owner.ctx(&[&["push", "--dry-run"], flags].concat()).ok().matches("[NEW]").count();
    assert_eq!(chosen(&[]), 3);
    assert_eq!(chosen(&["--tag", "STRIPE"]), 2);
    assert_eq!(chosen(&["--feature", "trials", "--tag", "stripe"]), 1);
    assert_eq!(chosen(&["--type", "concept", "--tag", "stripe"]), 1);
    assert_eq!(owner.ctx(&["push", "--type", "source"]).ok(), "Nothing to push (no pages match filters)\n");
}

#[test]
fn a_private_page_and_a_secret_never_leave_the_machine() {
    let Team { owner, server, .. } = Team::new();
    let private = "\u{feff}---\r\nPrivate: yes\r\n---\r\nSalary talk.\r\n";
    write(&owner.concept("diary"), private);
    write(&owner.concept("tax"), "VAT.\n");
    assert_has(&owner.push().ok(), "1 private page(s) stayed");
    owner.ctx(&["mv", "diary", "journal"]).ok();
    owner.edit("billing", "[stripe]", "[stripe]\nprivate: true\nnote: Salary talk.");
    owner.ctx(&["mv", "billing", "journal-2"]).ok();
    assert_has(&owner.push().failed(), "its rename waits");

    let (secret, leaky) = (made_up_secret(), format!("VAT.\n\nUse {}\n", made_up_secret()));
    write(&owner.concept("tax"), &leaky);
    write(&owner.concept("fine"), "Fine.\n");
    let said = owner.ctx(&["push", "--yes", "-m", &secret]).failed();
    assert_has(&said, "Pushed 1 page(s)");
    assert_has(&said, "wiki/concepts/tax.md was not pushed: line 3 seems to hold a secret");
    assert_lacks(&said, &secret);
    assert_eq!(read(&owner.concept("tax")), leaky);
    for text in ["Salary", "diary", "journal", &secret] {
        assert!(!server.stores(text), "{text}");
    }
    assert!(server.stores("Fine."));
}

#[test]
fn a_page_that_the_server_refuses_is_named_by_push_and_status() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(&owner.concept("Tax"), "Upper.\n");
    owner.push().ok();
    write(&teammate.concept("tax"), "Lower.\n");
    write(&teammate.concept("fine"), "Fine.\n");
    let said = teammate.push().failed();
    assert_has(&said, "Pushed 1 page(s)");
    assert_has(
        &said,
        "wiki/concepts/tax.md was not pushed: the remote refused it: its name differs only in case",
    );
    assert_has(&teammate.ctx(&["status"]).ok(), "held      wiki/concepts/tax.md  (the remote refused it");

    assert_has(&teammate.pull().failed(), "differs only in case");
    teammate.ctx(&["mv", "tax", "vat"]).ok();
    teammate.pull().ok();
    assert_eq!([read(&teammate.concept("Tax")), read(&teammate.concept("vat"))], ["Upper.\n", "Lower.\n"]);
}

#[test]
fn pushing_again_and_again_is_no_conflict_and_survives_a_killed_server() {
    let Team { owner, teammate, mut server } = Team::new();
    for days in 8..12 {
        write(&owner.concept("billing"), BILLING.replace('7', &days.to_string()));
        owner.push().ok();
    }
    server.restart();
    teammate.pull().ok();
    assert_has(&read(&teammate.concept("billing")), "11 days");
}

#[test]
fn thousands_of_pages_go_in_batches_and_only_changes_go_again() {
    let Team { owner, teammate, server } = Team::new();
    let relay = Relay::to(server.address());
    let bulk = owner.invite("bulk", &server, &relay.url);
    let (counts, sent) = mpsc::channel();
    relay.set(move |request| {
        counts.send(request.matches("\"content\"").count()).map(|()| Treatment::Pass).unwrap()
    });
    (0..4100).for_each(|page| write(&bulk.concept(&format!("p{page}")), format!("Page {page}.\n")));
    assert_has(&bulk.push().ok(), "Pushed 4100 page(s)");
    bulk.edit("p7", "Page", "Edited page");
    bulk.push().ok();
    assert_eq!(sent.try_iter().filter(|pages| *pages > 0).collect::<Vec<_>>(), [2000, 2000, 100, 1]);
    assert_has(&teammate.pull().ok(), "Pulled 4100 page(s)");
    assert_eq!(read(&teammate.concept("p7")), "Edited page 7.\n");
}
