//! Decides which records a Stop adds, from three sources that may each be missing.
//!
//! Hook payloads have the last word on what was said, because a transcript can lag behind them. The
//! transcript adds the tools, and the words that no payload carried.

use ctx_store::buffers::Record;

/// What is known about a turn that has ended.
pub struct Stop {
    /// What the payload says: the turn's id, its reply and its tools, if it has them.
    pub reported: Record,
    /// The turns at the end of the transcript, oldest first.
    pub transcript: Vec<Record>,
}

impl Stop {
    /// The records to add after `last`. Among `prompts`, one with no words stands for a notice.
    pub fn turns(&self, prompts: Vec<Record>, last: Option<&Record>) -> Vec<Record> {
        let recorded =
            last.and_then(|last| self.transcript.iter().rposition(|seen| is_same_turn(seen, last)));
        let unrecorded = &self.transcript[recorded.map_or(0, |index| index + 1)..];

        let mut turns = if prompts.is_empty() { unrecorded.to_vec() } else { self.join(prompts, unrecorded) };
        if turns.is_empty() {
            turns.extend(self.sequel_to(last));
        }
        if let Some(answered) = turns.last_mut() {
            answered.ts = self.reported.ts;
            answered.turn_id = self.reported.turn_id.clone().or(answered.turn_id.take());
            if !self.reported.assistant.is_empty() {
                answered.assistant.clone_from(&self.reported.assistant);
            }
            if !self.reported.tools.is_empty() {
                answered.tools.clone_from(&self.reported.tools);
            }
        }
        turns.retain(|turn| !turn.user.is_empty() || !turn.assistant.is_empty());
        turns
    }

    /// The prompts that hooks reported, each with what the transcript shows of its turn.
    fn join(&self, mut prompts: Vec<Record>, mut transcript: &[Record]) -> Vec<Record> {
        // A notice in the middle of a person's turn does not take the reply from them.
        while matches!(&prompts[..], [.., before, notice] if notice.user.is_empty() && !differ(before, notice))
        {
            prompts.pop();
        }
        if let (Some(prompt), Some(seen)) = (prompts.last(), transcript.last())
            && differ(prompt, &self.reported)
            && prompt.user != seen.user
        {
            // The reply is to something that fires no prompt hook, such as a `!` command.
            prompts.push(seen.clone());
        }
        let worded_alike = transcript.last().is_some_and(|seen| prompts.iter().any(|p| p.user == seen.user));
        for (age, prompt) in prompts.iter_mut().rev().enumerate() {
            // A transcript may word the prompt differently, as it does for pasted text and images.
            let is_its_turn = |seen: &Record| seen.user == prompt.user || (age == 0 && !worded_alike);
            let Some(index) = transcript.iter().rposition(is_its_turn) else { continue };
            let seen = transcript[index].clone();
            (prompt.assistant, prompt.tools, prompt.offset) = (seen.assistant, seen.tools, seen.offset);
            transcript = &transcript[..index];
        }
        prompts
    }

    /// With no new prompt anywhere, the agent either said more or the Stop is a repeat.
    fn sequel_to(&self, last: Option<&Record>) -> Option<Record> {
        let mut sequel = self.reported.clone();
        let Some(last) = last else { return Some(sequel) };
        sequel.offset = last.offset;
        if let Some(seen) = self.transcript.last() {
            // When the payload had the reply first, the transcript may still end in an earlier remark.
            if sequel.assistant.is_empty() && last.turn_id.is_none() {
                sequel.assistant.clone_from(&seen.assistant);
            }
            sequel.tools = seen.tools.iter().filter(|tool| !last.tools.contains(tool)).cloned().collect();
        }
        (sequel.assistant != last.assistant || differ(&sequel, last)).then_some(sequel)
    }
}

/// Whether `record` was made from the turn that the transcript shows as `seen`.
fn is_same_turn(seen: &Record, record: &Record) -> bool {
    match record.offset {
        // The place alone would be fooled by a transcript that was rewritten.
        Some(_) => seen.offset == record.offset && (seen.user == record.user || record.user.is_empty()),
        None => seen.user == record.user && seen.assistant == record.assistant,
    }
}

/// Whether their ids prove these to be of different turns.
fn differ(a: &Record, b: &Record) -> bool {
    a.turn_id.is_some() && b.turn_id.is_some() && a.turn_id != b.turn_id
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record from `user|assistant|tools|turn id|offset`, of which the last fields can be left out.
    fn record(fields: &&str) -> Record {
        let field = |index| fields.split('|').nth(index).filter(|field| !field.is_empty()).map(str::to_owned);
        Record {
            user: field(0).unwrap_or_default(),
            assistant: field(1).unwrap_or_default(),
            tools: field(2).iter().flat_map(|tools| tools.split(',')).map(str::to_owned).collect(),
            turn_id: field(3),
            offset: field(4).map(|offset| offset.parse().unwrap()),
            ..Record::default()
        }
    }

    #[test]
    fn pairs_prompts_with_replies() {
        type Rows = &'static [&'static str];
        // Columns: name, last record, waiting prompts, transcript, payload, records added.
        #[rustfmt::skip]
        let cases: [(&str, Rows, Rows, Rows, &str, Rows); 18] = [
            ("usual", &[], &["p|||1"], &["p|r|T||0"], "|r||1", &["p|r|T|1|0"]),
            ("reply not written yet", &[], &["p"], &["p|wait|T||0"], "|r", &["p|r|T||0"]),
            ("turn not written yet", &["o|old|T||0"], &["p"], &["o|old|T||0"], "|r", &["p|r"]),
            ("no prompt hook", &[], &[], &["p|r|T||0"], "", &["p|r|T||0"]),
            ("only a reply", &[], &[], &[], "|r", &["|r"]),
            ("nothing at all", &[], &[], &[], "", &[]),
            ("interrupted", &[], &["a|||1", "b|||2"], &["a||T||0", "b||||5"], "|r||2", &["a||T|1|0", "b|r||2|5"]),
            ("second prompt not written yet", &[], &["a", "b"], &["a||T||0"], "|r", &["a||T||0", "b|r"]),
            ("worded differently", &[], &["p"], &["[Image] p|r|T||0"], "|r", &["p|r|T||0"]),
            ("repeated Stop", &["p|r|||0"], &[], &["p|r|||0"], "", &[]),
            ("repeated Stop, lagging", &["p|r|||0"], &[], &["p|wait|||0"], "|r", &[]),
            ("repeated Stop, Contexo's record", &["p|r"], &[], &["p|r|||0"], "", &[]),
            ("same words again", &["p|r|||0"], &[], &["p|r|||5"], "", &["p|r|||5"]),
            ("same words again, no transcript", &["p|r"], &["p"], &[], "|r", &["p|r"]),
            ("made to go on", &["p|r|T|1|0"], &[], &["p|more|T,U||0"], "|more||1", &["|more|U|1|0"]),
            ("notice after an interruption", &[], &["p|||1", "|||2"], &[], "|r||2", &["p|||1", "|r||2"]),
            ("notice within a turn", &[], &["p|||1", "|||1"], &[], "|r||1", &["p|r||1"]),
            ("shell command", &[], &["p|||1"], &["p||||0", "!ls|r|||5"], "|r||2", &["p|||1|0", "!ls|r||2|5"]),
        ];
        for (name, last, waiting, transcript, payload, expected) in cases {
            let records = |rows: Rows| rows.iter().map(record).collect::<Vec<_>>();
            let stop = Stop { reported: record(&payload), transcript: records(transcript) };
            assert_eq!(stop.turns(records(waiting), records(last).first()), records(expected), "{name}");
        }
    }
}
