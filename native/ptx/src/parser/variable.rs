//! Declarations of variables, with their initialisers.

use super::{Parser, Result};
use crate::lexer::Token;
use crate::{Initial, Linkage, MAX_NESTING, MAX_VARIABLE_BYTES, Space, Type, Variable};

impl Parser<'_> {
    /// A declaration of one or more variables, up to its semicolon.
    pub(super) fn variables(&mut self, linkage: Linkage) -> Result<Vec<Variable>> {
        let shape = self.shape(linkage)?;
        let variables = self.separated(|parser| parser.declarator(shape.clone()))?;
        self.mark(";")?;
        Ok(variables)
    }

    /// A parenthesised list of parameters, if one comes next.
    pub(super) fn parameters(&mut self) -> Result<Vec<Variable>> {
        if !self.eat("(")? {
            return Ok(Vec::new());
        }
        self.until(")", |parser| {
            if !matches!(parser.token, Token::Dotted("param" | "reg")) {
                return Err(parser.expected("'.param' or '.reg'"));
            }
            let shape = parser.shape(Linkage::Internal)?;
            parser.declarator(shape)
        })
    }

    /// Everything before the name.
    fn shape(&mut self, linkage: Linkage) -> Result<Variable> {
        let old_texture = self.token == Token::Dotted("tex");
        let space = self.take("a state space", |token| match token {
            Token::Dotted("tex") => Some(Space::Global),
            Token::Dotted(name) => Space::named(name),
            _ => None,
        })?;
        let (mut element, mut vector, mut alignment, mut managed, mut pointer) = (None, 1, None, false, false);
        while let Token::Dotted(name) = self.token {
            let unexpected = self.expected("a type or a name");
            self.advance()?;
            match name {
                "align" => {
                    let bytes = self.count()?;
                    if !bytes.is_power_of_two() || bytes > 1 << 16 {
                        return Err(self.error(format!("alignment {bytes} is not a power of two up to 65536")));
                    }
                    // After `.ptr`, an alignment and a state space describe what is pointed to.
                    alignment = if pointer { alignment } else { Some(bytes) };
                }
                "ptr" => pointer = true,
                _ if pointer && Space::named(name).is_some() => {}
                "v2" => vector = 2,
                "v4" => vector = 4,
                "attribute" => managed |= self.attributes()?,
                _ => element = Some(Type::named(name).filter(|_| element.is_none()).ok_or(unexpected)?),
            }
        }
        let element = element.ok_or_else(|| self.expected("a type"))?;
        Ok(Variable {
            name: String::new(),
            line: self.line,
            linkage,
            space,
            element: if old_texture { Type::TexRef } else { element },
            vector,
            length: None,
            alignment: alignment.unwrap_or(element.bytes() * vector),
            range: None,
            managed,
            initializer: Vec::new(),
        })
    }

    /// The list after `.attribute`. Says whether it holds `.managed`.
    pub(super) fn attributes(&mut self) -> Result<bool> {
        self.mark("(")?;
        let managed = self.until(")", |parser| {
            if parser.directive("managed")? {
                return Ok(true);
            }
            parser.expect(Token::Dotted("unified"))?;
            parser.mark("(")?;
            parser.until(")", Self::integer).map(|_| false)
        })?;
        Ok(managed.contains(&true))
    }

    fn declarator(&mut self, mut variable: Variable) -> Result<Variable> {
        variable.line = self.line;
        variable.name = self.word()?.into();
        if self.eat("<")? {
            variable.range = Some(self.count()?);
            self.mark(">")?;
        }
        let mut dimensions = Vec::new();
        while dimensions.len() < MAX_NESTING && self.eat("[")? {
            dimensions.push(if self.token == Token::Mark("]") { 0 } else { self.integer()? as u64 });
            self.mark("]")?;
        }
        let is_array = !dimensions.is_empty();
        dimensions.extend((variable.vector > 1).then_some(u64::from(variable.vector)));
        let element_bytes = u64::from(variable.element.bytes());
        self.check_size(element_bytes, &dimensions)?;
        if self.eat("=")? {
            if !matches!(variable.space, Space::Global | Space::Const) {
                return Err(self.error("only .global and .const variables may have an initial value"));
            }
            if variable.element.is_opaque() {
                self.opaque_fields()?;
            } else {
                // Most values are one run of bytes.
                variable.initializer.reserve_exact(1);
                let given = self.initializer(&mut variable, &dimensions, 0, true)?;
                if let Some(first @ 0) = dimensions.first_mut() {
                    *first = given;
                }
            }
        }
        variable.length = is_array.then(|| dimensions.iter().product::<u64>() / u64::from(variable.vector));
        Ok(variable)
    }

    fn check_size(&self, element_bytes: u64, dimensions: &[u64]) -> Result<()> {
        let size = dimensions.iter().fold(element_bytes, |size, &length| size.saturating_mul(length.max(1)));
        if size > MAX_VARIABLE_BYTES {
            return Err(self.error(format!("the variable is larger than the limit of {MAX_VARIABLE_BYTES} bytes")));
        }
        Ok(())
    }

    /// Settings of a texture or sampler, such as `{ filter_mode = nearest }`.
    fn opaque_fields(&mut self) -> Result<()> {
        self.mark("{")?;
        self.until("}", |parser| {
            parser.word()?;
            parser.mark("=")?;
            if let Token::Word(_) = parser.token { parser.advance() } else { parser.integer().map(drop) }
        })
        .map(drop)
    }

    /// Reads the value at `offset`, and returns how many items it listed.
    fn initializer(
        &mut self,
        variable: &mut Variable,
        dimensions: &[u64],
        offset: u64,
        outermost: bool,
    ) -> Result<u64> {
        let Some((&length, inner)) = dimensions.split_first() else {
            return self.initial_element(variable, offset).map(|()| 1);
        };
        let stride = inner.iter().product::<u64>() * u64::from(variable.element.bytes());
        let mut given = 0;
        self.mark("{")?;
        self.until("}", |parser| {
            if given == length && !(outermost && length == 0) {
                return Err(parser.error(format!("more than {length} initial values")));
            }
            parser.check_size(stride, &[given + 1])?;
            parser.nested(|parser| parser.initializer(variable, inner, offset + given * stride, false))?;
            given += 1;
            Ok(())
        })?;
        Ok(given)
    }

    fn initial_element(&mut self, variable: &mut Variable, offset: u64) -> Result<()> {
        // `0xff00(x)` picks one byte of x, for a pointer in a packed struct.
        let masked = matches!(self.token, Token::Number(_)) && self.peek()? == Token::Mark("(");
        let mut shift = 0;
        if masked {
            shift = self.term()?.bits(Type::U64).unwrap_or(1).trailing_zeros() % 64;
            self.mark("(")?;
        }
        if matches!(self.token, Token::Word(word) if word != "WARP_SZ") {
            let mut symbol = self.word()?;
            if symbol == "generic" && self.eat("(")? {
                symbol = self.word()?;
                self.mark(")")?;
            }
            let addend = self.offset()?;
            self.room_for::<Initial>()?;
            variable.initializer.push(Initial::Address { offset, symbol: symbol.into(), addend, shift });
        } else {
            let element = variable.element;
            let bits = self.expression()?.bits(element).ok_or_else(|| self.error(format!("expected a .{element}")))?;
            let value = &u128::from(bits >> shift).to_le_bytes()[..element.bytes() as usize];
            self.room_for_bytes(value.len())?;
            match variable.initializer.last_mut() {
                Some(Initial::Bytes { offset: start, bytes }) if *start + bytes.len() as u64 == offset => {
                    bytes.extend(value)
                }
                _ => {
                    self.room_for::<Initial>()?;
                    variable.initializer.push(Initial::Bytes { offset, bytes: value.into() })
                }
            }
        }
        if masked { self.mark(")") } else { Ok(()) }
    }

    /// The `+4` or `-4` after a name, if there is one.
    pub(super) fn offset(&mut self) -> Result<i64> {
        if matches!(self.token, Token::Mark("+" | "-")) { self.integer() } else { Ok(0) }
    }
}
