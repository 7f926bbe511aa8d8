//! How much memory the program can still take, and what keeps it from being ended for want of more.

#[cfg(unix)]
mod allocator;
mod group;

use std::path::Path;

use anyhow::{Result, bail};
#[cfg(unix)]
use rlimit::Resource;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// A thread's stack and its share of the buffers, times four: threads may take a quarter of a cap.
const BYTES_PER_THREAD: usize = 16 << 20;

/// The least that the machine, the process's control group and its resource limits allow, in
/// bytes. `None` where the system does not say.
pub fn available() -> Option<usize> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let free = Some(system.available_memory()).filter(|&free| free > 0);
    [free, group::room(Path::new("/")), room_in_limits()]
        .into_iter()
        .flatten()
        .min()?
        .try_into()
        .ok()
}

/// Fails if `what` needs more bytes than are available.
pub fn require(needed: usize, what: &str) -> Result<()> {
    match available().filter(|&available| available < needed) {
        Some(available) => {
            let [needed, available] = [needed, available].map(|bytes| bytes / 1_000_000);
            bail!("{what} needs about {needed} MB of memory, but {available} MB are available")
        }
        None => Ok(()),
    }
}

/// Prepares for any cap, and returns how many threads it has room for. Call it before they start.
pub fn enter_cap() -> Option<usize> {
    #[cfg(unix)]
    {
        // A group kills the process that passes its limit. A resource limit fails the allocation.
        if let Some((room, (soft, hard))) =
            group::room(Path::new("/")).zip(Resource::DATA.get().ok())
        {
            let _ = Resource::DATA.set(soft.min(room), hard);
        }
        if Resource::AS.get_soft().is_ok_and(|limit| limit != rlimit::INFINITY) {
            allocator::share_one_arena();
        }
    }
    Some((usize::try_from(room_in_limits()?).ok()? / BYTES_PER_THREAD).max(1))
}

#[cfg(unix)]
fn room_in_limits() -> Option<u64> {
    let limits = [Resource::AS, Resource::DATA]
        .map(|resource| resource.get_soft().ok().filter(|&limit| limit != rlimit::INFINITY));
    limits[0].or(limits[1])?;
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    let used = system.process(pid).map(|process| [process.virtual_memory(), process.memory()])?;
    limits.into_iter().zip(used).filter_map(|(limit, used)| Some(limit?.saturating_sub(used))).min()
}

#[cfg(not(unix))]
fn room_in_limits() -> Option<u64> {
    None
}
