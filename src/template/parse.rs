//! From tokens to the syntax tree. It takes and refuses what `parse/parse.go` does.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::lex::{Fault, Kind, Lexer, Piece, Token};
use super::tree::{Body, Branch, Command, Node, Operand, Pipeline, Span, Template, Term};
use super::{Failure, FailureKind, Functions, MAX_NESTING, Origin, Text, literal};

impl Template {
    /// `origin` is that of all of `text`. A call of a function that is not among `functions` does not parse.
    pub(crate) fn parse(text: &str, origin: Origin, functions: &Functions) -> Result<Self, Failure> {
        let mut parser = Parser {
            lexer: Lexer::new(text),
            text,
            shared_text: text.into(),
            origin,
            functions,
            next: 0,
            scope: Scope::default(),
            nesting: 0,
            definitions: BTreeMap::new(),
        };
        match parser.main() {
            Ok(main) => Ok(Self { main, definitions: parser.definitions.into_iter().collect() }),
            Err((message, span)) => {
                let kind = if parser.nesting > MAX_NESTING { FailureKind::Limit } else { FailureKind::Syntax };
                Err(Failure::of_kind(kind, message).at(parser.origin.part(span).computed()))
            }
        }
    }
}

/// What a `define` begins afresh.
#[derive(Default)]
struct Scope<'t> {
    declared: Vec<&'t str>,
    /// How often each name is in `declared`.
    counts: HashMap<&'t str, usize>,
    open_ranges: usize,
}

impl<'t> Scope<'t> {
    fn declare(&mut self, name: &'t str) {
        self.declared.push(name);
        *self.counts.entry(name).or_default() += 1;
    }

    fn knows(&self, name: &str) -> bool {
        name == "$" || self.counts.get(name).is_some_and(|count| *count > 0)
    }

    fn keep_first(&mut self, count: usize) {
        for name in self.declared.drain(count..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }
}

/// What ends a list of nodes.
#[derive(PartialEq)]
enum Ending {
    End,
    Else,
    EndOfText,
}

struct Parser<'t> {
    lexer: Lexer<'t>,
    text: &'t str,
    shared_text: Arc<str>,
    origin: Origin,
    functions: &'t Functions,
    /// The index of the next token of the current action.
    next: usize,
    scope: Scope<'t>,
    nesting: usize,
    definitions: BTreeMap<Arc<str>, Arc<Body>>,
}

impl<'t> Parser<'t> {
    /// The `}}` repeats for ever.
    fn peek_at(&self, ahead: usize) -> Token {
        let tokens = &self.lexer.tokens;
        tokens[(self.next + ahead).min(tokens.len() - 1)].clone()
    }

    fn peek(&self) -> Token {
        self.peek_at(0)
    }

    fn take(&mut self) -> Token {
        let token = self.peek();
        self.next += 1;
        token
    }

