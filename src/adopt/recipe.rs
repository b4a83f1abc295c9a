//! What `init` advises where there is no report.

const GCC: &str = "build with `--coverage`, run the tests, then `lcov -c -d . -o coverage.info`";
const PYTHON: &str = "run `coverage run -m pytest && coverage lcov`";
const GRADLE: &str =
    "apply the `jacoco` plugin with XML reports on, and run `gradle test jacocoTestReport`";

/// How the name of a file at a project's top ends, and how such a project makes a report.
const RECIPES: [(&str, &str); 16] = [
    ("Cargo.toml", "run `cargo llvm-cov --lcov --output-path coverage.info`"),
    ("go.mod", "run `go test -coverprofile=coverage.out ./...`"),
    (
        "CMakeLists.txt",
        "configure with `cmake -B build -DCMAKE_C_FLAGS=--coverage -DCMAKE_CXX_FLAGS=--coverage`, build, run the tests, then `lcov -c -d build -o coverage.info`",
    ),
    (
        "meson.build",
        "run `meson setup build -Db_coverage=true && meson test -C build && ninja -C build coverage-xml`",
    ),
    ("MODULE.bazel", "run `bazel coverage --combined_report=lcov //...`"),
    ("package.json", "run `npx c8 --reporter=lcov npm test`, or `npx jest --coverage`"),
    ("pyproject.toml", PYTHON),
    ("setup.py", PYTHON),
    (
        "pom.xml",
        "run `mvn org.jacoco:jacoco-maven-plugin:prepare-agent test org.jacoco:jacoco-maven-plugin:report`",
    ),
    ("build.gradle", GRADLE),
    ("build.gradle.kts", GRADLE),
    (".sln", "run `dotnet test --collect \"XPlat Code Coverage\"`"),
    (".csproj", "run `dotnet test --collect \"XPlat Code Coverage\"`"),
    ("Gemfile", "add `SimpleCov.start` to the test helper, and run the tests"),
    ("composer.json", "run `phpunit --coverage-clover clover.xml`"),
    ("Makefile", GCC),
];

/// `names` are those of the files at the project's top.
pub fn how_to_make_a_report(names: &[String]) -> &'static str {
    let recipe = RECIPES.iter().find(|(ending, _)| names.iter().any(|name| name.ends_with(ending)));
    recipe.map_or(GCC, |(_, recipe)| recipe)
}

/// Whether a file of this name marks the top of a project or a package.
pub fn is_manifest(name: &str) -> bool {
    RECIPES.iter().any(|(ending, _)| name.ends_with(ending))
}
