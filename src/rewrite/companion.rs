//! `with`: the one resource that refers to the matched one, at the instance that belongs to it.

use super::repetition::Repetition;
use super::site::Site;
use super::term::{Address, Term};
use super::{Decline, decline};
use crate::module::{AttributeUse, Reference, address_of};
use crate::recipe::Companion;
use crate::syntax::{Expr, Kind, pattern};

impl Site<'_> {
    /// Where resources of the type refer to the matched block in that argument.
    pub fn links(&self, resource: &str, argument: &str) -> Vec<&AttributeUse> {
        let links = |found: &&AttributeUse| {
            let block = &found.block;
            block.keyword() == "resource"
                && block.label(0) == resource
                && block.argument(argument).is_some_and(|it| it.bare().span == found.expr.span)
        };
        self.module().attribute_uses(&self.address()).iter().filter(links).collect()
    }

    /// Binds the capture if exactly one resource fits. The inner result fails if its instance may be missing.
    pub fn bind_companion(&self, name: &str, wanted: &Companion) -> Option<Result<(), Decline>> {
        let [link] = self.links(&wanted.resource, &wanted.link)[..] else { return None };
        let node = address_of(&link.block)?;
        let instance = self.companion_instance(link, &node);
        let code = Expr::parse(instance.as_ref().unwrap_or(&node)).ok()?;
        self.bind(name, Term::Address(Address { code, block: link.block.clone(), node }));
        Some(instance.map(drop))
    }

    fn companion_instance(&self, link: &AttributeUse, node: &str) -> Result<String, Decline> {
        self.cx.whole()?;
        let address = self.address();
        if self.module().sure_declaration(node).and(self.module().sure_declaration(&address)).is_none() {
            return decline(format!("an override file changes `{node}` or `{address}`"));
        }
        let own = match self.reference {
            Some(reference) => reference.expr.children()[0].clone(),
            None => Expr::parse(Repetition::of(self.block).instance(&address))?,
        };
        let linked = &link.expr.children()[0];
        let key =
            Reference::of(&own).filter(|it| it.address == address).map(|it| &own.text()[it.target.text().len()..]);
        let is = |code: &Expr, forms: &[String]| {
            forms.iter().any(|form| Expr::parse(&**form).is_ok_and(|form| pattern::same(&form, code)))
        };
        let pairs_up = match (Repetition::of(self.block), Repetition::of(&link.block)) {
            (_, Repetition::One)
                if pattern::same(linked, &own)
                    && own.children().get(1).is_none_or(|key| key.traversals().is_empty()) =>
            {
                return Ok(node.to_owned());
            }
            (Repetition::One, Repetition::Count(count)) if count.text() == "1" => return Ok(format!("{node}[0]")),
            (Repetition::Count(ours), Repetition::Count(theirs)) => {
                let at_most_one = ours.text() == "1"
                    || (ours.kind == Kind::Conditional
                        && ours.children()[1..].iter().all(|it| matches!(it.text(), "0" | "1")));
                let first = [format!("{address}[0]"), format!("one({address})"), format!("one({address}[*])")];
                (pattern::same(&ours, &theirs) || is(&theirs, &[format!("length({address})")]))
                    && (is(linked, &[format!("{address}[count.index]")]) || (at_most_one && is(linked, &first)))
            }
            (Repetition::ForEach(ours), Repetition::ForEach(theirs)) => {
                let over_it = is(&theirs, std::slice::from_ref(&address));
                (over_it && linked.text() == "each.value")
                    || ((over_it || pattern::same(&ours, &theirs)) && is(linked, &[format!("{address}[each.key]")]))
            }
            _ => false,
        };
        match key.filter(|_| pairs_up) {
            Some(key) => Ok(format!("{node}{key}")),
            None => decline(format!("`{node}` may have no instance where `{}` has one", own.text())),
        }
    }
}
