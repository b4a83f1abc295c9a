//! JSON as a stream of entries, typically one for each source file, read by serde_json.

mod values;
mod walk;

use std::io::Read;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer};
use serde_json::error::Category;

use self::walk::Walk;
use super::rationed::Ration;
use crate::diagnostic::{Error, Result};
use crate::report::input::{Input, REGENERATE, SAVE_AS_UTF8};
use crate::wording::abridged;

pub use values::{First, List, Map, Row, Whole};
pub use walk::{Handler, Place};

/// Hands over the values at `places`, of each document in turn: `gcov --stdout` writes several.
pub fn read(mut input: Input, places: &[Place], handler: &mut impl Handler) -> Result<()> {
    let ration = Ration::default();
    walk_documents(&mut input, places, handler, &ration).map_err(|cause| {
        if cause.is_io() && ration.is_spent() {
            let message = "one file's entry is larger than 64 MiB, or another part than 200 MiB";
            return input.error(message).help("check for a quote that is never closed, or leave generated files out of the report");
        }
        describe(&input, cause)
    })
}

/// For a format with entries of one type at one place. `take` gets each with its key.
pub fn each<T: DeserializeOwned>(
    input: Input,
    place: Place,
    take: impl FnMut(&str, T) -> Result<(), String>,
) -> Result<()> {
    struct Each<T, F>(F, PhantomData<T>);
    impl<T: DeserializeOwned, F: FnMut(&str, T) -> Result<(), String>> Handler for Each<T, F> {
        fn take<'de, D: Deserializer<'de>>(
            &mut self,
            _: Place,
            keys: &[String],
            value: D,
        ) -> Result<(), D::Error> {
            let key = keys.last().map_or("", String::as_str);
            self.0(key, T::deserialize(value)?).map_err(de::Error::custom)
        }
    }
    read(input, &[place], &mut Each(take, PhantomData))
}

/// The first of `places` that the text has, reading no further than that.
pub fn first_place(text: impl Read, places: &[Place]) -> serde_json::Result<Option<Place>> {
    struct Search(Option<Place>);
    impl Handler for Search {
        const IS_STRICT: bool = false;

        fn take<'de, D: Deserializer<'de>>(
            &mut self,
            place: Place,
            _: &[String],
            _: D,
        ) -> Result<(), D::Error> {
            self.0 = Some(place);
            // An error is serde's only way to stop early.
            Err(de::Error::custom("found"))
        }
    }
    let mut search = Search(None);
    match walk_documents(text, places, &mut search, &Ration::default()) {
        Err(cause) if search.0.is_none() => Err(cause),
        _ => Ok(search.0),
    }
}

fn walk_documents(
    text: impl Read,
    places: &[Place],
    handler: &mut impl Handler,
    ration: &Ration,
) -> serde_json::Result<()> {
    // By value: the standard library has a fast path for single bytes from a `BufReader` itself.
    let mut parser = serde_json::Deserializer::from_reader(ration.limit(text));
    let mut keys = Vec::new();
    loop {
        ration.renew(walk::LARGEST_ENTRY);
        match parser.end() {
            // Another document follows.
            Err(cause) if cause.is_syntax() => {}
            end => return end,
        }
        handler.start_document();
        Walk { handler, ration, keys: &mut keys, places }.deserialize(&mut parser)?;
    }
}

pub fn describe(input: &Input, cause: serde_json::Error) -> Error {
    let text = cause.to_string();
    let text = abridged(text.rsplit_once(" at line ").map_or(&text, |(text, _)| text), 120);
    let (message, help) = match cause.classify() {
        Category::Io => return input.failure(&cause.into()),
        Category::Eof => ("the JSON is cut off".to_owned(), REGENERATE),
        // serde_json has no public codes for these two.
        Category::Syntax if text == "invalid unicode code point" => {
            ("a string is not valid UTF-8".to_owned(), SAVE_AS_UTF8)
        }
        Category::Syntax if text == "recursion limit exceeded" => {
            ("the JSON is nested more than 128 levels deep".to_owned(), REGENERATE)
        }
        Category::Syntax => (format!("the JSON is malformed: {text}"), REGENERATE),
        Category::Data => (text, REGENERATE),
    };
    input.error(format!("line {}: {message} (column {})", cause.line(), cause.column())).help(help)
}
