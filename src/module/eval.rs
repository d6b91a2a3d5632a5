//! Evaluates an expression as far as the code allows. Input variables and resources have only types.

use super::functions;
use super::{Module, Reference, Type, Value, Versions, World, remote_state, schema_key};
use crate::syntax::{Expr, Item, Kind, Operator};

pub use super::functions::is_function;

const MAX_DEPTH: usize = 24;
const MAX_STEPS: usize = 200_000;

/// Gives meaning to nodes that Terraform does not have.
pub type Hook<'a> = &'a dyn Fn(&Expr, &mut Scope) -> Option<Value>;

pub struct Scope<'a> {
    world: &'a World<'a>,
    /// Without one, every reference is unknown.
    module: Option<&'a Module>,
    pub hook: Option<Hook<'a>>,
    /// Up to 0.11 a variable with neither type nor default is a string.
    pub versions: Option<&'a Versions<'a>>,
    variables: Vec<(String, Value)>,
    depth: usize,
    steps: usize,
}

impl<'a> Scope<'a> {
    pub fn new(world: &'a World<'a>, module: Option<&'a Module>) -> Self {
        Self { world, module, hook: None, versions: None, variables: Vec::new(), depth: 0, steps: 0 }
    }

    pub fn sees_module(&self) -> bool {
        self.module.is_some()
    }

    /// Evaluates code from elsewhere, which sees none of the variables in scope.
    pub fn eval_apart(&mut self, expr: &Expr) -> Value {
        self.eval_in(self.module, expr)
    }

    fn eval_in(&mut self, module: Option<&Module>, expr: &Expr) -> Value {
        if self.depth > MAX_DEPTH {
            return Value::UNKNOWN;
        }
        let versions = self.versions.filter(|_| module.map(std::ptr::from_ref) == self.module.map(std::ptr::from_ref));
        let mut scope = Scope { depth: self.depth + 1, steps: self.steps, versions, ..Scope::new(self.world, module) };
        let value = scope.eval(expr);
        self.steps = scope.steps;
        value
    }

