//! A small program in each grammar, which can be laid out in many ways and edited in one token.
//!
//! In the texts, `~` is a place for a line break, `@` one for a trailing comma, a backtick is either
//! quote, and `$a?b$` is the token `a`, which an edit turns into `b`.

pub struct Program {
    pub path: &'static str,
    text: &'static str,
}

pub const PROGRAMS: [Program; 10] = [
    Program { path: "a.c", text: C },
    Program { path: "a.cpp", text: CPP },
    Program { path: "a.rs", text: RUST },
    Program { path: "a.go", text: GO },
    Program { path: "a.py", text: PYTHON },
    Program { path: "a.js", text: JAVASCRIPT },
    Program { path: "a.ts", text: TYPESCRIPT },
    Program { path: "a.tsx", text: TSX },
    Program { path: "A.java", text: JAVA },
    Program { path: "A.cs", text: CSHARP },
];

const C: &str = r#"int weigh(~const int *items, ~int count, ~int limit) ~{
    int steps[] = {~1, ~$2?3$@~};
    int total = ~$0?1$;
    for (int at = 0; ~at $<?<=$ count; ~at$++?--$) ~{
        if (items[at] > $limit?count$ ~$&&?||$ at != 2) ~{
            total $+=?-=$ scale(~items[at], ~$"a b"?"a  b"$);
        } ~else ~{
            $continue?break$;
        }
    }
    return total ~$*?/$ steps[1];
}
int twice(int n) ~{
    return $weigh?twice$(~&n, ~1, ~$'a'?'b'$);
}"#;

const CPP: &str = r#"template <typename T> ~T Cart::weigh(~const std::vector<T> &items, ~T limit) const ~{
    std::vector<int> steps{~1, ~$2?3$@~};
    auto heavy = [&](T item) ~{ ~return item $>?>=$ limit; ~};
    T total = $0?1$;
    for (const auto &item : ~items) ~{
        if (heavy($item?limit$) ~$&&?||$ steps.$size?empty$()) ~{
            total $+=?-=$ std::$max?min$(~item, ~limit);
        }
    }
    log ~<< $"a b"?"ab"$ ~<< total;
    return $total?limit$;
}"#;

const RUST: &str = r#"fn weigh(~items: &[u32], ~limit: u32@~) -> u32 ~{
    let steps = [~1, ~$2?3$@~];
    let mut total = items~.iter()~.filter(|item| **item $>?<$ limit)~.$count?sum$();
    for step in steps ~{
        if step == $limit?total$ ~$&&?||$ total > 0 ~{
            total $+=?-=$ scale(~step, ~$"a b"?"a  b"$@~);
        }
    }
    println!(~"{}", ~$total?limit$@~);
    match total ~{
        0 => ~$1?2$,
        _ => ~total $*?+$ 2@
    }
}"#;

const GO: &str = r#"package cart
func weigh(~items []int, ~limit int@) int {
    steps := []int{~1, ~$2?3$@}
    total := ~$0?1$
    for _, item := range items {
        if item > $limit?total$ $&&?||$ ~item != 2 {
            total $+=?-=$ ~scale(~item, ~$"a b"?"a  b"$@)
        } else {
            $continue?break$
        }
    }
    $defer?go$ log.~$Print?Fatal$(~total@)
    return total $*?/$ ~steps[1]
}"#;

const PYTHON: &str = "def weigh(~items, ~limit@~):
    steps = [~1, ~$2?3$@~]
    names = {~`light`: ~$True?False$, ~`heavy`: None@~}
    total = $0?1$
    for item in items:
        if (~item > $limit?total$ ~$and?or$ item != 2~):
            total $+=?-=$ scale(~item, ~$'a b'?'a  b'$, ~unit=`kg`@~)
        else:
            $continue?break$
    log.$info?error$(~[~step ~for step in $steps?names$~]@~)
    return (~total ~$*?//$ steps[1]~)";

const JAVASCRIPT: &str = "function weigh(~items, ~limit@~) ~{
    const steps = [~1, ~$2?3$@~];
    const names = {~light: ~$true?false$, ~heavy: `very`@~};
    let total = items~.filter((item) => ~item $>?<$ limit)~.$length?size$;
    for (const step of $steps?names$) ~{
        if (step $===?==$ limit ~$&&?||$ total) ~{
            total $+=?-=$ scale(~step, ~$'a b'?'a  b'$, ~`kg`@~);
        }
    }
    return total ~$*?/$ steps[1];
}";

