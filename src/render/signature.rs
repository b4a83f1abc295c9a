//! How the files that covkeeper writes start, so that none is taken for a suite's input.

pub const SIGNATURE_LENGTH: u64 = 512;

const STARTS: [&str; 3] = [
    "{\n  \"schema\": 1,\n",
    "{\n  \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n",
    "[\n  {\n    \"check_name\": ",
];
const MARKS: [&str; 3] = [
    "<testsuites name=\"covkeeper\"",
    "role=\"img\" aria-label=\"coverage: ",
    "<meta name=\"generator\" content=\"covkeeper\">",
];

/// Text and Markdown have no fixed start.
pub fn is_own_output(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    head == "[]\n"
        || STARTS.iter().any(|start| head.starts_with(start))
        || MARKS.iter().any(|mark| head.contains(mark))
}
