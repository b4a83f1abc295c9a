//! Generated monorepos: each package's figures are right, or become so by the advice of an error.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

const MODULES: [&str; 3] = ["shop/__init__.py", "shop/cart.py", "shop/util.py"];

#[derive(Clone, Copy, Debug)]
enum Spelling {
    Relative,
    Docker,
    Windows,
    Tox,
    Link,
    SourceRoots,
}

fn report(
    project: &Project,
    package: &str,
    covered: u32,
    modules: &[&str],
    spelling: Spelling,
) -> String {
    let sections = |spell: &dyn Fn(&str) -> String| {
        modules.iter().map(|module| ratio(&spell(module), covered, 4)).collect()
    };
    match spelling {
        Spelling::Relative => sections(&|module| module.to_owned()),
        Spelling::Docker => sections(&|module| format!("/usr/src/app/{module}")),
        Spelling::Windows => {
            sections(&|module| format!("\\\\?\\D:\\a\\{}", module.replace('/', "\\")))
        }
        Spelling::Tox => sections(&|module| format!(".tox/py/lib/site-packages/{module}")),
        Spelling::Link => {
            sections(&|module| format!("{}/link-{package}/{module}", project.root.display()))
        }
        Spelling::SourceRoots => {
            let lines: String = (1..=4)
                .map(|line| {
                    format!(r#"<line number="{line}" hits="{}"/>"#, u8::from(line <= covered))
                })
                .collect();
            let class = |module: &&str| {
                format!(r#"<class name="m" filename="{module}"><lines>{lines}</lines></class>"#)
            };
            let classes: String = modules.iter().map(class).collect();
            let sources =
                format!("<source>/ci/packages/{package}</source><source>/ci/tools</source>");
            format!(
                "<coverage><sources>{sources}</sources><packages><package><classes>{classes}</classes></package></packages></coverage>"
            )
        }
    }
}

fn any_package() -> impl Strategy<Value = (Vec<&'static str>, Spelling, bool)> {
    use Spelling::*;
    let spelling = prop::sample::select(vec![Relative, Docker, Windows, Tox, Link, SourceRoots]);
    (prop::sample::subsequence(MODULES.to_vec(), 1..=3), spelling, any::<bool>())
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn following_the_advice_gives_each_file_its_own_figure(packages in prop::collection::vec(any_package(), 2..4)) {
        let project = Project::new();
        let (mut entries, mut expected) = (Vec::new(), Vec::new());
        for (number, (modules, spelling, is_downloaded)) in (1..).zip(&packages) {
            let name = format!("p{number}x");
            for module in modules {
                project.write(&format!("packages/{name}/{module}"), "a()\n".repeat(4));
                expected.push(format!("packages/{name}/{module} lines {number}/4"));
            }
            std::os::unix::fs::symlink(format!("packages/{name}"), project.root.join(format!("link-{name}"))).unwrap();
            let path = if *is_downloaded { format!("artifacts/{number}/report") } else { format!("packages/{name}/report") };
            project.write(&path, report(&project, &name, number, modules, *spelling));
            entries.push((path.clone(), format!("packages/{name}"), path));
        }
        for _ in 0..=packages.len() {
            let reports: Vec<&str> = entries.iter().map(|(.., entry)| entry.as_str()).collect();
            project.write(".covkeeper.yml", format!("reports: [{}]", reports.join(", ")));
            let run = project.run(&["summary", "--format", "json"]);
            if run.code == 0 {
                let summary = run.json();
                let shown = each(&summary["files"], "path").into_iter().map(|path| format!("{path} {}", file(&summary, &path)));
                prop_assert_eq!(shown.collect::<Vec<_>>(), expected);
                return Ok(());
            }
            // The user knows whose report it is, and takes the setting that names that package.
            let (_, package, entry) = entries.iter_mut().find(|(path, ..)| run.stderr.contains(&format!("{path}:"))).expect(&run.stderr);
            let mut settings = run.stderr.split('`').filter(|part| part.starts_with("{path: "));
            *entry = settings.find(|setting| setting.contains(&format!("\"{package}"))).expect(&run.stderr).to_owned();
        }
        prop_assert!(false, "the advice never ends");
    }
}
