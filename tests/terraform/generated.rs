//! Code from `plan -generate-config-out`: once fixed, it must validate and plan as imports alone.
//!
//! A fixture's `seed` folder fills the emulator. Each generator then imports all of it, in a folder of its own.

use std::fs;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::lab::{AWS_5, AWS_6, Cli, OPENTOFU, Provider, TERRAFORM, TERRAFORM_1_5};
use crate::workspace::Workspace;

/// What the seeds give every secret, and so what each new variable is set to.
const SECRET: &str = "only-in-the-emulator";

// Settings that exist only in state get their defaults.
const STATE_OF_SECRET: &str = "force_overwrite_replica_secret, recovery_window_in_days";
const STATE_OF_SUBSCRIPTION: &str = "confirmation_timeout_in_minutes, endpoint_auto_confirms";
const STATE_OF_GROUP: &str =
    "force_delete, force_delete_warm_pool, ignore_failed_scaling_activities, wait_for_capacity_timeout";

#[test]
#[ignore = "run .ci/terraform"]
fn common_types_import_unchanged() {
    let mut account = Account::seeded("generated-common");
    let mut updates = vec![
        update("aws_secretsmanager_secret.payments", STATE_OF_SECRET),
        update("aws_sns_topic_subscription.orders", STATE_OF_SUBSCRIPTION),
        // The emulator returns an empty capacity reservation.
        update("aws_autoscaling_group.shop", &format!("capacity_reservation_specification, {STATE_OF_GROUP}")),
        // The package comes from a new variable.
        update("aws_lambda_function.resize", "filename, last_modified, publish"),
    ];
    let variables = ["resize_filename", "token_value"];

    account.generate("opentofu", OPENTOFU, AWS_6);
    account.fix(&variables);
    account.expect(&updates);

    account.generate("terraform", TERRAFORM, AWS_6);
    account.fix(&variables);
    account.expect(&updates);

    account.workspace.fix(&["--select", "tidy/*", account.folder]);
    let tidied = account.code();
    assert!(tidied.contains("= aws_vpc.shop.id") && tidied.contains("  ingress {"), "{tidied}");
    assert!(!tidied.contains("= null") && !tidied.contains("tags_all"), "{tidied}");
    account.expect(&updates);

    account.generate("terraform-1.5", TERRAFORM_1_5, AWS_5);
    account.fix(&variables);
    // The value is the same, but Terraform 1.5 counts it as a change that a variable marks it sensitive.
    updates.push(update("aws_ssm_parameter.token", ""));
    account.expect(&updates);
}

#[test]
#[ignore = "run .ci/terraform"]
fn further_types_import_unchanged() {
    let mut account = Account::seeded("generated-further");
    let updates = [
        update("aws_secretsmanager_secret.webhook", STATE_OF_SECRET),
        // The emulator returns an empty capacity reservation.
        update("aws_autoscaling_group.batch", &format!("capacity_reservation_specification, {STATE_OF_GROUP}")),
        // The emulator returns an empty block that no valid code can hold.
        update("aws_autoscaling_policy.load", "predictive_scaling_configuration"),
        // The emulator returns no limit on concurrent runs, so the default applies, as tffix reports.
        update("aws_glue_job.compact", "execution_property"),
    ];
    for (folder, cli) in [("terraform", TERRAFORM), ("opentofu", OPENTOFU)] {
        account.generate(folder, cli, AWS_6);
        assert!(account.fix(&["webhook_secret_string"]).contains("max_concurrent_runs"));
        account.expect(&updates);
    }
}

fn update(address: &str, attributes: &str) -> String {
    format!("update {address}: {attributes}")
}

/// An emulated account with resources in it, and the folder that imports them at the moment.
struct Account {
    workspace: Workspace,
    imports: Vec<String>,
    folder: &'static str,
}

impl Account {
    fn seeded(fixture: &str) -> Self {
        let mut workspace = Workspace::of(fixture);
        workspace.in_root("seed").terraform(&["apply", "-auto-approve", "-parallelism=30"]).succeeded();
        let state: Value = serde_json::from_str(&workspace.terraform(&["show", "-json"]).succeeded().stdout).unwrap();
        let import = |resource: &Value| {
            let address = resource["address"].as_str().unwrap();
            let id = state["values"]["outputs"]["import_ids"]["value"].get(address);
            format!("import {{\n  to = {address}\n  id = {}\n}}\n", id.unwrap_or(&resource["values"]["id"]))
        };
        let imports = state["values"]["root_module"]["resources"].as_array().unwrap().iter().map(import).collect();
        Self { workspace, imports, folder: "seed" }
    }

    /// Generates code for everything, and asserts that it is invalid.
    fn generate(&mut self, folder: &'static str, cli: Cli, provider: Provider) {
        self.folder = folder;
        let aws = format!("aws = {{ source = \"hashicorp/aws\", version = \"~> {}.0\" }}", provider.major);
        let settings = format!("terraform {{\n  required_providers {{\n    {aws}\n  }}\n}}\n\nprovider \"aws\" {{}}\n");
        self.workspace.write(format!("{folder}/main.tf"), &settings);
        self.workspace.write(format!("{folder}/imports.tf"), &self.imports.join("\n"));
        self.workspace.using(cli, provider).in_root(folder);
        let plan = self.workspace.terraform(&["plan", "-generate-config-out=generated.tf"]);
        plan.failed_with("Conflicting configuration arguments");
        let code = fs::read_to_string(self.workspace.working_folder().join("generated.tf")).unwrap();
        self.workspace.write(format!("{folder}/generated.tf"), &code);
    }

    /// Fixes the code, asserts which variables that adds, and gives them values. Returns the report.
    #[track_caller]
    fn fix(&mut self, variables: &[&str]) -> String {
        let report = self.workspace.fix(&[self.folder]);
        let code = self.code();
        let declaration = Regex::new(r#"(?m)^variable "(.*)""#).unwrap();
        let mut added: Vec<_> = declaration.captures_iter(&code).map(|found| found[1].to_owned()).collect();
        added.sort();
        assert_eq!(added, variables);
        assert!(!code.contains("ignore_changes"));
        let values: Map<_, _> = added.into_iter().map(|name| (name, json!(SECRET))).collect();
        fs::write(self.workspace.working_folder().join("terraform.tfvars.json"), json!(values).to_string()).unwrap();
        report
    }

    /// Asserts that the code validates with no warning, imports everything and makes these updates only.
    #[track_caller]
    fn expect(&mut self, updates: &[String]) {
        assert_eq!(self.workspace.validate(), Vec::<Value>::new());
        self.workspace.plan().expect(self.imports.len(), &updates.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn code(&self) -> String {
        self.workspace.read(&format!("{}/generated.tf", self.folder))
    }
}
