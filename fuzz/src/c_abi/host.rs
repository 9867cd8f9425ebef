//! Callbacks that call back in, even to destroy the runtime. `user` is that runtime.

use super::{buffer, init, read_texts};
use sayso_ffi::*;
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

pub unsafe fn fill(host: &mut sayso_host, runtime: *mut sayso_runtime) {
    host.user = runtime.cast();
    host.test = Some(test);
    host.in_earshot = Some(in_earshot);
    host.notice = Some(notice);
    host.trace = Some(trace);
}

unsafe fn meddle(user: *mut c_void) {
    let runtime = user.cast();
    assert_eq!(sayso_advance(runtime, 1), SAYSO_ERROR_IN_CALLBACK);
    assert_eq!(sayso_runtime_set_host(runtime, null()), SAYSO_ERROR_IN_CALLBACK);
    assert_eq!(sayso_runtime_destroy(runtime), SAYSO_ERROR_IN_CALLBACK);
    sayso_speaker_list(runtime, null_mut(), 0, &mut 0);
}

unsafe extern "C" fn test(user: *mut c_void, name: u32, moment: *const sayso_moment) -> i32 {
    let (mut info, mut text, mut key) = (init::<sayso_moment_info>(), null(), 0);
    meddle(user);
    sayso_moment_describe(moment, &mut info);
    sayso_moment_word_name(moment, name, &mut text);
    read_texts(&[text]);
    sayso_moment_key_find(moment, c"hp".as_ptr(), &mut key);
    sayso_moment_fact(moment, key ^ info.time as u32, &mut sayso_value::default());
    ((info.time ^ info.speaker_id) % 4) as i32 - 1
}

unsafe extern "C" fn in_earshot(user: *mut c_void, pair: *const sayso_pair) -> i32 {
    meddle(user);
    (((*pair).speaker ^ (*pair).listener) % 3) as i32 - 1
}

unsafe extern "C" fn notice(user: *mut c_void, _: u32, message: *const c_char) {
    meddle(user);
    read_texts(&[message]);
}

unsafe extern "C" fn trace(user: *mut c_void, moment: *const sayso_moment, _: sayso_outcome) {
    meddle(user);
    buffer(|text| sayso_moment_explain(moment, null(), 1, text));
    buffer(|text| sayso_moment_dump_facts(moment, text));
}

pub unsafe extern "C" fn filter(user: *mut c_void, rule: sayso_rule) -> bool {
    meddle(user);
    sayso_rule_describe(user.cast(), rule, &mut init());
    !rule.is_multiple_of(3)
}

pub unsafe extern "C" fn sink(user: *mut c_void, bytes: *const c_void, length: usize) {
    meddle(user);
    std::hint::black_box(std::slice::from_raw_parts(bytes.cast::<u8>(), length).to_vec());
}
