//! The class that a rule asks for, and the names by which programs reach it.

use heck::ToUpperCamelCase;

/// The library that a class comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Pulumi,
    Cdktf,
}

/// A resource class, whatever the language.
#[derive(Clone, Debug)]
pub struct Class {
    framework: Framework,
    /// The package and then its modules, folded.
    namespace: Vec<String>,
    name: String,
}

/// What a name in a program stands for: the package, its modules and a member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    pub framework: Framework,
    pub path: Vec<String>,
}

impl Origin {
    pub fn pulumi<'a>(path: impl IntoIterator<Item = &'a str>) -> Self {
        Self { framework: Framework::Pulumi, path: Vec::new() }.join(path)
    }

    pub fn join<'a>(mut self, members: impl IntoIterator<Item = &'a str>) -> Self {
        self.path.extend(members.into_iter().map(String::from));
        self
    }
}

impl Class {
    /// Reads a Pulumi type token: `package:module/file:Class`, `package:module:Class` or `package:Class`.
    pub fn pulumi(token: &str) -> Option<Self> {
        let (package, module, name) = match *token.split(':').collect::<Vec<_>>() {
            [package, module, name] => (package, module, name),
            [package, name] => (package, "index", name),
            _ => return None,
        };
        let mut modules: Vec<_> = module.split('/').collect();
        if modules.len() > 1 {
            modules.pop_if(|file| fold(file) == fold(name));
        }
        let is_name = |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if ![package, name].iter().chain(&modules).all(is_name) {
            return None;
        }
        let namespace = [package].into_iter().chain(modules.into_iter().filter(|module| *module != "index"));
        Some(Self { framework: Framework::Pulumi, namespace: namespace.map(fold).collect(), name: name.into() })
    }

    /// The class that CDK for Terraform generates for a resource type: `acme_big_thing` gives `BigThing`.
    pub fn construct(resource_type: &str) -> Option<Self> {
        let (provider, rest) = resource_type.split_once('_')?;
        let valid = !rest.is_empty() && resource_type.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        valid.then(|| Self {
            framework: Framework::Cdktf,
            namespace: vec![fold(provider)],
            name: rest.to_upper_camel_case(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn framework(&self) -> Framework {
        self.framework
    }

    /// The path of a class that a token names, for languages that write tokens.
    pub(super) fn origin(&self) -> Origin {
        Origin { framework: self.framework, path: self.namespace.clone() }.join([self.name()])
    }

    pub(super) fn is(&self, origin: &Origin) -> bool {
        let Some((name, namespace)) = origin.path.split_last() else { return false };
        let namespace: Vec<_> = namespace.iter().map(|part| fold(part)).collect();
        let Some(below) = namespace.strip_prefix(self.namespace.as_slice()) else { return false };
        // Pulumi's classes can be imported from their own file. The bindings of CDK for Terraform have
        // been grouped in several ways, and a class name is unique in its provider.
        let reaches = self.framework == Framework::Cdktf || below.is_empty() || below == [fold(name)];
        origin.framework == self.framework && *name == self.name && reaches
    }

    /// Whether the path is this class without its package, and perhaps without its modules.
    pub(super) fn ends_with(&self, path: &[&str]) -> bool {
        let Some((name, modules)) = path.split_last() else { return false };
        *name == self.name && self.namespace.ends_with(&modules.iter().map(|part| fold(part)).collect::<Vec<_>>())
    }
}

/// Evens out how the languages spell one module: `azure-native`, `azure_native` and `AzureNative`.
pub(super) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
