//! What every remote must do, checked against a server on SQLite, a server on PostgreSQL and a git remote.

mod backend;
mod rules;
mod simulation;

/// Makes each check a test of each backend. PostgreSQL's are ignored, and fail without a database.
macro_rules! on_every_backend {
    ($($module:ident::$check:ident),* $(,)?) => {
        on_every_backend!(@one sqlite, test; $($module::$check)*);
        on_every_backend!(@one git, test; $($module::$check)*);
        on_every_backend!(@one postgres, cfg_attr(test, test, ignore = "run by tests/postgres.sh"); $($module::$check)*);
    };
    (@one $backend:ident, $attribute:meta; $($module:ident::$check:ident)*) => {
        mod $backend {
            $(
                #[$attribute]
                fn $check() {
                    super::$module::$check(&super::backend::Backend::$backend());
                }
            )*
        }
    };
}

on_every_backend!(
    rules::an_empty_remote_has_nothing,
    rules::pages_travel_byte_for_byte_in_one_commit,
    rules::a_push_must_name_the_version_that_it_replaces,
    rules::the_same_push_twice_is_one_commit,
    rules::one_bad_file_costs_only_itself,
    rules::a_removal_leaves_a_tombstone_and_loses_to_an_edit,
    rules::history_follows_a_rename,
    rules::diff_and_evolution_say_who_added_what,
    rules::a_pull_in_batches_misses_nothing,
    rules::lost_history_is_a_reset,
    rules::of_racing_pushes_every_acknowledged_one_is_kept,
    simulation::no_word_is_lost_and_all_converge,
    simulation::people_adding_notes_never_conflict,
);
