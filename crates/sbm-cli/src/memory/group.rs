//! The memory that a Linux control group leaves. `sysinfo` reads the same files, but only at their
//! real paths, where no test can put its own.

use std::fs::read_to_string;
use std::path::Path;

/// The first version writes a number near 2⁶³ for no limit.
const NO_LIMIT: u64 = 1 << 60;

/// The least that the process's group and those above it have left. `root` holds `proc` and `sys`.
/// The file cache does not count as used, as it gives way.
pub fn room(root: &Path) -> Option<u64> {
    let memberships = read_to_string(root.join("proc/self/cgroup")).ok()?;
    let room_in = |membership: &str| {
        let (controllers, group) = membership.split_once(':')?.1.split_once(':')?;
        let (mount, limit, used) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max", "anon "),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ")
            }
            _ => return None,
        };
        // A container may know its group by the host's name, and have it mounted as the top one.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        let left = |group: &Path| {
            let read = |name| read_to_string(root.join(mount).join(group).join(name)).ok();
            let limit: u64 = read(limit)?.trim().parse().ok().filter(|&limit| limit < NO_LIMIT)?;
            let statistics = read("memory.stat").unwrap_or_default();
            let used = statistics.lines().find_map(|line| line.strip_prefix(used)?.parse().ok());
            Some(limit.saturating_sub(used.unwrap_or(0)))
        };
        groups.filter_map(left).min()
    };
    memberships.lines().filter_map(room_in).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room_among(membership: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let files = files.iter().map(|&(name, content)| (format!("sys/fs/cgroup/{name}"), content));
        for (name, content) in files.chain([("proc/self/cgroup".into(), membership)]) {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        room(root.path())
    }

    #[test]
    fn the_tightest_group_above_the_process_counts_without_its_cache() {
        let files = [
            ("jobs/mine/memory.max", "max\n"),
            ("jobs/memory.max", "1000\n"),
            ("jobs/memory.stat", "file 600\nanon_thp 7\nanon 300\n"),
            ("other/memory.max", "10\n"),
            ("memory.max", "5000\n"),
        ];
        assert_eq!(room_among("0::/jobs/mine\n", &files), Some(700));
        assert_eq!(room_among("0::/\n", &files), Some(5000));
    }

    #[test]
    fn the_first_version_is_found_also_inside_a_container() {
        let files = [
            ("memory/memory.limit_in_bytes", "2000\n"),
            ("memory/memory.stat", "rss 1\ntotal_cache 900\ntotal_rss 500\n"),
        ];
        assert_eq!(
            room_among("5:cpu:/a\n4:hugetlb,memory:/docker/f00\n0::/\n", &files),
            Some(1500)
        );
    }

    #[test]
    fn a_group_may_have_no_limit_or_no_room() {
        let unlimited = [("memory/memory.limit_in_bytes", "9223372036854771712\n")];
        assert_eq!(room_among("4:memory:/\n", &unlimited), None);
        assert_eq!(room_among("0::/\n", &[("memory.max", "max\n")]), None);
        let full = [("memory.max", "100\n"), ("memory.stat", "anon 120\n")];
        assert_eq!(room_among("0::/\n", &full), Some(0));
    }
}
