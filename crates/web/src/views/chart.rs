//! Sessions by day and agent, as stacked bars.

use askama::Template;
use askama::filters::HtmlSafe;
use ctx_project::dashboard::Activity;

use crate::parts::AgentName;
use crate::site::encode;
use crate::words;

#[derive(Template)]
#[template(path = "parts/chart.html")]
pub struct Chart {
    days: Vec<Day>,
    /// The sessions of the busiest day, which fill the height.
    peak: u32,
    /// Each agent, its sessions in all these days, and the address of their list.
    legend: Vec<(AgentName, u32, String)>,
}

struct Day {
    name: String,
    /// What a pointer that rests on it is told.
    caption: String,
    bars: Vec<Bar>,
}

/// Measured in sessions, from the top.
struct Bar {
    hue: usize,
    top: u32,
    height: u32,
}

impl HtmlSafe for Chart {}

impl Chart {
    pub fn of(Activity { days, series }: &Activity) -> Chart {
        let total = |day: usize| series.iter().map(|series| series.counts[day]).sum::<u32>();
        let peak = (0..days.len()).map(total).max().unwrap_or(0);
        let legend: Vec<_> = series
            .iter()
            .map(|it| {
                (
                    AgentName::of(&it.harness),
                    it.counts.iter().sum(),
                    format!("/sessions?agent={}", encode(&it.harness)),
                )
            })
            .collect();
        let day = |(at, date): (usize, &jiff::civil::Date)| {
            let name = date.strftime("%-d %b").to_string();
            let (mut top, mut bars, mut caption) =
                (peak, Vec::new(), format!("{name}: {}", words::count(total(at), "session")));
            for (series, (agent, ..)) in
                series.iter().zip(&legend).filter(|(series, _)| series.counts[at] > 0)
            {
                let height = series.counts[at];
                top -= height;
                bars.push(Bar { hue: agent.hue, top, height });
                caption += &format!("\n{}: {height}", agent.name);
            }
            Day { name, caption, bars }
        };
        Chart { days: days.iter().enumerate().map(day).collect(), peak, legend }
    }
}
