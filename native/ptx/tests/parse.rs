use cuda4j_ptx::*;

const SAMPLE: &str = include_str!("sample.ptx");
const HEADER: &str = ".version 7.0\n.target sm_75\n.address_size 64\n";

fn sample() -> Module {
    parse(SAMPLE.as_bytes()).unwrap()
}

fn instructions(module: &Module) -> Vec<&Instruction> {
    let body = module.kernels().next().unwrap().body.iter().flatten();
    body.filter_map(|statement| if let Statement::Instruction(found) = statement { Some(found) } else { None })
        .collect()
}

fn refusal(text: &str) -> String {
    parse(format!("{HEADER}{text}").as_bytes()).unwrap_err().to_string()
}

#[test]
fn reads_the_header_and_a_kernels_signature() {
    let module = sample();
    assert_eq!((module.version.value, module.target.value, module.address_size.value), ((7, 8), 75, 64));
    assert_eq!(module.files[&1], "café/a.cu");
    let kernel = module.kernels().next().unwrap();
    assert_eq!(kernel.parameter_offsets().collect::<Vec<_>>(), [0, 8, 12, 16]);
    let shapes: Vec<_> = kernel.parameters.iter().map(|p| (p.element, p.size(), p.alignment)).collect();
    assert_eq!(shapes, [(Type::U64, 8, 8), (Type::U8, 1, 1), (Type::F32, 4, 4), (Type::B8, 24, 8)]);
    assert_eq!(kernel.max_block, Some([128, 2, 1]));
}

#[test]
fn lays_out_initial_values() {
    let variables = sample().variables;
    let bytes = |offset, bytes: &[u8]| Initial::Bytes { offset, bytes: bytes.into() };
    let address = |offset, addend, shift| Initial::Address { offset, symbol: "grid".into(), addend, shift };
    assert_eq!(variables[0].initializer, [bytes(0, &[1, 0, 0xfe, 0xff]), bytes(6, &[19, 0])]);
    assert_eq!(variables[1].size(), 12);
    assert_eq!(variables[1].initializer, [bytes(0, &[1f32, -2.5, 0.1].map(f32::to_le_bytes).concat())]);
    assert!(variables[2].managed);
    assert_eq!(variables[2].initializer, [address(0, 4, 0)]);
    assert_eq!(variables[3].initializer, [address(0, 0, 0), address(1, 0, 8)]);
}

#[test]
fn reads_operands_and_origins() {
    let module = sample();
    let found = instructions(&module);
    let name = |name: &str| Operand::Name(name.into());
    assert_eq!((found[0].line, found[0].opcode.as_str()), (25, "ld.global.L2::128B.v2.u32"));
    assert_eq!(found[0].guard, Some(Operand::Not("%p0".into())));
    assert_eq!(found[0].operands[1], Operand::Address(Some("grid".into()), -4));
    let origin = Origin { at: SourceLine { file: 2, line: 70 }, inlined_at: Some(SourceLine { file: 1, line: 9 }) };
    assert_eq!(found[0].origin, Some(origin));
    let pair = Operand::Pair(Box::new([name("%p0"), name("%p1")]));
    let eight = Operand::Literal(Literal::Signed(8));
    assert_eq!(found[1].operands, [pair, name("%tid.x"), eight, Operand::Not("%p1".into())]);
}

#[test]
fn windows_line_ends_change_nothing() {
    let windows = parse(SAMPLE.trim_end().replace('\n', "\r\n").as_bytes()).unwrap();
    assert_eq!(format!("{windows:?}"), format!("{:?}", sample()));
}

#[test]
fn errors_give_a_line_and_a_reason() {
    for (text, message) in [
        (".entry k() {\nadd.s32 a, , b; }", "line 5: expected an operand, but found ','"),
        (".entry k() {\nret;", "line 5: expected an instruction, a declaration or '}', but found the end of the text"),
        ("\n// caf\u{e9}", "line 5: unexpected non-ASCII character"),
        ("/* open", "line 4: a comment is not closed"),
        (".global .u8 a[1] = {1, 2};", "line 4: more than 1 initial values"),
        (".global .u32 a = 1 / 0;", "line 4: '/' has no value here"),
        (".global .u32 a = 99999999999999999999;", "line 4: expected a number, but found '99999999999999999999'"),
        (".global .align 3 .u8 a;", "line 4: alignment 3 is not a power of two up to 65536"),
        (".global .u64 a[1<<30][1<<40];", "line 4: the variable is larger than the limit of 68719476736 bytes"),
    ] {
        assert_eq!(refusal(text), message);
    }
    assert_eq!(parse(b"").unwrap_err().reason, "expected '.version', but found the end of the text");
}

#[test]
fn limits_are_enforced() {
    let starts = [".entry k() ", ".global .u32 a = ", ".global .u32 a = ", ".global .u32 a = ", ".entry k() { mov "];
    for (start, step) in starts.into_iter().zip(["{", "(", "-", "1?", "{["]) {
        assert_eq!(refusal(&format!("{start}{}", step.repeat(100_000))), "line 4: nested more than 64 deep");
    }
    assert!(parse(&vec![0; MAX_TEXT_BYTES + 1]).unwrap_err().reason.contains("the limit is 268435456"));
}

#[test]
fn mutated_text_parses_or_is_refused_at_one_of_its_lines() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut refused = 0;
    for _ in 0..5000 {
        let mut text = SAMPLE.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let (at, from) = (random.usize(..text.len() - 20), random.usize(..SAMPLE.len() - 20));
            match random.u8(..3) {
                0 => text[at] = random.u8(..130),
                1 => drop(text.drain(at..at + random.usize(..20))),
                _ => drop(text.splice(at..at, SAMPLE.bytes().skip(from).take(random.usize(..20)))),
            }
        }
        if let Err(error) = parse(&text) {
            assert!((1..=text.split(|&byte| byte == b'\n').count()).contains(&(error.line as usize)), "{error}");
            refused += 1;
        }
    }
    assert!((1000..5000).contains(&refused));
}
