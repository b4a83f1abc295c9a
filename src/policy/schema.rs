//! The policy's JSON Schema, made from the same key tables that validation reads.

use serde_json::{Map, Value, json};

use super::keys::{self, Key, Shape};

pub fn schema() -> Value {
    let mut schema = object(keys::POLICY);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "covkeeper policy".into();
    schema
}

fn object(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let mut property = shape(&key.shape);
        property["description"] = key.about.into();
        (key.name.to_owned(), property)
    };
    let properties: Map<_, _> = keys.iter().map(property).collect();
    let mut object =
        json!({"type": "object", "properties": properties, "additionalProperties": false});
    let required: Vec<_> =
        keys.iter().filter(|key| key.about.ends_with("Required.")).map(|key| key.name).collect();
    if !required.is_empty() {
        object["required"] = required.into();
    }
    object
}

fn shape(shape: &Shape) -> Value {
    match shape {
        Shape::Version => json!({"const": 1}),
        Shape::Text => json!({"type": "string", "minLength": 1}),
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Count(least) => json!({"type": "integer", "minimum": least}),
        Shape::Percent => json!({"anyOf": [
            {"type": "number", "minimum": 0, "maximum": 100},
            {"type": "string", "pattern": r"^\d{1,3}(\.\d{1,2})? ?%?$"},
        ]}),
        Shape::Date => json!({"type": "string", "pattern": r"^\d{4}-\d{2}-\d{2}$"}),
        Shape::Choice(choices) => json!({"enum": choices}),
        Shape::Pairs => json!({"type": "object", "additionalProperties": {"type": "string"}}),
        Shape::Fields(keys) => object(keys),
        Shape::Named(keys) => json!({"type": "object", "additionalProperties": object(keys)}),
        Shape::List(item) => json!({"type": "array", "items": self::shape(item)}),
        Shape::Either(shapes) => {
            json!({"anyOf": shapes.iter().map(self::shape).collect::<Vec<_>>()})
        }
    }
}
