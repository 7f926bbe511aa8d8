//! The system's allocator, made to end in a message and status 1 where Rust would abort.
//!
//! Estimates refuse most work that cannot fit, but none covers every allocation of every method.
//! Stable Rust has no other hook for a failed allocation.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

// SAFETY: every call goes to `System` unchanged, and `checked` never unwinds.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(old, layout, size) }, size)
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(old, layout) }
    }
}

#[inline]
fn checked(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() { refuse(bytes) } else { block }
}

/// Allocates nothing. The lock on standard error keeps other threads from saying it again.
#[cold]
fn refuse(bytes: usize) -> ! {
    let (mut stderr, megabytes) = (std::io::stderr().lock(), bytes.div_ceil(1_000_000));
    let _ = writeln!(
        stderr,
        "error: the work does not fit in the memory that is available: {megabytes} MB more were refused"
    );
    // SAFETY: it may be called at any time. Unlike `exit` it runs nothing that could allocate.
    unsafe { libc::_exit(1) }
}

/// glibc reserves 64 MB of addresses for each thread's arena, and `ulimit -v` counts them.
pub fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter, and no other thread has been started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
