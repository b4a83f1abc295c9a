//! What the typedefs of the C, C++ and POSIX libraries stand for on the usual platforms.

use super::name::{Base, Component, Type};
use super::typedef::read_type;

/// The commonest first, which is Linux on 64 bits.
pub fn expansions(path: &[Component]) -> Vec<Type> {
    let Some((own, scopes)) = path.split_last() else { return Vec::new() };
    let mut texts: Vec<String> = plain(&own.name).iter().map(|&text| text.to_owned()).collect();
    if let Some(value) = own.name.strip_prefix("atomic_") {
        let value = match value {
            "uint" => "unsigned",
            "ulong" => "unsigned long",
            "llong" => "long long",
            "ullong" => "unsigned long long",
            other => other,
        };
        texts.push(format!("std::atomic<{value}>"));
    }
    match (scopes, &*own.name) {
        ([std], "tm" | "timespec" | "lconv" | "div_t" | "ldiv_t" | "lldiv_t" | "max_align_t")
            if std.name == "std" =>
        {
            texts.push(own.name.clone());
        }
        _ => texts.extend(alias_template(scopes, own)),
    }
    if let Some(owner) = scopes.last() {
        texts.extend(member(&Type::of(Base::Named(scopes.to_vec())), owner, &own.name));
    }
    texts.iter().filter_map(|text| read_type(text)).collect()
}

fn alias_template(scopes: &[Component], own: &Component) -> Option<String> {
    let is_pmr = scopes.last().is_some_and(|scope| scope.name == "pmr");
    let arguments = own.arguments.iter().flatten().map(Type::to_string);
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    let allocator = "std::pmr::polymorphic_allocator<auto>";
    Some(match &*own.name {
        "string" if is_pmr => format!("std::basic_string<char, auto, {allocator}>"),
        "vector" | "deque" | "list" if is_pmr => {
            format!("std::{}<{arguments}, {allocator}>", own.name)
        }
        "index_sequence" => format!("std::integer_sequence<size_t, {arguments}>"),
        "bool_constant" => format!("std::integral_constant<bool, {arguments}>"),
        _ => return None,
    })
}

/// The two types that a `std::conditional` chooses between.
pub fn branches(path: &[Component]) -> &[Type] {
    let choice = match path {
        [.., choice, result] if choice.name == "conditional" && result.name == "type" => choice,
        [.., choice] if choice.name == "conditional_t" => choice,
        _ => return &[],
    };
    choice.arguments.as_deref().and_then(|list| list.get(1..)).unwrap_or_default()
}

fn plain(name: &str) -> &'static [&'static str] {
    match name {
        "size_t" | "size_type" | "uintptr_t" => {
            &["unsigned long", "unsigned long long", "unsigned"]
        }
        "ssize_t" | "ptrdiff_t" | "intptr_t" | "streamsize" | "difference_type" => {
            &["long", "long long", "int"]
        }
        "uint64_t" | "uintmax_t" | "uint_least64_t" | "uint_fast64_t" | "u_int64_t" | "ino_t"
        | "rlim_t" => &["unsigned long", "unsigned long long"],
        "int64_t" | "intmax_t" | "int_least64_t" | "int_fast64_t" | "off_t" | "off64_t"
        | "time_t" | "streamoff" | "off_type" | "blkcnt_t" => &["long", "long long"],
        "uint32_t" | "uint_least32_t" | "u_int32_t" | "uint" | "u_int" | "uid_t" | "gid_t"
        | "id_t" | "socklen_t" | "useconds_t" | "in_addr_t" => &["unsigned"],
        "int32_t" | "int_least32_t" | "pid_t" | "sig_atomic_t" | "clockid_t" | "key_t"
        | "errno_t" => &["int"],
        "uint16_t" | "uint_least16_t" | "u_int16_t" | "ushort" | "u_short" | "in_port_t" => {
            &["unsigned short"]
        }
        "int16_t" | "int_least16_t" => &["short"],
        "uint8_t" | "uint_least8_t" | "uint_fast8_t" | "u_int8_t" | "u_char" => &["unsigned char"],
        "int8_t" | "int_least8_t" | "int_fast8_t" => &["signed char"],
        "ulong" | "u_long" => &["unsigned long"],
        "int_fast16_t" => &["long", "int", "short"],
        "int_fast32_t" | "suseconds_t" | "blksize_t" => &["long", "int"],
        "uint_fast16_t" | "nlink_t" => &["unsigned long", "unsigned", "unsigned short"],
        "uint_fast32_t" | "nfds_t" => &["unsigned long", "unsigned"],
        "__int128_t" => &["__int128"],
        "__uint128_t" => &["unsigned __int128"],
        "mode_t" => &["unsigned", "unsigned short"],
        "wint_t" => &["unsigned", "int", "unsigned short"],
        "sa_family_t" => &["unsigned short", "unsigned char"],
        "dev_t" => &["unsigned long", "int", "unsigned"],
        "clock_t" => &["long", "unsigned long"],
        "float_t" => &["float"],
        "double_t" => &["double"],
        "wctype_t" => &["unsigned long", "unsigned"],
        "pthread_key_t" => &["unsigned", "unsigned long"],
        "pthread_t" => &["unsigned long", "_opaque_pthread_t*"],
        "FILE" => &["_IO_FILE", "__sFILE", "_iobuf"],
        "DIR" => &["__dirstream"],
        "va_list" => &["__va_list_tag*", "std::__va_list", "char*", "__va_list_tag[1]"],
        "jmp_buf" | "sigjmp_buf" => &["__jmp_buf_tag[1]"],
        "fpos_t" => &["_G_fpos_t", "_G_fpos64_t", "long long"],
        "mbstate_t" => &["__mbstate_t", "_Mbstatet"],
        "sigset_t" => &["__sigset_t", "unsigned"],
        "locale_t" => &["__locale_struct*", "_xlocale*"],
        "regex_t" => &["re_pattern_buffer"],
        "streampos" | "wstreampos" | "pos_type" => &["std::fpos<mbstate_t>"],
        "openmode" => &["std::_Ios_Openmode", "unsigned", "int"],
        "iostate" => &["std::_Ios_Iostate", "unsigned", "int"],
        "fmtflags" => &["std::_Ios_Fmtflags", "unsigned", "int"],
        "seekdir" => &["std::_Ios_Seekdir", "int"],
        "exception_ptr" => &["std::__exception_ptr::exception_ptr"],
        "terminate_handler" | "new_handler" => &["void (*)()"],
        "true_type" => &["std::integral_constant<bool, true>"],
        "false_type" => &["std::integral_constant<bool, false>"],
        "nanoseconds" => &["std::chrono::duration<int64_t, std::nano>"],
        "microseconds" => &["std::chrono::duration<int64_t, std::micro>"],
        "milliseconds" => &["std::chrono::duration<int64_t, std::milli>"],
        "seconds" => &["std::chrono::duration<int64_t>"],
        "minutes" => &["std::chrono::duration<auto, std::ratio<60, 1>>"],
        "hours" => &["std::chrono::duration<auto, std::ratio<3600, 1>>"],
        "days" => &["std::chrono::duration<auto, std::ratio<86400, 1>>"],
        "nano" => &["std::ratio<1, 1000000000>"],
        "micro" => &["std::ratio<1, 1000000>"],
        "milli" => &["std::ratio<1, 1000>"],
        "high_resolution_clock" => &["std::chrono::system_clock", "std::chrono::steady_clock"],
        "file_time_type" => &[
            "std::chrono::time_point<std::filesystem::__file_clock, auto>",
            "std::chrono::time_point<std::filesystem::_FilesystemClock, auto>",
        ],
        "default_random_engine" | "minstd_rand0" => {
            &["std::linear_congruential_engine<auto, 16807, 0, auto>"]
        }
        "minstd_rand" => &["std::linear_congruential_engine<auto, 48271, 0, auto>"],
        "ssub_match" => &["std::sub_match<std::string::const_iterator>"],
        "csub_match" => &["std::sub_match<const char*>"],
        "smatch" => &["std::match_results<std::string::const_iterator, auto>"],
        "cmatch" => &["std::match_results<const char*, auto>"],
        "mt19937" => &[
            "std::mersenne_twister_engine<auto, 32, 624, 397, 31, auto, 11, auto, 7, auto, 15, auto, 18, auto>",
        ],
        "mt19937_64" => &[
            "std::mersenne_twister_engine<auto, 64, 312, 156, 31, auto, 29, auto, 17, auto, 37, auto, 43, auto>",
        ],
        _ => &[],
    }
}

