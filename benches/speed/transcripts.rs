//! Claude Code transcripts in the usual proportions: about a twelfth is talk, and the rest tool output and records.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::scene::source_file;
use crate::text::Text;

pub struct Transcript {
    pub id: String,
    pub file: PathBuf,
    project: PathBuf,
}

impl Transcript {
    pub fn new(home: &Path, project: &Path, number: usize) -> Transcript {
        let id = format!("{number:08}-0000-4000-8000-000000000000");
        let folder = home.join(".claude/projects").join(ctx_agents::sessions::slug(project));
        fs::create_dir_all(&folder).unwrap();
        Transcript { file: folder.join(format!("{id}.jsonl")), id, project: project.to_owned() }
    }

    /// Adds whole turns of at least so many bytes. Tool output is drawn from `outputs`, which is quicker than making it up.
    pub fn grow(&self, text: &mut Text, outputs: &[String], bytes: usize, mut time: Timestamp) {
        let mut file = BufWriter::new(File::options().create(true).append(true).open(&self.file).unwrap());
        let (mut written, mut parent) = (0, Value::Null);
        while written < bytes {
            for mut record in self.turn(text, outputs) {
                time += SignedDuration::from_millis(1);
                let uuid = json!(format!("{:032x}", text.0.u128(..)));
                let envelope = json!({"parentUuid": parent, "isSidechain": false, "uuid": uuid, "timestamp": time,
                    "userType": "external", "cwd": self.project, "sessionId": self.id, "version": "2.1.358", "gitBranch": "main"});
                record.as_object_mut().unwrap().extend(envelope.as_object().unwrap().clone());
                let line = format!("{record}\n");
                file.write_all(line.as_bytes()).unwrap();
                (written, parent) = (written + line.len(), uuid);
            }
        }
        file.flush().unwrap();
    }

    fn turn(&self, text: &mut Text, outputs: &[String]) -> Vec<Value> {
        let reply = |block: Value| {
            let usage = json!({"input_tokens": 4, "cache_read_input_tokens": 51_200, "output_tokens": 310});
            json!({"type": "assistant", "message": {"role": "assistant", "model": "model", "content": [block], "usage": usage}})
        };
        let mut records =
            vec![json!({"type": "user", "message": {"role": "user", "content": text.words(30)}})];
        for step in 0..5 {
            let (id, file) =
                (format!("toolu_{:x}", text.0.u64(..)), self.project.join(source_file(text.0.usize(..100))));
            let (name, input) = match step {
                0..3 => ("Read", json!({"file_path": file})),
                3 => (
                    "Edit",
                    json!({"file_path": file, "old_string": text.code(3), "new_string": text.code(4)}),
                ),
                _ => ("Bash", json!({"command": format!("pytest -k {}", text.identifier())})),
            };
            let output = &outputs[text.0.usize(..outputs.len())];
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": text.0.u8(..30) == 0});
            records.push(reply(json!({"type": "text", "text": text.words(20)})));
            records.push(reply(json!({"type": "tool_use", "id": id, "name": name, "input": input})));
            records.push(json!({"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": {"stdout": output}}));
        }
        records.push(reply(json!({"type": "text", "text": text.sentences(22)})));
        records
    }
}
