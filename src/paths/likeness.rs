//! Whether a path that could not be placed may still be one of the checkout's files.

use super::convention::{
    in_python_package, is_built_or_vendored, is_generic_directory, is_system_path, without_query,
};
use crate::spelling::{file_name, is_absolute};

/// Equal for any two paths that `may_be` one file.
pub fn name_key(path: &str) -> String {
    file_name(without_query(path)).to_lowercase()
}

/// The length of the whole components that both paths end in.
pub fn shared_ending(a: &str, b: &str) -> usize {
    let shared = a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b);
    shared.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1)
}

/// A shared base name alone is no sign, and neither is `src/` with it in another project's code.
pub fn may_be(unplaced: &str, file: &str) -> bool {
    let installed = in_python_package(unplaced);
    if is_system_path(unplaced) && installed.is_none() {
        return false;
    }
    let (unplaced, file) = (without_query(unplaced).to_lowercase(), file.to_lowercase());
    let shared = &file[file.len() - shared_ending(&unplaced, &file)..];
    let mut directories = shared.rsplit('/').skip(1).peekable();
    if let Some(installed) = installed {
        return shared.len() >= without_query(installed).to_lowercase().len();
    }
    if directories.peek().is_none() {
        return unplaced == file;
    }
    let above = &unplaced[..unplaced.len() - shared.len()];
    directories.any(|name| !is_generic_directory(name))
        || shared == file && !is_built_or_vendored(above)
        || above.is_empty() && !is_absolute(&unplaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_may_be_the_file_and_a_namesake_may_not() {
        for (unplaced, file, expected) in [
            ("/tmp/stage/include/shop/cart.h", "include/shop/cart.h", true),
            ("build/lib/shop/cart.py", "src/shop/cart.py", true),
            ("/usr/lib/python3/dist-packages/cart.py", "src/cart.py", true),
            ("/mac/src/cart.c", "src/cart.c", true),
            ("src/cart.js", "web/src/cart.js", true),
            ("cart.vue?vue&type=script", "Cart.vue", true),
            ("/usr/include/shop/cart.h", "include/shop/cart.h", false),
            ("/sdk/cart.c", "cart.c", false),
            ("/sdk/net/cart.c", "src/cart.c", false),
            ("_deps/zlib/src/util.c", "src/util.c", false),
            ("api/src/index.js", "web/src/index.js", false),
            ("venv/site-packages/requests/utils.py", "shop/utils.py", false),
        ] {
            assert_eq!(may_be(unplaced, file), expected, "{unplaced}");
            assert!(!expected || name_key(unplaced) == name_key(file));
        }
    }
}
