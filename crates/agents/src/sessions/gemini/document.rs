//! Gemini's earlier format: one JSON object with the header's fields and all the messages.

use std::fmt;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::message::Message;
use super::{Files, Header};
use crate::jsonl;
use crate::sessions::{Error, Recorder, Result, Source};

pub fn parse(source: &Source, files: &mut Files, out: &mut Recorder) -> Result<()> {
    // The mark of a subagent comes after the messages, so the header takes a reading of its own.
    let mut header = Header::default();
    let damage = read(&source.path, &mut header, None);
    if files.start(header, out) {
        read(&source.path, &mut Header::default(), Some(out))?;
    }
    damage
}

/// Holds one message at a time, and keeps what came before any damage.
fn read(path: &Path, header: &mut Header, out: Option<&mut Recorder>) -> Result<()> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(File::open(path)?));
    json.deserialize_map(Document { header, out }).map_err(|_| Error::Malformed("the file is not whole JSON"))
}

struct Document<'a, 'r> {
    header: &'a mut Header,
    out: Option<&'a mut Recorder<'r>>,
}

impl<'de> Visitor<'de> for Document<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a session")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match (key.as_str(), &mut self.out) {
                ("sessionId", _) => self.header.session_id = map.next_value()?,
                ("startTime", _) => self.header.start_time = map.next_value()?,
                ("kind", _) => self.header.kind = map.next_value()?,
                ("summary", _) => {
                    self.header.summary = jsonl::parse(map.next_value::<Box<RawValue>>()?.get().as_bytes())
                }
                ("messages", Some(out)) => map.next_value_seed(Messages(out))?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

struct Messages<'a, 'r>(&'a mut Recorder<'r>);

impl<'de> DeserializeSeed<'de> for Messages<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Messages<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of messages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(json) = list.next_element::<Box<RawValue>>()? {
            Message::record(json.get().as_bytes(), self.0);
        }
        Ok(())
    }
}
