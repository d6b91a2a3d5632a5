//! Whether a value can be a `count` or a `for_each` key: known when planning a new workspace, and not sensitive.
//!
//! A collection can be known although values in it are not, so timing follows the shape of the data.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Module, Reference, World, remote_state};
use crate::syntax::{Body, Expr, Item, Kind};

const MAX_DEPTH: usize = 16;

#[derive(Clone)]
enum Timing {
    Early,
    /// With the reason.
    Late(Rc<str>),
    /// Its keys are known. `rest` stands for every element that `fields` does not name.
    Collection {
        fields: BTreeMap<String, Timing>,
        rest: Box<Timing>,
    },
}

use Timing::{Collection, Early, Late};

impl Timing {
    fn of_elements(rest: Timing) -> Self {
        Collection { fields: BTreeMap::new(), rest: rest.into() }
    }

    fn either(self, other: Self) -> Self {
        match (self, other) {
            (late @ Late(_), _) | (_, late @ Late(_)) => late,
            (Early, it) | (it, Early) => it,
            (Collection { mut fields, rest }, Collection { fields: more, rest: other_rest }) => {
                for (name, timing) in more {
                    let known = fields.remove(&name).unwrap_or(Early);
                    fields.insert(name, known.either(timing));
                }
                Collection { fields, rest: rest.either(*other_rest).into() }
            }
        }
    }

    fn member(self, name: Option<&str>) -> Self {
        match (self, name) {
            (Collection { mut fields, rest }, Some(name)) => fields.remove(name).unwrap_or(Early).either(*rest),
            (Collection { fields, rest }, None) => fields.into_values().fold(*rest, Self::either),
            (whole, _) => whole,
        }
    }

    /// Late if any part is.
    fn whole(self) -> Self {
        if matches!(self, Collection { .. }) { self.member(None).whole() } else { self }
    }

    /// Late only if the keys are.
    fn shape(&self) -> Self {
        if matches!(self, Late(_)) { self.clone() } else { Early }
    }

    fn leaves(self) -> Self {
        match self {
            Collection { fields, rest } if fields.is_empty() => rest.leaves(),
            Collection { fields, rest } if !matches!(*rest, Early) => {
                Collection { fields, rest: Early.into() }.either(rest.leaves())
            }
            leaf => leaf,
        }
    }
}

/// Why a value is not wholly usable when planning, if it is not.
pub fn late_value(world: &World, module: &Module, expr: &Expr) -> Option<String> {
    reason(Walk::new(world, module, 0).timing(expr).whole())
}

/// Why the keys of a collection are not usable when planning, if they are not.
pub fn late_keys(world: &World, module: &Module, expr: &Expr) -> Option<String> {
    reason(Walk::new(world, module, 0).timing(expr))
}

fn reason(timing: Timing) -> Option<String> {
    if let Late(reason) = timing { Some(reason.to_string()) } else { None }
}

struct Walk<'a> {
    world: &'a World<'a>,
    module: &'a Module,
    depth: usize,
    variables: Vec<(String, Timing)>,
    addresses: BTreeMap<String, Timing>,
}

impl<'a> Walk<'a> {
    fn new(world: &'a World<'a>, module: &'a Module, depth: usize) -> Self {
        Self { world, module, depth, variables: Vec::new(), addresses: BTreeMap::new() }
    }

    fn any(&mut self, exprs: &[Expr]) -> Timing {
        exprs.iter().fold(Early, |timing, expr| timing.either(self.timing(expr)))
    }

    fn timing(&mut self, expr: &Expr) -> Timing {
        let expr = expr.bare();
        let children = expr.children();
        if let Some((names, collection, scoped)) = expr.loop_parts() {
            let (collection, scope) = (self.timing(collection), self.variables.len());
            self.variables.extend(
                names.iter().rev().map(|name| name.text().to_owned()).zip([collection.clone().member(None), Early]),
            );
            let at = usize::from(matches!(expr.kind, Kind::For { keyed: true, .. })).min(scoped.len());
            let deciding = self.any(&scoped[..at]).either(self.any(scoped.get(at + 1..).unwrap_or_default())).whole();
            let mut element = self.any(scoped.get(at..=at).unwrap_or_default());
            if matches!(expr.kind, Kind::For { groups: true, .. }) {
                element = Timing::of_elements(element);
            }
            self.variables.truncate(scope);
            return collection.shape().either(deciding).either(Timing::of_elements(element));
        }
        match expr.kind {
            Kind::Variable | Kind::Attribute | Kind::Index | Kind::Splat => self.traversal(expr),
            Kind::Tuple => Timing::of_elements(self.any(children)),
            Kind::Object => match Body::of_object(expr) {
                Some(body) => {
                    let fields = body
                        .items()
                        .iter()
                        .filter_map(|item| Some((item.name().to_owned(), self.timing(item.value()?))));
                    Collection { fields: fields.collect(), rest: Early.into() }
                }
                None => children.chunks(2).fold(Early, |timing, pair| {
                    timing.either(self.timing(&pair[0]).whole()).either(Timing::of_elements(self.timing(&pair[1])))
                }),
            },
            Kind::Conditional => self.timing(&children[0]).whole().either(self.any(&children[1..])),
            Kind::Call { expands } => self.call(expr, expands),
            _ => self.any(children).whole(),
        }
    }

