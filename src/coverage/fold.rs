//! Symbols folded into the source definitions that they were compiled from.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::symbols::{Symbol, Symbols};
use super::{Figure, FileCoverage, InSource, Metric};
use crate::symbol::{
    Name, bare_name, common_spelling, have_one_outline, is_clone, is_local, is_mangled,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Indexes into the file's symbols. Never empty.
    pub symbols: Vec<u32>,
    /// 0 where no report says.
    pub line: u32,
    /// 0 where no report says.
    pub end: u32,
    pub hits: u64,
    /// Where the reports lack it, or made up its name.
    pub in_source: Option<Box<InSource>>,
}

impl Function {
    pub fn symbols<'a>(
        &'a self,
        file: &'a FileCoverage,
    ) -> impl Iterator<Item = Symbol<'a>> + Clone {
        self.symbols.iter().map(|&index| file.symbols.get(index as usize))
    }

    /// The same function with only some of its symbols, and their hits.
    pub fn with_only(&self, file: &FileCoverage, is_kept: impl Fn(u32) -> bool) -> Function {
        let mut kept = self.clone();
        kept.symbols.retain(|&symbol| is_kept(symbol));
        kept.hits = kept.symbols(file).fold(0, |sum, symbol| symbol.hits.saturating_add(sum));
        kept
    }

    /// Its place among the functions that have its name and line.
    pub fn rank(&self, file: &FileCoverage) -> u32 {
        file.symbols.rank(self.symbols[0] as usize)
    }

    /// The readable signature, which as a pattern selects this function.
    pub fn name(&self, file: &FileCoverage) -> String {
        if let Some(source) = &self.in_source {
            return source.name.clone();
        }
        let names: Vec<_> = self.symbols(file).map(|symbol| Name::parse(symbol.name)).collect();
        common_spelling(&names)
    }

    /// What it adds to `symbols`, or else to `functions`.
    pub fn figure(&self, file: &FileCoverage, metric: Metric) -> Figure {
        if metric == Metric::Symbols {
            self.symbol_figure(file)
        } else {
            Figure::of_one(self.hits > 0)
        }
    }

    pub fn symbol_figure(&self, file: &FileCoverage) -> Figure {
        if self.symbols.len() == 1 {
            return Figure::of_one(self.hits > 0);
        }
        self.distinct_symbols(file).iter().map(|symbol| Figure::of_one(symbol.hits > 0)).sum()
    }

    /// Its symbols, once each however many reports spelt or placed them differently.
    pub fn distinct_symbols<'a>(&'a self, file: &'a FileCoverage) -> Vec<Symbol<'a>> {
        let mut symbols: Vec<_> = self.symbols(file).collect();
        if file.symbols.len() == file.most_symbols as usize {
            return symbols;
        }
        let (mangled, plain): (Vec<_>, Vec<_>) = symbols.iter().partition(|s| is_mangled(s.name));
        if !mangled.is_empty() && !plain.is_empty() {
            symbols = without_demangled_copies(mangled, plain);
        }
        symbols.sort_by_key(|symbol| symbol.name);
        symbols.dedup_by(|copy, kept| {
            let is_copy = copy.name == kept.name;
            kept.hits = kept.hits.saturating_add(if is_copy { copy.hits } else { 0 });
            is_copy
        });
        symbols
    }
}

fn without_demangled_copies<'a>(
    mut mangled: Vec<Symbol<'a>>,
    plain: Vec<Symbol<'a>>,
) -> Vec<Symbol<'a>> {
    // Of the variants that demangle alike, credit one that ran anyway: which ran is unknown.
    mangled.sort_by_key(|symbol| symbol.hits > 0);
    let by_signature: HashMap<_, _> =
        mangled.iter().enumerate().map(|(at, symbol)| (signature(symbol.name), at)).collect();
    for symbol in plain {
        match by_signature.get(&signature(symbol.name)) {
            Some(&at) => mangled[at].hits = mangled[at].hits.saturating_add(symbol.hits),
            None => mangled.push(symbol),
        }
    }
    mangled
}

