//! What a plan would do, in a form that a test can state in full.

use serde_json::Value;

pub struct Plan {
    /// As `terraform show -json` prints it.
    pub json: Value,
    /// As a person reads it, to explain a failure.
    pub text: String,
}

impl Plan {
    /// Asserts the number of imports, and everything else that would happen, as `changes` spells it.
    #[track_caller]
    pub fn expect(&self, imports: usize, changes: &[&str]) {
        let mut wanted: Vec<_> = changes.iter().map(ToString::to_string).collect();
        wanted.sort();
        assert_eq!((self.imports(), self.changes()), (imports, wanted), "\n{}", self.text);
    }

    pub fn imports(&self) -> usize {
        self.resources().filter(|resource| resource["change"]["importing"].is_object()).count()
    }

    /// Sorted lines such as `create ADDRESS`, `delete+create ADDRESS` and `update ADDRESS: ATTRIBUTE, …`.
    /// Imports, moves and reads that change nothing are left out.
    pub fn changes(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.resources().filter_map(describe).collect();
        lines.sort();
        lines
    }

    /// The planned values of one resource.
    #[track_caller]
    pub fn after(&self, address: &str) -> &Value {
        &self.change(address)["after"]
    }

    /// The values of one resource, under `before` and `after`.
    #[track_caller]
    pub fn change(&self, address: &str) -> &Value {
        &self.resources().find(|resource| resource["address"] == address).expect(address)["change"]
    }

    #[track_caller]
    pub fn expect_same_outputs(&self) {
        let outputs = self.json["output_changes"].as_object().expect("the code has outputs");
        assert!(outputs.values().all(|change| change["actions"][0] == "no-op"), "{}", self.text);
    }

    fn resources(&self) -> impl Iterator<Item = &Value> {
        self.json["resource_changes"].as_array().into_iter().flatten()
    }
}

fn describe(resource: &Value) -> Option<String> {
    let (address, change) = (resource["address"].as_str()?, &resource["change"]);
    let actions: Vec<_> = change["actions"].as_array()?.iter().filter_map(Value::as_str).collect();
    match actions[..] {
        ["no-op" | "read"] => None,
        ["update"] => Some(format!("update {address}: {}", updated_attributes(change).join(", "))),
        _ => Some(format!("{} {address}", actions.join("+"))),
    }
}

fn updated_attributes(change: &Value) -> Vec<&str> {
    let before = change["before"].as_object().into_iter().flatten();
    before.filter(|(name, old)| change["after"][name] != **old).map(|(name, _)| name.as_str()).collect()
}