const TYPESCRIPT: &str = "export class Cart<T> ~{
    weigh(~items: number[], ~limit: number@~): number ~{
        const steps: number[] = [~1, ~$2?3$@~];
        let total = items~.$map?filter$((item: number) => ~item $*?+$ 2)~.length;
        if (total > $limit?steps$ ~$&&?||$ this.$open?closed$) ~{
            throw new Error(~$'a b'?'a  b'$ ~+ `kg`@~);
        }
        return total ~$-?+$ steps[1];
    }
}";

const TSX: &str = "export function Cart(~{~items, ~limit@~}: Props@~) ~{
    const heavy = items~.filter((item) => ~item $>?<$ limit);
    if (heavy.length $===?!==$ 0) ~{
        return $null?undefined$;
    }
    return <List ~kind=`wide` ~size={$2?3$} ~rows={$heavy?items$} ~onPick={() => ~$pick?drop$(~`a`@~)} ~/>;
}";

const JAVA: &str = r#"class Cart ~{
    int weigh(~List<Integer> items, ~int limit) ~{
        int[] steps = {~1, ~$2?3$@~};
        long total = items~.stream()~.filter(item -> ~item $>?<$ limit)~.$count?sum$();
        for (int step : ~$steps?items$) ~{
            if (step $==?!=$ limit ~$&&?||$ total > 0) ~{
                total $+=?-=$ scale(~step, ~$"a b"?"a  b"$);
            } ~else ~{
                $continue?break$;
            }
        }
        return total ~$*?/$ steps[1];
    }
}"#;

const CSHARP: &str = r#"class Cart ~{
    public int Weigh(~List<int> items, ~int limit) ~{
        var steps = new[] {~1, ~$2?3$@~};
        var total = items~.Where(item => ~item $>?<$ limit)~.$Count?Sum$();
        foreach (var step in ~$steps?items$) ~{
            if (step $==?!=$ limit ~$&&?||$ total > 0) ~{
                total $+=?-=$ Scale(~step, ~$"a b"?"a  b"$);
            } ~else ~{
                $continue?break$;
            }
        }
        return total ~$*?/$ steps[1];
    }
}"#;

pub struct Written {
    pub text: String,
    pub edited_line: Option<u32>,
}

impl Program {
    pub fn edit_count(&self) -> usize {
        self.text.matches('$').count() / 2
    }

    /// `layout` is a supply of choices. With none, the lines are those of the text above.
    pub fn write(&self, layout: &[u8], edit: Option<usize>) -> Written {
        let mut choices = layout.iter().cycle();
        let mut choose = |among: u8| usize::from(choices.next().unwrap_or(&0) % among);
        let comment = if self.path.ends_with(".py") { "# if x: y()" } else { "// if (x) { y(); }" };
        let may_join_lines = !self.path.ends_with(".py") && !self.path.ends_with(".go");
        let (indent, quote) = (["    ", "  ", "\t"][choose(3)], ["'", "\""][choose(2)]);
        // Python's grammar misreads a line within brackets that is indented less than its block.
        let margin = if self.path.ends_with(".py") { indent.repeat(3) } else { String::new() };
        let (mut text, mut edited_line) = (String::new(), None);
        for (at, piece) in self.text.replace("    ", indent).split('$').enumerate() {
            if at % 2 == 1 {
                let (token, edited) = piece.split_once('?').unwrap();
                let is_edited = edit == Some(at / 2);
                if is_edited {
                    edited_line = Some(text.matches('\n').count() as u32 + 1);
                }
                text += if is_edited { edited } else { token };
                continue;
            }
            for character in piece.chars() {
                match (character, choose(6)) {
                    ('~', 1 | 2) => text += &format!("\n{margin}{}", indent.repeat(choose(4))),
                    ('~', 3) => text += &format!("  {comment}\n{margin}"),
                    ('\n', 3) => text += &format!("  {comment}\n"),
                    ('@', 1..=3) => text.push(','),
                    ('~' | '@', _) => {}
                    ('\n', 1) if may_join_lines => text.push(' '),
                    ('\n', 2) => text += &format!("\n\n{comment}\n"),
                    ('`', _) => text += quote,
                    _ => text.push(character),
                }
            }
        }
        Written { text: text + "\n", edited_line }
    }
}