    fn call(&mut self, call: &Expr, expands: bool) -> Timing {
        match (call.name(), call.children()) {
            ("timestamp" | "uuid" | "bcrypt" | "sensitive", _) => {
                Late(format!("`{}` is not known when planning", call.text()).into())
            }
            ("concat" | "merge", [all]) if expands => self.timing(all).member(None),
            ("concat" | "merge" | "try" | "coalescelist" | "tolist" | "tomap" | "reverse" | "slice", all) => {
                self.any(all)
            }
            ("values", [map]) => {
                let map = self.timing(map);
                map.shape().either(Timing::of_elements(map.member(None)))
            }
            ("length" | "keys", [collection]) => self.timing(collection).shape(),
            ("flatten", [nested]) => {
                let leaves = self.timing(nested).leaves();
                leaves.shape().either(Timing::of_elements(leaves))
            }
            ("lookup" | "element" | "one", [collection, rest @ ..]) => {
                let (key, default) = rest.split_at(rest.len().min(1));
                let member = self.timing(collection).member(key.first().and_then(Expr::string).as_deref());
                member.either(self.any(key).whole()).either(self.any(default))
            }
            (_, all) => self.any(all).whole(),
        }
    }

    fn traversal(&mut self, expr: &Expr) -> Timing {
        let steps = expr.steps();
        let bound =
            self.variables.iter().rev().find(|(name, _)| name == steps[0].text()).map(|(_, timing)| timing.clone());
        let (mut timing, rest) = match (bound, Reference::of(expr)) {
            (Some(timing), _) => (timing, steps[1..].to_vec()),
            (None, Some(reference)) => {
                let (timing, used) = self.reference(&reference);
                (timing, reference.rest[used..].to_vec())
            }
            (None, None) if steps[0].kind == Kind::Variable => (Early, steps[1..].to_vec()),
            (None, None) => (self.timing(steps[0]), steps[1..].to_vec()),
        };
        let mut splat = None;
        for step in rest {
            splat = splat.or((step.kind == Kind::Splat).then(|| timing.shape()));
            timing = timing.member(step.member().as_deref()).either(self.any(&step.children()[1..]).whole());
        }
        splat.map_or(timing.clone(), |shape| shape.either(Timing::of_elements(timing)))
    }

    fn reference(&mut self, reference: &Reference) -> (Timing, usize) {
        let address = &reference.address;
        let late = |why: &str| Late(format!("`{address}` {why}").into());
        let Some(declaration) = self.module.declaration(address).filter(|_| self.depth < MAX_DEPTH) else {
            return (late("cannot be traced"), 0);
        };
        if declaration.keyword() == "module" {
            return match remote_state::output_behind(self.world, self.module, declaration, reference) {
                Some((child, output, used)) => (Walk::new(self.world, &child, self.depth + 1).timing(&output), used),
                None => (late("has outputs that may be known only after apply"), 0),
            };
        }
        if let Some(known) = self.addresses.get(address) {
            return (known.clone(), 0);
        }
        let mut inner = Walk {
            addresses: std::mem::take(&mut self.addresses),
            ..Walk::new(self.world, self.module, self.depth + 1)
        };
        let timing = match (declaration.value(), declaration.keyword()) {
            (Some(local), _) => inner.timing(local),
            (_, "variable") if declaration.argument("sensitive").is_some_and(|it| it.text() != "false") => {
                late("is sensitive")
            }
            (_, "variable") => self.of_callers(declaration),
            (_, "data") if declaration.argument("depends_on").is_none() => {
                declaration.values().into_iter().fold(Early, |timing, value| timing.either(inner.timing(value).whole()))
            }
            _ if declaration.is_repeated() => Timing::of_elements(late("is known only after apply")),
            _ => late("is known only after apply"),
        };
        self.addresses = inner.addresses;
        self.addresses.insert(address.clone(), timing.clone());
        (timing, 0)
    }

    fn of_callers(&self, variable: &Item) -> Timing {
        self.world.callers(&self.module.folder).iter().filter(|call| !call.caller.is_terragrunt()).fold(
            Early,
            |timing, call| {
                let mut walk = Walk::new(self.world, &call.caller, self.depth + 1);
                if let Some(collection) = call.block.argument("for_each") {
                    let fields = BTreeMap::from([("value".to_owned(), walk.timing(collection).member(None))]);
                    walk.variables.push(("each".into(), Collection { fields, rest: Early.into() }));
                }
                timing.either(call.block.argument(variable.label(0)).map_or(Early, |input| walk.timing(input)))
            },
        )
    }
}
