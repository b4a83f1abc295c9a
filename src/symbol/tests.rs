use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

const STRING: &str = "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
const LIBCXX_STRING: &str = "NSt3__112basic_stringIcNS0_11char_traitsIcEENS0_9allocatorIcEEEE";

/// Symbols as reports write them, and how each is shown.
fn spellings() -> Vec<(String, &'static str)> {
    let plain = [
        ("_ZN4shop12_GLOBAL__N_111check_indexEii", "shop::check_index(int, int)"),
        ("_ZNK4shop5Money3strB5cxx11Ev", "shop::Money::str() const"),
        ("shop::Money::str[abi:cxx11]() const", "shop::Money::str() const"),
        ("_ZN4shoplsERSoRKNS_5MoneyE", "shop::operator<<(std::ostream&, const shop::Money&)"),
        ("_ZNK1AclEl", "A::operator()(long) const"),
        ("_ZNK1AltERKS_", "A::operator<(const A&) const"),
        ("_ZN1ArsEi", "A::operator>>(int)"),
        ("_ZN1AptEv", "A::operator->()"),
        ("_ZN1AmlEv", "A::operator*()"),
        ("_ZN1AnaEm", "A::operator new[](unsigned long)"),
        ("_ZNK1AcvPKcEv", "A::operator const char*() const"),
        ("_ZNO1A3getEv", "A::get() &&"),
        ("_ZNKR1A3getEv", "A::get() const &"),
        ("_Z4callPFviPcE", "call(void (*)(int, char*))"),
        ("_Z4callM1AKFivE", "call(int (A::*)() const)"),
        ("_Z4fillRA4_i", "fill(int (&)[4])"),
        ("_Z3logPKcz", "log(const char*, ...)"),
        ("_ZN4shop6largerIdEET_S1_S1_", "shop::larger<double>(double, double)"),
        ("double shop::larger<double>(double, double)", "shop::larger<double>(double, double)"),
        ("bool operator< <int>(A<int>, A<int>)", "operator< <int>(A<int>, A<int>)"),
        ("void (*pick<int>(int))(char)", "pick<int>(int)"),
        ("_Z3setRKSt6bitsetILm4EE", "set(const std::bitset<4>&)"),
        ("set(std::bitset<4ul> const&)", "set(const std::bitset<4>&)"),
        ("_Z3sumRKSt6vectorIjSaIjEE", "sum(const std::vector<unsigned int>&)"),
        ("run(Manager<Module, >&)", "run(Manager<Module>&)"),
        ("_ZZN1A1fEvENKUliE0_clEi", "A::f()::{lambda(int)#2}::operator()(int) const"),
        ("_ZN1A1fEv.cold", "A::f()"),
        ("_ZN1A1fEv.isra.0.cold", "A::f()"),
        ("A::f() [clone .part.1]", "A::f()"),
        ("parse.part.0", "parse"),
        ("cart.cpp:_ZN4shopL3padEi", "shop::pad(int)"),
        ("util.c:helper", "helper"),
        ("__ZN1A1fEv", "A::f()"),
        ("shop::Cart::~Cart().2", "shop::Cart::~Cart()"),
        ("_ZN1AC2IPcEET_S2_i", "A::A<char*>(char*, char*, int)"),
        (
            "_Z4makeIJRiA3_cPvEEvDpRKT_",
            "make<int&, char[3], void*>(int&, const char (&)[3], void* const&)",
        ),
        ("_Z4makeIJEEviDpOT_", "make<>(int)"),
        (
            "_ZN4llvm4LinkC2ERNS_5GraphEPNS1_4NodeE",
            "llvm::Link::Link(llvm::Graph&, llvm::Graph::Node*)",
        ),
        ("_ZThn8_N1A1fEv", "A::f()"),
        ("?save@Tensor@nn@@QEBAXAEBVPath@@H@Z", "nn::Tensor::save(const Path&, int) const"),
        ("_ZN6ledger7account7Account3new17h51a89cdb324cf53eE", "ledger::account::Account::new"),
        ("_RNvMNtCshdGddDUCVYR_6ledger7accountNtB2_7Account3new", "ledger::account::Account::new"),
        (
            "_RINvNtCshdGddDUCVYR_6ledger4util7largestcECs2H6K07tpPQR_3api",
            "ledger::util::largest::<char>",
        ),
        (
            "<lex::Token as core::convert::From<char>>::from",
            "<lex::Token as core::convert::From<char>>::from",
        ),
        ("_ZN1nli3_kmEe", "n::operator\"\"_km(long double)"),
        ("?sz@@YAX_K@Z", "sz(unsigned long long)"),
        ("??_GCart@shop@@UEAAPEAXI@Z", "shop::Cart::~Cart()"),
        ("Invoice.total", "Invoice.total"),
        ("Weather.cold", "Weather.cold"),
        ("(anonymous_3)", "(anonymous_3)"),
        ("get size", "get size"),
        ("System.Void Test.Abstract::.ctor()", "System.Void Test.Abstract::.ctor()"),
        ("bank.Account.<init>(long)", "bank.Account.<init>(long)"),
        ("_ZN3bad", "_ZN3bad"),
    ];
    let strings = [STRING, LIBCXX_STRING]
        .map(|string| (format!("_ZN1A3addERK{string}"), "A::add(const std::string&)"));
    plain.into_iter().map(|(raw, shown)| (raw.to_owned(), shown)).chain(strings).collect()
}

