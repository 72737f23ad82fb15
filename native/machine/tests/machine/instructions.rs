use crate::*;

#[test]
fn each_instruction_gives_the_bits_in_the_table() {
    let mut wrong = Vec::new();
    for case in include_str!("instructions.txt").lines().skip(1) {
        let (code, expected) = case.split_once(" => ").unwrap();
        // The results that the code does not write stay 0.
        let body = format!(
            "mov.b16 h, 0; mov.b64 d, 0; mov.pred p, 0; {code}; selp.b32 x, 1, 0, p; cvt.u32.u16 y, h; \
             lop3.b32 r, r, x, y, 0xfe; st.u64 [out], d;"
        );
        let bench = Bench::new("", &body);
        bench.run(1).unwrap();
        let found = bench.words(2).iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
        if found != u64::from_str_radix(expected, 16).unwrap() {
            wrong.push(format!("{case}, but gave {found:x}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_guard_leaves_the_other_lanes_alone() {
    let body = "mov.u32 r, 7; mov.u64 d, 9; setp.lt.u32 p, t, 5; @p mov.u32 r, 1; @!p add.u64 d, d, 1;
        cvt.u32.u64 x, d; mad.lo.u32 r, x, 10, r;";
    Bench::new("", body).expect(40, |t| if t < 5 { 91 } else { 107 });
}

#[test]
fn printf_formats_as_c_does() {
    let text = |name, text: &str| {
        format!(".global .b8 {name}[] = {{{}0}};", text.bytes().map(|b| format!("{b},")).collect::<String>())
    };
    let declarations = text("format", "%-4d|%.2f|%llx|%*.2s|%c|%%|%n|%\n")
        + &text("word", "abc")
        + ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);";
    let body = ".local .align 8 .b8 values[48];
        st.u32 [values], -3; st.f64 [values+8], 2.125; st.u64 [values+16], 1 << 40; st.u32 [values+24], 4;
        st.u64 [values+32], word; st.u32 [values+40], 65;
        mov.u64 d, format; cvta.local.u64 e, values; call (r), vprintf, (d, e);";
    static PRINTED: std::sync::Mutex<Vec<u8>> = std::sync::Mutex::new(Vec::new());
    let counts =
        Bench::new(&declarations, body).launch(1, |launch| launch.print = &|text| PRINTED.lock().unwrap().extend(text));
    assert_eq!(counts.unwrap(), [6]);
    assert_eq!(*PRINTED.lock().unwrap(), b"-3  |2.12|10000000000|  ab|A|%|%n|%\n");
}