    pub fn eval(&mut self, expr: &Expr) -> Value {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Value::UNKNOWN;
        }
        if let Some(value) = self.hook.and_then(|hook| hook(expr, self)) {
            return value;
        }
        let children = expr.children();
        match expr.kind {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(expr.text() == "true"),
            // A longer number may not survive the way back to text.
            Kind::Number => expr
                .text()
                .parse()
                .ok()
                .filter(|_| expr.text().len() < 16)
                .map_or(Value::Unknown(Type::Number), Value::Number),
            Kind::String | Kind::Text | Kind::Name => expr.string().map_or(Value::Unknown(Type::String), Value::String),
            Kind::Template => {
                expr.sole_interpolation().map(|inner| self.eval(inner)).unwrap_or_else(|| self.template(children))
            }
            Kind::Heredoc | Kind::IfDirective | Kind::ForDirective => Value::Unknown(Type::String),
            Kind::Interpolation if expr.text().contains('~') => Value::Unknown(Type::String),
            Kind::Interpolation | Kind::Parentheses => self.eval(&children[0]),
            Kind::Variable => self.variable(expr.text()).unwrap_or(Value::UNKNOWN),
            Kind::Capture | Kind::Call { expands: true } => Value::UNKNOWN,
            Kind::Attribute | Kind::Index | Kind::Splat => self.traversal(expr),
            Kind::Tuple => self.each(children).map_or(Value::Absent, Value::list),
            Kind::Object => self.object(children),
            Kind::Call { .. } => {
                functions::call(expr.name(), &children.iter().map(|it| self.eval(it)).collect::<Vec<_>>())
            }
            Kind::Not => Value::from_truth(self.eval(&children[0]).truth().map(|truth| !truth)),
            Kind::Negate => {
                self.eval(&children[0]).number().map_or(Value::Unknown(Type::Number), |it| Value::Number(0.0 - it))
            }
            Kind::Binary(operator) => self.binary(operator, &children[0], &children[1]),
            Kind::Conditional => match self.eval(&children[0]) {
                Value::Absent => Value::Absent,
                condition => match condition.truth() {
                    Some(truth) => self.eval(&children[if truth { 1 } else { 2 }]),
                    None => Value::one_of(&[self.eval(&children[1]), self.eval(&children[2])]),
                },
            },
            Kind::For { keyed, groups } => self.for_loop(expr, keyed, groups),
        }
    }

    fn variable(&self, name: &str) -> Option<Value> {
        self.variables.iter().rev().find(|(bound, _)| bound == name).map(|(_, value)| value.clone())
    }

    /// `None` if one of them is absent.
    fn each(&mut self, exprs: &[Expr]) -> Option<Vec<Value>> {
        exprs.iter().map(|expr| Some(self.eval(expr)).filter(|value| *value != Value::Absent)).collect()
    }

    fn template(&mut self, parts: &[Expr]) -> Value {
        let Some(parts) = self.each(parts) else { return Value::Absent };
        let text = parts.iter().map(Value::text).collect::<Option<String>>().filter(|text| text.len() < MAX_STEPS);
        text.map_or(Value::Unknown(Type::String), Value::String)
    }

    fn object(&mut self, children: &[Expr]) -> Value {
        let Some(values) = self.each(children) else { return Value::Absent };
        let entries = values.chunks(2).map(|pair| Some((pair[0].text()?, pair[1].clone())));
        entries.collect::<Option<Vec<_>>>().map_or(Value::Unknown(Type::Map), Value::map)
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Value {
        let left = self.eval(left);
        if let Operator::And | Operator::Or = operator {
            let decisive = Some(operator == Operator::Or);
            if left.truth() == decisive {
                return Value::from_truth(decisive);
            }
            let right = self.eval(right).truth();
            return Value::from_truth(if right == decisive { decisive } else { left.truth().and(right) });
        }
        let right = self.eval(right);
        if let Operator::Eq | Operator::NotEq = operator {
            let present = |value: Value| if value == Value::Absent { Value::Null } else { value };
            let equal = (left.is_known() && right.is_known()).then(|| present(left) == present(right));
            return Value::from_truth(equal.map(|equal| equal == (operator == Operator::Eq)));
        }
        if left == Value::Absent || right == Value::Absent {
            return Value::Absent;
        }
        let numbers = left.number().zip(right.number());
        let compare = |holds: fn(&f64, &f64) -> bool| Value::from_truth(numbers.map(|(a, b)| holds(&a, &b)));
        let compute = |result: fn(f64, f64) -> f64| {
            let exact = numbers.map(|(a, b)| result(a, b)).filter(|it| it.fract() == 0.0 && it.abs() < 1e15);
            exact.map_or(Value::Unknown(Type::Number), Value::Number)
        };
        match operator {
            Operator::Less => compare(f64::lt),
            Operator::LessEq => compare(f64::le),
            Operator::Greater => compare(f64::gt),
            Operator::GreaterEq => compare(f64::ge),
            Operator::Plus => compute(|a, b| a + b),
            Operator::Minus => compute(|a, b| a - b),
            Operator::Mul => compute(|a, b| a * b),
            Operator::Div => compute(|a, b| a / b),
            _ => compute(|a, b| a % b),
        }
    }

    fn for_loop(&mut self, expr: &Expr, keyed: bool, groups: bool) -> Value {
        let Some((names, collection, scoped)) = expr.loop_parts() else { return Value::UNKNOWN };
        let (results, condition) = scoped.split_at(1 + usize::from(keyed));
        let collection = self.eval(collection);
        if collection == Value::Absent {
            return Value::Absent;
        }
        let entries = collection.entries();
        let mut is_exact = entries.is_some() && !groups;
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for (key, value) in
            entries.unwrap_or_else(|| vec![(Value::UNKNOWN, Value::Unknown(collection.type_of().element()))])
        {
            let scope = self.variables.len();
            self.variables.extend(names.iter().rev().map(|name| name.text().to_owned()).zip([value, key]));
            let passes = condition.first().map_or(Some(true), |condition| self.eval(condition).truth());
            is_exact &= passes.is_some();
            if passes != Some(false) {
                keys.extend(keyed.then(|| self.eval(&results[0]).text()));
                values.push(self.eval(&results[usize::from(keyed)]));
            }
            self.variables.truncate(scope);
        }
        match (keyed, keys.into_iter().collect::<Option<Vec<_>>>()) {
            (true, Some(keys)) if is_exact => Value::map(keys.into_iter().zip(values)),
            (true, _) => Value::Unknown(Type::Map),
            (false, _) if is_exact => Value::list(values),
            (false, _) => Value::Unknown(Value::list(values).type_of()),
        }
    }

    fn traversal(&mut self, expr: &Expr) -> Value {
        let steps = expr.steps();
        if let Some(reference) = Reference::of(expr).filter(|_| self.variable(steps[0].text()).is_none()) {
            let Some(module) = self.module else { return Value::UNKNOWN };
            let (value, used) = self.resolve(module, &reference);
            return self.follow(value, &reference.rest[used..]);
        }
        // The hook may know a longer part of the traversal than its root.
        let hook = self.hook.filter(|_| steps[0].kind != Kind::Variable);
        let hooked = (1..steps.len() - 1).rev().find_map(|at| Some((hook?(steps[at], self)?, at)));
        let (value, at) = hooked.unwrap_or_else(|| (self.eval(steps[0]), 0));
        self.follow(value, &steps[at + 1..])
    }

    fn follow(&mut self, value: Value, steps: &[&Expr]) -> Value {
        let Some((step, rest)) = steps.split_first() else { return value };
        if step.kind != Kind::Splat {
            let key = if step.kind == Kind::Index { self.eval(&step.children()[1]) } else { step.name().into() };
            let next = self.member(&value, &key);
            return self.follow(next, rest);
        }
        // `.*` ends at the first bracket, `[*]` takes all that follows.
        let in_splat =
            rest.iter().take_while(|later| step.text().ends_with(']') || !later.text().ends_with(']')).count();
        let (inner, outer) = rest.split_at(in_splat);
        let mapped = match (&value, value.elements()) {
            (_, Some(elements)) => {
                Value::list(elements.iter().map(|it| self.follow(it.clone(), inner)).collect::<Vec<_>>())
            }
            (Value::Absent, _) => Value::Absent,
            _ => {
                let element = match value.type_of() {
                    Type::List(element) => (*element).clone(),
                    single => single,
                };
                Value::Unknown(Type::list(self.follow(Value::Unknown(element), inner).type_of()))
            }
        };
        self.follow(mapped, outer)
    }

    fn member(&self, value: &Value, key: &Value) -> Value {
        let (Value::Unknown(holder), Value::String(name)) = (value, key) else { return value.get(key) };
        // Up to 0.11, a resource with a count of one could be read without an index.
        let holder = if matches!(holder, Type::List(_)) { holder.element() } else { holder.clone() };
        let Type::Block(row_key, prefix) = holder else { return Value::UNKNOWN };
        let Some(row) = self.world.tables.schema(&row_key) else { return Value::UNKNOWN };
        let path = format!("{prefix}{name}");
        Value::Unknown(match row.tag(&path) {
            None => Type::String,
            Some("list") => Type::list(Type::String),
            Some("map") => Type::Map,
            Some("block" | "objects") => Type::list(Type::Block(row_key, format!("{path}.").into())),
            Some(_) => Type::Any,
        })
    }

    /// The value of an address, or of an output behind it with the number of steps that lead there.
    fn resolve(&mut self, module: &Module, reference: &Reference) -> (Value, usize) {
        let Some(declaration) = module.sure_declaration(&reference.address) else { return (Value::UNKNOWN, 0) };
        if let Some(local) = declaration.value() {
            let cache = || module.local_values.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let cached = cache().get(&reference.address).cloned();
            let value = cached.unwrap_or_else(|| self.eval_in(Some(module), local));
            cache().insert(reference.address.clone(), value.clone());
            return (value, 0);
        }
        if let Some((producer, output, used)) = remote_state::output_behind(self.world, module, declaration, reference)
        {
            return (self.eval_in(Some(&producer), &output), used);
        }
        let known = match declaration.keyword() {
            "variable" => self.variable_type(declaration),
            _ if declaration.argument("for_each").is_some() => Type::Map,
            "module" => Type::Any,
            _ if declaration.argument("count").is_some() => {
                Type::list(Type::Block(schema_key(declaration).into(), "".into()))
            }
            _ => Type::Block(schema_key(declaration).into(), "".into()),
        };
        (Value::Unknown(known), 0)
    }

    fn variable_type(&mut self, variable: &Item) -> Type {
        match (variable.argument("type"), variable.argument("default")) {
            (Some(constraint), _) => declared_type(constraint),
            (None, Some(default)) => self.eval_in(None, default).type_of(),
            (None, None)
                if self.versions.is_some_and(Versions::was_legacy)
                    && variable.body().is_some_and(|body| body.get("default").is_none()) =>
            {
                Type::String
            }
            (None, None) => Type::Any,
        }
    }
}

