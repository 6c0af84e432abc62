//! The walk-through in `examples/`.

use std::path::Path;

use crate::support::{CTX, Person, assert_has, run};

#[test]
fn two_people_and_a_server_go_through_the_loop() {
    let person = Person::new("reader");
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/team-loop.sh");
    let mut shell = person.command(which::which("sh").unwrap());
    let output =
        run(shell.arg(script).env("CTX", CTX).env("PATH", std::env::var_os("PATH").unwrap()), b"").ok();
    assert_has(&output, "<PUSH_PAUSED reason=distill_required>");
    let (_, teammate) = output.split_once("The teammate").unwrap();
    for expected in [
        "Pulled 2 page(s)",
        "Floats drift by a cent",
        "- Refunds are negative lines.\n- Tax is rounded the same way.\n",
    ] {
        assert_has(teammate, expected);
    }
}
