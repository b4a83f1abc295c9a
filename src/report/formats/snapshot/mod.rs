//! covkeeper's own format: the merged model, whole and compact. `docs/baselines.md` specifies it.
//!
//! Users store these, so every released version must stay readable. To change the layout, raise
//! `VERSION`, keep the old decoder, and add a fixture.

mod columns;
mod record;

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use self::columns::{Decoder, Encoder};
use super::{Format, Signature};
use crate::coverage::{FileCoverage, Model};
use crate::diagnostic::Result;
use crate::report::draft::Draft;
use crate::report::input::{Input, REGENERATE};
use crate::report::provenance::{Notes, Provenance};

pub const FORMAT: Format =
    Format { name: "covkeeper snapshots", signature: Signature::Head(detect), read };

const MAGIC: &str = "covkeeper snapshot ";
const VERSION: u32 = 2;
/// Blocks are compressed and decoded side by side. Larger ones take more memory, for little gain.
const ITEMS_IN_A_BLOCK: usize = 30_000;
const LARGEST_STREAM: usize = 64 << 20;

pub fn detect(head: &[u8]) -> bool {
    head.starts_with(MAGIC.as_bytes())
}

pub fn write(model: &Model, provenance: &Provenance, out: &mut dyn Write) -> io::Result<()> {
    let mut blocks: Vec<Vec<(&String, &FileCoverage)>> = Vec::new();
    let mut items = ITEMS_IN_A_BLOCK;
    for (path, file) in model {
        if items >= ITEMS_IN_A_BLOCK {
            blocks.push(Vec::new());
            items = 0;
        }
        items += 1
            + file.lines.len()
            + file.branches.len()
            + file.mcdc.len()
            + file.statements.len()
            + file.symbols.len();
        blocks.last_mut().into_iter().for_each(|block| block.push((path, file)));
    }
    let paths = if provenance.placed { "placed" } else { "written" };
    let header = format!(
        "{MAGIC}{VERSION} {paths} {} {}",
        provenance.commit.as_deref().unwrap_or("-"),
        blocks.len()
    );
    writeln!(out, "{header} {:08x}", checksum(&header))?;
    out.write_all(&pack(&serde_json::to_vec(&provenance.notes)?, "the reports have more paths")?)?;
    let encoded: Vec<_> =
        blocks.par_iter().map(|files| encode_block(files)).collect::<io::Result<_>>()?;
    encoded.iter().try_for_each(|block| out.write_all(block))
}

fn checksum(header: &str) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(header.as_bytes());
    crc.sum()
}

fn encode_block(files: &[(&String, &FileCoverage)]) -> io::Result<Vec<u8>> {
    let (mut encoder, mut block) = (Encoder::default(), Vec::new());
    files.iter().for_each(|(path, file)| record::encode(path, file, &mut encoder));
    for column in encoder.columns {
        block.extend(pack(&column, "one source file has more records")?);
    }
    Ok(block)
}

/// A zlib stream, after its length.
fn pack(bytes: &[u8], excess: &str) -> io::Result<Vec<u8>> {
    if bytes.len() > LARGEST_STREAM {
        return Err(io::Error::other(format!("{excess} than a snapshot can hold")));
    }
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
    zlib.write_all(bytes)?;
    let packed = zlib.finish()?;
    Ok([&(packed.len() as u32).to_le_bytes(), &packed[..]].concat())
}

fn read(mut input: Input, draft: &Draft) -> Result<()> {
    let mut reader = BufReader::new(&mut input);
    let outcome = read_header(&mut reader).and_then(|(provenance, blocks)| {
        draft.set_provenance(provenance);
        let mut block = || (0..columns::COUNT).map(|_| read_packed(&mut reader)).collect();
        let packed = (0..blocks).map(|_| -> Option<Vec<_>> { block() });
        packed.par_bridge().try_for_each(|block| decode_block(&block?, draft)).ok_or(None)?;
        reader.fill_buf().is_ok_and(|rest| rest.is_empty()).then_some(()).ok_or(None)
    });
    outcome.map_err(|version| match version {
        Some(version) => input
            .error(format!("the snapshot has format version {version}, and this covkeeper reads up to {VERSION}"))
            .help("upgrade covkeeper to the release that wrote it"),
        None => input.error("the snapshot is corrupt or cut off").help(REGENERATE),
    })
}

/// The error holds the version, if that is what is wrong.
fn read_header(reader: &mut impl BufRead) -> Result<(Provenance, usize), Option<u32>> {
    let mut line = Vec::new();
    reader.take(256).read_until(b'\n', &mut line).map_err(|_| None)?;
    let line = String::from_utf8_lossy(&line);
    let words: Vec<&str> = line.get(MAGIC.len()..).ok_or(None)?.split_whitespace().collect();
    let version = match words.first().and_then(|version| version.parse().ok()) {
        Some(version @ 1..=VERSION) => version,
        other => return Err(other.filter(|version| *version > VERSION)),
    };
    let ([_, paths, commit, blocks, _], Some((header, sum))) = (&words[..], line.rsplit_once(' '))
    else {
        return Err(None);
    };
    let blocks = blocks.parse().ok().filter(|_| sum == format!("{:08x}\n", checksum(header)));
    let mut notes = || serde_json::from_slice(&unpack(&read_packed(reader)?)?).ok();
    let provenance = Provenance {
        commit: (*commit != "-").then(|| (*commit).to_owned()),
        placed: *paths == "placed",
        notes: if version == 1 { Notes::default() } else { notes().ok_or(None)? },
    };
    Ok((provenance, blocks.ok_or(None)?))
}

fn read_packed(reader: &mut impl Read) -> Option<Vec<u8>> {
    let (mut length, mut packed) = ([0; 4], Vec::new());
    reader.read_exact(&mut length).ok()?;
    let length =
        Some(u32::from_le_bytes(length) as usize).filter(|length| *length <= 2 * LARGEST_STREAM)?;
    (reader.take(length as u64).read_to_end(&mut packed).ok()? == length).then_some(packed)
}

fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(packed.len().min(1 << 20) * 4);
    let length =
        ZlibDecoder::new(packed).take(LARGEST_STREAM as u64 + 1).read_to_end(&mut bytes).ok()?;
    (length <= LARGEST_STREAM).then_some(bytes)
}

fn decode_block(packed: &[Vec<u8>], draft: &Draft) -> Option<()> {
    let columns: Vec<Vec<u8>> =
        packed.iter().map(|column| unpack(column)).collect::<Option<_>>()?;
    let mut decoder = Decoder::new(&columns);
    let mut file = FileCoverage::default();
    while !decoder.is_empty() {
        let path = record::decode(&mut decoder, &mut file)?;
        draft.add_merged(path, &file);
    }
    Some(())
}

/// Whatever files the bytes hold, taken as a block's columns, uncompressed, between `0xfe` bytes.
#[cfg(feature = "fuzzing")]
pub fn decode_columns(bytes: &[u8]) -> Model {
    let columns: Vec<Vec<u8>> = bytes.split(|&byte| byte == 0xfe).map(<[u8]>::to_vec).collect();
    let mut decoder = Decoder::new(&columns);
    let mut file = FileCoverage::default();
    std::iter::from_fn(|| Some((record::decode(&mut decoder, &mut file)?.to_owned(), file.clone())))
        .collect()
}