/// The typedefs within a standard class, in libstdc++ and then in libc++.
fn member(class: &Type, owner: &Component, name: &str) -> Vec<String> {
    let constant = if name.starts_with("const_") { "const " } else { "" };
    let kind = if constant.is_empty() { "iterator" } else { "const_iterator" };
    let arguments = owner.arguments.as_deref().unwrap_or_default();
    match (&*owner.name, name, arguments) {
        (clock, "time_point", []) if clock.ends_with("_clock") => {
            vec![format!("std::chrono::time_point<{class}, auto>")]
        }
        (clock, "duration", []) if clock.ends_with("_clock") => {
            vec!["nanoseconds".to_owned(), "microseconds".to_owned()]
        }
        (_, "reverse_iterator" | "const_reverse_iterator", [_, ..]) => {
            vec![format!("std::reverse_iterator<{class}::{kind}>")]
        }
        ("vector" | "basic_string", "iterator" | "const_iterator", [item, ..]) => vec![
            format!("__gnu_cxx::__normal_iterator<{item} {constant}*, {class}>"),
            format!("std::__wrap_iter<{item} {constant}*>"),
        ],
        ("list", "iterator" | "const_iterator", [item, ..]) => {
            vec![format!("std::_List_{kind}<{item}>"), format!("std::__list_{kind}<{item}, void*>")]
        }
        ("map" | "multimap", "iterator" | "const_iterator", [_, _, ..]) => {
            vec![format!("std::_Rb_tree_{kind}<{class}::value_type>")]
        }
        ("unordered_map", "iterator" | "const_iterator", [_, _, ..]) => {
            vec![format!("std::__detail::_Node_{kind}<{class}::value_type, auto, auto>")]
        }
        ("deque", "iterator" | "const_iterator", [item, ..]) => {
            vec![format!("std::_Deque_iterator<{item}, {item} {constant}&, auto>")]
        }
        ("set" | "multiset", "iterator" | "const_iterator", [item, ..]) => {
            vec![format!("std::_Rb_tree_const_iterator<{item}>")]
        }
        ("map" | "multimap" | "unordered_map", _, [key, value, ..]) => match name {
            "key_type" => vec![key.to_string()],
            "mapped_type" => vec![value.to_string()],
            "value_type" => vec![format!("std::pair<{key} const, {value}>")],
            _ => Vec::new(),
        },
        (_, "value_type", [item, ..]) => vec![item.to_string()],
        (_, "reference" | "const_reference", [item, ..]) => vec![format!("{item} {constant}&")],
        _ => Vec::new(),
    }
}
