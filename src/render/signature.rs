//! How the files that covkeeper writes start, so that none is taken for a suite's input.

pub const SIGNATURE_LENGTH: u64 = 512;

const STARTS: [&str; 6] = [
    "{\n  \"schema\": 1,\n  \"passed\": ",
    "{\n  \"schema\": 1,\n  \"totals\": {",
    "{\n  \"schema\": 1,\n  \"commits\": [",
    "{\n  \"schema\": 1,\n  \"functions\": [",
    "{\n  \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n",
    "[\n  {\n    \"check_name\": ",
];
const MARKS: [&str; 3] = [
    "<testsuites name=\"covkeeper\"",
    "role=\"img\" aria-label=\"coverage: ",
    "<meta name=\"generator\" content=\"covkeeper\">",
];

/// Text, Markdown and an empty list have no sign of their own.
pub fn is_own_output(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    STARTS.iter().any(|start| head.starts_with(start))
        || MARKS.iter().any(|mark| head.contains(mark))
}
