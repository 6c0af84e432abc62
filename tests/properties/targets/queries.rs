//! A query, and a document to look for it in.

use std::collections::BTreeSet;

use ctx_search::{
    Damaged, DocumentId, Entry, Outline, Query, Segment, SegmentBuilder, SegmentId, Segments, Span, rank,
};
use jiff::Timestamp;

use super::{seed, texts};

const NOW: i64 = 1_800_000_000;

pub fn seeds() -> Vec<Vec<u8>> {
    let text = "We round refunds half-to-even in parseHTTPRequest (src/net_io.py).\nIt's v1.2: café, 请求重试 AND 재시도.";
    let queries = [
        "why don't we round \"refunds\" -x AND [a:b]*",
        "parse_http_request 重试 Cafe",
        "what did we do last week, 3 days ago, on Monday or since March 2026",
        "between 2026-01-02 and yesterday, in the past 2 months, on 4 May",
    ];
    queries.map(|query| seed(&[query, text])).into()
}

struct OneSegment(Segment);

impl Segments for OneSegment {
    type Error = Damaged;

    fn outlines(&self) -> Result<Vec<Outline>, Damaged> {
        Ok(vec![Outline::decode(SegmentId(0), &self.0.outline, BTreeSet::new(), true)?])
    }

    fn blocks(&self, _: SegmentId, _: &str, _: bool) -> Result<Vec<Vec<u8>>, Damaged> {
        Ok(self.0.blocks.iter().map(|(_, block)| block.clone()).collect())
    }

    fn vocabulary(&self, _: SegmentId) -> Result<String, Damaged> {
        Ok(self.0.vocabulary.clone())
    }
}

pub fn check(input: &[u8]) {
    let [query, text] = texts(input);
    let mut builder = SegmentBuilder::default();
    let entry = Entry { texts: vec![text.as_str().into()], ..Entry::default() };
    let places = builder.add(DocumentId(0), Span(NOW - 86_400, NOW), &[entry]);
    let index = OneSegment(builder.finish());

    let now = || Timestamp::from_second(NOW).unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
    let ranking = rank(&index, &Query::new(&query, now)).unwrap();
    for hit in &ranking.hits {
        assert!(hit.score.is_finite(), "{}", hit.score);
        let offset = places.get(hit.passage).map_or(0, |place| place.offset as usize);
        let (line, marks) = ranking.snippet.cut(&text, offset);
        assert!(!line.contains('\n') && marks.iter().all(|mark| line.get(mark.clone()).is_some()));
        assert!(marks.is_sorted_by(|one, next| one.end <= next.start), "{marks:?} overlap in {line:?}");
    }
    if !index.0.vocabulary.is_empty() {
        assert_eq!(
            rank(&index, &Query::literal(&text)).unwrap().hits.len(),
            1,
            "a text does not find itself"
        );
    }
}