fn fits(pattern: &str, raw: &str) -> bool {
    let pattern = Pattern::parse(pattern).unwrap_or_else(|cause| panic!("{pattern}: {cause}"));
    let fits = pattern.fit(&Candidate::new(raw)).is_some();
    assert!(!fits || pattern.needle().is_none_or(|needle| raw.contains(needle)), "{pattern}");
    fits
}

#[test]
fn symbols_are_shown_as_in_the_source() {
    let wrong = spellings().into_iter().map(|(raw, shown)| (Name::parse(&raw).to_string(), shown));
    assert_eq!(wrong.filter(|(actual, shown)| actual != shown).collect::<Vec<_>>(), []);
}

#[test]
fn a_symbol_is_selected_by_its_own_text_and_by_its_readable_name() {
    for (raw, shown) in spellings() {
        assert!(fits(&raw, &raw), "{raw}");
        assert!(fits(shown, &raw), "{shown}");
    }
}

#[test]
fn the_shortcut_gives_the_demanglers_bare_name() {
    for (raw, _) in spellings() {
        assert_eq!(bare_name(&raw), Name::parse(&raw).bare(), "{raw}");
    }
}

#[test]
fn patterns_select_by_structure() {
    let scale = "nn::Tensor::getScale(unsigned long) const";
    let rust_from = "<lex::Token as core::convert::From<char>>::from";
    for (pattern, raw, expected) in [
        ("Tensor::getScale", scale, true),
        ("nsor::getScale", scale, false),
        ("Tensor::get", scale, false),
        ("::Tensor::getScale", scale, false),
        ("::nn::Tensor::getScale", scale, true),
        ("virtual float *getScale(size_t idx = 0) const noexcept override;", scale, true),
        ("[[nodiscard]] auto getScale(const std::size_t) const -> float = 0;", scale, true),
        ("std::vector<float> Tensor::getScale(long unsigned int) const {}", scale, true),
        ("getScale(unsigned) const", scale, false),
        ("getScale()", scale, false),
        ("f(int) const", "f(int)", false),
        ("f(char*)", "f(char const*)", false),
        ("f(const char name[], unsigned n)", "f(char const*, unsigned int)", true),
        ("f(void)", "f()", true),
        ("f(void (*done)(int code))", "f(void (*)(int))", true),
        ("f(std::function<void(int code)> done)", "f(std::function<void (int)>)", true),
        ("copy(const Tensor &from)", "nn::copy(nn::Tensor const&)", true),
        ("copy(Tensor &from)", "nn::copy(nn::Tensor const&)", false),
        (
            "f(std::map<int, string>)",
            "f(std::map<int, std::string, std::less<int>, std::allocator<std::pair<int const, std::string> > >)",
            true,
        ),
        ("f(std::set<int>)", "f(std::set<int, std::greater<int>, std::allocator<int> >)", false),
        ("f(std::tuple<int>)", "f(std::tuple<int, int>)", false),
        ("f(SmallVector<int>&)", "f(llvm::SmallVector<int, 12u>&)", true),
        ("Tensor::get*", scale, true),
        ("*::*Scale", scale, true),
        ("::*::getScale", scale, false),
        ("nn::**::get*", scale, true),
        ("nn::**::Tensor::get*", scale, true),
        ("A::f", "_ZZN1A1fEvENKUliE0_clEi", false),
        ("Vec::operator*", "Vec::operator*(int)", true),
        ("Vec::operator*", "Vec::operator*=(int)", false),
        ("Vec::operator ()", "Vec::operator()(int)", true),
        ("explicit operator Money() const", "shop::A::operator shop::Money() const", true),
        ("Cart::Cart", "_ZN4CartD1Ev", false),
        ("Stack<int, 4>::push", "_ZN4shop5StackIiLi4EE4pushERKi", true),
        ("Stack<int, 8>::push", "_ZN4shop5StackIiLi4EE4pushERKi", false),
        ("bool push(const T& v)", "_ZN4shop5StackIiLi4EE4pushERKi", true),
        (
            "template <typename Item> Item larger(Item a, Item b)",
            "_ZN4shop6largerIdEET_S1_S1_",
            true,
        ),
        ("f(T)", "f(int)", false),
        ("put(T*)", "Q<int>::put(int)", false),
        ("put(T&&)", "put<int&>(int&)", true),
        ("put(Args&&...)", "Q::put(long)", false),
        ("put(Args&&...)", "put<int&, long>(int&, long&&)", true),
        ("f(std::FILE*, va_list)", "_Z1fP8_IO_FILEP13__va_list_tag", true),
        (
            "f(pid_t, std::uint_fast8_t, std::streampos)",
            "f(int, unsigned char, std::fpos<__mbstate_t>)",
            true,
        ),
        ("f(std::ios::openmode)", "f(std::_Ios_Openmode)", true),
        (
            "f(const std::tm&, std::bool_constant<true>)",
            "f(tm const&, std::integral_constant<bool, true>)",
            true,
        ),
        (
            "f(std::pmr::vector<int>)",
            "f(std::vector<int, std::pmr::polymorphic_allocator<int> >)",
            true,
        ),
        ("f(std::pmr::vector<int>)", "f(std::vector<int, std::allocator<int> >)", false),
        ("f(std::deque<int>::iterator)", "f(std::_Deque_iterator<int, int&, int*>)", true),
        ("f(std::atomic_bool&)", "f(std::atomic<bool>&)", true),
        (
            "f(std::chrono::milliseconds)",
            "f(std::chrono::duration<long, std::ratio<1l, 1000l> >)",
            true,
        ),
        (
            "f(std::chrono::seconds)",
            "f(std::chrono::duration<long, std::ratio<1l, 1000l> >)",
            false,
        ),
        ("f(std::string::const_iterator)", "f(std::__1::__wrap_iter<char const*>)", true),
        (
            "f(std::map<int, char>::iterator)",
            "f(std::_Rb_tree_iterator<std::pair<int const, char> >)",
            true,
        ),
        ("f(std::list<int>::iterator)", "f(std::_List_const_iterator<int>)", false),
        ("Q::put(V)", "Q<int>::put(X)", false),
        ("valid", "valid?", false),
        ("async total<T>(): Promise<T> {", "Cart.total", true),
        ("get size() {", "Cart.size", true),
        ("#check() {", "Cart.#check", true),
        ("check() {", "Cart.#check", false),
        ("int Cart::at(int i) const {", "Cart::at(int) const", true),
        ("get size", "set size", false),
        ("k(long /*n*/)", "_Z1kl", true),
        ("m(double m[][4], FILE *out)", "m(double (*)[4], _IO_FILE*)", true),
        (
            "template <size_t N> void lit(const char (&s)[N])",
            "void lit<3ul>(char const (&) [3])",
            true,
        ),
        ("Server.Run", "main.(*Server).Run", true),
        ("crate::parse", "lex::parse", true),
        ("int checksum(const char *text)", "checksum", true),
        ("_ZN1A1fEv", "A::f()", true),
        ("_ZN1A1fEv", "_ZN1A1fEi", false),
        (r"/^nn::.*Scale\(/", scale, true),
        ("Token::from", rust_from, true),
        ("From::from", rust_from, true),
        ("<Token as From<char>>::from", rust_from, true),
        ("<Token as From<u8>>::from", rust_from, false),
        ("util::parse_all", "_RNCNvNtCshdGddDUCVYR_6ledger4util9parse_all0B5_", false),
        ("Account.deposit", "com.acme.Account.deposit(long)", true),
        ("Abstract.run", "System.Void Test.Abstract::run()", true),
        ("_GLOBAL__sub_I_*", "_GLOBAL__sub_I_wrapper.cxx", true),
    ] {
        assert_eq!(fits(pattern, raw), expected, "{pattern} on {raw}");
    }
}

