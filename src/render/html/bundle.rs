//! Puts the template, the styles, the scripts and the data into one file.

use serde_json::Value;

const STYLES: [&str; 6] = [
    include_str!("style/theme.css"),
    include_str!("style/frame.css"),
    include_str!("style/summary.css"),
    include_str!("style/table.css"),
    include_str!("style/map.css"),
    include_str!("style/listing.css"),
];

/// They become one module, so each comes after those that it imports, and top-level names are unique.
const SCRIPTS: [&str; 21] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/figure.js"),
    include_str!("script/address.js"),
    include_str!("script/table.js"),
    include_str!("script/unit.js"),
    include_str!("script/finding.js"),
    include_str!("script/trend.js"),
    include_str!("script/mark.js"),
    include_str!("script/listing.js"),
    include_str!("script/cursor.js"),
    include_str!("script/tree.js"),
    include_str!("script/views/summary.js"),
    include_str!("script/views/change.js"),
    include_str!("script/views/rules.js"),
    include_str!("script/views/files.js"),
    include_str!("script/views/functions.js"),
    include_str!("script/views/map.js"),
    include_str!("script/views/source.js"),
    include_str!("script/router.js"),
    include_str!("script/main.js"),
];

/// Each of `listings` is a JSON value. They come last, so that the summary needn't wait for them.
pub fn page(data: &Value, listings: &[String]) -> String {
    let parts = [
        STYLES.concat(),
        inert(&data.to_string()),
        SCRIPTS.map(without_imports).concat(),
        inert(&format!("[{}]", listings.join(","))),
    ];
    let mut page = String::new();
    for (at, markup) in include_str!("page.html").split("/* PART */").enumerate() {
        page += markup;
        page += parts.get(at).map_or("", String::as_str);
    }
    page
}

/// Inside a script element, only `<` can end the data early. A runner obeys `##[` in its log.
fn inert(json: &str) -> String {
    json.replace('<', "\\u003c").replace("##[", "#\\u0023[")
}

fn without_imports(script: &str) -> String {
    let (mut kept, mut is_in_import) = (String::new(), false);
    for line in script.split_inclusive('\n') {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.trim_end().ends_with(';');
        } else {
            kept += line;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scripts_make_one_module() {
        let module = SCRIPTS.map(without_imports).concat();
        assert!(!module.contains(" from \"") && !module.contains("</script"));
        let declaration = r"(?m)^(?:export )?(?:const|let|function|class) (\w+)";
        let mut names = std::collections::BTreeSet::new();
        for found in regex::Regex::new(declaration).unwrap().captures_iter(&module) {
            assert!(names.insert(found[1].to_owned()), "two scripts declare `{}`", &found[1]);
        }
        assert!(names.contains("startRouter"));
    }

    #[test]
    fn an_import_of_several_lines_goes_whole() {
        assert_eq!(without_imports("// a\nimport {\n  b,\n} from \"c\";\nd();\n"), "// a\nd();\n");
    }
}