    fn words(&self, token: &Token) -> &'t str {
        &self.text[token.span.clone()]
    }

    fn action_span(&self) -> Span {
        self.lexer.action_start..self.peek_at(self.lexer.tokens.len()).span.end
    }

    fn unexpected(&self, token: &Token, context: &str) -> Fault {
        let words = if token.kind == Kind::String { "string".to_owned() } else { format!("{:?}", self.words(token)) };
        (format!("unexpected {words} in {context}"), token.span.clone())
    }

    fn expect_end(&mut self, context: &str) -> Result<(), Fault> {
        let token = self.take();
        if token.kind == Kind::End { Ok(()) } else { Err(self.unexpected(&token, context)) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err((format!("blocks or brackets are nested more than {MAX_NESTING} deep"), self.action_span()));
        }
        let parsed = parse(self)?;
        self.nesting -= 1;
        Ok(parsed)
    }

    fn body(&self, nodes: Vec<Node>) -> Arc<Body> {
        Arc::new(Body { nodes: nodes.into(), text: Arc::clone(&self.shared_text), origin: self.origin.clone() })
    }

    fn main(&mut self) -> Result<Arc<Body>, Fault> {
        match self.nodes()? {
            (nodes, Ending::EndOfText) => Ok(self.body(nodes)),
            (_, Ending::End) => Err(("unexpected {{end}}".to_owned(), self.action_span())),
            (_, Ending::Else) => Err(("unexpected {{else}}".to_owned(), self.action_span())),
        }
    }

    fn nodes(&mut self) -> Result<(Vec<Node>, Ending), Fault> {
        let mut nodes = Vec::new();
        while let Some(piece) = self.lexer.next_piece()? {
            if let Piece::Text(span) = piece {
                nodes.push(Node::Text(span));
                continue;
            }
            self.next = 0;
            let first = self.take();
            match self.words(&first) {
                "end" => return self.expect_end("end").map(|()| (nodes, Ending::End)),
                "else" => return Ok((nodes, Ending::Else)),
                "define" if self.nesting == 0 => self.define()?,
                keyword @ ("if" | "with" | "range") => nodes.push(self.branch(keyword)?),
                keyword @ ("break" | "continue") => nodes.push(self.jump(keyword)?),
                keyword @ ("template" | "block") => nodes.push(self.call(keyword)?),
                _ => {
                    self.next = 0;
                    let pipeline = self.pipeline("command", Kind::End)?;
                    nodes.push(Node::Action(Pipeline { span: self.action_span(), ..pipeline }));
                }
            }
        }
        Ok((nodes, Ending::EndOfText))
    }

    /// The nodes up to the `end` of the block that `opening` opens.
    fn nodes_to_end(&mut self, keyword: &str, opening: Span) -> Result<Vec<Node>, Fault> {
        match self.nested(Self::nodes)? {
            (nodes, Ending::End) => Ok(nodes),
            (_, Ending::Else) => Err((format!("unexpected {{{{else}}}} in `{keyword}`"), self.action_span())),
            (_, Ending::EndOfText) => Err(unclosed(keyword, opening)),
        }
    }

    fn branch(&mut self, keyword: &str) -> Result<Node, Fault> {
        let opening = self.action_span();
        let outer_variables = self.scope.declared.len();
        let pipeline = self.pipeline(keyword, Kind::End)?;
        self.scope.open_ranges += usize::from(keyword == "range");
        let (then, ending) = self.nested(Self::nodes)?;
        self.scope.open_ranges -= usize::from(keyword == "range");
        let otherwise = match ending {
            Ending::EndOfText => return Err(unclosed(keyword, opening)),
            Ending::End => Vec::new(),
            Ending::Else if keyword != "range" && self.words(&self.peek()) == keyword => {
                self.next += 1;
                vec![self.nested(|parser| parser.branch(keyword))?]
            }
            Ending::Else => {
                self.expect_end(&format!("the `else` of `{keyword}`"))?;
                self.nodes_to_end(keyword, opening)?
            }
        };
        self.scope.keep_first(outer_variables);
        let branch = Box::new(Branch { pipeline, then, otherwise });
        Ok(match keyword {
            "if" => Node::If(branch),
            "with" => Node::With(branch),
            _ => Node::Range(branch),
        })
    }

    fn jump(&mut self, keyword: &str) -> Result<Node, Fault> {
        self.expect_end(keyword)?;
        if self.scope.open_ranges == 0 {
            return Err((format!("{{{{{keyword}}}}} outside {{{{range}}}}"), self.action_span()));
        }
        Ok(if keyword == "break" { Node::Break } else { Node::Continue })
    }

    fn template_name(&mut self, keyword: &str) -> Result<Arc<str>, Fault> {
        let token = self.take();
        if token.kind != Kind::String {
            return Err(self.unexpected(&token, &format!("{keyword} clause")));
        }
        Ok(self.string(&token)?.as_str().into())
    }

    fn call(&mut self, keyword: &str) -> Result<Node, Fault> {
        let span = self.action_span();
        let name = self.template_name(keyword)?;
        let has_argument = keyword == "block" || self.peek().kind != Kind::End;
        let argument = if has_argument { Some(self.pipeline(keyword, Kind::End)?) } else { None };
        if keyword == "block" {
            self.definition(keyword, Arc::clone(&name))?;
        }
        Ok(Node::Template { name, argument, span })
    }

    fn define(&mut self) -> Result<(), Fault> {
        let name = self.template_name("define")?;
        self.expect_end("define clause")?;
        self.definition("define", name)
    }

    fn definition(&mut self, keyword: &str, name: Arc<str>) -> Result<(), Fault> {
        let opening = self.action_span();
        let outer = std::mem::take(&mut self.scope);
        let nodes = self.nodes_to_end(keyword, opening.clone())?;
        self.scope = outer;
        let body = self.body(nodes);
        if self.definitions.get(&name).is_none_or(|earlier| earlier.is_blank()) {
            self.definitions.insert(name, body);
        } else if !body.is_blank() {
            return Err((format!("multiple definition of template {name:?}"), opening));
        }
        Ok(())
    }

    fn pipeline(&mut self, context: &str, end: Kind) -> Result<Pipeline, Fault> {
        let span = self.peek().span;
        let mut pipeline = Pipeline { variables: Vec::new(), assigns: false, commands: Vec::new(), span };
        self.declarations(&mut pipeline, context)?;
        loop {
            let token = self.peek();
            match token.kind {
                kind if kind == end => break,
                Kind::End => return Err(("unclosed left paren".to_owned(), self.action_span())),
                Kind::Close => return Err(("unexpected right paren".to_owned(), token.span)),
                _ => {}
            }
            let command = self.command(context)?;
            let is_constant = command.head.fields.is_empty()
                && !matches!(command.head.term, Term::Function(_) | Term::Variable(_) | Term::Pipeline(_));
            if is_constant && !pipeline.commands.is_empty() {
                let stage = pipeline.commands.len() + 1;
                return Err((format!("non executable command in pipeline stage {stage}"), command.span));
            }
            pipeline.span.end = command.span.end;
            pipeline.commands.push(command);
        }
        self.next += 1;
        if pipeline.commands.is_empty() {
            return Err((format!("missing value for {context}"), self.action_span()));
        }
        Ok(pipeline)
    }

    fn declarations(&mut self, pipeline: &mut Pipeline, context: &str) -> Result<(), Fault> {
        while self.peek().kind == Kind::Variable
            && matches!(self.peek_at(1).kind, Kind::Assign | Kind::Declare | Kind::Comma)
        {
            let variable = self.take();
            let sign = self.take();
            self.scope.declare(self.words(&variable));
            pipeline.variables.push(self.words(&variable).into());
            pipeline.assigns = sign.kind == Kind::Assign;
            if sign.kind != Kind::Comma {
                break;
            }
            if context != "range" || pipeline.variables.len() > 1 {
                return Err((format!("too many declarations in {context}"), sign.span));
            }
            if self.peek().kind != Kind::Variable {
                return Err(("range can only initialize variables".to_owned(), self.peek().span));
            }
        }
        Ok(())
    }

    /// Takes the `|` after it too.
    fn command(&mut self, context: &str) -> Result<Command, Fault> {
        let head = self.operand(context)?;
        let mut command = Command { span: head.span.clone(), head, arguments: Vec::new() };
        loop {
            let token = self.peek();
            match token.kind {
                Kind::End | Kind::Close => return Ok(command),
                Kind::Pipe => {
                    self.next += 1;
                    return Ok(command);
                }
                _ if !token.follows_blank => return Err(self.unexpected(&token, "operand")),
                _ => {}
            }
            let argument = self.operand("operand")?;
            command.span.end = argument.span.end;
            command.arguments.push(argument);
        }
    }

    fn operand(&mut self, context: &str) -> Result<Operand, Fault> {
        let first = self.take();
        let term = self.term(&first, context)?;
        let takes_fields =
            first.kind == Kind::Field || matches!(term, Term::Variable(_) | Term::Function(_) | Term::Pipeline(_));
        let mut fields: Vec<Box<str>> = Vec::new();
        if first.kind == Kind::Field {
            fields.push(self.words(&first)[1..].into());
        }
        while self.peek().kind == Kind::Field && !self.peek().follows_blank {
            let field = self.take();
            if !takes_fields {
                return Err(("unexpected . after term".to_owned(), first.span.start..field.span.end));
            }
            fields.push(self.words(&field)[1..].into());
        }
        Ok(Operand { term, fields, span: first.span.start..self.lexer.tokens[self.next - 1].span.end })
    }

    fn term(&mut self, token: &Token, context: &str) -> Result<Term, Fault> {
        let words = self.words(token);
        let refused = |what: &str| (format!("{what} {words:?}"), token.span.clone());
        match (token.kind, words) {
            (Kind::Dot | Kind::Field, _) => Ok(Term::Dot),
            (Kind::Variable, _) if self.scope.knows(words) => Ok(Term::Variable(words.into())),
            (Kind::Variable, _) => Err(refused("undefined variable")),
            (Kind::Number, _) => literal::number(words).ok_or_else(|| refused("illegal number syntax:")),
            (Kind::Character, _) => {
                literal::character(words).map(Term::Int).ok_or_else(|| refused("malformed character constant:"))
            }
            (Kind::String, _) => Ok(Term::Text(Arc::new(self.string(token)?))),
            (Kind::Open, _) => {
                let inner = self.nested(|parser| parser.pipeline("parenthesized pipeline", Kind::Close))?;
                Ok(Term::Pipeline(Box::new(inner)))
            }
            (Kind::Word, "nil") => Ok(Term::Nil),
            (Kind::Word, "true" | "false") => Ok(Term::Bool(words == "true")),
            (Kind::Word, _) if !KEYWORDS.contains(&words) => match self.functions.get(words) {
                Some(function) => Ok(Term::Function(function)),
                None => Err((format!("function {words:?} not defined"), token.span.clone())),
            },
            _ => Err(self.unexpected(token, context)),
        }
    }

    fn string(&self, token: &Token) -> Result<Text, Fault> {
        let content = literal::unquote(self.words(token)).map(Text::from_bytes);
        content.ok_or_else(|| ("invalid escape in a quoted string".to_owned(), token.span.clone()))
    }
}

const KEYWORDS: [&str; 10] = ["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"];

fn unclosed(keyword: &str, opening: Span) -> Fault {
    (format!("unexpected EOF: this `{keyword}` has no `end`"), opening)
}