#[test]
fn macros_and_attributes_in_a_declaration_make_no_difference() {
    for (declaration, plain) in [
        ("API(char *) print(const Item *x);", "print(Item const*)"),
        ("PyAPI_FUNC(int) count(void);", "count()"),
        ("STACK_OF(Item)*all(int n);", "all(int)"),
        ("API DEPRECATED(\"use g\") void CALL f(int) NONNULL(1);", "f(int)"),
        ("extern API(int) MD5(int n) ATTRIBUTE(1);", "MD5(int)"),
        ("void GC(int n) LOCKS_EXCLUDED(mutex);", "GC(int)"),
        ("URL(UNUSED int n) : base(n) {}", "URL::URL(int)"),
        ("API int (top) (State *state);", "top(State*)"),
        ("EXTERN int API(pack) (int level);", "pack(int)"),
        ("EXTERN int EXPORT pack OF((int level));", "pack(int)"),
        ("EXPORT(12, void, pack, (int level));", "pack(int)"),
        ("void f(UNUSED int a, IN const Item& b, OUT DWORD *c);", "f(int, Item const&, DWORD*)"),
        ("void f(UNUSED std::string a, _In_reads_(n) Item *b);", "f(std::string, Item*)"),
        ("void f(DWORD a, DWORD b UNUSED, BYTE const *c);", "f(DWORD, DWORD, BYTE const*)"),
        ("void f(__attribute__((unused)) int a, int UNUSED(b));", "f(int, int)"),
        ("void f(LIB_CONST char *a, BYTE FAR *b);", "f(char const*, BYTE*)"),
        ("void f(BOOL (CALL *done)(IN int code));", "f(BOOL (*)(int))"),
        ("void f(int a, // it's (first\n long b); // last", "f(int, long)"),
        ("F(int)::Local::g(int)", "F(int)::Local::g(int)"),
    ] {
        assert!(fits(declaration, plain), "{declaration}");
        assert!(!fits(declaration, &plain.replacen('(', "(float, ", 1)), "{declaration}");
    }
    assert!(!fits("API(int) count(void);", "API"));
    assert!(!fits("STACK_OF(Item)*all(int n);", "install(int)"));
}