fn signature(raw: &str) -> String {
    Name::parse(raw).to_string()
}

/// A file's functions, by start line.
pub fn fold(file: &FileCoverage) -> Vec<Function> {
    let symbols = &file.symbols;
    let at = |index: u32| symbols.get(index as usize);
    let may_have_clones = symbols.may_have_clones();
    let is_placed =
        |symbol: Symbol<'_>| symbol.line > 0 && !(may_have_clones && is_clone(symbol.name));
    let (placed, unplaced): (Vec<u32>, Vec<u32>) =
        (0..symbols.len() as u32).partition(|&index| is_placed(at(index)));
    let mut groups = Vec::with_capacity(placed.len());
    for same_line in placed.chunk_by(|&a, &b| at(a).line == at(b).line) {
        match same_line {
            [only] => groups.push(vec![*only]),
            several => groups.extend(by_bare_name(several, symbols)),
        }
    }
    if symbols.len() > file.most_symbols as usize {
        join_displaced(&mut groups, symbols);
        join_overlapping(&mut groups, symbols);
        join_twins(&mut groups, symbols);
    }
    if !unplaced.is_empty() {
        attach_by_signature(&mut groups, &unplaced, symbols);
    }
    let function = |members: Vec<u32>| {
        let all = || members.iter().map(|&index| at(index));
        let hits = all().fold(0_u64, |sum, symbol| sum.saturating_add(symbol.hits));
        let end = all().map(|symbol| symbol.end).max().unwrap_or(0);
        Function { line: at(members[0]).line, end, hits, symbols: members, in_source: None }
    };
    groups.retain(|group| !group.is_empty());
    let mut functions: Vec<_> = groups.into_iter().map(function).collect();
    functions.sort_by_key(|function| function.line);
    functions
}

fn by_bare_name(members: &[u32], symbols: &Symbols) -> Vec<Vec<u32>> {
    let raw = |index: u32| symbols.get(index as usize).name;
    // Nearly always, these are one template's instances or one constructor's variants.
    if members.iter().all(|&index| symbols.rank(index as usize) == 0)
        && have_one_outline(members.iter().map(|&index| raw(index)))
    {
        return vec![members.to_vec()];
    }
    let identity = |index: u32| (bare_name(raw(index)), symbols.rank(index as usize));
    let mut named: Vec<_> = members.iter().map(|&index| (identity(index), index)).collect();
    named.sort();
    let mut groups: Vec<Vec<u32>> = named
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| group.iter().map(|(_, index)| *index).collect())
        .collect();
    // One lambda, which GCC calls `{lambda#1}` and Clang `$_0`.
    if let ([first, second], [((a, _), _), .., ((b, _), _)]) = (&mut groups[..], &named[..])
        && a.contains("$_") != b.contains("$_")
        && let [a, b] = [first[0], second[0]].map(|index| Name::parse(raw(index)))
        && a.bare_without_closure_numbers() == b.bare_without_closure_numbers()
    {
        first.append(second);
    }
    groups
}

/// GCC starts a function at its name and Clang at its brace. A linker symbol is still one function.
fn join_displaced(groups: &mut [Vec<u32>], symbols: &Symbols) {
    let mut owners = HashMap::<&str, usize>::new();
    for at in 0..groups.len() {
        let names = groups[at].iter().map(|&index| symbols.get(index as usize).name);
        let names: Vec<_> = names.filter(|name| is_mangled(name)).collect();
        let owner = names.iter().find_map(|name| owners.get(name).copied()).unwrap_or(at);
        owners.extend(names.into_iter().map(|name| (name, owner)));
        let mut members = std::mem::take(&mut groups[at]);
        groups[owner].append(&mut members);
    }
}

