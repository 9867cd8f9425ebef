//! A vocabulary as a C++ header.

use super::identifiers::{OPENING, identifiers};
use super::{ExportError, Vocabulary};
use sayso_kernel::identity::of_name;

/// The keywords of C++26, then lower-case macros of the common compilers and systems.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch \
    char char8_t char16_t char32_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue contract_assert decltype default delete do \
    double dynamic_cast else enum explicit export extern false float for friend goto if inline int \
    long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected \
    public register reinterpret_cast requires return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof union unsigned using virtual void volatile wchar_t while xor xor_eq \
    assert cdecl errno far hyper i386 interface linux max min near offsetof pascal small stderr \
    stdin stdout unix environ h_addr h_errno s_addr s_host s_imp s_impno s_lh s_net";
/// With a number after them, these are the controls of `<windows.h>`'s dialogs.
const NUMBERED: &str = "chx cmb ctl edt frm grp ico lst psh rad rct scr stc";

/// Every project's header has these, so that one function can take the names of any.
const TYPES: &str = r#"#ifndef SAYSO_NAME_TYPES
#define SAYSO_NAME_TYPES
#include <stddef.h>
#if __cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#define SAYSO_NAME_HAS_VIEW
#include <string_view>
#endif

namespace sayso {

template <class Kind> struct Name {
    const char *text;
    size_t size;

    constexpr operator const char *() const noexcept { return text; }
#ifdef SAYSO_NAME_HAS_VIEW
    constexpr operator std::string_view() const noexcept { return {text, size}; }
#endif
};

using KeyName = Name<struct KeyKind>;
using WordName = Name<struct WordKind>;
using ConceptName = Name<struct ConceptKind>;

} // namespace sayso
#endif
"#;

fn is_reserved(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    RESERVED.split(' ').any(|reserved| reserved == word)
        || stem != word && NUMBERED.split(' ').any(|numbered| numbered == stem)
}

/// A C++11 header with a constant for each name, in the namespaces `keys`, `words` and `concepts`.
/// Those are inside `namespace`, such as `game::talk`, if there is one.
pub fn to_cpp_header(names: &Vocabulary, namespace: Option<&str>) -> Result<String, ExportError> {
    let outer = Vec::from_iter(namespace.iter().flat_map(|path| path.split("::")));
    if !outer.iter().all(|part| is_identifier(part)) {
        return Err(ExportError::Invalid(format!(
            "\"{}\" cannot be a C++ namespace; write one such as game or game::talk",
            namespace.unwrap_or_default()
        )));
    }
    let mut body = String::from_iter(outer.iter().map(|part| format!("namespace {part} {{\n")));
    for (space, kind, list) in [
        ("keys", "KeyName", &names.keys),
        ("words", "WordName", &names.words),
        ("concepts", "ConceptName", &names.concepts),
    ] {
        body += &format!("\nnamespace {space} {{\n");
        for (identifier, name) in identifiers(list, is_reserved).iter().zip(list) {
            let (text, size) = (literal(name), name.len());
            body += &format!("constexpr ::sayso::{kind} {identifier}{{\"{text}\", {size}}};\n");
        }
        body += &format!("}} // namespace {space}\n");
    }
    body += if outer.is_empty() { "" } else { "\n" };
    body.extend(outer.iter().rev().map(|part| format!("}} // namespace {part}\n")));
    let (guard, body) = (format!("SAYSO_NAMES_{:016X}", of_name(&body)), body.trim_start());
    Ok(format!("{OPENING}\n#ifndef {guard}\n#define {guard}\n\n{TYPES}\n{body}\n#endif\n"))
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_reserved(word)
}

/// In ASCII, so that no compiler's character set changes it. An octal escape, unlike a hexadecimal
/// one, ends by itself; and `?` could start a trigraph.
fn literal(text: &str) -> String {
    String::from_iter(text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    }))
}

#[test]
fn the_macros_of_windows_are_reserved() {
    assert_eq!(["rad1", "stc32", "s_addr"].map(is_reserved), [true; 3]);
    assert_eq!(["rad", "radio1", "1"].map(is_reserved), [false; 3]);
}
