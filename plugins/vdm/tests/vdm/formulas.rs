use mutrig_input::Snippet;
use mutrig_vdm::{Formula, Interval, MAX_VALUE, Scope, Sum, quote};

use crate::parse;

#[test]
fn follows_the_precedence_and_arithmetic_of_vdm() {
    let truths = [
        "1 + 2 * 3 = 7 and 10 - 3 - 2 = 5 and 12 div 2 * 3 = 18 and 0x1F = 31",
        "true or true and false",
        "not 1 = 2 and not (not true or false)",
        "false => false => false",
        "not (false => true <=> false)",
        "-14 div 3 = -4 and -14 rem 3 = -2 and -14 mod 3 = 1 and 14 mod -3 = -1",
        "abs -2 - 3 = -1",
        "a = 0 and b = 1 -- and false\n and c = 2",
        r#""door open" = 3 and `door open` = 3 and idle.0 = 4 and Tür = 5 and "set" = 6"#,
        "b in set {1, 2} and c in set {1,...,5} and a not in set {} and 1 in set {a, b}",
        "b in set {a, ..., c} and b not in set {2, ..., 0}",
        "(if a > 0 then 1 elseif b > 0 then 2 else 3) = 2",
        "forall x, y in set {a, b} & exists a in set {0, ..., 2} & x + y = a",
        "let sum = b + c, big = sum > 2 in big and not exists x in seq [a, b] & x = sum",
        "a == 0 && !(b != 1) || c % 2 == 1",
        "(a = 0) = (b = 1) and true <> false",
    ];
    for text in truths {
        assert!(parse(text).unwrap().holds(&i64::from), "{text}");
    }
}

#[test]
fn errors_point_at_the_cause_and_say_what_to_do() {
    let cases = [
        ("a /= 1", "1:3: `/=` is not an operator here; write `<>`"),
        ("a > 0 & b > 0", "1:7: `&` is not an operator here; write `and`"),
        (
            "a > 0 and\n b",
            "2:2: expected a condition, but this is a number; compare it, as in `b >= 1`",
        ),
        ("door_open > 0", r#"1:1: unknown name `door_open`; did you mean `"door open"`?"#),
        ("a > 0 AND b > 0", "1:7: expected an operator, but found `AND`; operators are in lower"),
        ("0 < a < 2", "1:7: comparisons cannot be chained"),
        ("a + (b > 0) > 0", "1:5: expected a number"),
        ("a div b = 1", "1:7: a divisor must be a constant"),
        ("a mod (1 - 1) = 1", "1:7: a divisor must be a constant, and not 0"),
        ("a * a * a * a > 0", "1:13: this arithmetic could overflow"),
        ("a > 1.5", "1:5: `1.5` is not a whole number"),
        ("a in set b", "1:10: expected a set"),
        ("(a > 0", "1:7: expected `)`, but found the end"),
        ("\"a > 0", "1:1: this quote is never closed"),
        ("", "1:1: expected a name"),
    ];
    for (text, expected) in cases {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("fault:{expected}")), "{error}");
    }
}

#[test]
fn any_name_can_be_quoted() {
    for name in ["a-b", "1st", "and", "a\"b", "a`b", r"a\n", "a\nb", "a.", "-- x", "门", ""] {
        let scope: Scope = [(name, 7)].into_iter().collect();
        let text = Snippet::new("fault", format!("{} = 1", quote(name)));
        assert_eq!(Formula::parse(&text, &scope).unwrap().variables(), [7]);
    }
}

#[test]
fn comparisons_compile_to_linear_constraints() {
    let sum = Sum { linear: vec![(0, 2), (1, -1)], ..Sum::default() };
    assert_eq!(
        parse("not 2 * (a + c) <= b + c + c + 1"),
        Ok(Formula::Within(sum, vec![Interval::at_least(2)]))
    );
}

#[test]
fn large_values_do_not_overflow() {
    assert!(parse("a * b * c > a * b").unwrap().holds(&|_| MAX_VALUE));
    let huge = |_| Interval::exactly(i64::MAX.into());
    assert_ne!(parse("a * b * c > 0").unwrap().judge(&huge), Some(false));
}

#[test]
fn long_expressions_work_and_deep_ones_are_refused() {
    assert!(parse(&format!("{}0 = 50000", "b + ".repeat(50_000))).unwrap().holds(&i64::from));
    assert!(parse(&format!("{}b = 1", "b = 0 or ".repeat(50_000))).unwrap().holds(&i64::from));
    assert!(parse(&format!("{}true{}", "(".repeat(100), ")".repeat(100))).is_ok());
    for step in ["(", "not ", "- ", "true => ", "true <=> ", "if ", "{", "a mod 2 * "] {
        let error = parse(&format!("{}1 = 1", step.repeat(50_000))).unwrap_err();
        assert!(error.message.contains("nested"), "{step}: {error}");
    }
    let lets = format!("{}a = 1", "let a = abs a + abs a in ".repeat(40));
    assert!(parse(&lets).unwrap_err().message.contains("too large"));
    let doubling =
        (0..40).fold("a".to_owned(), |it, _| format!("(if {it} in set {{b}} then 1 else 0)"));
    assert!(parse(&format!("{doubling} = 1")).unwrap_err().message.contains("too large"));
}
