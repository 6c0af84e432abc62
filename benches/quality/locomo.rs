//! A conversation of LoCoMo (Maharana et al., ACL 2024), with its authors' questions and evidence.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::{Query, Session, Set};

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let all = ctx_agents::sessions::files_in(folder, 1);
    all.filter(|file| file.file_name().unwrap().to_string_lossy().starts_with("locomo")).collect()
}

pub fn read(file: &Path) -> Set {
    let data: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let session = |number: u32| {
        let lines = data[format!("session_{number}")].as_array()?;
        let began =
            DateTime::strptime("%I:%M %P on %d %B, %Y", text(&data[format!("session_{number}_date_time")]));
        Some(Session {
            id: format!("session-{number}"),
            began: TimeZone::UTC.to_timestamp(began.unwrap()).unwrap(),
            lines: lines
                .iter()
                .map(|line| format!("{}: {}", text(&line["speaker"]), text(&line["text"])))
                .collect(),
            files: Vec::new(),
        })
    };
    let query = |qa: &Value| {
        // A few entries name several turns.
        let evidence: String = qa["evidence"].as_array()?.iter().map(text).collect();
        let numbers = evidence.split('D').filter_map(|turn| turn.split_once(':')?.0.parse::<u32>().ok());
        let answers: Vec<_> = numbers.map(|number| format!("session-{number}")).collect();
        (!answers.is_empty()).then(|| Query { text: text(&qa["question"]), answers })
    };
    Set {
        name: file.file_stem().unwrap().to_string_lossy().into_owned(),
        sessions: (1..).map_while(session).collect(),
        queries: data["qa"].as_array().unwrap().iter().filter_map(query).collect(),
    }
}