/// Producers of plain names also disagree on the start: `def` or the first statement, say.
fn join_overlapping(groups: &mut [Vec<u32>], symbols: &Symbols) {
    let first = |group: &[u32]| group.first().map(|&index| symbols.get(index as usize));
    for at in (1..groups.len()).rev() {
        let (Some(earlier), Some(later)) = (first(&groups[at - 1]), first(&groups[at])) else {
            continue;
        };
        let is_near = earlier.line < later.line && later.line <= earlier.end.max(earlier.line + 1);
        if is_near
            && !is_mangled(later.name)
            && Name::parse(earlier.name).is_same_definition(&Name::parse(later.name))
        {
            let mut members = std::mem::take(&mut groups[at]);
            groups[at - 1].append(&mut members);
        }
    }
}

/// Two builds may also mangle one function differently: each has its own `std::string` or `int64_t`.
fn join_twins(groups: &mut Vec<Vec<u32>>, symbols: &Symbols) {
    groups.retain(|group| !group.is_empty());
    let members = |group: &[u32]| Vec::from_iter(group.iter().map(|&i| symbols.get(i as usize)));
    let bare: Vec<_> =
        groups.iter().map(|group| bare_name(symbols.get(group[0] as usize).name)).collect();
    for at in (1..groups.len()).rev() {
        if bare[at - 1] == bare[at] && are_twins(&members(&groups[at - 1]), &members(&groups[at])) {
            let mut later = std::mem::take(&mut groups[at]);
            groups[at - 1].append(&mut later);
        }
    }
}

/// Of two neighbours that have one qualified name.
fn are_twins(earlier: &[Symbol<'_>], later: &[Symbol<'_>]) -> bool {
    let (first, second) = (earlier[0], later[0]);
    if first.line == second.line
        || !is_mangled(first.name) && !is_mangled(second.name)
        || is_local(first.name)
    {
        return false;
    }
    // An overload may start on the line where the one before it ends, but not inside it.
    let end = earlier.iter().map(|symbol| symbol.end).max().unwrap_or(0);
    if end > 0 && second.line != end {
        return second.line < end && Name::parse(first.name).is_cpp();
    }
    // `FILE` has one name on macOS and another on Linux.
    let cpp_signature = |symbol: &Symbol<'_>| {
        let name = Name::parse(symbol.name);
        name.is_cpp().then(|| name.to_string().replace("__sFILE", "_IO_FILE"))
    };
    let signatures: HashSet<_> = earlier.iter().filter_map(cpp_signature).collect();
    later.iter().filter_map(cpp_signature).any(|signature| signatures.contains(&signature))
}

/// Symbols with no line of their own join the function that has their signature.
fn attach_by_signature(groups: &mut Vec<Vec<u32>>, unplaced: &[u32], symbols: &Symbols) {
    let raw = |index: u32| symbols.get(index as usize).name;
    let mut namesakes = HashMap::<String, usize>::new();
    let bare: Vec<_> = (0..symbols.len() as u32).map(|index| bare_name(raw(index))).collect();
    for &index in unplaced {
        namesakes.insert(bare[index as usize].clone(), 0);
    }
    for name in &bare {
        if let Some(count) = namesakes.get_mut(name) {
            *count += 1;
        }
    }
    let has_namesake = |index: u32| namesakes.get(&bare[index as usize]).is_some_and(|&n| n > 1);
    let mut owners = HashMap::new();
    for (at, members) in groups.iter().enumerate() {
        for &index in members.iter().filter(|&&index| has_namesake(index)) {
            owners.entry(signature(raw(index))).or_insert(at);
        }
    }
    for &index in unplaced {
        let new = groups.len();
        let owner =
            has_namesake(index).then(|| *owners.entry(signature(raw(index))).or_insert(new));
        match owner.and_then(|at| groups.get_mut(at)) {
            Some(members) => members.push(index),
            None => groups.push(vec![index]),
        }
    }
}
