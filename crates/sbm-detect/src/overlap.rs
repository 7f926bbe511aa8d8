//! From the result of the search to communities that overlap.

use std::cmp::Reverse;
use std::time::Instant;

use refine::Overlap;
use sbm_core::{Annotated, EdgeSource, Graph, Memberships, UNASSIGNED};
use sbm_model::{Blocks, Observed, Pattern};

use crate::policy::CONVINCING;
use crate::{Detection, Detector, Error, Verdict};

impl Detector {
    /// `found` with memberships: its own, unless overlap describes the graph better.
    pub(crate) fn with_overlap(
        &self,
        edges: &dyn EdgeSource,
        mut found: Detection,
    ) -> Result<Detection, Error> {
        let (began, graph) =
            (Instant::now(), edges.in_memory().ok_or(sbm_core::Error::NotInMemory)?);
        match self.cover(graph, &found)? {
            Some(cover) => found = self.covered(graph, found, &cover)?,
            None => {
                found.memberships =
                    Some(Memberships::of_partition(found.partition(), &found.confidence))
            }
        }
        // Levels are those of a partition.
        (found.hierarchy, found.level) = (found.partition().clone().into(), 0);
        found.log.add_time("overlap", began.elapsed());
        Ok(found)
    }

    /// Known nodes with several classes cannot guide a partition. So the communities are first found without any, and
    /// each class names the one that has most of its nodes.
    pub(crate) fn with_known_overlap(
        &self,
        edges: &dyn EdgeSource,
        known: &Memberships,
    ) -> Result<Detection, Error> {
        let groups = self.options.communities.unwrap_or(known.community_count());
        let mut found = self.clone().known(None).communities(groups).detect_streamed(edges)?;
        let shared =
            found.memberships().map(|cover| known.intersections(cover)).unwrap_or_default();
        let mut pairs: Vec<_> = (0..)
            .zip(shared)
            .flat_map(|(class, row)| row.into_iter().map(move |own| (own.1, class, own.0)))
            .collect();
        pairs.sort_by_key(|pair| Reverse(pair.0));
        let count = found.partition().community_count();
        let (mut numbers, mut is_taken) = (vec![UNASSIGNED; count], vec![false; count.max(groups)]);
        for (_, class, community) in pairs.into_iter().filter(|pair| (pair.2 as usize) < count) {
            if numbers[community as usize] == UNASSIGNED && !is_taken[class as usize] {
                (numbers[community as usize], is_taken[class as usize]) = (class, true);
            }
        }
        let free = (0..).zip(is_taken).filter(|own| !own.1).map(|own| own.0);
        numbers
            .iter_mut()
            .filter(|number| **number == UNASSIGNED)
            .zip(free)
            .for_each(|(number, free)| *number = free);
        (found.hierarchy, found.fragments) =
            (found.partition().relabelled(&numbers).into(), Vec::new());
        self.with_overlap(edges, found)
    }

    fn cover(&self, graph: &Graph, found: &Detection) -> Result<Option<Memberships>, Error> {
        let keeps_count = self.options.communities.is_some() || self.known.is_some();
        let is_given = self.known_memberships.as_ref().is_some_and(|known| known.overlapping() > 0);
        let is_void =
            found.pattern() == Pattern::Roles || found.verdict == Verdict::Random && !keeps_count;
        if is_void && !is_given {
            return Ok(None);
        }
        // Overlap blurs communities, so that the default level can be too coarse.
        let start = found.levels().last().filter(|_| !keeps_count).unwrap_or(found.partition());
        let single = self.known.as_ref().map(|known| known.partition().into());
        let overlap = Overlap::default().keeps_count(keeps_count).seed(self.options.seed);
        let overlap = overlap.known(self.known_memberships.as_ref().or(single.as_ref()));
        let cover = overlap.refine_observed(&Observed::new(graph)?, start)?;
        let needed = if found.verdict == Verdict::TooSmall { 0.0 } else { CONVINCING };
        Ok((is_given || cover.gain > needed).then_some(cover.memberships))
    }

    fn covered(
        &self,
        graph: &Graph,
        mut found: Detection,
        cover: &Memberships,
    ) -> Result<Detection, Error> {
        let cover = cover.relabelled(&self.numbers(graph, cover)?);
        let homes = homes(graph, &cover);
        let confidence = |node: usize| cover.get(node, homes[node]).unwrap_or(f32::NAN);
        found.confidence = (0..graph.node_count()).map(confidence).collect();
        found.runner_up.fill((UNASSIGNED, 0.0));
        let (moved, sizes) = (found.partition().homes(&homes), cover.sizes());
        let whole = |&(number, size): &(u32, usize)| {
            let (home, nodes) = moved[number as usize];
            (nodes as usize == size && sizes.get(home as usize) == Some(&size))
                .then_some((home, size))
        };
        found.fragments = found.fragments.iter().filter_map(whole).collect();
        found.model.blocks =
            Blocks::count(&Annotated::unmarked(graph), 0, homes.labels(), homes.community_count())?;
        Ok(Detection { hierarchy: homes.into(), level: 0, memberships: Some(cover), ..found })
    }

    /// The known classes keep their numbers, and the communities of an earlier result theirs. The others go by size.
    fn numbers(&self, graph: &Graph, cover: &Memberships) -> Result<Vec<u32>, Error> {
        let (sizes, classes) = (cover.sizes(), self.class_count().unwrap_or(0));
        let mut numbers: Vec<Option<u32>> = (0..classes as u32).map(Some).collect();
        let mut first = classes;
        if let Some(start) = self.start.as_ref().filter(|_| self.known.is_none()) {
            (numbers, first) = (homes(graph, cover).matching(start)?, start.community_count());
        }
        numbers.resize(sizes.len(), None);
        let mut others: Vec<usize> =
            (0..sizes.len()).filter(|&old| numbers[old].is_none()).collect();
        others.sort_by_key(|&old| Reverse(sizes[old]));
        (first as u32..).zip(others).for_each(|(number, old)| numbers[old] = Some(number));
        Ok(numbers.into_iter().flatten().collect())
    }
}

fn homes(graph: &Graph, cover: &Memberships) -> sbm_core::Partition {
    cover.homes(|node, community| {
        graph
            .neighbors(node)
            .iter()
            .filter(|&&other| cover.of(other as usize).contains(&community))
            .count()
    })
}

/// Whether each class has a node that is in no other.
pub(crate) fn can_guide(known: &Memberships) -> bool {
    let has_own = |members: &Vec<u32>| {
        members.is_empty() || members.iter().any(|&node| known.of(node as usize).len() == 1)
    };
    known.members().iter().all(has_own)
}
