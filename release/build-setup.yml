- name: Write the completions and man pages
  shell: bash
  run: cargo build --locked && release/extras.sh target/debug/ctx
