//! The summary and the report of a survey.

use sbm_detect::ask::{Findings, Status};
use serde_json::{Value, json};

use crate::summary::list;

/// Where a [`Survey`](sbm_detect::ask::Survey) stands.
#[derive(Debug, Clone, Copy)]
pub struct Surveyed<'a> {
    /// What its answers say.
    pub found: &'a Findings,
    /// Whether it has more questions.
    pub status: Status,
    /// The number of its answers.
    pub asked: usize,
}

impl Surveyed<'_> {
    /// What was found and why it has stopped, a sentence each.
    pub fn summary(&self) -> Vec<String> {
        let Self { found, status, asked } = *self;
        let (items, sizes) = (found.partition.node_count(), found.partition.sizes());
        let (groups, alone) = sizes.split_at(sizes.partition_point(|&size| size > 1));
        let (percent, mut lines) = (|share: f64| format!("{:.1}%", 100.0 * share), Vec::new());
        if asked > 0 {
            lines.push(format!(
                "{asked} answers, {:.1} for each of {items} items",
                asked as f64 / items as f64
            ));
        }
        let so_far = if status == Status::Asking { " so far" } else { "" };
        if let Some(([inside, across], error)) = found.rates.zip(found.expected_error) {
            let noun = if groups.len() == 1 { "group" } else { "groups" };
            lines.push(format!("found {} {noun} {}", groups.len(), list(groups, "items")));
            lines.extend(
                (!alone.is_empty())
                    .then(|| format!("items that are each a group of their own: {}", alone.len())),
            );
            lines.push(format!(
                "the answer is yes for {} of the pairs inside a group, and {} of those across",
                percent(inside),
                percent(across)
            ));
            lines.push(format!("about {} of the items are misplaced{so_far}", percent(error)));
        } else if asked > 0 {
            lines.push(match found.yes_share {
                _ if groups.len() + alone.len() > 1 && !groups.is_empty() => "the answers are too few to tell groups from chance, so these are only their best groups".into(),
                0.8.. => format!("{} of the answers are yes, and no item stands apart{so_far}: all seem to be one group", percent(found.yes_share)),
                share => format!("the answers{so_far} look like noise: {} are yes, whichever items are compared, and they show no groups", percent(share)),
            });
        }
        let unplaced = items - found.partition.assigned().count();
        lines.extend(
            (unplaced > 0 && asked > 0)
                .then(|| format!("items of which too little is known for a group: {unplaced}")),
        );
        lines.extend(match status {
            Status::Done => Some("done: the expected error is as low as was asked for".into()),
            Status::OutOfBudget => Some("stopped: the budget is spent".into()),
            Status::Exhausted => Some("stopped: no question that is left is likely to help".into()),
            _ => None,
        });
        lines
    }

    /// The same as JSON.
    pub fn report(&self) -> Value {
        let Findings { partition, expected_error, rates, yes_share, .. } = self.found;
        json!({
            "status": match self.status {
                Status::Done => "done",
                Status::OutOfBudget => "out of budget",
                Status::Exhausted => "exhausted",
                _ => "asking",
            },
            "items": partition.node_count(),
            "questions": self.asked,
            "structure": rates.is_some(),
            "communities": partition.community_count(),
            "sizes": partition.sizes(),
            "unassigned": partition.node_count() - partition.assigned().count(),
            "expected_error": expected_error,
            "yes_inside": rates.map(|rates| rates[0]),
            "yes_across": rates.map(|rates| rates[1]),
            "yes_share": yes_share,
        })
    }
}