/// Pieces of patterns, between which space means nothing.
const SPACED: [&str; 4] = [
    "nn|::|Tensor|::|save|(|std|::|ostream|&|,|const Tensor|*|const|*|)|const",
    "Stack|<|std|::|vector|<|int|>|,|4|>|::|operator|[|]|(|unsigned long|)|&&",
    "A|::|~|A|(|void|(|*|)|(|int|,|char|(|&|)|[|2|]|)|)",
    "A|::|operator|<<|(|int|(|B|::|*|)|(|)|const|)",
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_text_makes_the_parser_panic(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "a", "operator", "template", "const", "int", "std", "string", "lambda", "decltype", "as", "impl", "for",
            "::", ".", "<", ">", "(", ")", "[", "]", "{", "}", "*", "&", ",", "=", "~", "'", "\"", " ", "4", "é", "/",
            "_Z", "N", "I", "E", "1a", "?", ":", "[abi:", "...", "-",
        ]), 0..14)
    ) {
        let text = pieces.concat();
        let shown = Name::parse(&text).to_string();
        if let Ok(pattern) = Pattern::parse(&text) {
            pattern.fit(&Candidate::new(&shown));
        }
        prop_assert!(shown.len() <= text.len() * 40);
    }

    #[test]
    fn respacing_a_pattern_changes_nothing(
        pattern in prop::sample::select(&SPACED[..]),
        gaps in prop::collection::vec(prop::sample::select(&["", " ", "  ", "\t"][..]), 32),
    ) {
        let respaced: String = pattern.split('|').zip(gaps).map(|(piece, gap)| format!("{piece}{gap}")).collect();
        let tight = pattern.replace('|', "");
        prop_assert_eq!(Name::parse(&respaced), Name::parse(&tight));
        prop_assert_eq!(Pattern::parse(&respaced).unwrap().fit(&Candidate::new(&tight)), Some(Fit::EXACT));
    }
}
