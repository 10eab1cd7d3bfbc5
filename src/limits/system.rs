//! What Linux says about the memory of this process and of its surroundings. Other systems say nothing.
//!
//! All sizes are in bytes.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

const KIB: u64 = 1024;

/// The memory of this process.
#[derive(Clone, Copy, Debug)]
pub(super) struct Usage {
    /// What is in physical memory.
    pub resident: u64,
    /// All that is mapped, used or not. `ulimit -v` bounds it.
    pub address_space: u64,
    /// The part of the address space that can be written to: the heap and the stacks. `ulimit -d` bounds it.
    pub data: u64,
    pub threads: u64,
}

impl Usage {
    pub fn measure() -> Option<Self> {
        let status = read_to_string("/proc/self/status").ok()?;
        Some(Self {
            resident: number_after("VmRSS:", &status)? * KIB,
            address_space: number_after("VmSize:", &status)? * KIB,
            data: number_after("VmData:", &status)? * KIB,
            threads: number_after("Threads:", &status)?,
        })
    }
}

/// The caps that `ulimit -v` and `ulimit -d` set.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ulimits {
    pub address_space: Option<u64>,
    pub data: Option<u64>,
}

impl Ulimits {
    #[cfg(target_os = "linux")]
    pub fn read() -> Self {
        use rustix::process::{Resource, getrlimit};
        Self { address_space: getrlimit(Resource::As).current, data: getrlimit(Resource::Data).current }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn read() -> Self {
        Self::default()
    }
}

/// What the machine can still give without swapping.
pub(super) fn free_on_machine() -> Option<u64> {
    Some(number_after("MemAvailable:", &read_to_string("/proc/meminfo").ok()?)? * KIB)
}

/// What the control group of this process can still give, as containers and schedulers limit it.
pub(super) fn free_in_cgroup() -> Option<u64> {
    least_free(Path::new("/sys/fs/cgroup"), &read_to_string("/proc/self/cgroup").ok()?)
}

/// Where one version of control groups keeps its numbers.
struct CgroupFiles {
    /// How `/proc/self/cgroup` names the hierarchy, and its folder.
    controller: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The keys in `memory.stat` of cached files. They count as usage, but give way when memory is short.
    caches: [&'static str; 2],
}

const CGROUP_VERSIONS: [CgroupFiles; 2] = [
    CgroupFiles {
        controller: "memory",
        limit: "memory.limit_in_bytes",
        usage: "memory.usage_in_bytes",
        caches: ["total_inactive_file ", "total_active_file "],
    },
    CgroupFiles {
        controller: "",
        limit: "memory.max",
        usage: "memory.current",
        caches: ["inactive_file ", "active_file "],
    },
];

impl CgroupFiles {
    /// The folder of the process's group, given the text of `/proc/self/cgroup`.
    fn group(&self, mount: &Path, membership: &str) -> Option<PathBuf> {
        membership.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            let is_ours = controllers.split(',').any(|controller| controller == self.controller);
            is_ours.then(|| mount.join(self.controller).join(path.trim_start_matches('/')))
        })
    }

    /// What is free in the group at `folder`, if it has a limit.
    fn free(&self, folder: &Path) -> Option<u64> {
        let number = |file: &str| read_to_string(folder.join(file)).ok()?.trim().parse::<u64>().ok();
        let (limit, usage) = (number(self.limit)?, number(self.usage)?);
        let statistics = read_to_string(folder.join("memory.stat")).unwrap_or_default();
        let cached = self.caches.iter().filter_map(|key| number_after(key, &statistics)).sum();
        Some(limit.saturating_sub(usage.saturating_sub(cached)))
    }
}

/// The limit of every enclosing group holds too. A container sees its own group as the outermost.
fn least_free(mount: &Path, membership: &str) -> Option<u64> {
    let free_in_version = |files: &CgroupFiles| {
        let group = files.group(mount, membership)?;
        let enclosing = group.ancestors().take_while(|folder| folder.starts_with(mount));
        enclosing.filter_map(|folder| files.free(folder)).min()
    };
    CGROUP_VERSIONS.iter().filter_map(free_in_version).min()
}

/// The number on the line of `text` that starts with `key`.
fn number_after(key: &str, text: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free_among(files: &[(&str, &str)], membership: &str) -> Option<u64> {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = mount.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        least_free(mount.path(), membership)
    }

    #[test]
    fn the_tightest_enclosing_group_counts_and_cached_files_do_not() {
        let files = [
            ("job/step/memory.max", "max\n"),
            ("job/step/memory.current", "100\n"),
            ("job/memory.max", "1000\n"),
            ("job/memory.current", "700\n"),
            ("job/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n"),
            ("memory.max", "5000\n"),
            ("memory.current", "700\n"),
        ];
        assert_eq!(free_among(&files, "0::/job/step\n"), Some(600));
        assert_eq!(free_among(&files[..2], "0::/job/step\n"), None);
    }

    #[test]
    fn a_container_with_the_first_version_sees_its_group_at_the_top() {
        let files = [("memory/memory.limit_in_bytes", "1000\n"), ("memory/memory.usage_in_bytes", "300\n")];
        assert_eq!(free_among(&files, "5:cpu,cpuacct:/\n4:memory:/docker/f00\n0::/\n"), Some(700));
    }
}