fn declared_type(constraint: &Expr) -> Type {
    match constraint.name().trim_matches('"') {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "list" | "set" | "tuple" => Type::list(constraint.children().first().map_or(Type::Any, declared_type)),
        "map" | "object" => Type::Map,
        _ => Type::Any,
    }
}

/// Whether the code can come to null, or with `or_blank` to `""`. What a provider computes is taken not to.
pub fn may_be_null(module: &Module, expr: &Expr, or_blank: bool, depth: usize) -> bool {
    let expr = expr.bare();
    match expr.kind {
        Kind::Null | Kind::Variable => true,
        Kind::String => or_blank && expr.text() == "\"\"",
        Kind::Conditional => expr.children()[1..].iter().any(|branch| may_be_null(module, branch, or_blank, depth)),
        Kind::Call { .. } => functions::may_give_null(expr.name()) || (or_blank && expr.name() == "join"),
        Kind::Attribute | Kind::Index => {
            let Some(reference) = Reference::of(expr) else { return true };
            let Some(declaration) = module.sure_declaration(&reference.address).filter(|_| depth < 8) else {
                return true;
            };
            let is_part = !reference.rest.is_empty();
            match (declaration.value(), declaration.keyword()) {
                (Some(local), _) => is_part || may_be_null(module, local, or_blank, depth + 1),
                (None, "variable") => {
                    is_part || or_blank || declaration.argument("nullable").is_none_or(|it| it.text() != "false")
                }
                (None, keyword) => keyword == "module",
            }
        }
        _ => false,
    }
}
